"""All of a task's questions scored together: agreement for each, and one table of gold columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from proxy_tasks.answers import AGGREGATED, UNANIMOUS, UNRESOLVED, Answers
from proxy_tasks.task import Task


@dataclass
class Scored:
    table: pa.Table
    """A row for each answered item, by ascending `item`: `answers`, `simulated`, and each question's
    gold columns and `<name>_source`, which are null where nobody answered that question."""
    reports: dict[str, dict[str, Any]]
    details: dict[str, dict[str, Any]]
    simulated_answers: int


def score(task: Task, answers: Answers, simulated_annotators: Sequence[int] = ()) -> Scored:
    groups = answers.by_item()
    is_simulated = np.isin(answers.annotators, simulated_annotators)
    simulated = np.bincount(groups.index[is_simulated], minlength=len(groups.items))
    columns = {"item": groups.items, "answers": groups.sizes, "simulated": simulated}
    reports, details = {}, {}
    for question in task.questions():
        given = answers.to(question.columns)
        sources = dict.fromkeys((UNANIMOUS, AGGREGATED, UNRESOLVED), 0)
        report = {**question.agreement(given), "method": None, "sources": sources}
        reports[question.name] = report
        if not len(given):
            continue
        gold = question.gold(given)
        arrays = {name: pa.array(values) for name, values in gold.columns.items()}
        is_open = arrays[question.name].is_null().to_numpy(zero_copy_only=False)
        source = np.select([is_open, gold.unanimous], [UNRESOLVED, UNANIMOUS], AGGREGATED)
        arrays[f"{question.name}_source"] = pa.array(source)
        rows = pa.array(np.searchsorted(gold.items, groups.items), mask=~np.isin(groups.items, gold.items))
        columns |= {name: array.take(rows) for name, array in arrays.items()}
        sources |= {name: int((source == name).sum()) for name in sources}
        report["method"], details[question.name] = gold.method, gold.details
    return Scored(pa.table(columns), reports, details, int(is_simulated.sum()))


def to_parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return sink.getvalue().to_pybytes()


def from_parquet(content: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
