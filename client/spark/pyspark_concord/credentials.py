"""The key that the broker is shown, and the authority that it is checked against."""

import re
import ssl
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Credentials:
    key: str | None = field(repr=False)
    # The file's text, so that executors need no copy of the file.
    authority: str | None

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def tls_context(self) -> ssl.SSLContext:
        return ssl.create_default_context(cadata=self.authority)


def read_credentials(url: str, key: str, authority_file: str, allow_plaintext: bool) -> Credentials:
    parts = urlsplit(url)
    key = key.strip()
    # http.client's own complaint about a header would quote it.
    if not re.fullmatch("[!-~]*", key):
        raise ValueError("accessKey must be printable ASCII, with no spaces or line breaks")
    if parts.scheme == "http" and authority_file:
        raise ValueError("tlsCa needs a url that starts with https://")
    if parts.scheme == "http" and key and not allow_plaintext and not _is_loopback(parts.hostname or ""):
        raise ValueError(f"the key would travel to {parts.hostname} unencrypted; use https://, or set allowPlaintext")
    try:
        # A byte order mark, or a comment in another script, is no part of a certificate.
        authority = Path(authority_file).read_bytes().decode("ascii", "ignore") if authority_file else None
        if authority is not None:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=authority)
    except (OSError, ValueError) as error:
        raise ValueError(f"tlsCa must name a file of certificates in PEM: {error}") from None
    return Credentials(key or None, authority)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
