"""The options of a write, checked before anything is changed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from .credentials import Credentials, read_credentials

FIELD_TYPES = ("text", "text+keyword", "keyword", "number", "date", "boolean")
VECTOR_FIELD = re.compile(r"(.+?)\s*:\s*(vector:[0-9]+(?::(?:cosine|dot|l2))?)")
LARGEST_BATCH_BYTES = 32 * 1024 * 1024
DEFAULTS = {
    "collection": "",
    "url": "http://127.0.0.1:7701",
    # Spark hides the value of an option with this name in its plans, logs and UI.
    "accessKey": "",
    "tlsCa": "",
    "allowPlaintext": "false",
    "idColumn": "id",
    "fields": "",
    "analyzer": "",
    "merge": "false",
    "maxRejected": "0",
    "allowDuplicateIds": "false",
    "batchBytes": str(1536 * 1024),
    "retrySeconds": "60",
}


@dataclass(frozen=True)
class Options:
    collection: str
    url: str
    credentials: Credentials
    id_column: str
    fields: dict[str, str]
    analyzer: str | None
    merge: bool
    max_rejected: int
    allow_duplicate_ids: bool
    batch_bytes: int
    retry_seconds: int


def parse_options(given: Mapping[str, str]) -> Options:
    # Spark ignores the case of an option's name.
    names = {name.lower(): name for name in DEFAULTS}
    values = dict(DEFAULTS)
    for name, value in given.items():
        if name.lower() not in names:
            raise ValueError(f"unknown option {name!r}; the options are {', '.join(DEFAULTS)}")
        values[names[name.lower()]] = value or ""

    def flag(name: str) -> bool:
        if values[name].lower() not in ("true", "false"):
            raise ValueError(f"{name} must be true or false, not {values[name]!r}")
        return values[name].lower() == "true"

    def count(name: str) -> int:
        if not values[name].isdecimal():
            raise ValueError(f"{name} must be a whole number, not {values[name]!r}")
        return int(values[name])

    if not values["collection"]:
        raise ValueError('name the collection with .option("collection", NAME)')
    if count("batchBytes") > LARGEST_BATCH_BYTES:
        raise ValueError(f"batchBytes is at most {LARGEST_BATCH_BYTES}")
    return Options(
        collection=values["collection"],
        url=values["url"],
        credentials=read_credentials(values["url"], values["accessKey"], values["tlsCa"], flag("allowPlaintext")),
        id_column=values["idColumn"],
        fields=dict(_parse_field(entry) for entry in values["fields"].split(",") if entry.strip()),
        analyzer=values["analyzer"] or None,
        merge=flag("merge"),
        max_rejected=count("maxRejected"),
        allow_duplicate_ids=flag("allowDuplicateIds"),
        batch_bytes=count("batchBytes"),
        retry_seconds=count("retrySeconds"),
    )


def _parse_field(entry: str) -> tuple[str, str]:
    if vector := VECTOR_FIELD.fullmatch(entry.strip()):
        return vector[1], vector[2]
    name, _, field_type = (part.strip() for part in entry.rpartition(":"))
    if not name or field_type not in FIELD_TYPES:
        types = ", ".join([*FIELD_TYPES, "vector:DIMENSIONS[:cosine|dot|l2]"])
        raise ValueError(f"fields: {entry.strip()!r} is not NAME:TYPE, with a TYPE of {types}")
    return name, field_type
