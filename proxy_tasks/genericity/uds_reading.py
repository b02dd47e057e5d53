"""Reading the UDS-Genericity release, with the treebank that it points into."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from proxy_tasks.corpora.cells import parse_integer, parse_number, parse_yes_no
from proxy_tasks.corpora.conllu_files import read_conllu
from proxy_tasks.corpora.files import ascii_start, plain_name
from proxy_tasks.corpora.headers import SEARCHED_ROWS
from proxy_tasks.corpora.parses import Sentence, with_neighbours
from proxy_tasks.corpora.tables import Row, read_table
from proxy_tasks.errors import InputError
from proxy_tasks.genericity.extraction import item_cells
from proxy_tasks.genericity.uds import LAYOUTS, Layout, Unit
from proxy_tasks.questions.base import is_blank, parse_cell
from proxy_tasks.task import Record

Treebank = dict[str, tuple[str, Sentence, str]]

TREEBANK_ADVICE = "The release points into the CoNLL-U files of the English Web Treebank, UD release 1.2."
_CONLLU_LINE = re.compile(r"^1\t(?:[^\t\n]*\t){5}(?:\d+|_)\t(?:[^\t\n]*\t){2}", re.MULTILINE)


def read_release(paths: Sequence[Path], unit: Unit) -> Iterator[Record]:
    """Items, answers and published scores from the release's tables and the treebank that they point into.

    `paths` are files or folders in any order. Each item comes once, before its answers and its scores.
    """
    layout = LAYOUTS[unit]
    files = _sort_files(paths, unit)
    treebank = _read_treebank(files["treebank"])
    items: set[str] = set()
    scored: set[str] = set()
    for path in files["raw"] + files["normalized"]:
        is_raw = path in files["raw"]
        for row in _read_rows(path, layout.raw_columns if is_raw else layout.normalized_columns):
            try:
                span = _word_numbers(row.cells, f"{layout.prefix}.Span")
                item = f"{row.cells['Sentence.ID'].strip()}:{','.join(map(str, span))}"
                if item not in items:
                    items.add(item)
                    yield "item", Row(row.place, _item(row.cells, span, layout, treebank))
                if is_raw:
                    yield "answer", Row(row.place, {"item": item, **_answer(row.cells, layout)})
                elif item not in scored:
                    scored.add(item)
                    yield "gold", Row(row.place, {"item": item, **_scores(row.cells, layout)})
            except InputError as problem:
                raise InputError(f"{row.place}: {problem}") from None


def _sort_files(paths: Sequence[Path], unit: Unit) -> dict[str, list[Path]]:
    """The files by what they hold. Other files are passed over in a folder, but refused when named."""
    files: dict[str, list[Path]] = {"treebank": [], "raw": [], "normalized": []}
    seen = set()
    for path in paths:
        for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
            kind, its_unit = _recognise(file)
            if kind and file.resolve() not in seen and its_unit in (unit, None):
                seen.add(file.resolve())
                files[kind].append(file)
            elif file == path and not kind:
                raise InputError(f"{path.name}: this is neither a table of UDS-Genericity nor CoNLL-U.")
            elif file == path and its_unit not in (unit, None):
                raise InputError(
                    f"{path.name}: this table is about {its_unit}, but the study is about {unit}."
                )
    if not files["raw"] and not files["normalized"]:
        prefix = LAYOUTS[unit].prefix.lower()
        raise InputError(
            f"No table of UDS-Genericity {unit} is among the files. "
            f"Add {prefix}_long_data.tsv, {prefix}_norm_data.tsv or both."
        )
    return files


def _recognise(path: Path) -> tuple[str | None, str | None]:
    start = ascii_start(path)
    if _CONLLU_LINE.search(start):
        return "treebank", None
    for line in start.splitlines()[:SEARCHED_ROWS]:
        names = set(re.split(r'[\s,;"]+', line.casefold()))
        for unit, layout in LAYOUTS.items():
            own = layout.properties[-1]
            for kind, column in (("raw", own.answer_column), ("normalized", own.score_column)):
                if {"sentence.id", column.casefold()} <= names:
                    return kind, unit
    return None, None


def _read_treebank(paths: Iterable[Path]) -> Treebank:
    """The release counts sentences from the top of each file. Exports of other corpora use their own ids."""
    treebank: Treebank = {}
    for path in paths:
        for number, in_context in enumerate(with_neighbours(read_conllu(path)), 1):
            treebank[f"{plain_name(path)} sent_{number}"] = treebank[in_context[1].id] = in_context
    return treebank


def _read_rows(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    for count, row in enumerate(read_table(path, columns)):
        if not count and (missing := [column for column in columns if column not in row.cells]):
            raise InputError(f"{path.name}: the release's columns {', '.join(missing)} are missing.")
        yield row


def _word_numbers(cells: Mapping[str, str], column: str) -> list[int]:
    if not re.fullmatch(r" *[0-9]{1,6} *(, *[0-9]{1,6} *)*", cells[column]):
        raise InputError(f"{column} should list word numbers, such as 4,5,6, not {cells[column]!r:.40}.")
    return [int(number) for number in cells[column].split(",")]


def _item(cells: Mapping[str, str], span: list[int], layout: Layout, treebank: Treebank) -> dict[str, Any]:
    sentence_id = cells["Sentence.ID"].strip()
    if sentence_id not in treebank:
        raise InputError(_why_absent(sentence_id, treebank))
    before, sentence, after = treebank[sentence_id]
    head = _word_numbers(cells, f"{layout.prefix}.Token")[0]
    named = _word_numbers(cells, "Ann.Token") if "Ann.Token" in cells else [head]
    if not all(1 <= number <= len(sentence.words) for number in [head, *span, *named]):
        raise InputError(f"{sentence_id} has only {len(sentence.words)} words. {TREEBANK_ADVICE}")
    found = " ".join(sentence.word(number).form for number in named)
    expected = cells.get(f"{layout.prefix}.Word", found)
    if found != expected and found != html.unescape(expected):
        raise InputError(
            f"the table has {html.unescape(expected)!r} where {sentence_id} has {found!r}. {TREEBANK_ADVICE}"
        )
    return item_cells(before, replace(sentence, id=sentence_id), after, head, span) | {
        "split": cells["Split"].strip(),
        **{column: cells[column] for column in layout.item_columns if column in cells},
    }


def _why_absent(sentence_id: str, treebank: Treebank) -> str:
    name, counted, _ = sentence_id.rpartition(" sent_")
    if counted and f"{name} sent_1" not in treebank:
        return f"its sentence is in {name}, which is not among the files. {TREEBANK_ADVICE}"
    return f"the CoNLL-U files have no sentence {sentence_id!r:.80}. {TREEBANK_ADVICE}"


def _answer(cells: Mapping[str, str], layout: Layout) -> dict[str, Any]:
    answer: dict[str, Any] = {"annotator": cells["Annotator.ID"].strip()}
    for each in layout.properties:
        if is_blank(cells.get(each.answer_column)) and is_blank(cells.get(each.confidence_column)):
            continue
        answer[each.name] = "yes" if parse_cell(cells, each.answer_column, parse_yes_no) else "no"
        answer[f"{each.name}_confidence"] = parse_cell(cells, each.confidence_column, parse_integer)
    return answer


def _scores(cells: Mapping[str, str], layout: Layout) -> dict[str, float]:
    return {each.name: parse_cell(cells, each.score_column, parse_number) for each in layout.properties}
