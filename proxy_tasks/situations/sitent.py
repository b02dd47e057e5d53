"""The SitEnt corpus of Friedrich, Palmer and Pinkal (2016): an XML file of segments for each document."""

from bisect import bisect
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError

from proxy_tasks.corpora import limits
from proxy_tasks.corpora.files import TextFile, first_bytes
from proxy_tasks.corpora.tables import Row, read_table
from proxy_tasks.errors import InputError
from proxy_tasks.situations import scheme
from proxy_tasks.situations.clauses import Clause, clause_rows
from proxy_tasks.situations.sitent_files import corpus_files
from proxy_tasks.task import Record

FEATURES = {
    "genericity": "mainReferentGenericity",
    "aspectual_class": "mainVerbAspectualClass",
    "habituality": "habituality",
}
KEY_WORDS = {"main_verb": "mainVerb", "main_referent": "mainReferent"}
# Each table of documents: the column that names the file, and the item columns that it gives.
TABLES = {
    "train_test_split.csv": ("category_filename", {"genre": "category", "split": "fold"}),
    "categories.csv": ("FILENAME", {"genre": "GENRE", "wiki_category": "WIKI CATEGORY"}),
}


class Segment(NamedTuple):
    item: Row
    annotations: dict[str, dict[str, str]]
    """By annotator, of whom one is "gold": the type and the features, as the corpus writes them."""


def read_segments(paths: Sequence[Path]) -> Iterator[Segment]:
    with corpus_files(paths) as files:
        names = sorted(name for name in files if name.lower().endswith(".xml"))
        if not names:
            raise InputError(
                "There is no annotations_xml folder here. Name the SitEnt folder or its archive."
            )
        described = _describe_documents(files)
        for name in names:
            document = f"{name[:-4]}.txt"
            raw = "".join(TextFile(files[document]).lines()) if document in files else ""
            elements = _segment_elements(files[name])
            clauses = _clauses(
                name, document, elements, raw.replace("\r\n", "\n"), described.get(document, {})
            )
            for element, row in zip(elements, clause_rows(clauses), strict=True):
                given = element.iterfind("annotation")
                yield Segment(row, {one.get("annotator", ""): _annotation(one) for one in given})


def _describe_documents(files: Mapping[str, Path]) -> dict[str, dict[str, str]]:
    described: dict[str, dict[str, str]] = {}
    for name, (key, columns) in TABLES.items():
        for row in read_table(files[name], [key, *columns.values()]) if name in files else ():
            cells = {ours: row.cells[theirs] for ours, theirs in columns.items() if row.cells.get(theirs)}
            described.setdefault(row.cells.get(key, "").strip(), {}).update(cells)
    return described


def _segment_elements(path: Path) -> list[Element]:
    from defusedxml import DefusedXmlException, ElementTree

    content = first_bytes(path, limits.SITENT_XML_BYTES + 1)
    if len(content) > limits.SITENT_XML_BYTES:
        raise InputError(
            f"{path.name}: larger than {limits.SITENT_XML_BYTES // 10**6} MB, unlike SitEnt's files."
        )
    try:
        root = ElementTree.fromstring(content)
    except DefusedXmlException:
        raise InputError(f"{path.name}: it cannot be read, as it declares XML entities.") from None
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path.name}: this XML cannot be read ({error!s:.100}).") from None
    if root.tag != "document":
        raise InputError(f"{path.name}: a SitEnt file holds a <document>, not <{root.tag:.40}>.")
    return list(root.iterfind("segment"))


def _clauses(
    file: str, document: str, elements: Sequence[Element], raw: str, described: Mapping[str, str]
) -> Iterator[Clause]:
    places = [f"{file}, segment {number}" for number in range(1, len(elements) + 1)]
    texts = [element.findtext("text", "") for element in elements]
    spans = [(_offset(e, "begin", at), _offset(e, "end", at)) for e, at in zip(elements, places, strict=True)]
    previous_ends = [0, *(end for _, end in spans)]
    gaps = [
        _gap(raw, end, begin, text)
        for end, (begin, _), text in zip(previous_ends, spans, texts, strict=False)
    ]
    layout = _Layout(texts, gaps, [begin for begin, _ in spans])
    for index, element in enumerate(elements):
        cells: dict[str, Any] = {"genre": document.partition("_")[0], **described}
        for column, tag in KEY_WORDS.items():
            if (word := element.find(tag)) is not None and word.text:
                start = layout.find(word.text, _offset(word, "begin", places[index]), index)
                cells |= {column: word.text, f"{column}_start": start}
        yield Clause(element.get("instanceid", ""), document, texts[index], gaps[index], places[index], cells)


def _offset(element: Element, name: str, place: str) -> int:
    value = element.get(name, "")
    if not value.isdecimal() or len(value) > 12:
        raise InputError(f"{place}: <{element.tag}> needs a number as its {name}.")
    return int(value)


def _gap(raw: str, previous_end: int, begin: int, text: str) -> str:
    """A line break before a small letter only wraps a paragraph."""
    if "\n" in raw[previous_end:begin] and not text[:1].islower():
        return "\n"
    return " " * (begin > previous_end)


class _Layout:
    """The corpus's offsets count the raw text, but its segments have had runs of spaces squeezed."""

    def __init__(self, texts: Sequence[str], gaps: Sequence[str], begins: Sequence[int]) -> None:
        self.texts, self.begins = texts, begins
        ends = accumulate(len(gap) + len(text) for gap, text in zip(gaps, texts, strict=True))
        self.starts = [end - len(text) for end, text in zip(ends, texts, strict=True)]

    def find(self, word: str, raw_start: int, seen_from: int) -> int | None:
        """Where the word starts, counted from the start of the segment numbered `seen_from`."""
        holder = max(bisect(self.begins, raw_start) - 1, 0)
        within = self.texts[holder].rfind(word, 0, raw_start - self.begins[holder] + len(word))
        return self.starts[holder] + within - self.starts[seen_from] if within >= 0 else None


def _annotation(element: Element) -> dict[str, str]:
    columns = {scheme.TYPE: "seType", **FEATURES}
    return {column: value for column, name in columns.items() if (value := element.get(name))}


def records(
    paths: Sequence[Path], answer_cells: Callable[[dict[str, str]], Mapping[str, str]]
) -> Iterator[Record]:
    """`answer_cells` turns an annotation into the task's answer."""
    for item, annotations in read_segments(paths):
        yield "item", item
        key = {"item": item.cells["id"].strip()}
        gold = annotations.pop("gold", None)
        for annotator, annotation in annotations.items():
            if answer := annotation and answer_cells(annotation):
                yield "answer", Row(item.place, {**key, "annotator": annotator, **answer})
        if gold is not None:
            labels = dict.fromkeys([scheme.TYPE, *FEATURES], scheme.NO_LABEL)
            yield "gold", Row(item.place, key | labels | (gold if scheme.TYPE in gold else {}))


def direct_answer(annotation: Mapping[str, str]) -> dict[str, str]:
    """The manual counts a perfect as static."""
    answer = {name: value for name, value in annotation.items() if name == scheme.TYPE}
    for name in FEATURES:
        if value := _one_value(annotation.get(name, "")):
            answer[name] = scheme.STATIC if value == scheme.PERFECT else value
    return answer


@lru_cache(maxsize=256)
def _one_value(joined: str) -> str | None:
    """Several values are no answer, except for the pair with which the corpus marks a perfect."""
    values = set(joined.split(":")) - {"", scheme.CANNOT_DECIDE}
    if values == {scheme.STATIC, scheme.EPISODIC}:
        return scheme.PERFECT
    return values.pop() if len(values) == 1 else None


def plain_answer(annotation: Mapping[str, str]) -> dict[str, str]:
    """The corpus records questions, commands and reports only in the type, so those come from there."""
    answer = direct_answer(annotation)
    given = scheme.reduce_type(answer.pop(scheme.TYPE, "")).get(scheme.TYPE)
    if given in (scheme.QUESTION, scheme.IMPERATIVE):
        return {"speech_act": given}
    if given is None:
        return {}
    if _one_value(annotation.get("habituality", "")) == scheme.PERFECT:
        answer["habituality"] = scheme.PERFECT
    if answer.get("habituality") == scheme.EPISODIC:
        answer["reporting"] = "yes" if given == scheme.REPORT else "no"
    return {"speech_act": scheme.STATEMENT, **answer}
