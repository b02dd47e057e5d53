from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from proxy_tasks.analysis import Analysis
from proxy_tasks.corpora.parses import Sentence
from proxy_tasks.errors import InputError
from proxy_tasks.genericity import extraction, uds_reading
from proxy_tasks.genericity.annotators_page import annotators_page
from proxy_tasks.genericity.confidence_page import confidence_page
from proxy_tasks.genericity.pairs_page import pairs_page
from proxy_tasks.genericity.scores_page import scores_page
from proxy_tasks.genericity.uds import Unit
from proxy_tasks.genericity.uds_writing import normalized_layout, raw_layout
from proxy_tasks.highlights import parse_ranges
from proxy_tasks.learning.model import Model
from proxy_tasks.questions import Judgement, Question
from proxy_tasks.questions.base import is_blank, parse_cell
from proxy_tasks.task import Layout, Record, Task

NEIGHBOURS = ("before", "after")


class Genericity(Task, kw_only=True):
    unit: ClassVar[Unit]
    item_help = "Add `target`, or the offsets `start` and `end`, for the word to be judged."
    corpus_help = (
        "A `*_long_data` or `*_norm_data` file of UDS-Genericity, with the treebank's CoNLL-U files."
    )
    item_columns = ("start", "end", "target", "span", *NEIGHBOURS)
    working_columns = ("grammar",)

    def read_fields(self, text: str, cells: Mapping[str, Any]) -> dict[str, Any]:
        fields = super().read_fields(text, cells)
        if not fields:
            raise InputError("no word is marked; give target, or start and end")
        if not is_blank(cells.get("span")):
            ranges = parse_cell(cells, "span", partial(parse_ranges, text=text))
            fields["span"] = ",".join(f"{start}-{end}" for start, end in ranges)
        return fields | {name: str(cells[name]) for name in NEIGHBOURS if not is_blank(cells.get(name))}

    def present(self, text: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        shown = super().present(text, fields)
        if "span" in fields:
            ranges = parse_ranges(fields["span"], text)
            shown["marks"] += [{"start": start, "end": end, "role": "span"} for start, end in ranges]
        return shown | {name: fields[name] for name in NEIGHBOURS if name in fields}

    def read_sentences(self, sentences: Iterable[Sentence]) -> Iterator[Record]:
        extract = extraction.argument_rows if self.unit == "arguments" else extraction.predicate_rows
        return (("item", row) for row in extract(sentences))

    def read_corpus(self, paths: Sequence[Path]) -> Iterator[Record]:
        return uds_reading.read_release(paths, self.unit)

    def models(self) -> list[Model]:
        from proxy_tasks.genericity.models import MultiLayerRegressor

        return [MultiLayerRegressor(), *super().models()]

    def layouts(self) -> dict[str, Layout]:
        return {
            "uds-raw": Layout("UDS-Genericity layout, raw", partial(raw_layout, self.unit)),
            "uds-normalized": Layout(
                "UDS-Genericity layout, normalized", partial(normalized_layout, self.unit), with_gold=True
            ),
        }

    def analyses(self) -> dict[str, Analysis]:
        pages = {
            "Scores": scores_page,
            "Pairs": pairs_page,
            "Confidence": confidence_page,
            "Bias": annotators_page,
        }
        return {name.lower(): Analysis(name, partial(page, self.questions())) for name, page in pages.items()}


class ArgumentGenericity(Genericity, kw_only=True):
    name = "genericity-arguments"
    title = "Genericity of arguments"
    summary = "Does a noun refer to a particular thing, a type of thing or an abstract concept?"
    unit = "arguments"

    def questions(self) -> Sequence[Question]:
        return [
            Judgement(name="particular", prompt="Does {target} refer to a particular thing or things?"),
            Judgement(name="kind", prompt="Does {target} refer to a type of thing?"),
            Judgement(name="abstract", prompt="Does {target} refer to an abstract concept?"),
        ]


class PredicateGenericity(Genericity, kw_only=True):
    name = "genericity-predicates"
    title = "Genericity of predicates"
    summary = "Is the situation that a verb describes particular, hypothetical or dynamic?"
    unit = "predicates"

    def questions(self) -> Sequence[Question]:
        return [
            Judgement(name="particular", prompt="Is {target} about a particular situation or occasion?"),
            Judgement(name="hypothetical", prompt="Is {target} about something only possible or imagined?"),
            Judgement(name="dynamic", prompt="Is {target} about something happening or changing?"),
        ]
