"""Turns columns of ids, labels and numbers into arrays."""

from collections.abc import Collection
from decimal import Decimal
from itertools import chain, repeat
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agreement.errors import DataError
from agreement.grouping import Floats, Ints, compact

Column = Collection[Any]
MISSING = -1
NUMBER_TYPES = (float, int, Real, Decimal)  # the first two are Real, but quicker to check


def is_missing(value: Any) -> bool:
    """None, NaN and pandas' NA are missing. The text "nan" is a label."""
    try:
        return value is None or bool(value != value)
    except TypeError:
        return True


def as_label(value: Any) -> Any:
    """A NumPy scalar as Python's own, and a list or set of labels as a frozenset."""
    if isinstance(value, np.generic):
        return value.item()
    return frozenset(value) if isinstance(value, set | list | np.ndarray) else value


def label_name(label: Any) -> str:
    """A label as text: 3.0 is "3", and a set is its members joined by "|"."""
    if isinstance(label, frozenset):
        return "|".join(sorted(map(label_name, label)))
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return str(label)


def sort_key(value: Any) -> tuple[bool, Any]:
    return (False, value) if isinstance(value, NUMBER_TYPES) else (True, label_name(value))


def encode(column: Column) -> tuple[NDArray[Any], Ints]:
    """The column's distinct values in order, and each row's place among them, or MISSING."""
    if hasattr(column, "to_numpy"):
        column = column.to_numpy()
    if isinstance(column, np.ndarray) and column.dtype.kind in "iu":
        return compact(column)
    if isinstance(column, np.ndarray) and column.dtype.kind in "fb":
        known = ~np.isnan(column)
        codes = np.full(column.size, MISSING)
        distinct, codes[known] = np.unique(column[known], return_inverse=True)
        return distinct, codes
    return _encode_objects(column.tolist() if isinstance(column, np.ndarray) else column)


def _encode_objects(column: Column) -> tuple[NDArray[Any], Ints]:
    try:
        place = dict.fromkeys(column, MISSING)
    except TypeError:
        column = [as_label(value) for value in column]
        place = dict.fromkeys(column, MISSING)
    kinds = set(map(type, place))
    if kinds in ({str}, {int}):
        known = sorted(place)
    elif kinds == {frozenset} and set(map(type, chain.from_iterable(place))) <= {str}:
        known = sorted(place, key=lambda members: "|".join(sorted(members)))  # As below, but quicker.
    else:
        known = sorted((as_label(value) for value in place if not is_missing(value)), key=sort_key)
        _refuse_twins(known)
    place.update(zip(known, range(len(known)), strict=True))
    # pandas hands out a new NaN object each time it is read, and no two of them are equal.
    codes = np.fromiter(map(place.get, column, repeat(MISSING)), np.int64, len(column))
    return np.fromiter(known, object, len(known)), codes


def _refuse_twins(values: list[Any]) -> None:
    """Joining tables that were read in different ways gives 1 beside "1", which would count as two."""
    texts = {value for value in values if isinstance(value, str)}
    for value in values if texts else ():
        if not isinstance(value, str | frozenset) and (name := label_name(value)) in texts:
            raise DataError(f"A column holds both {value!r} and the text {name!r}. Give it one type.")


def encode_ids(column: Column, what: str) -> tuple[NDArray[Any], Ints]:
    ids, codes = encode(column)
    if (codes == MISSING).any():
        raise DataError(f"Row {int(np.argmin(codes)) + 1} has no {what}.")
    return ids, codes


def numbers(column: Column, what: str) -> Floats:
    """The column as floats, with NaN where a value is missing."""
    try:
        try:
            values = np.asarray(column, float)
        except TypeError:  # pandas' NA
            values = np.array([np.nan if is_missing(value) else value for value in column], float)
    except (TypeError, ValueError):
        raise DataError(f"Every {what} must be a number.") from None
    if np.isinf(values).any():
        raise DataError(f"Every {what} must be finite.")
    return values


def require_same_length(*columns: Column) -> None:
    lengths = [len(column) for column in columns]
    if len(set(lengths)) > 1:
        raise DataError(f"The columns differ in length: {', '.join(map(str, lengths))}.")
