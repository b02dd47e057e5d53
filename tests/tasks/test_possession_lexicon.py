import tarfile
import zipfile

import pytest

from proxy_tasks.corpora import wordnet
from proxy_tasks.possession.lexicon import grammatical_number, wordnet_class
from tests.needs import reference

NUMBERS = {
    "singular": ["car", "bus", "glass", "lens", "specimen", "box of matches", "Garmin"],
    "plural": ["cars", "Cell Phones", "women", "children", "skis", "cups of tea"],
    "not a noun": ["it", "those", "12", ""],
}


@pytest.fixture(scope="module")
def nltk_data(tmp_path_factory):
    """WordNet in the zip file that NLTK's downloader leaves."""
    folder = tmp_path_factory.mktemp("nltk_data")
    (folder / "corpora").mkdir()
    with (
        tarfile.open(reference("wordnet/wordnet.tar.gz")) as source,
        zipfile.ZipFile(folder / "corpora" / "wordnet.zip", "w") as packed,
    ):
        for member in filter(tarfile.TarInfo.isfile, source):
            packed.writestr(member.name, source.extractfile(member).read())
    return folder


@pytest.fixture
def with_wordnet(nltk_data, monkeypatch):
    monkeypatch.setenv("NLTK_DATA", str(nltk_data))


def numbers():
    return {
        number: [word for word in words if grammatical_number(word) == number]
        for number, words in NUMBERS.items()
    }


def test_without_wordnet_spelling_gives_the_number_and_there_is_no_class(monkeypatch):
    monkeypatch.setattr(wordnet, "load", lambda: None)
    assert not wordnet.is_installed()
    assert numbers() == NUMBERS
    assert wordnet_class("car") is None


def test_wordnet_adds_irregular_plurals_and_words_that_are_no_nouns(with_wordnet):
    assert wordnet.is_installed()
    assert numbers() == NUMBERS
    assert [grammatical_number(word) for word in ("larvae", "beautiful")] == ["plural", "not a noun"]


@pytest.mark.parametrize(
    ("expected", "words"),
    [
        ("vehicle", ["car", "trucks", "old loaner car"]),
        ("container", ["handbag", "spoon", "cup of tea"]),
        ("device", ["comb", "cell phone", "watch"]),
        ("covering", ["jacket", "pants"]),
        ("food", ["ice cream"]),
        ("animal", ["dog"]),
        (None, ["Garmin", "it", ""]),
    ],
)
def test_a_possessee_gets_the_class_of_its_head(with_wordnet, expected, words):
    assert {wordnet_class(word) for word in words} == {expected}
