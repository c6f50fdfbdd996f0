"""Turns a frame's rows into JSON documents, and its types into field types."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import types as spark

from . import values
from .values import BadValue

# Where a frame's own `id` goes when another column takes its place, as in `concord import`.
DISPLACED_ID = "original_id"
LARGEST_DOCUMENT_BYTES = 16 * 1024 * 1024
STRINGS = (spark.StringType, spark.CharType, spark.VarcharType)


class Codec(NamedTuple):
    # What Arrow casts to first. Times become integers, so that no time zone ever has a say.
    arrow_type: pa.DataType
    # Takes a Python value of `arrow_type`, never None.
    to_json: Callable[[Any], str]


class Document(NamedTuple):
    """`line` is empty where there is a `problem`."""

    id: bytes | int | None
    line: bytes
    problem: str | None = None


class DocumentEncoder:
    def __init__(self, schema: spark.StructType, id_column: str, exact_numbers: Set[str] = frozenset()) -> None:
        """Integers in the fields `exact_numbers` must be ones that a double holds."""
        # By dotted name. None is stored but not indexed, and a name that ends in a dot stands for a map's keys.
        self.default_types: dict[str, str | None] = {}
        self._exact_numbers = exact_numbers
        self._id_at = _find_id(schema, id_column)
        names = [DISPLACED_ID if name == "id" != id_column else name for name in schema.names]
        types = [field.dataType for field in schema.fields]
        self._columns = list(range(len(names)))
        if id_column != "id":
            names, types = ["id", *names], [types[self._id_at], *types]
            self._columns, self._id_at = [self._id_at, *self._columns], 0
        self._codecs = [self._codec(data_type, name) for name, data_type in zip(names, types)]
        self._to_json = _object_encoder(names, self._codecs)
        if _is_integer(types[self._id_at]):
            # An identifier needs all of its digits, and a number field compares doubles.
            self.default_types[id_column] = "keyword"
        self.default_types["id"] = None

    def encode(self, batch: pa.RecordBatch) -> Iterator[Document]:
        columns = (batch.column(at).cast(codec.arrow_type) for at, codec in zip(self._columns, self._codecs))
        for row in zip(*(column.to_pylist() for column in columns)):
            try:
                line = self._to_json(row).encode()
                if len(line) > LARGEST_DOCUMENT_BYTES:
                    raise BadValue(f"the document has {len(line)} bytes; the limit is {LARGEST_DOCUMENT_BYTES}")
                yield Document(row[self._id_at], line)
            except BadValue as problem:
                yield Document(row[self._id_at], b"", str(problem))

    def _codec(self, data_type: spark.DataType, path: str, in_list: bool = False) -> Codec:
        if isinstance(data_type, spark.StructType):
            members = [self._codec(field.dataType, f"{path}.{field.name}", in_list) for field in data_type.fields]
            encode_members = _object_encoder(data_type.names, members)
            arrow_type = pa.struct([(name, codec.arrow_type) for name, codec in zip(data_type.names, members)])
            return Codec(arrow_type, lambda struct: encode_members(struct.values()))
        if isinstance(data_type, spark.ArrayType):
            item = self._codec(data_type.elementType, path, in_list=True)
            if isinstance(data_type.elementType, (spark.FloatType, spark.DoubleType)):
                # Most likely an embedding, but a frame's type does not say how many dimensions it has.
                self.default_types[path] = None
                return Codec(pa.list_(item.arrow_type), values.floats)
            return Codec(pa.list_(item.arrow_type), lambda items: f"[{','.join(_or_null(item, x) for x in items)}]")
        if isinstance(data_type, spark.MapType):
            return self._map_codec(data_type, path)
        field_type, codec = _scalar(data_type, path)
        self.default_types[path] = "text+keyword" if in_list and field_type == "text" else field_type
        if path in self._exact_numbers and _is_integer(data_type):
            return Codec(codec.arrow_type, values.comparable_integer)
        return codec

    def _map_codec(self, data_type: spark.MapType, path: str) -> Codec:
        _, key = _scalar(data_type.keyType, f"the keys of {path}")
        # The keys are not known until the rows are read, so nothing below a map is indexed unless it is named.
        known = self.default_types.copy()
        value = self._codec(data_type.valueType, f"{path}.*")
        self.default_types = known | {f"{path}.": None}

        def to_json(entries: list[tuple[object, object]]) -> str:
            members = ((key.to_json(name), _or_null(value, item)) for name, item in entries)
            return "{" + ",".join(f"{_as_string(name)}:{item}" for name, item in members) + "}"

        return Codec(pa.map_(key.arrow_type, value.arrow_type), to_json)


def _scalar(data_type: spark.DataType, path: str) -> tuple[str | None, Codec]:
    if isinstance(data_type, STRINGS):
        # Spark lets a string hold any bytes. Decoding them one by one rejects only the row that is at fault.
        return "text", Codec(pa.large_binary(), values.string)
    match data_type:
        case spark.BooleanType():
            return "boolean", Codec(pa.bool_(), values.boolean)
        case spark.IntegralType():
            return "number", Codec(pa.int64(), str)
        case spark.DecimalType():
            return "number", Codec(pa.decimal128(data_type.precision, data_type.scale), values.decimal)
        case spark.DoubleType():
            return "number", Codec(pa.float64(), values.floating)
        case spark.FloatType():
            # Arrow spells it 0.1, where a Python float would be 0.10000000149011612.
            return "number", Codec(pa.string(), values.floating)
        case spark.DateType():
            return "date", Codec(pa.int32(), values.day)
        case spark.TimestampType():
            return "date", Codec(pa.int64(), values.instant)
        case spark.TimestampNTZType():
            return "date", Codec(pa.int64(), values.wall_time)
        case spark.NullType():
            return None, Codec(pa.null(), str)
    way_out = "encode it with base64() or hex()" if isinstance(data_type, spark.BinaryType) else "cast it"
    raise ValueError(f"{path!r} has the type {data_type.simpleString()}, which JSON lacks; {way_out}, or drop it")


def _object_encoder(names: Sequence[str], codecs: Sequence[Codec]) -> Callable[[Iterable[object]], str]:
    if len(set(names)) < len(names):
        raise ValueError(f"two columns would be written as {max(names, key=names.count)!r}; rename one")
    members = [(json.dumps(name, ensure_ascii=False), codec.to_json) for name, codec in zip(names, codecs)]

    def to_json(row: Iterable[object]) -> str:
        parts = []
        for (key, encode), value in zip(members, row):
            try:
                if value is not None:
                    parts.append(f"{key}:{encode(value)}")
            except BadValue as problem:
                raise BadValue(f"{key}: {problem}") from None
        return "{" + ",".join(parts) + "}"

    return to_json


def _find_id(schema: spark.StructType, id_column: str) -> int:
    if id_column not in schema.names:
        raise ValueError(
            f"the frame has no column {id_column!r}, and without ids a retried task would write its rows twice; "
            f"set idColumn to one of {', '.join(schema.names)}, or make ids from the content: "
            """df.withColumn("id", expr("sha2(to_json(struct(*)), 256)"))"""
        )
    id_type = schema[id_column].dataType
    if not isinstance(id_type, STRINGS) and not _is_integer(id_type):
        raise ValueError(f"the id column {id_column!r} must hold strings or integers, not {id_type.simpleString()}")
    return schema.names.index(id_column)


def _is_integer(data_type: spark.DataType) -> bool:
    return isinstance(data_type, spark.IntegralType) or (
        isinstance(data_type, spark.DecimalType) and not data_type.scale
    )


def _or_null(codec: Codec, value: object) -> str:
    return "null" if value is None else codec.to_json(value)


def _as_string(scalar_json: str) -> str:
    return scalar_json if scalar_json.startswith('"') else f'"{scalar_json}"'
