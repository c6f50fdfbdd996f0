import os
import signal
import threading
import time
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from pyspark import TaskContext
from pyspark_concord.broker import Broker, BrokerError
from pyspark_concord.credentials import Credentials

NO_KEY = Credentials(key=None, authority=None)
ROWS = 12_000
EXPECTED = [{"id": row, "body": f"row {row} " * 50} for row in range(ROWS)]


def interrupted_frame(spark, collection, interrupt):
    """Calls `interrupt(attempt)` in the first of two tasks, when its first row is written and its last is not."""
    address, first_row = collection.address, f"/v1/collections/{collection.name}/documents/0"

    def has_first_row():
        connection = HTTPConnection(address)
        connection.request("GET", first_row)
        return connection.getresponse().status == 200

    def pass_on(batches):
        for batch in batches:
            if batch["id"][0].as_py() == 5000:
                give_up_at = time.monotonic() + 60
                while not has_first_row():
                    assert time.monotonic() < give_up_at
                    time.sleep(0.05)
                interrupt(TaskContext.get().attemptNumber())
            yield batch

    frame = spark.range(0, ROWS, 1, 2).selectExpr("id", "repeat(concat('row ', id, ' '), 50) AS body")
    return frame.mapInArrow(pass_on, frame.schema)


def test_a_task_that_fails_part_way_writes_each_row_once(spark, collection, tmp_path):
    def fail_once(attempt):
        (tmp_path / str(attempt)).touch()
        if attempt == 0:
            raise RuntimeError("the first attempt fails")

    collection.write(interrupted_frame(spark, collection, fail_once), "overwrite", batchBytes=50_000)
    assert sorted(os.listdir(tmp_path)) == ["0", "1"]
    assert collection.documents() == EXPECTED


def test_a_killed_backend_costs_no_task(spark, server, collection, tmp_path):
    backend = server["pids"][1]

    def kill_backend(attempt):
        (tmp_path / str(attempt)).touch()
        os.kill(backend, signal.SIGKILL)

    collection.write(interrupted_frame(spark, collection, kill_backend), batchBytes=50_000)
    assert os.listdir(tmp_path) == ["0"]
    assert collection.documents() == EXPECTED


@pytest.fixture
def flaky():
    """A server that answers with the statuses in `script`, where None hangs up."""
    script, bodies = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            if status := script.pop(0):
                self.send_response(status)
                self.end_headers()
                self.wfile.write(b'{"rejected": []}')

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{http.server_port}", script, bodies
        http.shutdown()


def test_a_batch_is_sent_again_while_the_failure_may_pass(flaky):
    url, script, bodies = flaky
    script += [503, None, 429, 504, 200]
    assert Broker(url, NO_KEY, "news", retry_seconds=60).write([b"a", b"b"], merge=False) == []
    assert bodies == [b"a\nb"] * 5


@pytest.mark.parametrize(("status", "retry_seconds"), [(400, 60), (404, 60), (500, 60), (503, 0)])
def test_a_lasting_failure_is_raised(flaky, status, retry_seconds):
    url, script, _ = flaky
    script += [status, 200]
    with pytest.raises(BrokerError, match=f"answered {status}"):
        Broker(url, NO_KEY, "news", retry_seconds).write([b"a"], merge=False)
