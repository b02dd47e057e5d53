"""Plain English text, split into sentences and parsed by spaCy."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from proxy_tasks.corpora.files import Progress, TextFile, plain_name
from proxy_tasks.corpora.parses import Sentence, Word
from proxy_tasks.corpora.spacy_scheme import convert_to_ud
from proxy_tasks.errors import InputError

DEFAULT_MODEL = "en_core_web_sm"
# The parser's memory grows with the length of what it is given at once.
PASSAGE_CHARACTERS = 10_000
# A line of a wrapped paragraph is at least this long, unless it is the last.
WRAPPED_LINE_CHARACTERS = 50
_LINE_BREAK = re.compile(r"\r\n?|\n")
_SENTENCE_END = re.compile(r"[.!?…][\"'”’)\]]*\s+")


def read_plain_text(path: Path, progress: Progress | None = None) -> Iterator[Sentence]:
    """The file's sentences, named "<file> sent_N". The file is one document."""
    parser = load_parser(os.environ.get("SLUICE_SPACY_MODEL") or DEFAULT_MODEL)
    name = plain_name(path)
    passages = (
        _tokenized(parser, passage, line)
        for paragraph, first_line in _paragraphs(TextFile(path).lines(progress))
        for passage, line in _passages(paragraph, first_line)
    )
    # Models trained on a UD treebank have no label for the object of a preposition.
    needs_conversion = "pobj" in parser.get_pipe("parser").labels
    count = 0
    for parsed, (passage, line, offsets) in parser.pipe(passages, as_tuples=True, batch_size=32):
        for tokens in parsed.sents:
            start, end = offsets[tokens.start], offsets[tokens.end - 1] + len(tokens[-1])
            words = [_word(token, tokens, offsets[token.i] - start) for token in tokens]
            if needs_conversion:
                convert_to_ud(words)
            count += 1
            place = f"{path.name}, line {line + len(_LINE_BREAK.findall(passage, 0, start))}"
            yield Sentence(f"{name} sent_{count}", name, passage[start:end], words, place)
    if not count:
        raise InputError(f"{path.name}: the file holds no text.")


@cache
def load_parser(model: str) -> Any:
    download = f"python -m spacy download {DEFAULT_MODEL}"
    try:
        import spacy
    except ImportError:
        raise InputError(
            f"Plain text needs a parser. Run `pip install 'sluice-annotation[models]'` and `{download}`, "
            "or import CoNLL-U or a table."
        ) from None
    try:
        parser = spacy.load(model, exclude=["ner"])
    except OSError:
        raise InputError(
            f"The spaCy model {model!r} is not installed. Run `{download}`, "
            "or set SLUICE_SPACY_MODEL to another model's name or folder."
        ) from None
    if not parser.has_pipe("parser"):
        raise InputError(f"The spaCy model {model!r} has no dependency parser. Use {DEFAULT_MODEL}.")
    return parser


def _paragraphs(lines: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Stretches that no sentence runs out of, each with the number of its first line."""
    held: list[str] = []
    first = 0
    for number, line in enumerate(lines, 1):
        if held and not _runs_on(held[-1], line):
            yield "".join(held), first
            held = []
        if line.strip():
            first = first if held else number
            held.append(line)
    if held:
        yield "".join(held), first


def _runs_on(line: str, following: str) -> bool:
    """Whether a line break is only wrapping, and does not end a sentence or a heading."""
    if not following.strip() or any(match.end() == len(line) for match in _SENTENCE_END.finditer(line)):
        return False
    return following.lstrip()[0].islower() or len(line) >= WRAPPED_LINE_CHARACTERS


def _passages(paragraph: str, line: int) -> Iterator[tuple[str, int]]:
    start = 0
    while start < len(paragraph):
        end = start + PASSAGE_CHARACTERS
        if end < len(paragraph):
            ends = [match.end() for match in _SENTENCE_END.finditer(paragraph, start, end)]
            end = ends[-1] if ends else paragraph.rfind(" ", start, end) + 1 or end
        yield paragraph[start:end], line
        line += len(_LINE_BREAK.findall(paragraph, start, end))
        start = end


def _tokenized(parser: Any, passage: str, line: int) -> tuple[Any, tuple[str, int, list[int]]]:
    """spaCy would parse a line break or a second space as a word, so it gets the words alone."""
    from spacy.tokens import Doc

    tokens = [token for token in parser.tokenizer(passage) if not token.is_space]
    spaces = [passage[token.idx + len(token) : token.idx + len(token) + 1].isspace() for token in tokens]
    document = Doc(parser.vocab, [token.text for token in tokens], spaces)
    return document, (passage, line, [token.idx for token in tokens])


def _word(token: Any, sentence: Any, start: int) -> Word:
    is_root = token.head.i == token.i or not sentence.start <= token.head.i < sentence.end
    return Word(
        index=token.i - sentence.start + 1,
        form=token.text,
        lemma=token.lemma_,
        upos=token.pos_,
        xpos=token.tag_,
        feats=token.morph.to_dict(),
        head=0 if is_root else token.head.i - sentence.start + 1,
        deprel=token.dep_,
        start=start,
        end=start + len(token),
    )
