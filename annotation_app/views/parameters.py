from collections.abc import Iterable

from django.http import QueryDict


def numbers(values: Iterable[str]) -> list[int]:
    """Those that are whole numbers, and small enough for a database."""
    return [int(value) for value in values if value.isdecimal() and len(value) < 19]


def number(given: QueryDict, name: str, default: int = 0) -> int:
    return max(numbers(given.getlist(name)), default=default)
