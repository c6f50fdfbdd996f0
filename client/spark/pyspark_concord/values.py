"""Spells single values as JSON, without losing a digit."""

import math
from datetime import date, datetime, timedelta
from decimal import Decimal
from json.encoder import encode_basestring

EPOCH = datetime(1970, 1, 1)
LARGEST_EXACT_INTEGER = 2**53 - 1


class BadValue(Exception):
    """Rejects the row that holds the value."""


def string(utf8: bytes) -> str:
    try:
        return encode_basestring(utf8.decode())
    except UnicodeDecodeError:
        raise BadValue("the string is not valid UTF-8") from None


def boolean(value: bool) -> str:
    return "true" if value else "false"


def decimal(value: Decimal) -> str:
    return format(value, "f")


def comparable_integer(value: int | Decimal) -> str:
    """In a number field, a filter for one 64-bit identifier would find its neighbours too."""
    if abs(int(value)) > LARGEST_EXACT_INTEGER:
        raise BadValue(
            f"a number field cannot tell {value} from its neighbours; "
            "in the fields option, make it a keyword, or a number to accept that"
        )
    return str(value)


def floating(value: float | str) -> str:
    if not math.isfinite(float(value)):
        raise BadValue(f"JSON has no {value}; replace it with null, as nanvl() does")
    return str(value)


def floats(items: list[float | str | None]) -> str:
    text = ",".join(map(str, items))
    # Only None, nan and inf have this letter, so an embedding needs no look at each of its components.
    if "n" in text:
        text = ",".join("null" if item is None else floating(item) for item in items)
    return f"[{text}]"


def day(days: int) -> str:
    return f'"{date.isoformat(_after_epoch(days * 86_400_000_000))}"'


def instant(microseconds: int) -> str:
    return f'"{_after_epoch(microseconds).isoformat()}Z"'


def wall_time(microseconds: int) -> str:
    return f'"{_after_epoch(microseconds).isoformat()}"'


def _after_epoch(microseconds: int) -> datetime:
    try:
        return EPOCH + timedelta(microseconds=microseconds)
    except OverflowError:
        raise BadValue("the date is outside the years 1 to 9999") from None
