"""Where every answered item stands, as arrays: the latest results, with decisions laid over them."""

from datetime import datetime
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from annotation_app.domain.gold import PRECEDENCE
from annotation_app.domain.tasks import task_of
from annotation_app.models import Decision, Item, Results, Study
from proxy_tasks.answers import ADJUDICATED, IMPORTED, UNRESOLVED
from proxy_tasks.doubt import DISAGREEMENT, DOUBT, HAS_IMPORTED, UNRESOLVED_DOUBT

if TYPE_CHECKING:
    import pyarrow as pa

Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]
CODE = {source: code for code, source in enumerate(PRECEDENCE)}
NO_SOURCE = len(CODE)
TIER = 2 * UNRESOLVED_DOUBT
"""More than any doubt, so that adding it puts one group of items ahead of another."""


@lru_cache(maxsize=4)
def kept_scores(study_id: int, computed: datetime | None) -> "pa.Table":
    import pyarrow as pa

    from proxy_tasks.scoring import from_parquet

    if not computed:
        return pa.table({"item": np.empty(0, np.int64)})
    return from_parquet(bytes(Results.objects.values_list("scores", flat=True).get(study_id=study_id)))


def withdrawn_items(study: Study) -> QuerySet[Item]:
    # The second condition is that of the index.
    return study.item_set.filter(status=Item.Status.WITHDRAWN).exclude(status=Item.Status.ACTIVE)


class Ranking:
    """It serves one request. Each array is aligned with `items`, and is worked out when first needed."""

    def __init__(self, study: Study) -> None:
        self.study, self.specs = study, task_of(study).gold_specs()
        computed = Results.objects.filter(study=study).values_list("computed", flat=True).first()
        self.scores = kept_scores(study.id, computed)
        self.items: Ids = self.scores["item"].to_numpy()

    def column(self, name: str, default: Any) -> NDArray[Any]:
        if name in self.scores.column_names:
            return self.scores[name].to_numpy()
        return np.full(len(self.items), default)

    def among(self, ids: Any) -> Mask:
        found, rows = np.zeros(len(self.items) + 1, bool), np.searchsorted(self.items, ids)
        found[rows[np.append(self.items, -1)[rows] == ids]] = True
        return found[:-1]

    @cached_property
    def withdrawn(self) -> Ids:
        return np.fromiter(withdrawn_items(self.study).values_list("id", flat=True), np.int64)

    @cached_property
    def active(self) -> Mask:
        return ~self.among(self.withdrawn)

    @cached_property
    def _decisions(self) -> list[tuple[int, int, str]]:
        standing = Decision.objects.filter(study=self.study, undone=None)
        return list(standing.values_list("id", "item", "question"))

    @property
    def last_decision(self) -> int:
        return max(self._decisions, default=(0,))[0]

    @cached_property
    def decided(self) -> dict[str, Ids]:
        """The ids of the items with a decision, answered or not, for each label."""
        found: dict[str, list[int]] = {spec.name: [] for spec in self.specs}
        for _, item, name in self._decisions:
            found.setdefault(name, []).append(item)
        return {name: np.setdiff1d(np.array(ids, np.int64), self.withdrawn) for name, ids in found.items()}

    @property
    def disagreement(self) -> NDArray[Any]:
        return self.column(DISAGREEMENT, 0.0)

    def computed_sources(self, name: str) -> NDArray[Any]:
        """A label's `CODE` by the answers alone."""
        import pyarrow as pa
        import pyarrow.compute as pc

        if f"{name}_source" not in self.scores.column_names:
            return np.full(len(self.items), NO_SOURCE)
        codes = pc.index_in(self.scores[f"{name}_source"], pa.array(PRECEDENCE))
        return codes.fill_null(NO_SOURCE).to_numpy()

    def has_source(self, source: str) -> Mask:
        """Whether each item's `source` in the gold is this one."""
        first = np.full(len(self.items), NO_SOURCE)
        for name, _, required, _ in self.specs:
            codes = self.computed_sources(name)
            is_open = (codes == NO_SOURCE) | (codes == CODE[UNRESOLVED])
            codes = np.select(
                [self.among(self.decided[name]), self.column(HAS_IMPORTED + name, False), is_open],
                [CODE[ADJUDICATED], CODE[IMPORTED], CODE[UNRESOLVED] if required else NO_SOURCE],
                codes,
            )
            first = np.minimum(first, codes)
        return self.active & (np.where(first == NO_SOURCE, CODE[UNRESOLVED], first) == CODE[source])

    @cached_property
    def _doubts(self) -> dict[bool, NDArray[Any]]:
        """The greatest doubt among the required labels, and among the others. Any decision ends those."""
        doubts = {required: np.full(len(self.items), np.nan, np.float32) for required in (True, False)}
        for name, _, required, _ in self.specs:
            closed = self.decided[name] if required else np.concatenate(list(self.decided.values()))
            doubt = np.where(self.among(closed) | ~self.active, np.nan, self.column(DOUBT + name, np.nan))
            doubts[required] = np.fmax(doubts[required], doubt)
        return doubts

    @cached_property
    def awaits_answers(self) -> Mask:
        """Items short of answers, while there is someone who could give them."""
        study = self.study
        collects = study.state != Study.State.CLOSED and study.annotator_set.exclude(nonce="").exists()
        return self.column("answers", 0) < (study.redundancy if collects else 0)

    @cached_property
    def urgency(self) -> NDArray[Any]:
        """The queue's order, highest first, and NaN outside it. Items that await answers come last."""
        return np.fmax(self._doubts[True] + TIER, self._doubts[False]) + 2 * TIER * ~self.awaits_answers

    @property
    def queued(self) -> Mask:
        return ~np.isnan(self.urgency)

    @property
    def unresolved(self) -> Mask:
        return self._doubts[True] >= UNRESOLVED_DOUBT

    def highest(self, key: NDArray[Any], kept: Mask, count: int) -> Ids:
        """The first ids by falling `key`, and then in the order of import."""
        rows = np.flatnonzero(kept)
        values = -np.nan_to_num(key[rows], nan=-1)
        if count < len(rows):
            ahead = values <= np.partition(values, count)[count]
            rows, values = rows[ahead], values[ahead]
        return self.items[rows[np.argsort(values, kind="stable")[:count]]]


def with_decisions(study: Study, report: dict[str, Any]) -> dict[str, Any]:
    """A report whose counts of sources include the decisions so far."""
    if not Decision.objects.filter(study=study, undone=None).exists():
        return report
    ranking = Ranking(study)

    def recounted(name: str, entry: dict[str, Any]) -> dict[str, Any]:
        decided = ranking.decided.get(name, np.empty(0, np.int64))
        codes = ranking.computed_sources(name)[ranking.active & ~ranking.among(decided)]
        counts = np.bincount(codes, minlength=NO_SOURCE)
        counts[CODE[ADJUDICATED]] += len(decided)
        return {**entry, "sources": {one: int(counts[CODE[one]]) for one in CODE if one != IMPORTED}}

    return report | {
        part: {name: recounted(name, entry) for name, entry in report[part].items()}
        for part in ("questions", "inferred")
    }
