"""From the dependency scheme of spaCy's English models to Universal Dependencies version 2.

The schemes differ in shape as well as in names: in spaCy's a preposition heads its noun, "be" heads what
follows it, and each conjunct hangs on the one before.
"""

from proxy_tasks.corpora.parses import Word

RENAMED = {
    "ROOT": "root",
    "acomp": "xcomp",
    "agent": "obl",
    "attr": "xcomp",
    "auxpass": "aux:pass",
    "csubjpass": "csubj:pass",
    "dative": "iobj",
    "dobj": "obj",
    "intj": "discourse",
    "meta": "dep",
    "neg": "advmod",
    "npadvmod": "obl:unmarked",
    "nsubjpass": "nsubj:pass",
    "oprd": "xcomp",
    "pcomp": "advcl",
    "pobj": "obl",
    "poss": "nmod:poss",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "prep": "obl",
    "prt": "compound:prt",
    "quantmod": "advmod",
    "relcl": "acl:relcl",
}
# Stanford's older scheme has much the same shape.
RENAMED |= {"nn": "compound", "num": "nummod", "possessive": "case", "rcmod": "acl:relcl", "vmod": "acl"}
# Some treebanks of UD version 1 write ROOT too.
_TELLING = RENAMED.keys() - {"ROOT", "auxpass", "csubjpass", "dobj", "neg", "nsubjpass"}
NOMINALS = ("NOUN", "PROPN", "PRON", "NUM", "DET", "SYM")


def is_spacy_scheme(words: list[Word]) -> bool:
    return not _TELLING.isdisjoint([word.deprel for word in words])


def convert_to_ud(words: list[Word]) -> None:
    """Rewrite the heads, labels and parts of speech in place."""
    for word in words:
        if word.deprel == "nmod":  # in spaCy's scheme, a noun before its head
            word.deprel = "compound"
    _flatten_coordination(words)
    for word in reversed(words):
        _demote_preposition(words, word)
    for word in words:
        if word.lemma == "be" and word.deprel not in ("aux", "auxpass", "cop"):
            _demote_copula(words, word)
    for word in words:
        _relabel(words, word)


def _children(words: list[Word], head: Word, *labels: str) -> list[Word]:
    return [word for word in words if word.head == head.index and (not labels or word.deprel in labels)]


def _promote(words: list[Word], child: Word, head: Word, label: str) -> None:
    """Put the child in its head's place, with the head below it under `label`."""
    for sibling in _children(words, head):
        sibling.head = child.index
    child.head, child.deprel = head.head, head.deprel
    head.head, head.deprel = child.index, label


def _flatten_coordination(words: list[Word]) -> None:
    for word in words:
        if word.deprel == "cc" and word.head:
            following = [c for c in _children(words, words[word.head - 1], "conj") if c.index > word.index]
            if following:
                word.head = following[0].index
    for word in words:
        while word.deprel == "conj" and word.head and words[word.head - 1].deprel == "conj":
            word.head = words[word.head - 1].head


def _demote_preposition(words: list[Word], preposition: Word) -> None:
    complements = _children(words, preposition, "pobj", "pcomp")
    if not complements and preposition.deprel == "prep":
        complements = _children(words, preposition, "prep")  # "out of the box"
    if not complements:
        return
    # In "because of the rain" both "of" and "rain" hang on "because".
    complement, *others = sorted(complements, key=lambda word: word.deprel != "pobj")
    is_clause = complement.deprel == "pcomp" and (
        complement.upos in ("VERB", "AUX") or bool(_children(words, complement, "nsubj"))
    )
    _promote(words, complement, preposition, "mark" if is_clause else "case")
    for other in others:
        if other.upos in ("ADP", "SCONJ"):
            other.head, other.deprel = preposition.index, "fixed"
    if complement.deprel in ("prep", "agent", "dative"):
        complement.deprel = "advcl" if is_clause else "prep"


def _demote_copula(words: list[Word], be: Word) -> None:
    predicates = _children(words, be, "acomp") or _children(words, be, "attr")
    if _children(words, be, "expl"):
        for subject in predicates:
            subject.deprel = "nsubj"
        predicates = []
    elif not predicates and not _children(words, be, "xcomp"):
        places = _children(words, be, "prep") or _children(words, be, "advmod")
        predicates = [word for word in places if word.index > be.index and word.upos != "ADP"]
    if predicates:
        # spaCy hangs the first of two run-on clauses on the second as its complement.
        for clause in _children(words, be, "ccomp"):
            if clause.index < be.index:
                clause.deprel = "parataxis"
        _promote(words, predicates[-1] if be.index < predicates[-1].index else predicates[0], be, "cop")
        be.upos = "AUX"
    else:
        be.upos = "VERB"


def _relabel(words: list[Word], word: Word) -> None:
    head = words[word.head - 1] if word.head else None
    label = RENAMED.get(word.deprel, word.deprel)
    if word.deprel == "aux" and word.xpos == "TO":
        label = "mark"
    elif head and head.upos in NOMINALS:
        label = {"obl": "nmod", "obl:unmarked": "nmod:unmarked"}.get(label, label)
        if label == "advcl" and not _children(words, head, "cop"):
            label = "acl"
    word.deprel = label
