"""Questions whose answer is a set: ticked options, or typed phrases."""

import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np
from msgspec import Meta

from agreement import Ratings
from agreement.grouping import Cells, Ints, compact
from proxy_tasks.answers import Answers, Gold
from proxy_tasks.errors import InputError
from proxy_tasks.questions.base import Question
from proxy_tasks.questions.choice import WithOptions

LONGEST_PHRASE = 200
NoneLabel = Annotated[
    str,
    Meta(
        max_length=200,
        title="Empty answer",
        description="Wording for an empty answer, such as “None of these”. Leave blank to allow none.",
    ),
]


def parse_list(value: Any, separators: str) -> list[Any]:
    """A list, its JSON text as an export writes it, or members typed with separators."""
    if isinstance(value, list):
        return value
    if not isinstance(value, str):
        return [value]
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(value, type=list[str | int])
    return [part for part in re.split(f"[{separators}]", value) if part.strip()]


def parse_phrases(value: Any) -> list[str]:
    """Trimmed, in lower case, and each once."""
    parts = parse_list(value, "|;")
    if not all(isinstance(part, str) and part.strip() and "\0" not in part for part in parts):
        raise InputError("each phrase must be some text")
    phrases = list(dict.fromkeys(" ".join(part.split()).lower().replace("’", "'") for part in parts))
    if any(len(phrase) > LONGEST_PHRASE for phrase in phrases):
        raise InputError(f"a phrase has at most {LONGEST_PHRASE} characters")
    return phrases


def _listed(names: list[str], chosen: Ints, group: Ints, groups: int) -> list[Any]:
    """For each group, the names chosen in its rows. The rows are sorted by group."""
    flat = np.array(names, dtype=object)[chosen].tolist()
    return [flat[start:end] for start, end in pairwise(np.searchsorted(group, range(groups + 1)).tolist())]


def _majority_members(ratings: Ratings, votes: Cells) -> list[list[str] | None]:
    """The members that most people gave, or None where a tie or scattered answers leave it open."""
    sizes = np.bincount(ratings.item)
    lead = 2 * votes.count - sizes[votes.group]
    empty = np.array([not label for label in ratings.labels])[ratings.label]
    settled = 2 * np.bincount(ratings.item, empty) > sizes
    settled[votes.group[lead > 0]] = True
    settled[votes.group[lead == 0]] = False
    members = _listed(ratings.members, votes.label[lead > 0], votes.group[lead > 0], sizes.size)
    return [
        found if is_settled else None for found, is_settled in zip(members, settled.tolist(), strict=True)
    ]


def _tallies(ratings: Ratings, votes: Cells) -> list[list[str]]:
    """Each item's members with their counts, the most given first."""
    members, order = ratings.members, np.lexsort((-votes.count, votes.group))
    keys, tally = compact(votes.count.astype(np.int64) * len(members) + votes.label)
    names = [f"{members[key % len(members)]}: {key // len(members)}" for key in keys.tolist()]
    return _listed(names, tally[order], votes.group, ratings.items.size)


class SetQuestion(Question, kw_only=True):
    level: ClassVar[str] = "masi"

    @property
    def gold_columns(self) -> tuple[str, ...]:
        return self.name, f"{self.name}_counts"

    def build_ratings(self, answers: Answers) -> Ratings:
        distinct: dict[frozenset[str], frozenset[str]] = {}  # To keep one copy of each.
        sets = [distinct.setdefault(one, one) for one in map(frozenset, answers.columns[self.name])]
        return Ratings.from_columns(answers.items, answers.annotators, sets)

    def gold(self, answers: Answers) -> Gold:
        ratings = self.ratings(answers)
        votes = ratings.member_votes()
        found = _majority_members(ratings, votes), _tallies(ratings, votes)
        unanimous = np.bincount(ratings.votes.group) == 1
        columns = dict(zip(self.gold_columns, found, strict=True))
        return Gold(ratings.items, columns, unanimous, "majority for each member")


class MultiChoice(WithOptions, SetQuestion, kw_only=True, tag="multi_choice"):
    title = "Several options"

    none: NoneLabel = "None of these"

    def parse(self, value: Any) -> list[str]:
        whole = self.find_option(value)  # An option may itself hold a comma.
        ticked = {whole} if whole else {self.parse_option(part) for part in parse_list(value, "|;,")}
        if not ticked and not self.none:
            raise InputError("tick at least one option")
        return [option for option in self.values if option in ticked]


class Phrases(SetQuestion, kw_only=True, tag="phrases"):
    title = "Typed phrases"

    most: Annotated[int, Meta(ge=1, le=20, title="Most phrases")] = 5
    none: NoneLabel = "Nothing fits"

    def parse(self, value: Any) -> list[str]:
        phrases = parse_phrases(value)
        if not phrases and not self.none:
            raise InputError("type at least one phrase")
        if len(phrases) > self.most:
            raise InputError(f"give at most {self.most} phrases")
        return phrases

    def meets(self, expected: Mapping[str, Any], answer: Mapping[str, Any]) -> bool:
        """Nobody can list every good phrase, so half of those given is enough."""
        given, good = answer[self.name], set(expected[self.name])
        return 2 * len(good.intersection(given)) >= len(given) if given else not good
