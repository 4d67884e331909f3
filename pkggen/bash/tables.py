"""Associative arrays, in the order in which bash 5.1 and later go through them."""

from collections.abc import Iterable

_BUCKETS = 1024


def table_of(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The order is that of bash's hash table, in whose buckets the latest key comes first."""
    table = dict(pairs)
    latest_first = list(reversed(table))
    return {key: table[key] for key in sorted(latest_first, key=_bucket)}


def _bucket(key: str) -> int:
    """By the FNV-1 hash. The key is ASCII, since the sign of other bytes depends on the machine."""
    number = 2166136261
    for byte in key.encode():
        number = (number * 16777619 % 2**32) ^ byte
    return number % _BUCKETS
