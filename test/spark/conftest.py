"""Real Spark in local mode and a real `concord serve`, both on loopback. Needs the package installed and a build."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from decimal import Decimal
from http.client import HTTPConnection
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

CONCORD = Path(__file__).parents[2] / "dist/tools/cli/main.js"


class Collection:
    def __init__(self, address, name):
        self.address = address
        self.name = name

    def call(self, method, path="", body=None):
        connection = HTTPConnection(self.address)
        connection.request(method, f"/v1/collections/{self.name}{path}", body and json.dumps(body))
        text = connection.getresponse().read()
        connection.close()
        return [json.loads(line, parse_float=Decimal) for line in text.splitlines()]

    def fields(self):
        return self.call("GET")[0].get("fields")

    def documents(self):
        return sorted(self.call("GET", "/documents"), key=lambda document: document["id"])

    def ids(self, **search):
        return [hit["id"] for hit in self.call("POST", "/search", search)[0]["hits"]]

    def write(self, frame, mode="append", **options):
        options = {"url": f"http://{self.address}", "collection": self.name, **options}
        frame.write.format("concord").options(**options).mode(mode).save()


@contextmanager
def serving(data, *flags):
    command = ["node", CONCORD, "serve", "--data", data, "--grpc-port=0", "--http-port=0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            output = ""
            while not (http := re.search(r"HTTP +(?:https?://)?([\d.]+:\d+)", output)):
                line = process.stdout.readline()
                assert line, output
                output += line
            yield {"address": http[1], "pids": [int(pid) for pid in re.findall(r"partition .* pid (\d+)", output)]}
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("data")) as running:
        yield running


@pytest.fixture
def collection(server, request):
    return Collection(server["address"], re.sub(r"\W", "_", request.node.name)[:100])


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    # The odd zones show any time that is read by a local clock. A request that took the proxy would fail.
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, TZ="Pacific/Chatham")
    os.environ.update(http_proxy="http://127.0.0.1:0", no_proxy="", NO_PROXY="")
    session = (
        SparkSession.builder.master("local[2,2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.sql.session.timeZone", "America/New_York")
        .config("spark.sql.execution.arrow.maxRecordsPerBatch", "500")
        .config("spark.sql.warehouse.dir", str(tmp_path_factory.mktemp("warehouse")))
        .getOrCreate()
    )
    yield session
    session.stop()
