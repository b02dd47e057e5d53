"""Questions whose answer is a set: ticked options, or typed phrases."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np
from msgspec import Meta

from agreement import Ratings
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


def majority_members(sets: list[frozenset[str]], counts: Counter[str]) -> list[str] | None:
    """The members that most people gave, or None where a tie or scattered answers leave it open."""
    if any(2 * count == len(sets) for count in counts.values()):
        return None
    members = sorted(member for member, count in counts.items() if 2 * count > len(sets))
    return members if members or 2 * sets.count(frozenset()) > len(sets) else None


class SetQuestion(Question, kw_only=True):
    level: ClassVar[str] = "masi"

    @property
    def gold_columns(self) -> tuple[str, ...]:
        return self.name, f"{self.name}_counts"

    def sets(self, answers: Answers) -> list[frozenset[str]]:
        return [frozenset(members) for members in answers.columns[self.name]]

    def ratings(self, answers: Answers) -> Ratings:
        return Ratings.from_columns(answers.items, answers.annotators, self.sets(answers))

    def gold(self, answers: Answers) -> Gold:
        groups = answers.by_item()
        given: list[list[frozenset[str]]] = [[] for _ in groups.items]
        for index, members in zip(groups.index.tolist(), self.sets(answers), strict=True):
            given[index].append(members)
        counts = [Counter(sorted(member for members in sets for member in members)) for sets in given]
        labels = [majority_members(sets, count) for sets, count in zip(given, counts, strict=True)]
        tallies = [[f"{member}: {n}" for member, n in count.most_common()] for count in counts]
        unanimous = np.array([len(set(sets)) == 1 for sets in given])
        columns = dict(zip(self.gold_columns, (labels, tallies), strict=True))
        return Gold(groups.items, columns, unanimous, "majority for each member")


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
