"""A study's data, as its task's analyses see it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from annotation_app.domain import answers, exporting, results
from annotation_app.models import Results, Study
from proxy_tasks.analysis import GoldRow
from proxy_tasks.answers import Answers


class StoredStudy:
    def __init__(self, study: Study, latest: Results) -> None:
        self._study, self._results = study, latest
        self.item_columns: Sequence[str] = study.item_columns
        self.report: Mapping[str, Any] = results.report(study, latest)

    def details(self, question: str) -> Mapping[str, Any]:
        return self._results.details["questions"].get(question, {})

    def answers(self) -> Answers:
        return self._answers

    def scores(self, column: str) -> Any:
        return self._scores[column].to_numpy()

    def gold(self, among: Sequence[int] | None = None) -> Iterator[GoldRow]:
        return map(GoldRow._make, exporting.gold_cells(self._study, self._scores, among))

    def annotator_names(self) -> Mapping[int, str]:
        return dict(self._study.annotator_set.values_list("id", "name"))

    @cached_property
    def _answers(self) -> Answers:
        return answers.counted(self._study)

    @cached_property
    def _scores(self) -> Any:
        return results.score_table(self._results)
