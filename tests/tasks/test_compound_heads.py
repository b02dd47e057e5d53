"""Head nouns from tags, and lists of attested compounds."""

import gzip

import pytest

from proxy_tasks.compounds.attested import read_lists
from proxy_tasks.compounds.chunk_heads import Token, head_nouns, word_class
from proxy_tasks.errors import InputError


@pytest.mark.parametrize(
    ("tagset", "phrase", "heads"),
    [
        ("BNC", "up/PRP to/PRP 90/CRD nurses/NN2 and/CJC porters/NN2", "nurses porters"),
        ("BNC", "along/PRP the/AT0 canal/NN1 path/NN1 to/PRP Leeds/NP0", "path"),
        ("BNC", "a/AT0 quiet/AJ0 walk/VVB-NN1", "walk"),
        ("BNC", "with/PRP him/PNP in/PRP mind/NN1", ""),
        ("PENN", "against/in the/dt mayor/nn 's/POS budget/nn", "budget"),
        ("PENN", "the/dt mayor/nn 's/POS", "mayor"),
        ("PENN", "hundreds/nns of/in angry/jj tenants/nns", "tenants"),
        ("PENN", "some/dt of/in the/dt tenants/nns who/wp pay/VVP rent/nn", "tenants"),
        ("PENN", "the/dt captain/nn ,/, a/dt Dane/NP", "captain"),
        ("PENN", "cats/nns ,/, dogs/nns ,/, and/cc mice/nns", "cats dogs mice"),
        ("PENN", "oil/nn and/cc gas/nn prices/nns", "prices"),
        ("PENN", "social/jj and/cc legal/jj reform/nn", "reform"),
        ("PENN", "people/nns carrying/VVG a/dt banner/nn", "people"),
        ("PENN", "them/PRP", ""),
    ],
)
def test_a_phrase_gives_the_nouns_that_head_it(tagset, phrase, heads):
    pairs = [word.rsplit("/", 1) for word in phrase.split()]
    tokens = [Token(at, at + 1, form, word_class(tagset, tag)) for at, (form, tag) in enumerate(pairs)]
    assert [token.form for token in head_nouns(tokens)] == heads.split()


@pytest.mark.parametrize(
    "content",
    [
        b"Rent\tprotest\tTOPIC\njam\tjar\t\n",
        b"\xef\xbb\xbfRelation;W2;W1\r\nTOPIC;protest;rent\r\n\r\n;jar;jam\r\n",
        b"rent protest,TOPIC\njam jar,\n",
        b"rent protest TOPIC\njam jar\n",
        b"compound,label\nrent protest,TOPIC\njam jar,\nplum jam jar,CONTAIN\n",
        gzip.compress("rent,protest,TOPIC\njam,jar\n".encode("utf-16")),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "kb05.txt").write_bytes(content)
    assert read_lists([tmp_path / "kb05.txt"]) == {
        ("rent", "protest"): {"KB05": "TOPIC"},
        ("jam", "jar"): {"KB05": "attested"},
    }


def test_a_folder_is_one_list_and_each_list_keeps_its_own_labels(tmp_path):
    (folder := tmp_path / "Tratz" / "fine").mkdir(parents=True)
    (folder / "train.tsv").write_text("jam\tjar\tCONTAIN\n")
    (folder / "test.tsv").write_text("jam\tjar\tPURPOSE\n")
    (folder / "README.txt").write_text("Notes\n")
    (tmp_path / "My list.csv").write_text("jam,jar,in\n")
    assert read_lists([tmp_path / "Tratz", tmp_path / "My list.csv"]) == {
        ("jam", "jar"): {"TH10": "CONTAIN|PURPOSE", "list_my_list": "in"}
    }


@pytest.mark.parametrize(
    ("content", "message"), [("jam\tjar\nrent\t\n", "row 2: a compound needs"), ("w1,w2\n", "no compounds")]
)
def test_a_faulty_list_is_refused_with_its_place(tmp_path, content, message):
    (tmp_path / "list.tsv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_lists([tmp_path / "list.tsv"])
