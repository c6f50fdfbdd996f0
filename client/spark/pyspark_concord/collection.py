"""Decides a collection's definition, and makes the collection ready for the tasks."""

from collections.abc import Mapping

from .broker import Broker, Definition, Field, log
from .options import Options

WAY_OUT = 'leave the option out, or change the collection with `concord reindex` or mode("overwrite")'


def plan_definition(
    existing: Definition | None, default_types: Mapping[str, str | None], options: Options, overwrite: bool
) -> Definition:
    """The options come first, then the existing collection, then the frame's types."""
    for name in options.fields:
        if not any(name == path or (path.endswith(".") and name.startswith(path)) for path in default_types):
            raise ValueError(f"fields: the frame has no values at {name!r}; it has {', '.join(default_types)}")
    kept = existing["fields"] if existing else {}
    fields = {name: _field(field_type) for name, field_type in default_types.items() if field_type} | kept
    for name, field_type in options.fields.items():
        fields[name] = _field(field_type, kept.get(name, {}).get("analyzer"))
    if options.analyzer:
        for name, field in fields.items():
            if field["type"] == "text":
                fields[name] = field | {"analyzer": options.analyzer}

    if not existing or overwrite:
        definition = existing.copy() if existing else Definition(fields={})
        definition["fields"] = fields
        return definition
    for name in [*options.fields, *kept]:
        if name not in kept or _with_defaults(kept[name]) != _with_defaults(fields[name]):
            held = kept.get(name, "not indexed")
            raise ValueError(f"the options make {name!r} {fields[name]}, but in the collection it is {held}; {WAY_OUT}")
    if unindexed := [name for name in fields if name not in kept]:
        log.warning("Concord stores but does not index what the collection's schema lacks: %s", ", ".join(unindexed))
    return existing


def prepare_collection(broker: Broker, existing: Definition | None, definition: Definition, overwrite: bool) -> None:
    if existing and overwrite:
        # A definition that the broker refuses must not cost the old documents.
        broker.validate(definition)
        broker.drop()
    if overwrite or not existing:
        broker.create(definition)


def _field(field_type: str, analyzer: str | int | None = None) -> Field:
    if field_type.startswith("vector:"):
        _, dimensions, *metric = field_type.split(":")
        return {"type": "vector", "dimensions": int(dimensions), "metric": metric[0] if metric else "cosine"}
    field: Field = {"type": "text", "keyword": True} if field_type == "text+keyword" else {"type": field_type}
    return field | {"analyzer": analyzer} if analyzer and field["type"] == "text" else field


def _with_defaults(field: Field) -> Field:
    return {"analyzer": "standard", "keyword": False, "metric": "cosine", **field}
