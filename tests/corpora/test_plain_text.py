import importlib.util
import sys

import pytest

from proxy_tasks.corpora import plain_text
from proxy_tasks.corpora.plain_text import DEFAULT_MODEL, read_plain_text
from proxy_tasks.errors import InputError
from proxy_tasks.genericity.extraction import argument_rows, predicate_rows
from proxy_tasks.possession.candidates import candidate_rows
from tests.needs import need


@pytest.fixture
def parse(save):
    for module in ("spacy", DEFAULT_MODEL):
        need(importlib.util.find_spec(module), f"the models extra and spaCy's {DEFAULT_MODEL}")
    return lambda text: list(read_plain_text(save("story.txt", text)))


@pytest.mark.parametrize(
    ("text", "arcs"),
    [
        ("The cat slept on the mat.", ["obl slept mat", "case mat on"]),
        ("She wrote a history of Rome.", ["obj wrote history", "nmod history Rome", "case Rome of"]),
        ("Whales are mammals.", ["nsubj mammals Whales", "cop mammals are"]),
        ("The keys are in the drawer.", ["nsubj drawer keys", "cop drawer are", "case drawer in"]),
        ("There is a problem.", ["nsubj is problem", "expl is There"]),
        ("We bought apples, pears and plums.", ["conj apples plums", "cc plums and"]),
        ("He left without paying.", ["advcl left paying", "mark paying without"]),
        ("The bike was stolen by a thief.", ["nsubj:pass stolen bike", "obl stolen thief", "case thief by"]),
        ("They want to leave.", ["xcomp want leave", "mark leave to"]),
    ],
)
def test_the_parse_has_the_shape_of_universal_dependencies(parse, text, arcs):
    (sentence,) = parse(text)
    found = {
        f"{word.deprel} {sentence.word(word.head).form} {word.form}" for word in sentence.words if word.head
    }
    assert found >= set(arcs)


def test_sentences_keep_their_text_and_their_line(parse):
    sentences = parse("A quiet morning\r\n\r\nThe 😀 cat  slept on\r\nthe mat. Dogs bark.\r\nBirds sing.")
    assert [(each.id, each.place, each.text) for each in sentences] == [
        ("story.txt sent_1", "story.txt, line 1", "A quiet morning"),
        ("story.txt sent_2", "story.txt, line 3", "The 😀 cat  slept on\r\nthe mat."),
        ("story.txt sent_3", "story.txt, line 4", "Dogs bark."),
        ("story.txt sent_4", "story.txt, line 5", "Birds sing."),
    ]
    assert all(each.text[word.start : word.end] == word.form for each in sentences for word in each.words)


def test_a_long_paragraph_is_cut_between_sentences(parse, monkeypatch):
    monkeypatch.setattr(plain_text, "PASSAGE_CHARACTERS", 50)
    assert [each.text for each in parse("The dog barked at me. " * 7)] == ["The dog barked at me."] * 7


def test_every_task_extracts_from_plain_text(parse):
    sentences = parse("Maria bought a bicycle in Lisbon. The bicycle is red.")
    assert [row.cells["Arg.Word"] for row in argument_rows(sentences)] == [
        "Maria",
        "bicycle",
        "Lisbon",
        "bicycle",
    ]
    assert [row.cells["Pred.Word"] for row in predicate_rows(sentences)] == ["bought", "is red"]
    assert [(row.cells["possessor"], row.cells["possessee"]) for row in candidate_rows(sentences)] == [
        ("Maria", "bicycle")
    ]


def test_a_missing_model_or_text_is_explained(parse, monkeypatch):
    with pytest.raises(InputError, match="holds no text"):
        parse(" \n")
    monkeypatch.setenv("SLUICE_SPACY_MODEL", "no_such_model")
    with pytest.raises(InputError, match=r"'no_such_model' is not installed.*spacy download"):
        parse("Hello.")


def test_without_spacy_the_message_says_what_to_install(save, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    monkeypatch.setenv("SLUICE_SPACY_MODEL", "not_loaded_before")
    with pytest.raises(InputError, match=r"pip install 'sluice-annotation\[models\]'"):
        list(read_plain_text(save("story.txt", "Hello.")))
