"""Writes Spark data frames to Concord.

df.write.format("concord").option("collection", "news").mode("append").save()
"""

from pyspark.sql.datasource import DataSource
from pyspark.sql.types import StructType

from .broker import Broker
from .collection import plan_definition, prepare_collection
from .documents import DocumentEncoder
from .options import parse_options
from .writer import ConcordWriter

__all__ = ["DefaultSource"]


# Spark registers the `DefaultSource` of every installed package whose name starts with `pyspark_`.
class DefaultSource(DataSource):
    @classmethod
    def name(cls) -> str:
        return "concord"

    def writer(self, schema: StructType, overwrite: bool) -> ConcordWriter:
        options = parse_options(self.options)
        if overwrite and options.merge:
            raise ValueError('merge needs mode("append"): overwrite would delete the documents to merge into')
        encoder = DocumentEncoder(schema, options.id_column)
        broker = Broker(options.url, options.credentials, options.collection, options.retry_seconds)
        existing = broker.definition()
        definition = plan_definition(existing, encoder.default_types, options, overwrite)
        prepare_collection(broker, existing, definition, overwrite)
        # Naming a field in the options accepts that its numbers are compared as doubles.
        numbers = {name for name, field in definition["fields"].items() if field["type"] == "number"}
        return ConcordWriter(broker, DocumentEncoder(schema, options.id_column, numbers - set(options.fields)), options)
