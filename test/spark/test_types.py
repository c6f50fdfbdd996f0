from decimal import Decimal

import pytest

TEXT, NUMBER, DATE = {"type": "text"}, {"type": "number"}, {"type": "date"}
TAGS = {"type": "text", "keyword": True}


def test_every_type_keeps_its_value(spark, collection):
    frame = spark.sql(r"""SELECT
        9007199254740993 AS id, 'a "b"\n\\ é😀' AS title, CAST('x' AS VARCHAR(3)) AS `odd "name"`, true AS flag,
        7Y AS tiny, -9223372036854775807 AS big, 12345678901234567890.123456789012345678BD AS exact,
        0.00000000010BD AS small, 0.1F AS single, 1e300D AS double, DATE'0987-03-01' AS day,
        TIMESTAMP'2021-11-07 06:30:00.000001Z' AS repeated_hour, TIMESTAMP'2021-01-01 00:00:00' AS local,
        TIMESTAMP_NTZ'2021-03-14 02:30:00' AS wall, NULL AS nothing, CAST(NULL AS STRING) AS missing,
        array('uk', NULL, 'New York') AS places, array(0.1F, 2F) AS embedding, array(array(1), array()) AS nested,
        named_struct('name', 'Ann', 'age', CAST(NULL AS INT), 'home', named_struct('since', DATE'2020-02-29'))
          AS author,
        array(named_struct('by', 'Bo', 'at', TIMESTAMP'1969-12-31 23:59:59.5Z'), NULL) AS notes,
        map('colour', 'red', 'size', NULL) AS extra, map(1, named_struct('on', DATE'2020-01-01')) AS steps""")
    collection.write(frame, fields="big:keyword, extra.colour:keyword")

    assert collection.documents() == [
        {
            "id": 9007199254740993,
            "title": 'a "b"\n\\ é😀',
            'odd "name"': "x",
            "flag": True,
            "tiny": 7,
            "big": -9223372036854775807,
            "exact": Decimal("12345678901234567890.123456789012345678"),
            "small": Decimal("1e-10"),
            "single": Decimal("0.1"),
            "double": Decimal("1e300"),
            "day": "0987-03-01",
            "repeated_hour": "2021-11-07T06:30:00.000001Z",
            "local": "2021-01-01T05:00:00Z",
            "wall": "2021-03-14T02:30:00",
            "places": ["uk", None, "New York"],
            "embedding": [Decimal("0.1"), 2],
            "nested": [[1], []],
            "author": {"name": "Ann", "home": {"since": "2020-02-29"}},
            "notes": [{"by": "Bo", "at": "1969-12-31T23:59:59.500000Z"}, None],
            "extra": {"colour": "red", "size": None},
            "steps": {"1": {"on": "2020-01-01"}},
        }
    ]
    assert collection.fields() == {
        **dict.fromkeys(["title", 'odd "name"', "missing", "author.name"], TEXT),
        **dict.fromkeys(["tiny", "exact", "small", "single", "double", "nested", "author.age"], NUMBER),
        **dict.fromkeys(["day", "repeated_hour", "local", "wall", "author.home.since", "notes.at"], DATE),
        **dict.fromkeys(["places", "notes.by"], TAGS),
        **dict.fromkeys(["big", "extra.colour"], {"type": "keyword"}),
        "flag": {"type": "boolean"},
    }
    matches = 'extra.colour:red author.home.since:2020-02-29 big:"-9223372036854775807"'
    assert collection.ids(query="author.name:ann", filter=matches) == ["9007199254740993"]


def test_another_column_becomes_the_id(spark, collection):
    collection.write(
        spark.sql("SELECT 'a' AS id, 9007199254740993 AS code, 'exports' AS body"), idColumn="code", analyzer="english"
    )
    code = 9007199254740993
    assert collection.documents() == [{"id": code, "original_id": "a", "code": code, "body": "exports"}]
    assert collection.ids(query="exporting", filter=f"code:{code} NOT code:{code - 1}") == [str(code)]


def test_rejected_rows_fail_the_job_with_id_and_reason(spark, collection):
    frame = spark.sql("""SELECT id, score, count, CAST(unhex(hex) AS STRING) AS text, timestamp_seconds(at) AS at, day
        FROM VALUES ('nan', double('NaN'), 1, '41', 0, '2020'), ('good', 1D, 1, '41', 0, '2020'),
          ('inf', double('-inf'), 1, '41', 0, '2020'), ('long', 1D, 9007199254740993, '41', 0, '2020'),
          ('bytes', 1D, 1, 'ff', 0, '2020'), ('far', 1D, 1, '41', 300000000000, '2020'),
          ('soon', 1D, 1, '41', 0, 'soon'), (NULL, 1D, 1, '41', 0, '2020') AS rows(id, score, count, hex, at, day)""")
    with pytest.raises(Exception, match="rejected 7 of the rows") as failure:
        collection.write(frame.coalesce(1), fields="day:date")
    for reason in [
        """id 'nan': "score": JSON has no nan""",
        """id 'inf': "score": JSON has no -inf""",
        """id 'long': "count": a number field cannot tell 9007199254740993 from""",
        """id 'bytes': "text": the string is not valid UTF-8""",
        """id 'far': "at": the date is outside""",
        """id 'soon': field "day" expects an ISO 8601 date""",
        'id null: the document has no "id"',
    ]:
        assert reason in str(failure.value)

    collection.write(frame, fields="count:number", maxRejected=6)
    assert [document["id"] for document in collection.documents()] == ["good", "long"]
    # Neither of the two tasks passes the limit by itself.
    with pytest.raises(Exception, match="rejected 6 of the rows"):
        collection.write(frame, fields="count:number", maxRejected=5)


def test_arrays_become_vectors(spark, collection):
    frame = spark.sql("""SELECT * FROM VALUES
        (1, array(1F, 0.1F), array(1D, 0D)), (2, array(0F, 2F), array(5D, 5D)), (3, NULL, NULL),
        (4, array(1F), NULL), (5, array(0F, 0F), NULL), (6, array(1F, NULL), NULL), (7, array(1F, float('nan')), NULL),
        (8, NULL, array(double('inf'), 1D)) AS rows(id, embedding, place)""")
    collection.write(frame, fields="embedding:vector:2, place:vector:2:l2", maxRejected="5")
    collection.write(frame.where("id = 1"), fields="embedding:vector:2")

    assert collection.fields() == {
        "embedding": {"type": "vector", "dimensions": 2, "metric": "cosine"},
        "place": {"type": "vector", "dimensions": 2, "metric": "l2"},
    }
    assert [document["id"] for document in collection.documents()] == [1, 2, 3]
    assert collection.ids(vector={"field": "embedding", "values": [0, 1]}) == ["2", "1"]
    assert collection.ids(vector={"field": "place", "values": [1, 1]}) == ["1", "2"]
    with pytest.raises(Exception, match="vector:DIMENSIONS"):
        collection.write(frame, fields="embedding:vector")
