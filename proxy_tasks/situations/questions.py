"""The questions of both tasks, and the majority vote that settles them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from agreement import per_label
from proxy_tasks.answers import Answers, Gold
from proxy_tasks.questions import Choice, Option
from proxy_tasks.situations import scheme
from proxy_tasks.situations.scheme import CANNOT_DECIDE, NOT_A_CLAUSE, UNDECIDED


class Voted(Choice, kw_only=True, tag="choice"):
    """A choice whose gold is the answer of more than half, as in the paper, and otherwise undecided."""

    no_label = UNDECIDED

    def gold(self, answers: Answers) -> Gold:
        """Any blanks among the answers vote for no label, and an item where they win is left out."""
        groups, values = answers.by_item(), [*self.values, None]
        codes = {value: code for code, value in enumerate(values)}
        given = np.array([codes[value] for value in answers.columns[self.name]])
        votes = np.bincount(groups.index * len(codes) + given, minlength=len(groups.items) * len(codes))
        votes = votes.reshape(-1, len(codes))
        kept = 2 * votes[:, -1] <= groups.sizes
        votes, sizes = votes[kept, :-1], groups.sizes[kept]
        most, likeliest = votes.max(axis=1), np.array(self.values, dtype=object)[votes.argmax(axis=1)]
        decided = (2 * most > sizes) & (likeliest != CANNOT_DECIDE)
        labels = np.where(decided, likeliest, UNDECIDED)
        likeliest[(votes == most[:, None]).sum(axis=1) > 1] = None
        columns = dict(zip(self.gold_columns, (labels, most * decided, likeliest), strict=True))
        return Gold(
            groups.items[kept], columns, decided & (most == sizes), "majority vote", no_label=UNDECIDED
        )

    def parse_gold(self, value: Any) -> Any:
        name = str(value).strip().upper()
        if name == scheme.NO_LABEL:
            return None
        return UNDECIDED if name in (UNDECIDED.upper(), CANNOT_DECIDE) else self.parse(value)


class SituationType(Voted, kw_only=True, tag="choice"):
    def gold(self, answers: Answers) -> Gold:
        return replace(super().gold(answers), figures={"full_panel": self._full_panel(answers)})

    def parse_gold(self, value: Any) -> Any:
        return value if value in scheme.SUPERTYPES else super().parse_gold(value)

    def _full_panel(self, answers: Answers) -> dict[str, Any] | None:
        """Each type's κ as the paper has it: on the clauses with the usual number of answers, or more."""
        ratings = self.ratings(answers)
        sizes = np.bincount(ratings.item)
        shared = sizes[sizes > 1]
        if not shared.size:
            return None
        usual = int(np.bincount(shared).argmax())
        found = per_label(ratings.select(sizes[ratings.item] >= usual))
        kappas = {label: agreement.as_dict() for label, agreement in found.items()}
        return {"answers_each": usual, "items": int((shared >= usual).sum()), "per_label": kappas}


class FollowUp(Voted, kw_only=True, tag="choice"):
    """Asked, and then needed, only after the answer `only_if` names: an earlier question and its value."""

    only_if: tuple[str, str]
    required: bool = False

    def applies(self, answer: Mapping[str, Any]) -> bool:
        return answer.get(self.only_if[0]) == self.only_if[1]

    def widget(self) -> dict[str, Any]:
        return {**super().widget(), "required": True}


SITUATION_TYPE = SituationType(
    name=scheme.TYPE,
    prompt="What type of situation does the highlighted clause describe?",
    options=[
        Option(scheme.STATE, "State", "How one thing is"),
        Option(scheme.EVENT, "Event", "Something happened"),
        Option(scheme.REPORT, "Report", "Says who said it"),
        Option(scheme.GENERIC_SENTENCE, "Generic", "True of a whole kind"),
        Option(scheme.GENERALIZING_SENTENCE, "Generalizing", "One thing’s habit"),
        Option(scheme.QUESTION, "Question", "Asks directly"),
        Option(scheme.IMPERATIVE, "Imperative", "A command or request"),
        Option(CANNOT_DECIDE, "Cannot decide", "No type fits best"),
        Option(NOT_A_CLAUSE, "Not a clause", "A heading, a fragment"),
    ],
)

ABSTRACT_ENTITY = Voted(
    name="abstract_entity",
    prompt="Is it also an abstract entity: something known, believed or only seeming so?",
    options=[Option(value, value.capitalize()) for value in scheme.ABSTRACT_ENTITIES],
    required=False,
)

FEATURES = [
    Voted(
        name="genericity",
        prompt="What is its main referent?",
        options=[
            Option(scheme.NON_GENERIC, "Particular"),
            Option(scheme.GENERIC, "A kind"),
            Option(scheme.EXPLETIVE, "It has none"),
        ],
        required=False,
    ),
    Voted(
        name="aspectual_class",
        prompt="What is its main verb like here?",
        options=[Option("STATIVE", "Stative"), Option("DYNAMIC", "Dynamic"), Option("BOTH", "Both")],
        required=False,
    ),
    Voted(
        name="habituality",
        prompt="How does the situation recur?",
        options=[
            Option(value, value.capitalize()) for value in (scheme.EPISODIC, scheme.HABITUAL, scheme.STATIC)
        ],
        required=False,
    ),
]

PLAIN_QUESTIONS = [
    Voted(
        name="speech_act",
        prompt="What does the highlighted part do?",
        options=[
            Option(scheme.STATEMENT, "It says something"),
            Option(scheme.QUESTION, "It asks a question"),
            Option(scheme.IMPERATIVE, "It tells someone what to do"),
            Option(NOT_A_CLAUSE, "It is only a heading or a fragment"),
        ],
    ),
    FollowUp(
        name="genericity",
        prompt="Who or what is it about?",
        only_if=("speech_act", scheme.STATEMENT),
        options=[
            Option(scheme.NON_GENERIC, "Something specific", "my aunt, those geese"),
            Option(scheme.GENERIC, "A kind of thing", "geese, the violin, hope"),
            Option(scheme.EXPLETIVE, "Nothing at all", "the “it” of “it seems”"),
        ],
    ),
    FollowUp(
        name="habituality",
        prompt="Which fits it best?",
        only_if=("speech_act", scheme.STATEMENT),
        options=[
            Option(scheme.EPISODIC, "It happened once, or is happening", "fell, is baking"),
            Option(scheme.HABITUAL, "It happens regularly, or used to", "often bakes, never lies"),
            Option(scheme.STATIC, "It is how things are, or might be", "owns, will go, didn’t go"),
            Option(scheme.PERFECT, "It has, or had, happened", "in those words: has left, had eaten"),
        ],
    ),
    FollowUp(
        name="reporting",
        prompt="Does it introduce someone’s words, as “she said” does?",
        only_if=("habituality", scheme.EPISODIC),
        options=[Option("yes", "Yes"), Option("no", "No")],
    ),
]
