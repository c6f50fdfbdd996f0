"""Against a broker with keys, TLS and room for one batch at a time."""

import json
import ssl
import subprocess
from http.client import HTTPSConnection

import pytest
from conftest import CONCORD, Collection, serving
from pyspark_concord.options import parse_options

ADMIN_KEY = "admin-0123456789abcdef"
SEARCH_KEY = "search-0123456789abcdef"
MAKE_CERTIFICATE = """
const extensions = [{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }];
require("selfsigned").generate(undefined, { keyType: "ec", algorithm: "sha256", extensions })
  .then((made) => console.log(JSON.stringify(made)));
"""


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    made = json.loads(subprocess.check_output(["node", "-e", MAKE_CERTIFICATE], cwd=CONCORD.parents[3]))
    files = {"tls-cert": made["cert"], "tls-key": made["private"]}
    files |= {"admin-key-file": ADMIN_KEY, "search-key-file": SEARCH_KEY}
    for name, text in files.items():
        (folder / name).write_text(text)
    with serving(folder / "data", "--queue-calls=1", *(f"--{name}={folder / name}" for name in files)) as server:
        yield server["address"], str(folder / "tls-cert")


def test_tasks_that_are_shed_back_off_and_write_everything(spark, guarded):
    address, authority = guarded
    options = {"url": f"https://{address}", "tlsCa": authority, "accessKey": f"{ADMIN_KEY}\n", "batchBytes": "50"}
    Collection(address, "shed").write(spark.range(1000, numPartitions=2), **options)

    connection = HTTPSConnection(address, context=ssl.create_default_context(cafile=authority))
    connection.request("GET", "/metrics", headers={"Authorization": f"Bearer {SEARCH_KEY}"})
    metrics = connection.getresponse().read().decode()
    assert "concord_documents_written_total 1000\n" in metrics
    assert 'operation="writeDocuments",code="RESOURCE_EXHAUSTED"' in metrics


@pytest.mark.parametrize(
    "key, is_trusted, cause",
    [("", True, "needs a key"), (SEARCH_KEY, True, "needs an admin key"), (ADMIN_KEY, False, "CERTIFICATE_VERIFY")],
)
def test_a_refusal_names_its_cause_and_not_the_key(spark, guarded, key, is_trusted, cause):
    address, authority = guarded
    options = {"url": f"https://{address}", "accessKey": key, "tlsCa": authority if is_trusted else ""}
    with pytest.raises(Exception, match=cause) as raised:
        Collection(address, "refused").write(spark.range(1), **options)
    assert "0123456789abcdef" not in str(raised.value)


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"url": "http://search.example:7701", "accessKey": ADMIN_KEY}, "unencrypted"),
        ({"accessKey": f"{ADMIN_KEY}\n{SEARCH_KEY}"}, "line breaks"),
        ({"tlsCa": __file__}, "https://"),
        ({"url": "https://127.0.0.1:7701", "tlsCa": __file__}, "PEM"),
    ],
)
def test_unsafe_options_are_refused_before_any_call(options, cause):
    with pytest.raises(ValueError, match=cause) as raised:
        parse_options({"collection": "news", **options})
    assert "0123456789abcdef" not in str(raised.value)


def test_spark_redacts_the_option(spark):
    utils = spark._jvm.org.apache.spark.util.Utils
    options = spark._jvm.PythonUtils.toScalaMap({"accesskey": ADMIN_KEY, "collection": "news"})
    shown = utils.redact(spark.sparkContext._jsc.sc().conf(), options.toSeq()).toString()
    assert "news" in shown and ADMIN_KEY not in shown
