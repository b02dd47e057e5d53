"""Pick one option."""

import unicodedata
from collections import Counter
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta

from agreement import Ratings, aggregate
from proxy_tasks.answers import Answers, Gold
from proxy_tasks.corpora.cells import parse_number, parse_yes_no
from proxy_tasks.errors import InputError
from proxy_tasks.questions.base import Hint, Question

YES_NO = ["yes", "no"]
# A model leans one way on almost any tied vote. That makes gold only if it is this sure.
SETTLES_A_TIE = 0.7
Label = Annotated[str, Meta(min_length=1, max_length=200)]


class Option(msgspec.Struct, forbid_unknown_fields=True):
    """`value` is stored and exported; `label` is what annotators read."""

    value: Label
    label: str = ""
    hint: Hint = ""


Options = Annotated[
    list[Label | Option],
    Meta(min_length=2, max_length=500, title="Options", description="One on each line."),
]


def fold(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()).casefold())


def _as_number(text: str) -> float | None:
    with suppress(InputError):
        return parse_number(text)
    return None


class WithOptions(Question, kw_only=True):
    options: Options

    def __post_init__(self) -> None:
        for value, count in Counter(self.values).items():
            if not value:
                raise InputError("an option is blank")
            if count > 1:
                raise InputError(f"the option “{value}” is given twice")

    @cached_property
    def offered(self) -> list[Option]:
        options = [Option(option) if isinstance(option, str) else option for option in self.options]
        return [Option(o.value.strip(), o.label or o.value.strip(), o.hint) for o in options]

    @cached_property
    def values(self) -> list[str]:
        return [option.value for option in self.offered]

    @cached_property
    def exact(self) -> frozenset[str]:
        return frozenset(self.values)

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each value under its folded spelling, where that is unambiguous."""
        folded = Counter(fold(value) for value in self.values)
        return {fold(value): value for value in self.values if folded[fold(value)] == 1}

    def widget(self) -> dict[str, Any]:
        return {**super().widget(), "options": msgspec.to_builtins(self.offered)}

    def find_option(self, value: Any) -> str | None:
        if not isinstance(value, str | int | float):
            return None
        text = str(value).strip()
        found = text if text in self.exact else self.spellings.get(fold(text))
        if found is None and (number := _as_number(text)) is not None:  # A spreadsheet turns 1 into 1.0.
            equal = [option for option in self.values if _as_number(option) == number]
            found = equal[0] if len(equal) == 1 else None
        if found is None and sorted(map(fold, self.values)) == sorted(YES_NO):
            with suppress(InputError):
                return self.spellings["yes" if parse_yes_no(value) else "no"]
        return found

    def parse_option(self, value: Any) -> str:
        found = self.find_option(value)
        if found is None:
            more = ", …" if len(self.values) > 12 else ""
            raise InputError(f"“{value!s:.60}” is not one of {', '.join(self.values[:12])}{more}")
        return found


class Labelled(Question, kw_only=True):
    """A question whose answer is one label."""

    @property
    def gold_columns(self) -> tuple[str, ...]:
        return self.name, f"{self.name}_support", f"{self.name}_likeliest"

    def gold(self, answers: Answers) -> Gold:
        result, groups = aggregate(self.ratings(answers)), answers.by_item()
        order, given = np.argsort(result.items), answers.columns[self.name]
        likeliest = np.array(result.labels, dtype=object)[order]
        labels = likeliest.copy()
        labels[groups.split_evenly(given) & (result.confidence[order] < SETTLES_A_TIE)] = None
        agrees = labels[groups.index] == np.array(given, dtype=object)
        support = np.bincount(groups.index[agrees], minlength=len(labels))
        columns = dict(zip(self.gold_columns, (labels, support, likeliest), strict=True))
        method = f"reliability-weighted vote ({result.method})"
        return Gold(
            groups.items,
            columns,
            support == groups.sizes,
            method,
            confidence=result.confidence[order].astype(float),
        )


class Choice(WithOptions, Labelled, kw_only=True, tag="choice"):
    title = "One option"

    def parse(self, value: Any) -> str:
        return value if isinstance(value, str) and value in self.exact else self.parse_option(value)

    def build_ratings(self, answers: Answers) -> Ratings:
        values = answers.columns[self.name]
        return Ratings.from_columns(answers.items, answers.annotators, values, order=self.values)
