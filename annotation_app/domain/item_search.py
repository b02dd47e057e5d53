"""Finding items: by words, source and label, in several orders, and by how often they were skipped."""

import re
from collections import Counter
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, Max, Q, QuerySet

from annotation_app.domain.database import by_id
from annotation_app.domain.gold import Cells, active_items, gold_cells
from annotation_app.domain.ranking import Ids, Ranking, withdrawn_items
from annotation_app.models import Decision, Item, ItemEvent, Lease, Results, Study
from proxy_tasks.answers import ADJUDICATED, AGGREGATED, IMPORTED, UNANIMOUS, UNRESOLVED
from proxy_tasks.doubt import HAS_IMPORTED
from proxy_tasks.errors import InputError

PAGE = 50
MOST_MATCHES = 10_000
LONGEST_SEARCH = 500
WAITING, WITHDRAWN = "waiting", "withdrawn"
SHOW = {
    "": "All items",
    WAITING: "To adjudicate",
    UNRESOLVED: "Unresolved",
    AGGREGATED: "Aggregated",
    UNANIMOUS: "Unanimous",
    ADJUDICATED: "Adjudicated",
    IMPORTED: "Imported gold",
    WITHDRAWN: "Withdrawn",
}
SORT = {
    "": "As imported",
    "disagreement": "Most disagreement",
    "doubt": "Most uncertain",
    "answers": "Most answers",
}


class Search(NamedTuple):
    words: str = ""
    """Part of the text, or a whole id."""
    show: str = ""
    label: str = ""
    sort: str = ""
    after: int = 0
    """The `following` of the page before."""


class Row(NamedTuple):
    item: Item
    gold: Cells
    disagreement: float | None


class Found(NamedTuple):
    rows: list[Row]
    total: int
    following: int | None
    is_cut: bool = False
    """More than `MOST_MATCHES` items matched, and only the first were looked at."""


class Skipped(NamedTuple):
    item: Item
    skips: int
    reasons: list[tuple[str, int]]
    fixed_since: bool


def find(study: Study, search: Search) -> Found:
    """Any order but that of import lists only the items that have answers."""
    if search.show not in SHOW or search.sort not in SORT:
        raise InputError("There is no such filter or order. Choose them from the lists.")
    if len(typed := search.words + search.label) > LONGEST_SEARCH or "\0" in typed:
        raise InputError(f"Search for text of up to {LONGEST_SEARCH} characters.")
    ranking = Ranking(study)
    if not any(search[:-1]):
        later = active_items(study).filter(id__gt=search.after).order_by("id")
        ids = list(later.values_list("id", flat=True)[: PAGE + 1])
        following = ids[PAGE - 1] if ids[PAGE:] else None
        return Found(_rows(ranking, ids[:PAGE]), study.queue.item_count, following)
    matcher = _Matcher(ranking)
    matches, end = matcher.matches(search), search.after + PAGE
    if search.sort and search.show != WITHDRAWN:
        kept = ranking.active if matches is None else ranking.among(matches)
        ordered, total = ranking.highest(_sort_key(ranking, search.sort), kept, end), int(kept.sum())
    else:
        assert matches is not None
        ordered, total = matches, len(matches)
    rows = _rows(ranking, ordered[search.after : end].tolist())
    return Found(rows, total, end if end < total else None, matcher.is_cut)


class _Matcher:
    def __init__(self, ranking: Ranking) -> None:
        self.ranking, self.study, self.is_cut = ranking, ranking.study, False

    def matches(self, search: Search) -> Ids | None:
        """The ids in ascending order, or None if nothing narrows them."""
        items = withdrawn_items(self.study) if search.show == WITHDRAWN else active_items(self.study)
        found = [self._with_words(items, search.words)] if search.words else []
        found += [self._shown(search.show)] if search.show else []
        found += [self._labelled(search.label)] if search.label else []
        return reduce(lambda some, others: some[np.isin(some, others)], found) if found else None

    def _first(self, items: QuerySet[Item]) -> Ids:
        ids = np.fromiter(items.order_by("id").values_list("id", flat=True)[: MOST_MATCHES + 1], np.int64)
        self.is_cut |= len(ids) > MOST_MATCHES
        return ids[:MOST_MATCHES]

    def _with_words(self, items: QuerySet[Item], words: str) -> Ids:
        named = np.fromiter(items.filter(key=words).values_list("id", flat=True), np.int64)
        having = Item.objects.filter(_in_text(words)) & items  # SQLite tests in this order, and few match.
        return np.union1d(self._first(having), named)

    def _shown(self, show: str) -> Ids:
        ranking = self.ranking
        if show == WITHDRAWN:
            return np.sort(ranking.withdrawn)
        if show == WAITING:
            return ranking.items[ranking.queued]
        answered = ranking.items[ranking.has_source(show)]
        if show not in (ADJUDICATED, IMPORTED):
            return answered
        decided = np.concatenate(list(ranking.decided.values()))
        others = decided if show == ADJUDICATED else np.setdiff1d(self._with_gold(~Q(gold={})), decided)
        return np.union1d(answered, others[~np.isin(others, ranking.items)])

    def _labelled(self, label: str) -> Ids:
        import pyarrow as pa
        import pyarrow.compute as pc

        ranking, found = self.ranking, np.empty(0, np.int64)
        for name, *_ in ranking.specs:
            ids = self._with_gold(Q(**{f"gold__{name}": label}))
            if name in ranking.scores.column_names and pa.types.is_string(ranking.scores[name].type):
                same = pc.equal(ranking.scores[name], label).fill_null(False).to_numpy()
                same = same & ranking.active & ~ranking.column(HAS_IMPORTED + name, False)
                ids = np.concatenate([ids, ranking.items[same]])
            ruled = Decision.objects.filter(study=self.study, undone=None, question=name, value=label)
            decided = np.intersect1d(list(ruled.values_list("item", flat=True)), ranking.decided[name])
            found = np.concatenate([found, ids[~np.isin(ids, ranking.decided[name])], decided.astype(int)])
        found.sort()
        return found[np.diff(found, prepend=-1) > 0]

    def _with_gold(self, condition: Q) -> Ids:
        """Finding none would take a look at every item, so the report is asked first."""
        if Results.objects.filter(study=self.study, report__items_with_imported_gold=0).exists():
            return np.empty(0, np.int64)
        return self._first(active_items(self.study).filter(condition))


def _in_text(words: str) -> Q:
    """SQLite ignores the case of ASCII letters only, and reads every text once for each spelling."""
    spellings = {
        one.encode().lower(): one for one in (words.upper(), words.capitalize(), words.lower(), words)
    }
    if len(spellings) == 1:
        return Q(text__icontains=words)
    in_any = reduce(or_, (Q(text__icontains=spelling) for spelling in spellings.values()))
    in_all = max(re.findall("[ -~]+", words), key=len, default="")
    return Q(text__icontains=in_all) & in_any if in_all.strip() else in_any


def _sort_key(ranking: Ranking, sort: str) -> Any:
    if sort == "answers":
        return ranking.column("answers", 0)
    return ranking.urgency if sort == "doubt" else ranking.disagreement


def _rows(ranking: Ranking, ids: list[int]) -> list[Row]:
    study, scored = ranking.study, ranking.among(np.array(ids, np.int64))
    items = {item.id: item for item in by_id(Item, study.id, ids).defer("extra", "gold")}
    gold = {item_id: labels for item_id, _, labels in gold_cells(study, ranking.scores, ids)}
    differing = dict(zip(ranking.items[scored].tolist(), ranking.disagreement[scored].tolist(), strict=True))
    return [
        Row(items[one], gold[one], differing.get(one) if gold[one]["answers"] > 1 else None) for one in ids
    ]


def _skips(study: Study) -> QuerySet[Lease]:
    inactive = study.item_set.exclude(status=Item.Status.ACTIVE)
    return study.lease_set.filter(state=Lease.State.SKIPPED).exclude(item__in=inactive)


def skipped_count(study: Study) -> int:
    return _skips(study).values("item").distinct().count()


def skipped(study: Study, after: int = 0) -> tuple[list[Skipped], int | None]:
    """A page of the items that annotators skipped, most often first, and the `after` of the next."""
    counted = _skips(study).values_list("item").annotate(skips=Count("id"), latest=Max("id"))
    page = list(counted.order_by("-skips", "-latest")[after : after + PAGE + 1])
    ids = [item_id for item_id, _, _ in page[:PAGE]]
    items = {item.id: item for item in by_id(Item, study.id, ids)}
    fixes = ItemEvent.objects.filter(item__in=ids, kind=ItemEvent.Kind.FIXED).order_by("id")
    fixed_at = dict(fixes.values_list("item", "created"))
    reasons: dict[int, Counter[str]] = {item_id: Counter() for item_id in ids}
    leases = Lease.objects.filter(item__in=ids, state=Lease.State.SKIPPED).order_by("id")
    for item_id, reason, started in leases.values_list("item", "skip_reason", "started"):
        reasons[item_id][reason] += 1
        if item_id in fixed_at and started > fixed_at[item_id]:
            del fixed_at[item_id]
    rows = [
        Skipped(items[one], reasons[one].total(), reasons[one].most_common(), one in fixed_at) for one in ids
    ]
    return rows, after + PAGE if page[PAGE:] else None
