import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proxy_tasks.corpora.conllu_files import read_conllu
from proxy_tasks.corpora.parses import with_neighbours
from proxy_tasks.errors import InputError
from proxy_tasks.genericity.extraction import argument_rows, predicate_rows
from proxy_tasks.possession.candidates import candidate_rows


def line(number, form, head="_", deprel="_", misc="_", feats="_"):
    return f"{number}\t{form}\t_\tX\t_\t{feats}\t{head}\t{deprel}\t_\t{misc}\n"


CATS = (
    line(1, "😀", 5, "discourse")
    + line(2, "Cats", 5, "nsubjpass", feats="Case=Nom|Number=Plur")
    + line("3-4", "aren't")
    + line(3, "are", 5, "auxpass")
    + line(4, "n't", 5, "neg")
    + line(5, "walked", 0, "root", "SpaceAfter=No")
    + line("5.1", "elided")
    + line(6, ".", 5, "punct")
)
GO = line(1, "Go", 0, "root")


def marked(sentence):
    return [sentence.text[word.start : word.end] for word in sentence.words]


@pytest.mark.parametrize(
    ("comment", "text"),
    [
        ("", "😀 Cats aren't walked."),
        ("# text = 😀  Cats\u00a0aren't walked .\n", "😀  Cats\u00a0aren't walked ."),
        ("# text = Another sentence.\n", "😀 Cats aren't walked."),
    ],
)
def test_offsets_count_code_points_in_the_given_text_or_else_in_the_joined_tokens(save, comment, text):
    (sentence,) = read_conllu(save("a.conllu", comment + CATS))
    assert sentence.text == text
    assert marked(sentence) == ["😀", "Cats", "are", "n't", "walked", "."]
    assert sentence.word(2).feats == {"Case": "Nom", "Number": "Plur"}


def test_words_that_are_not_spelled_out_share_their_token(save):
    (sentence,) = read_conllu(save("a.conllu", line("1-2", "won't") + line(1, "will", 0) + line(2, "not", 1)))
    assert marked(sentence) == ["won't", "won't"]
    assert sentence.character_ranges([1, 2]) == [(0, 5)]


@pytest.mark.parametrize(
    "pack",
    [
        lambda text: text + "\n",
        lambda text: text.rstrip(),
        lambda text: "\n" + text.replace("\n\n", "\n \n\n") + "\n# the end\n",
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_sentences_without_ids_are_counted_however_the_file_was_saved(save, pack):
    sentences = read_conllu(save("a.conllu.gz", pack(CATS + "\n" + GO)))
    assert [(each.id, each.document, len(each.words)) for each in sentences] == [
        ("a.conllu sent_1", "a.conllu", 6),
        ("a.conllu sent_2", "a.conllu", 1),
    ]


def test_neighbours_stop_at_a_new_document(save):
    content = f"# newdoc id = d1\n# sent_id = s1\n{GO}\n# sent_id s2\n{CATS}\n# newdoc\n# sent_id=s3\n{GO}"
    found = with_neighbours(read_conllu(save("a.conllu", content)))
    assert [(before, each.id, each.document, after) for before, each, after in found] == [
        ("", "s1", "d1", "😀 Cats aren't walked."),
        ("Go", "s2", "d1", ""),
        ("", "s3", "a.conllu doc_2", ""),
    ]


def test_the_tree_answers_to_version_2_names(save):
    (sentence,) = read_conllu(save("a.conllu", CATS))
    verb = sentence.word(5)
    assert [word.form for word in sentence.children(verb, "nsubj", "aux")] == ["Cats", "are"]
    kept = sentence.subtree(verb, without=sentence.children(verb, "discourse", "aux", "advmod"))
    assert sentence.character_ranges(word.index for word in kept) == [(2, 6), (14, 21)]


def test_the_columns_of_conllu_lex_are_kept(save):
    (sentence,) = read_conllu(save("a.conllulex", GO.rstrip() + "\t_\tV\tgo\n"))
    assert sentence.word(1).extra == ("_", "V", "go")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# nothing\n", "holds no sentences"),
        (GO.replace("\t", " "), "line 1: CoNLL-U has 10 columns"),
        (GO + GO, "line 2: word 2 should come here, not '1'"),
        (line(1, "a", "x"), "line 1: the head 'x' is not"),
        (line(1, "a", 7), "word 1 has the head 7"),
        (line(1, "a", 2) + line(2, "b", 1), "run in a circle"),
        (line("1-2", "ab") + GO, "ends before all its words"),
        pytest.param(GO * 2001, "more than 2,000 words", id="endless"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(save, content, message):
    with pytest.raises(InputError, match=message):
        list(read_conllu(save("a.conllu", content)))


def test_an_unparsed_sentence_gives_its_text_but_no_extraction(save):
    sentences = list(read_conllu(save("a.conllu", line(1, "Just") + line(2, "words"))))
    assert sentences[0].text == "Just words"
    with pytest.raises(InputError, match="line 1: the sentence is not parsed"):
        list(argument_rows(sentences))


LABELS = "nsubj obj iobj obl nmod:poss cop xcomp ccomp acl acl:relcl conj case punct compound advmod aux:pass"
WORDS = st.tuples(
    st.sampled_from(["have", "give", "belong", "that", "my", "to", "a b", " "]),
    st.sampled_from(["NOUN", "VERB", "PRON", "ADJ"]),
    st.integers(0, 5),
    st.sampled_from(LABELS.split()),
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.lists(WORDS, min_size=1, max_size=7), st.sampled_from(["", "", "", "1-2\tx" + "\t_" * 8 + "\n", "\t"])
)
def test_any_tree_gives_unique_items_inside_the_text_or_a_message(tmp_path_factory, words, start):
    path = tmp_path_factory.getbasetemp() / "fuzz.conllu"
    lines = [
        f"{number}\t{form}\t{form}\t{upos}\tVBN\t_\t{head % number}\t{label}\t_\t_\n"
        for number, (form, upos, head, label) in enumerate(words, 1)
    ]
    path.write_text(start + "".join(lines))
    try:
        sentences = list(read_conllu(path))
    except InputError as error:
        assert str(error).startswith("fuzz.conllu, line")
        return
    for extract in (argument_rows, predicate_rows, candidate_rows):
        items = [row.cells for row in extract(sentences)]
        assert len({item["id"] for item in items}) == len(items)
        assert all(0 <= item["start"] < item["end"] <= len(item["text"]) for item in items)


def tree(*words):
    return "".join(line(number, *word.split("/")) for number, word in enumerate(words, 1))


def test_the_scheme_of_spacy_is_converted(save):
    content = tree("Owls/2/nsubj", "nest/0/ROOT", "in/2/prep", "my/5/poss", "barn/3/pobj")
    (sentence,) = read_conllu(save("a.conllu", content))
    parse = [(word.head, word.deprel) for word in sentence.words]
    assert parse == [(2, "nsubj"), (0, "root"), (5, "case"), (5, "nmod:poss"), (2, "obl")]


def test_another_scheme_gives_its_text_but_no_extraction(save):
    content = tree("Die/2/nk", "Eule/3/sb", "jagt/0/ROOT", "Mäuse/3/oa")
    (sentence,) = read_conllu(save("a.conllu", content))
    assert sentence.text == "Die Eule jagt Mäuse"
    with pytest.raises(InputError, match=r"line 1: .*“nk” are not those of Universal Dependencies"):
        list(argument_rows([sentence]))


def test_columns_in_another_order_are_refused(save):
    columns = "# global.columns = ID LEMMA FORM UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n"
    with pytest.raises(InputError, match="line 1: the first ten columns must be ID FORM"):
        list(read_conllu(save("a.conllu", columns + GO)))
