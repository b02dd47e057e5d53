"""CoNLL-U of Universal Dependencies versions 1 and 2, and CoNLL-U-Lex."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from proxy_tasks.corpora import limits
from proxy_tasks.corpora.files import Progress, TextFile, ascii_start, extension, plain_name
from proxy_tasks.corpora.parses import Sentence, Word
from proxy_tasks.corpora.spacy_scheme import convert_to_ud, is_spacy_scheme
from proxy_tasks.errors import InputError

EXTENSIONS = (".conllu", ".conll", ".conllulex")
COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
_FIRST_WORD = re.compile(r"\A(?:\s*#.*\n)*+\s*1(?:-\d+)?\t(?:[^\t\n]*\t){5}(?:\d+|_)\t(?:[^\t\n]*\t){2}")
_MULTIWORD_ID = re.compile(r"([0-9]{1,6})-([0-9]{1,6})")
_EMPTY_NODE_ID = re.compile(r"[0-9]+\.[0-9]+")
_HEADS = {str(index): index for index in range(limits.SENTENCE_WORDS + 1)} | {"_": 0}


class _Token(NamedTuple):
    """A stretch of the text: one word, or several as in "don't"."""

    form: str
    space_after: bool
    first: int
    last: int


def is_treebank(path: Path) -> bool:
    """By its name, or else by its first word, since parsers also save CoNLL-U as .txt or .tsv."""
    if extension(path) in EXTENSIONS:
        return True
    return path.is_file() and bool(_FIRST_WORD.match(ascii_start(path)))


def read_conllu(path: Path, progress: Progress | None = None) -> Iterator[Sentence]:
    """The file's sentences. One without a sent_id is named "<file> sent_N", counting from 1."""
    name = document = plain_name(path)
    count = documents = 0
    for comments, lines in _blocks(path, progress):
        if "newdoc" in comments or "newdoc id" in comments:
            documents += 1
            document = comments.get("newdoc id") or f"{name} doc_{documents}"
        words, tokens = _words_and_tokens(lines, path.name)
        place = f"{path.name}, line {lines[0][0]}"
        _check_tree(words, tokens, place)
        if is_spacy_scheme(words):
            convert_to_ud(words)
        text = comments.get("text", "")
        if not _locate(words, tokens, text):
            text = "".join(token.form + " " * token.space_after for token in tokens).removesuffix(" ")
            _locate(words, tokens, text)
        count += 1
        yield Sentence(comments.get("sent_id") or f"{name} sent_{count}", document, text, words, place)
    if not count:
        raise InputError(f"{path.name}: the file holds no sentences.")


def _blocks(path: Path, progress: Progress | None) -> Iterator[tuple[dict[str, str], list[tuple[int, str]]]]:
    """Each sentence's comments, and its other lines with their numbers."""
    comments: dict[str, str] = {}
    lines: list[tuple[int, str]] = []
    for number, line in enumerate(TextFile(path).lines(progress), 1):
        if line.startswith("#"):
            # Early treebanks write "# sent_id 12".
            key, _, value = line[1:].strip().partition("=" if "=" in line else " ")
            if (key := key.strip()) in ("sent_id", "text", "newdoc", "newdoc id"):
                comments[key] = value.strip()
            elif key == "global.columns" and value.split()[:10] != COLUMNS.split():
                raise InputError(f"{path.name}, line {number}: the first ten columns must be {COLUMNS}.")
        elif line.strip():
            lines.append((number, line))
            if len(lines) > limits.SENTENCE_WORDS:
                raise InputError(
                    f"{path.name}, line {lines[0][0]}: a sentence of more than {limits.SENTENCE_WORDS:,} "
                    "words. In CoNLL-U an empty line ends each sentence."
                )
        elif lines:
            yield comments, lines
            comments, lines = {}, []
    if lines:
        yield comments, lines


def _words_and_tokens(lines: list[tuple[int, str]], name: str) -> tuple[list[Word], list[_Token]]:
    words: list[Word] = []
    tokens: list[_Token] = []
    covered = 0
    for number, line in lines:
        fields = line.rstrip().split("\t")
        if len(fields) < 10:
            raise InputError(
                f"{name}, line {number}: CoNLL-U has 10 columns separated by tabs, with _ in the empty "
                f"ones. This line has {len(fields)}."
            )
        word_id, form, lemma, upos, xpos, feats, head, deprel, _, misc = fields[:10]
        index = last = len(words) + 1
        if word_id == str(index):
            if head not in _HEADS:
                raise InputError(f"{name}, line {number}: the head {head!r:.40} is not a word's number.")
            extra = tuple(fields[10:])
            words.append(
                Word(index, form, lemma, upos, xpos, _features(feats), _HEADS[head], deprel, 0, 0, extra)
            )
        elif _EMPTY_NODE_ID.fullmatch(word_id):
            continue
        elif (span := _MULTIWORD_ID.fullmatch(word_id)) and covered < int(span[1]) == index <= int(span[2]):
            last = int(span[2])
        else:
            raise InputError(
                f"{name}, line {number}: word {index} should come here, not {word_id!r:.40}. "
                "Words are numbered from 1, and an empty line ends each sentence."
            )
        if not form:
            raise InputError(f"{name}, line {number}: the word's form is empty.")
        if index > covered:
            tokens.append(_Token(form, "SpaceAfter=No" not in misc, index, last))
            covered = last
    return words, tokens


@lru_cache(maxsize=4096)
def _features(column: str) -> Mapping[str, str]:
    pairs = (feature.partition("=") for feature in column.split("|"))
    return MappingProxyType({name: value for name, _, value in pairs if value})


def _check_tree(words: list[Word], tokens: list[_Token], place: str) -> None:
    if not words or tokens[-1].last > len(words):
        raise InputError(f"{place}: the sentence ends before all its words have come.")
    rooted = {0}
    for word in words:
        climbed: list[int] = []
        at = word.index
        while at not in rooted:
            if at > len(words):
                raise InputError(f"{place}: word {climbed[-1]} has the head {at}, but there is no such word.")
            if len(climbed) > len(words):
                raise InputError(f"{place}: the heads above word {word.index} run in a circle.")
            climbed.append(at)
            at = words[at - 1].head
        rooted.update(climbed)


def _locate(words: list[Word], tokens: list[_Token], text: str) -> bool:
    """Set the words' offsets, if the text is these tokens and spaces."""
    end = 0
    for form, _, first, last in tokens:
        start = text.find(form, end)
        if start < 0 or text[end:start].strip():
            return False
        end = start + len(form)
        if first == last:
            words[first - 1].start, words[first - 1].end = start, end
            continue
        parts = words[first - 1 : last]
        # "do" and "n't" each have a share of "don't"; "de" and "el" both stand for all of "del".
        is_divisible = "".join(part.form for part in parts) == form
        for part in parts:
            part.start, part.end = start, start + len(part.form) if is_divisible else end
            if is_divisible:
                start = part.end
    return not text[end:].strip()
