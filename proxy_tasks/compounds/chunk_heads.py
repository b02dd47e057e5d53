"""The head nouns of a phrase, found from the part-of-speech tags that FrameNet comes with."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

# Each class of word, with its tags in the BNC's tagset and in the Penn and TreeTagger ones.
_CLASSES = {
    "noun": ("NN[01]", "NN"),
    "plural": ("NN2", "NNS"),
    "name": ("NP0", "NN?PS?"),
    "adjective": ("AJ.", "JJ.?"),
    "participle": ("VV[GN]", "V[BV][GN]"),
    "preposition": ("PR[PF]|TO0", "IN|TO"),
    "conjunction": ("CJC", "CC"),
    "possessive": ("POS", "POS"),
    "pronoun": ("PN[PIX]|EX0", "PR?P|EX"),
    "clause": ("V..|CJ[ST]|PNQ|DTQ|AVQ", r"V.+|MD|W.+|IN/THAT"),
}
NOUNS = ("noun", "plural", "name")
# In "hundreds of students" the students are what matters.
_QUANTITIES = re.compile(r"(dozen|hundred|thousand|million|billion|lot|ten|score)s?|number|couple|plenty")
_BREAKS = ("(", ")", ";", ":", "--", "–", "—")


class Token(NamedTuple):
    start: int
    end: int
    form: str
    kind: str


@lru_cache(maxsize=1024)
def word_class(tagset: str, tag: str) -> str:
    """Of a tag that wavers, such as AJ0-NN1, a noun is preferred and otherwise the first half."""
    halves = tag.upper().split("-")
    found = [
        next((kind for kind, tags in _CLASSES.items() if re.fullmatch(tags[tagset != "BNC"], half)), "other")
        for half in halves
    ]
    return next((kind for kind in found if kind in NOUNS), found[0])


def head_nouns(tokens: Sequence[Token]) -> list[Token]:
    """The last noun before anything that follows a head. Each part of a coordination has its own."""
    parts: list[list[Token]] = [[]]
    coordinated = 1
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        nouns = parts[-1]
        if token.kind in NOUNS:
            nouns.append(token)
        elif token.kind == "possessive" and following:
            nouns.clear()
        elif nouns and (token.kind == "conjunction" or token.form == ","):
            parts.append([])
            coordinated = len(parts) if token.kind == "conjunction" else coordinated
        elif token.kind == "conjunction":
            coordinated = len(parts)
        elif nouns and token.form.lower() == "of" and _QUANTITIES.fullmatch(nouns[-1].form.lower()):
            nouns.clear()
        elif _ends_the_phrase(token, following, has_noun=any(parts)):
            break
    # After a comma that no "and" follows comes an apposition, and not a further head.
    parts = [nouns for nouns in parts[:coordinated] if nouns]
    if len(parts) > 1 and _share_a_head(parts, tokens):
        return parts[-1][-1:]
    return [nouns[-1] for nouns in parts]


def _ends_the_phrase(token: Token, following: Token | None, has_noun: bool) -> bool:
    if not has_noun:
        return token.kind == "pronoun" or (token.kind == "clause" and token.form.lower() != "that")
    if token.kind == "participle":  # As in "a fund raising dinner", but not "people raising a fund".
        return not following or following.kind != "noun"
    return token.kind in ("preposition", "clause", "pronoun") or token.form in _BREAKS or token.form == "that"


def _share_a_head(parts: list[list[Token]], tokens: Sequence[Token]) -> bool:
    """As in "oil and gas prices"."""
    *earlier, last = parts
    between = takewhile(lambda token: token != last[0], tokens[tokens.index(earlier[-1][-1]) + 1 :])
    bare = all(token.kind == "conjunction" for token in between)
    return bare and len(last) > 1 and last[0].kind == "noun" and all(n[-1].kind == "noun" for n in earlier)
