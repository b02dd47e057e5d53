"""A clause's features, in the five groups of Friedrich, Palmer and Pinkal (2016)."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from proxy_tasks.learning import encoder
from proxy_tasks.learning.clusters import word_clusters
from proxy_tasks.learning.encoder import Span
from proxy_tasks.learning.resources import Resources
from proxy_tasks.learning.samples import Cells, Features, objects
from proxy_tasks.situations.stretches import passages
from proxy_tasks.situations.tokens import AUXILIARIES, Token, installed_parser, tokenize

GROUPS = {
    "pos": "part of speech",
    "clusters": "word clusters",
    "verb": "main verb",
    "referent": "main referent",
    "clause": "clause",
}
TOOLS = "tools"
"""The block that says what the features were made with."""
_AUXILIARIES = ("aux", "auxpass", "aux:pass", "cop")
_SUBJECTS = ("nsubj", "nsubjpass", "nsubj:pass", "csubj", "expl")
_COMPLEMENTS = ("dobj", "obj", "attr", "acomp", "ccomp", "xcomp")
_FURTHEST_GOVERNOR = 4


def clause_features(items: Sequence[Cells], resources: Resources) -> Features:
    """For each group, each clause's list of names."""
    parser, has_encoder = installed_parser(), encoder.is_available()
    stretches = [list(same) for _, same in groupby(passages(items), lambda passage: passage.text)]
    parses = list(tokenize([stretch[0].text for stretch in stretches], parser, resources))
    clusters: dict[str, list[str]] = {}
    if has_encoder and (words := sorted({token.form.lower() for tokens in parses for token in tokens})):
        found = word_clusters(words, replace(resources, progress=lambda share: None)).tolist()
        clusters = {w: [f"{n}.{c}" for n, c in enumerate(own)] for w, own in zip(words, found, strict=True)}
    rows: dict[str, list[list[str]]] = {group: [] for group in GROUPS}
    for stretch, tokens in zip(stretches, parses, strict=True):
        for passage in stretch:
            clause = _Clause(tokens, clusters, *passage.spans)
            for group, lists in rows.items():
                names = dict.fromkeys(getattr(clause, f"{group}_features")())
                # CRFsuite's names end at a NUL.
                lists.append([sys.intern(f"{group}:{name:.80}".replace("\0", "")) for name in names])
    tools = f"{'a' if parser else 'no'} spaCy parser and {'an' if has_encoder else 'no'} encoder"
    return {TOOLS: np.full(len(items), tools, object), **{g: objects(lists) for g, lists in rows.items()}}


@dataclass
class _Clause:
    tokens: list[Token]
    """Those of its whole stretch. Elsewhere a word is a position among them."""
    clusters: Mapping[str, list[str]]
    span: Span | None
    given_verb: Span | None
    given_referent: Span | None

    @cached_property
    def own(self) -> list[int]:
        return self._within(self.span)

    @cached_property
    def is_parsed(self) -> bool:
        return any(token.relation for token in self.tokens[:1])

    @cached_property
    def verb(self) -> int | None:
        """The clause's highest verb, or else the one that the item names."""
        verbs = [at for at in self.own if self.tokens[at].tag.startswith(("VB", "MD", "VERB", "AUX"))]
        full = [at for at in verbs if self.tokens[at].relation not in _AUXILIARIES] or verbs
        if full:
            return min(full, key=lambda at: sum(above in self.own for above in self._ancestors(at)))
        return next(iter(self._within(self.given_verb)), self._guessed_verb())

    @cached_property
    def referent(self) -> int | None:
        """The verb's subject, which it may share with a verb above it, or the noun that it modifies."""
        for at in (
            [self.verb, *self._ancestors(self.verb)][:_FURTHEST_GOVERNOR] if self.verb is not None else ()
        ):
            if self.tokens[at].relation in ("relcl", "acl", "acl:relcl"):
                own = [one for one in self._children(at, *_SUBJECTS) if self.tokens[one].tag[:1] != "W"]
                return own[0] if own else self.tokens[at].head
            if subjects := self._children(at, *_SUBJECTS):
                return subjects[0]
        return next(
            iter(self._within(self.given_referent)), None if self.is_parsed else self._guessed_subject()
        )

    @cached_property
    def tense(self) -> str:
        """The verb's form with its auxiliaries, which shows tense, voice, perfect and progressive."""
        if self.verb is None:
            return "none"
        if self.is_parsed:
            auxiliaries = [self.tokens[at] for at in self._children(self.verb, *_AUXILIARIES)]
        else:
            auxiliaries = [
                one for one in self.tokens[max(self.verb - 3, 0) : self.verb] if one.tag in AUXILIARIES
            ]
        return " ".join([*(f"{one.lemma}/{one.tag}" for one in auxiliaries), self.tokens[self.verb].tag])

    def pos_features(self) -> Iterator[str]:
        tags = [self.tokens[at].tag for at in self.own]
        yield from tags
        yield from map(" ".join, pairwise(["<", *tags, ">"]))

    def clusters_features(self) -> Iterator[str]:
        for at in self.own:
            yield from self._classes(at)

    def verb_features(self) -> Iterator[str]:
        yield f"tense={self.tense}"
        if self.verb is None:
            return
        verb = self.tokens[self.verb]
        yield from self._word(self.verb)
        yield from (f"{verb.lemma}/{verb.tag}", f"{verb.relation}/{self.tense}")
        yield from (f"{verb.tag}/{name}" for name in self._classes(self.verb)[:2])
        for at in self._children(self.verb):
            child = self.tokens[at]
            yield f"has={child.relation}"
            if child.relation in _AUXILIARIES:
                yield f"auxiliary={child.form.lower()}"
            elif child.relation in _COMPLEMENTS:
                yield f"{verb.lemma}+{child.relation}"
        if not self.is_parsed:
            yield from (f"{verb.lemma}+{one.tag}" for one in self.tokens[self.verb + 1 : self.verb + 2])
        if verb.head not in (-1, self.verb):
            above = self.tokens[verb.head]
            yield from (f"under={above.lemma}", f"under={verb.relation}/{above.tag}/{verb.tag}")

    def referent_features(self) -> Iterator[str]:
        if self.referent is None:
            yield from ("none", f"none/{self.tense}")
            return
        kind = self._phrase(self.referent)
        yield from self._word(self.referent)
        yield from (f"phrase={kind}", f"{kind}/{self.tense}", f"inside={self.referent in self.own}")
        yield from (f"has={self.tokens[at].relation}" for at in self._children(self.referent))
        if self.verb is not None:
            yield f"{kind}/inverted={self.referent > self.verb}"

    def clause_features(self) -> Iterator[str]:
        lemmas = [self.tokens[at].lemma for at in self.own]
        yield f"length={len(lemmas).bit_length()}"
        yield from (f"opens={' '.join(lemmas[:n])}" for n in (1, 2))
        yield from (f"closes={lemma}" for lemma in lemmas[-1:])
        for at in self.own:
            token = self.tokens[at]
            yield f"word={token.lemma}"
            if token.head == self.verb and token.relation in ("advmod", "mark", "neg", "prep", "prt"):
                yield from (f"{token.relation}={token.lemma}", f"{token.lemma}/{self.tense}")
            elif token.head == self.verb and token.relation in _COMPLEMENTS:
                yield f"{token.relation}={self._phrase(at)}"
        if self.own:
            earlier, later = self.tokens[: self.own[0]], self.tokens[self.own[-1] :]
            yield from (f"after={token.lemma}" for token in earlier[-1:])
            end = next((token.form for token in later if token.form in (".", "?", "!")), "")
            yield from (f"sentence={end}", f"sentence={end}/{self.tense}")

    def _guessed_verb(self) -> int | None:
        """Without a parse, the first auxiliary or the first word in -ed."""
        likely = (
            at for at in self.own if self.tokens[at].tag in AUXILIARIES or self.tokens[at].tag == "x-ed"
        )
        return None if self.is_parsed else next(likely, None)

    def _guessed_subject(self) -> int | None:
        before = [at for at in self.own if at < (self.verb or 0) and self.tokens[at].tag not in AUXILIARIES]
        return before[-1] if before else None

    def _word(self, at: int) -> Iterator[str]:
        token = self.tokens[at]
        yield from (f"lemma={token.lemma}", f"tag={token.tag}", f"is={token.relation}")
        yield from (f"class={name}" for name in self._classes(at))

    def _phrase(self, at: int) -> str:
        """A pronoun, or a noun's type and number with its determiner."""
        token = self.tokens[at]
        if token.tag in ("PRP", "DT", "EX", "PRON"):
            return token.form.lower()
        if not self.is_parsed:
            return " ".join(one.tag for one in self.tokens[max(at - 1, 0) : at + 1])
        determiners = [self.tokens[one] for one in self._children(at, "det", "poss", "nummod")]
        return " ".join(
            [*(one.lemma if one.relation == "det" else one.relation for one in determiners), token.tag]
        )

    def _classes(self, at: int) -> list[str]:
        """Without an encoder, each word is a cluster of its own."""
        form = self.tokens[at].form.lower()
        return self.clusters.get(form, [form])

    def _within(self, span: Span | None) -> list[int]:
        return (
            [at for at, token in enumerate(self.tokens) if span[0] <= token.start < span[1]] if span else []
        )

    def _children(self, head: int, *relations: str) -> list[int]:
        found = [at for at, token in enumerate(self.tokens) if token.head == head != at]
        return [at for at in found if not relations or self.tokens[at].relation in relations]

    def _ancestors(self, at: int) -> Iterator[int]:
        while self.tokens[at].head not in (-1, at):
            at = self.tokens[at].head
            yield at
