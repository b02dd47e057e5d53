"""The types and features of Friedrich, Palmer and Pinkal (2016), under their corpus's names."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

TYPE = "situation_type"
STATE, EVENT, REPORT = "STATE", "EVENT", "REPORT"
GENERIC_SENTENCE, GENERALIZING_SENTENCE = "GENERIC_SENTENCE", "GENERALIZING_SENTENCE"
QUESTION, IMPERATIVE = "QUESTION", "IMPERATIVE"
TYPES = (STATE, EVENT, REPORT, GENERIC_SENTENCE, GENERALIZING_SENTENCE, QUESTION, IMPERATIVE)
CANNOT_DECIDE, NOT_A_CLAUSE = "CANNOT_DECIDE", "NOT_A_CLAUSE"
ABSTRACT_ENTITIES = ("FACT", "PROPOSITION", "RESEMBLANCE")
SUPERTYPES = ("GENERAL_STATIVE", "SPEECH_ACT")
"""The corpus's gold where its annotators agreed on no more than this."""
UNDECIDED = "undecided"
NO_LABEL = "NO_LABEL"
"""Published gold that says that a question does not apply to a segment. It is stored as an empty label."""

STATEMENT = "STATEMENT"
GENERIC, NON_GENERIC, EXPLETIVE = "GENERIC", "NON-GENERIC", "EXPLETIVE"
EPISODIC, HABITUAL, STATIC, PERFECT = "EPISODIC", "HABITUAL", "STATIC", "PERFECT"

_PRECEDENCE = (QUESTION, IMPERATIVE, REPORT, GENERIC_SENTENCE, GENERALIZING_SENTENCE, EVENT, STATE)
_KNOWN = {*TYPES, *ABSTRACT_ENTITIES, *SUPERTYPES, "ABSTRACT_ENTITY"}


@lru_cache(maxsize=256)
def reduce_type(joined: str) -> Mapping[str, str]:
    """The answer that the corpus writes as, say, FACT:ABSTRACT_ENTITY:EVENT. Empty for anything else."""
    parts = set(joined.strip().upper().split(":"))
    if not parts <= _KNOWN:
        return {}
    answer = {TYPE: next((name for name in _PRECEDENCE if name in parts), CANNOT_DECIDE)}
    if len(abstract := parts.intersection(ABSTRACT_ENTITIES)) == 1:
        answer["abstract_entity"] = abstract.pop()
    return answer


def infer_type(features: Mapping[str, Any]) -> str | None:
    """The type that the features determine, if any. The verb's aspectual class never changes it."""
    if (speech_act := features.get("speech_act")) in (QUESTION, IMPERATIVE, NOT_A_CLAUSE):
        return str(speech_act)
    genericity, habituality = features.get("genericity"), features.get("habituality")
    # These two hold of a kind as well: "Zips were invented in 1893", "Zips have replaced buttons".
    if habituality == EPISODIC:
        return REPORT if features.get("reporting") == "yes" else EVENT
    if habituality == PERFECT:
        return STATE
    if habituality in (HABITUAL, STATIC) and genericity == GENERIC:
        return GENERIC_SENTENCE
    if habituality in (HABITUAL, STATIC) and genericity in (NON_GENERIC, EXPLETIVE):
        return GENERALIZING_SENTENCE if habituality == HABITUAL else STATE
    return None


def short_name(label: str) -> str:
    return label.removesuffix("_SENTENCE").replace("_", " ").capitalize()
