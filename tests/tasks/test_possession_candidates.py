import pytest

from proxy_tasks.possession.candidates import candidate_rows
from tests.tasks.written_parses import parsed

KIM = "Kim/PROPN/2/nsubj "


@pytest.mark.parametrize(
    ("sentence", "pairs"),
    [
        ("my/PRON/3/nmod:poss ice/NOUN/3/compound cream/NOUN/0/root", [("", "ice cream", "possessive")]),
        (
            "Ada/PROPN/4/nmod:poss King/PROPN/1/flat 's/PART/1/case pen/NOUN/0/root",
            [("Ada King", "pen", "possessive")],
        ),
        (
            KIM + "owns/VERB/0/root/own hens/NOUN/2/dobj and/CONJ/3/cc goats/NOUN/3/conj",
            [("Kim", "hens", "having"), ("Kim", "goats", "having")],
        ),
        (
            KIM + "came/VERB/0/root and/CCONJ/4/cc bought/VERB/2/conj/buy tea/NOUN/4/obj",
            [("Kim", "tea", "getting")],
        ),
        (KIM + "lent/VERB/0/root/lend Bo/PROPN/2/iobj skis/NOUN/2/obj", [("Bo", "skis", "giving")]),
        (
            "Boats/NOUN/2/nsubj belong/VERB/0/root to/ADP/4/case us/PRON/2/obl",
            [("us", "Boats", "belonging")],
        ),
        (
            "Vans/NOUN/3/nsubj:pass are/AUX/3/aux:pass owned/VERB/0/root/own by/ADP/5/case Bo/PROPN/3/obl",
            [("Bo", "Vans", "having")],
        ),
        (
            "hats/NOUN/0/root that/PRON/4/obj Bo/PROPN/4/nsubj wears/VERB/1/acl:relcl/wear",
            [("Bo", "hats", "having")],
        ),
        ("Bought/VERB/0/root/buy/VBD socks/NOUN/1/obj", [("", "socks", "getting")]),
        (
            "I/PRON/2/nsubj sold/VERB/0/root/sell my/PRON/4/nmod:poss van/NOUN/2/obj",
            [("", "van", "parting")],
        ),
        (KIM + "has/VERB/0/root/have no/DET/4/det van/NOUN/2/obj", []),
        (KIM + "had/VERB/0/root/have a/DET/4/det look/NOUN/2/obj", []),
        (KIM + "had/VERB/0/root/have vans/NOUN/2/obj washed/VERB/2/xcomp", []),
    ],
)
def test_pairs_are_proposed_for_each_way_of_having_something(tmp_path, sentence, pairs):
    rows = [row.cells for row in candidate_rows(parsed(tmp_path, sentence))]
    assert [(row["possessor"], row["possessee"], row["pattern"]) for row in rows] == pairs


def test_a_pair_has_offsets_for_both_words_and_the_possessees_number(tmp_path):
    (row,) = candidate_rows(parsed(tmp_path, "😀/SYM/3/dep her/PRON/3/nmod:poss keys/NOUN/0/root/key/NNS"))
    assert row.cells == {
        "id": "own.conllu sent_1:2-3",
        "text": "😀 her keys",
        "possessee": "keys",
        "start": 6,
        "end": 10,
        "possessor": "her",
        "possessor_start": 2,
        "possessor_end": 5,
        "number": "plural",
        "pattern": "possessive",
        "document": "own.conllu",
    }
