"""One collection, through the broker's HTTP API."""

import json
import logging
import random
import time
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import TypedDict, cast
from urllib.parse import quote, urlsplit

from .credentials import Credentials

# 502 is what a load balancer says while the broker behind it restarts.
PASSING_STATUSES = (429, 502, 503, 504)
# Longer than the broker's own deadline, so that a batch is not sent again while it is still being written.
SOCKET_TIMEOUT_SECONDS = 120
FIRST_BACKOFF_SECONDS = 0.1
LONGEST_BACKOFF_SECONDS = 2.0
# The rest of a collection's description is its name and state.
DEFINITION_KEYS = ("fields", "partitioning", "synonyms")

log = logging.getLogger(__package__)

Field = dict[str, str | int | bool]


class Definition(TypedDict):
    """Its other members, such as synonyms, are passed on unread."""

    fields: dict[str, Field]


class RejectedLine(TypedDict):
    line: int
    message: str


class BrokerError(Exception):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        # None when there was no answer.
        self.status = status


class Broker:
    def __init__(self, url: str, credentials: Credentials, collection: str, retry_seconds: int) -> None:
        self._url = urlsplit(url)
        if self._url.scheme not in ("http", "https") or not self._url.hostname or "@" in self._url.netloc:
            raise ValueError("url must have the form http://HOST:PORT, with the broker's HTTP port")
        self._path = f"{self._url.path.rstrip('/')}/v1/collections/{quote(collection, safe='')}"
        self._credentials = credentials
        self._retry_seconds = retry_seconds
        self._has_answered = False

    def definition(self) -> Definition | None:
        answer = self._call("GET", "", tolerate=404)
        return cast(Definition, {key: answer[key] for key in answer if key in DEFINITION_KEYS}) if answer else None

    def create(self, definition: Definition) -> None:
        self._call("PUT", "", json.dumps(definition).encode())

    def validate(self, definition: Definition) -> None:
        """For a collection that exists: a sound definition is either its own or a conflict."""
        self._call("PUT", "", json.dumps(definition).encode(), tolerate=409)

    def drop(self) -> None:
        self._call("DELETE", "", tolerate=404)

    def count(self) -> int:
        return cast(int, self._call("POST", "/search", b'{"limit": 0, "count": true}')["total"])

    def write(self, lines: list[bytes], merge: bool) -> list[RejectedLine]:
        answer = self._call("POST", "/documents?merge=true" if merge else "/documents", b"\n".join(lines))
        return cast(list[RejectedLine], answer["rejected"])

    def _call(self, method: str, path: str, body: bytes | None = None, tolerate: int = 0) -> dict[str, object]:
        """Every call is safe to repeat. The `tolerate` status gives an empty answer."""
        give_up_at = None
        backoff = FIRST_BACKOFF_SECONDS
        while True:
            try:
                return self._send(method, path, body)
            except BrokerError as error:
                if error.status == tolerate:
                    return {}
                # A broker that has never answered is most likely a wrong address, which is best reported at once.
                may_pass = error.status in PASSING_STATUSES or (error.status is None and self._has_answered)
                give_up_at = give_up_at or time.monotonic() + self._retry_seconds
                if not may_pass or time.monotonic() >= give_up_at:
                    raise
                log.warning("%s; trying again", error)
            time.sleep(backoff * random.uniform(0.5, 1))
            backoff = min(backoff * 2, LONGEST_BACKOFF_SECONDS)

    def _send(self, method: str, path: str, body: bytes | None) -> dict[str, object]:
        # Unlike urllib, http.client takes no proxy from the environment and follows no redirect.
        connection = (
            HTTPSConnection(self._url.netloc, timeout=SOCKET_TIMEOUT_SECONDS, context=self._credentials.tls_context())
            if self._url.scheme == "https"
            else HTTPConnection(self._url.netloc, timeout=SOCKET_TIMEOUT_SECONDS)
        )
        try:
            content_type = "application/x-ndjson" if path.startswith("/documents") else "application/json"
            headers = self._credentials.headers() | ({"Content-Type": content_type} if body else {})
            connection.request(method, self._path + path, body, headers)
            response = connection.getresponse()
            text = response.read().decode(errors="replace")
        except (OSError, HTTPException) as error:
            raise BrokerError(f"no answer from a Concord HTTP port at {self._url.geturl()}: {error!r:.200}") from None
        finally:
            connection.close()
        self._has_answered = True
        if response.status != 200:
            raise BrokerError(f"Concord answered {response.status}: {text:.1000}", response.status)
        return cast(dict[str, object], json.loads(text))
