"""All of a task's questions scored together: agreement for each, and one table of gold columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from proxy_tasks.answers import ADJUDICATED, AGGREGATED, UNANIMOUS, UNRESOLVED, Answers, Gold
from proxy_tasks.doubt import disagreement, ranking_columns
from proxy_tasks.task import Task


@dataclass
class Scored:
    table: pa.Table
    """A row for each answered item, by ascending `item`: `answers`, `simulated`, and each label's gold
    columns and `<name>_source`, which are null where nobody answered its question. Then those of
    `doubt.ranking_columns`. Decisions are no part of it: they are laid over it as it is read."""
    questions: dict[str, dict[str, Any]]
    inferred: dict[str, dict[str, Any]]
    """Reports on the labels that no question asks for."""
    details: dict[str, dict[str, Any]]
    simulated_answers: int


def score(
    task: Task,
    answers: Answers,
    simulated_annotators: Sequence[int] = (),
    concluded: Mapping[str, Gold] = {},
    *,
    agreement_on: int | None = None,
    imported: Mapping[str, Sequence[int]] = {},
) -> Scored:
    """With `agreement_on`, agreement covers only that many of each item's answers: the first.

    `imported` lists the items that have published gold, for each label.
    """
    compared = answers.first(agreement_on) if agreement_on else answers
    groups = answers.by_item()
    is_simulated = np.isin(answers.annotators, simulated_annotators)
    simulated = np.bincount(groups.index[is_simulated], minlength=len(groups.items))
    columns = {"item": groups.items, "answers": groups.sizes, "simulated": simulated}
    golds, disagreements = dict(concluded), {}
    questions: dict[str, dict[str, Any]] = {}
    for question in task.questions():
        given = answers.to(question.columns)
        agreement = question.agreement(given if compared is answers else compared.to(question.columns))
        questions[question.name] = {**agreement, "method": None, "sources": {}}
        disagreements[question.name] = disagreement(question, given, groups.items)
        if len(given) and question.name not in golds:
            golds[question.name] = question.gold(given)
    inferred: dict[str, dict[str, Any]] = {name: {} for name in golds if name not in questions}
    for name, gold in golds.items():
        arrays, sources = _gold_arrays(name, gold, groups.items)
        columns |= arrays
        (questions | inferred)[name].update(method=gold.method, sources=sources, **gold.figures)
    columns |= ranking_columns(task, groups.items, golds, disagreements, concluded, imported)
    details = {name: gold.details for name, gold in golds.items()}
    return Scored(pa.table(columns), questions, inferred, details, int(is_simulated.sum()))


def _gold_arrays(name: str, gold: Gold, items: NDArray[np.int64]) -> tuple[dict[str, Any], dict[str, int]]:
    """The gold's columns laid out over all answered items, and how many labels came from each source."""
    arrays = {column: pa.array(values) for column, values in gold.columns.items()}
    is_open = gold.is_open(name)
    sources = UNANIMOUS, AGGREGATED, ADJUDICATED, UNRESOLVED
    cases = {
        UNRESOLVED: is_open,
        ADJUDICATED: np.broadcast_to(gold.adjudicated, is_open.shape),
        UNANIMOUS: gold.unanimous,
    }
    source = np.select([*cases.values()], [*map(sources.index, cases)], sources.index(AGGREGATED))
    arrays[f"{name}_source"] = pa.array(sources).take(source)
    rows = pa.array(np.searchsorted(gold.items, items), mask=~np.isin(items, gold.items))
    counts = dict(zip(sources, np.bincount(source, minlength=len(sources)).tolist(), strict=True))
    return {column: array.take(rows) for column, array in arrays.items()}, counts


def to_parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def from_parquet(content: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
