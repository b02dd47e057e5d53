"""A study's data as its task's analyses see it, and their pages, kept until the results change."""

import copy
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from agreement import Ratings
from annotation_app.domain import (
    agreement_details,
    agreement_page,
    answers,
    background,
    drawn_pages,
    packed_blocks,
    page_shelf,
    results,
    studies,
)
from annotation_app.domain.database import by_id
from annotation_app.domain.gold import active_items, gold_cells
from annotation_app.domain.page_shelf import Shelf
from annotation_app.domain.tasks import task_of
from annotation_app.models import Item, Results, Study, User
from proxy_tasks.analysis import Analysis, Block, Cell, Chart, Controls, GoldRow, ItemText, Notice
from proxy_tasks.answers import Answers
from proxy_tasks.errors import InputError

T = TypeVar("T")
AGREEMENT = "(agreement)"
"""The page that every study has. No name in a task's address can be the same."""
MOST_CHOICES_PREPARED = 12
RESULTS = "(results)"


class Recent:
    """The values that were asked for last."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._values: dict[Hashable, Any] = {}

    def find(self, key: Hashable) -> Any:
        return self._values.get(key)

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        value = self.find(key)
        value = compute() if value is None else value
        with self._lock:
            self._values.pop(key, None)
            self._values[key] = value
            if len(self._values) > self._size:
                del self._values[next(iter(self._values))]
        return value


class StoredStudy:
    def __init__(self, study: Study, latest: Results, *, fills_shelf: bool = False) -> None:
        self._study, self._results, self.computed = study, latest, latest.computed
        self._remembered, self._name_column = Recent(16), "name"
        self._shelf: Shelf | None = Shelf(study.id, _version(study, latest.computed))
        self._fills_shelf = fills_shelf
        self.item_columns: Sequence[str] = study.item_columns
        self.report: Mapping[str, Any] = results.report(study, latest)

    def details(self, question: str) -> Mapping[str, Any]:
        return self._results.details["questions"].get(question, {})

    def answers(self) -> Answers:
        return self._answers

    def scores(self, column: str) -> Any:
        return self._scores[column].to_numpy()

    def gold(self, among: Sequence[int] | None = None) -> Iterator[GoldRow]:
        return map(GoldRow._make, gold_cells(self._study, self._scores, among))

    def annotator_names(self) -> Mapping[int, str]:
        return dict(self._study.annotator_set.values_list("id", self._name_column))

    def find_item(self, key: str) -> int | None:
        items = active_items(self._study)
        return None if "\0" in key else items.filter(key=key).values_list("id", flat=True).first()

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        def shelved() -> Any:
            if (value := self._shelf.find(key) if self._shelf else None) is None:
                value = compute()
                if self._shelf and self._fills_shelf:
                    self._shelf.put(key, value)
            return value

        return self._remembered.get(key, shelved)

    def agreement_details(self, question: str) -> Mapping[str, Any]:
        return self._results.details.get("agreement", {}).get(question, {})

    def compared(self, name: str) -> Ratings:
        """The answers to a question that its agreement is measured on."""
        (question,) = [question for question in task_of(self._study).questions() if question.name == name]
        given = agreement_details.compared(self._study, self._answers).to(question.columns)
        return question.ratings(given).pairable

    @cached_property
    def under_pseudonyms(self) -> "StoredStudy":
        twin = copy.copy(self)
        # What is remembered may hold names.
        twin._remembered, twin._shelf, twin._name_column = Recent(16), None, "pseudonym"
        return twin

    @cached_property
    def _answers(self) -> Answers:
        return answers.counted(self._study)

    @cached_property
    def _scores(self) -> Any:
        return results.score_table(self._results)


class _NotKept(Exception):
    pass


class _DrawnStudy(StoredStudy):
    """Results that have been replaced since. The answers as they now are may not go with them."""

    @cached_property
    def _answers(self) -> Answers:
        raise _NotKept


@dataclass
class Page:
    version: str = ""
    """Names the results and the settings that it shows."""
    blocks: list[Block] = field(default_factory=list)
    revision: int = -1
    has_simulated_answers: bool = False
    _drawings: dict[tuple[int, bool], bytes] = field(default_factory=dict)

    def drawing(self, position: int, *, for_phone: bool) -> bytes | None:
        """The SVG of the block at this position, if that is a chart."""
        chart = self.blocks[position] if position < len(self.blocks) else None
        if isinstance(chart, Chart) and (position, for_phone) not in self._drawings:
            self._drawings[position, for_phone] = packed_blocks.svg(chart.figure, for_phone=for_phone)
        return self._drawings.get((position, for_phone))


_studies, _pages = Recent(3), Recent(32)


def offered(study: Study) -> dict[str, Analysis]:
    build: Any = agreement_page.build  # It asks more of a study than a task's pages may.
    return {AGREEMENT: Analysis("Agreement", build), **task_of(study).analyses()}


def latest(study: Study) -> StoredStudy | None:
    computed = Results.objects.filter(study=study).values_list("computed", flat=True).first()
    return _stored(study, computed) if computed else None


def _stored(study: Study, computed: datetime) -> StoredStudy:
    key = study.id, _version(study, computed)
    return _studies.get(key, lambda: StoredStudy(study, Results.objects.get(study=study)))


def _as_drawn(study: Study, version: str) -> StoredStudy | None:
    key = study.id, version, RESULTS
    if not (data := _studies.find(key)) and (then := Shelf(study.id, version).find(RESULTS)):
        data = _DrawnStudy(study, Results(study=study, **then))
    return data and _studies.get(key, lambda: data)


def shown_items(study: Study, rows: Sequence[Sequence[Cell]]) -> dict[int, dict[str, Any]]:
    """The items in a table, as their task presents them."""
    task, named = task_of(study), {cell.item for row in rows for cell in row if isinstance(cell, ItemText)}
    return {item.id: task.present(item.text, item.fields) for item in by_id(Item, study.id, named)}


def page(
    study: Study, name: str, parameters: Mapping[str, str], version: str = "", *, or_last: bool = False
) -> Page:
    """From the latest results, or at `version` while that is still kept, so that charts match their page.

    With `or_last`, a page that a worker drew from earlier results will do while it draws the next.
    """
    address = study.id, name, frozenset(parameters.items())
    if kept := _pages.find((address, version)):
        return kept
    computed = Results.objects.filter(study=study).values_list("computed", flat=True).first()
    if not computed:
        return Page()
    version = _version(study, computed)
    drawn = None if _pages.find((address, version)) else _drawn(study, name)
    if drawn and (drawn.version == version or (or_last and drawn_pages.ask(study))):
        if not parameters:
            return _pages.get((address, drawn.version), lambda: drawn)
        if drawn.version != version and (data := _as_drawn(study, drawn.version)):
            with suppress(_NotKept):
                return _pages.get((address, drawn.version), lambda: _build(study, data, name, parameters))
    return _pages.get((address, version), lambda: _build(study, _stored(study, computed), name, parameters))


def _version(study: Study, computed: datetime) -> str:
    return f"{computed.timestamp()}-{drawn_pages.basis(study)}"


def _build(study: Study, data: StoredStudy, name: str, parameters: Mapping[str, str]) -> Page:
    built = Page(
        _version(study, data.computed),
        revision=data.report["revision"],
        has_simulated_answers=bool(data.report["simulated_answers"]),
    )
    try:
        if data.report["items"]:
            built.blocks.extend(offered(study)[name].build(data, parameters))
    except InputError as error:
        built.blocks.append(Notice(str(error)))
    return built


def draw(run: background.Run) -> None:
    """The job that builds each page as it first opens, and then what its other choices will need."""
    study, latest = run.study, Results.objects.get(study=run.study)
    data, pages, choices = StoredStudy(study, latest, fills_shelf=True), {}, []
    for name in offered(study):
        built = _build(study, data, name, {})
        choices += [(name, parameters) for parameters in _other_choices(built)]
        pages[name] = {
            "version": built.version,
            "revision": built.revision,
            "has_simulated_answers": built.has_simulated_answers,
            "blocks": packed_blocks.pack(built.blocks),
        }
    shelf = Shelf(study.id, _version(study, latest.computed))
    parts = {part: getattr(latest, part) for part in ("revision", "computed", "report", "details")}
    shelf.put(RESULTS, parts | {"scores": bytes(latest.scores)})
    drawn_pages.keep(run, study, pages)
    shelf.clear_others()
    for name, parameters in choices:
        _build(study, data, name, parameters)
    if drawn_pages.basis(Study.objects.get(id=study.id)) != drawn_pages.basis(study):
        page_shelf.clear(study.id)  # Someone may have been erased meanwhile.


def _other_choices(shown: Page) -> Iterator[dict[str, str]]:
    controls = (
        control for block in shown.blocks if isinstance(block, Controls) for control in block.controls
    )
    for control in controls:
        others = [choice for choice in control.choices[:MOST_CHOICES_PREPARED] if choice != control.value]
        yield from ({control.name: choice} for choice in others)


def _drawn(study: Study, name: str) -> Page | None:
    if stored := drawn_pages.find(study, name):
        with suppress(KeyError, TypeError):  # Another version of Sluice drew it, from other blocks.
            stored["blocks"] = packed_blocks.unpack(stored["blocks"])
            return Page(**stored)
    return None


def save_settings(by: User, study: Study, shown: Page) -> None:
    """Give the study the settings that a page offers."""
    offers = [block for block in shown.blocks if isinstance(block, Controls)]
    if problems := [offer.problem for offer in offers if offer.problem]:
        raise InputError(f"Nothing was saved. {problems[0]}")
    if settings := {name: value for offer in offers for name, value in offer.settings.items()}:
        studies.update_study(study, settings, by=by)
