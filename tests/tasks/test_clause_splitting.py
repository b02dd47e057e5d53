"""Cutting parsed sentences into clauses, and the context that each clause keeps."""

import pytest

from proxy_tasks.errors import InputError
from proxy_tasks.situations.clauses import AFTER_CHARACTERS, BEFORE_CHARACTERS, Clause, clause_rows
from proxy_tasks.situations.splitting import split_sentences
from tests.tasks.written_parses import parsed

CASES = {
    "a complement clause, without fine tags": (
        "Ann/PROPN/2/nsubj said/VERB/0/root that/SCONJ/6/mark it/PRON/6/nsubj was/AUX/6/cop cold/ADJ/2/ccomp",
        [("Ann said", "said", "Ann"), ("that it was cold", "was", "it")],
    ),
    "an infinitive stays in its clause": (
        "Ann/PROPN/2/nsubj left/VERB/0/root to/PART/4/mark buy/VERB/2/advcl bread/NOUN/4/obj",
        [("Ann left to buy bread", "left", "Ann")],
    ),
    "coordination in version 2": (
        "Ann/PROPN/2/nsubj shut/VERB/0/root it/PRON/2/obj and/CCONJ/5/cc went/VERB/2/conj home/ADV/5/advmod",
        [("Ann shut it", "shut", "Ann"), ("and went home", "went", "Ann")],
    ),
    "coordination in version 1": (
        "Ann/PROPN/2/nsubj shut/VERB/0/root it/PRON/2/dobj and/CONJ/2/cc went/VERB/2/conj home/ADV/5/advmod",
        [("Ann shut it", "shut", "Ann"), ("and went home", "went", "Ann")],
    ),
    "two verbs with one object": (
        "Ann/PROPN/2/nsubj washed/VERB/0/root and/CCONJ/4/cc dried/VERB/2/conj cups/NOUN/4/obj",
        [("Ann washed and dried cups", "washed", "Ann")],
    ),
    "a subject joins the relative clause that interrupts it": (
        "Geese/NOUN/4/nsubj that/PRON/3/nsubj honk/VERB/1/acl:relcl bite/VERB/0/root ./PUNCT/4/punct",
        [("Geese that honk", "honk", "Geese"), ("bite .", "bite", "Geese")],
    ),
    "a bracket goes with what it opens": (
        "Go/VERB/0/root (/PUNCT/4/punct I/PRON/4/nsubj insist/VERB/1/parataxis )/PUNCT/4/punct",
        [("Go", "Go", None), ("( I insist )", "insist", "I")],
    ),
    "a heading": ("Chapter/NOUN/0/root two/NUM/1/nummod", [("Chapter two", None, None)]),
    "punctuation alone": ("*/PUNCT/0/root", [("*", None, None)]),
}


@pytest.mark.parametrize("case", CASES)
def test_clauses_with_their_main_verbs_and_referents(tmp_path, case):
    sentence, expected = CASES[case]
    clauses = split_sentences(parsed(tmp_path, sentence))
    assert [(c.text, c.cells.get("main_verb"), c.cells.get("main_referent")) for c in clauses] == expected


def test_a_sentence_without_a_parse_is_refused(tmp_path):
    with pytest.raises(InputError, match="not parsed"):
        list(split_sentences(parsed(tmp_path, "Go/_/0/_")))


def test_context_is_bounded_and_stays_within_its_document():
    clauses = [Clause(str(n), "long", f"Sheep {n} jumped.") for n in range(500)] + [
        Clause("x", "next", "Hm.")
    ]
    first, *_, last, other = rows = [row.cells for row in clause_rows(clauses)]
    assert (
        max(len(row["before"]) + len(row["after"]) for row in rows) < BEFORE_CHARACTERS + AFTER_CHARACTERS + 5
    )
    assert first["before"] == last["after"] == other["before"] == ""
    assert last["before"].startswith("… ") and last["before"].endswith(" Sheep 498 jumped. ")
    assert (last["position"], other["position"]) == (500, 1)
