"""Exports, each a list of columns and a stream of rows."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from annotation_app.domain import answers, audit, results
from annotation_app.domain.database import published
from annotation_app.domain.files import local_copies
from annotation_app.domain.gold import Cells, gold_cells, item_cells
from annotation_app.domain.tasks import task_of
from annotation_app.models import StoredFile, Study, User
from proxy_tasks.corpora.joining import join_treebanks
from proxy_tasks.corpora.writing import FORMATS, CountedRows, encode_table
from proxy_tasks.errors import InputError
from proxy_tasks.task import Layout

if TYPE_CHECKING:
    import pyarrow as pa

STANDARD = {
    "gold": "Gold labels and scores",
    "answers": "Answers",
    "items": "Items",
}


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Iterator[Cells]


class Exported(NamedTuple):
    content: Iterator[bytes]
    rows: CountedRows | None
    """A table's, which have been counted once the content is read."""


def available(study: Study) -> dict[str, str]:
    return STANDARD | {name: layout.title for name, layout in task_of(study).layouts().items()}


def formats(study: Study, what: str) -> dict[str, str]:
    """Each extension on offer, with its content type."""
    treebank = task_of(study).treebank_extension
    if what == "gold" and treebank and treebanks(study):
        return {**FORMATS, treebank: "text/plain; charset=utf-8"}
    return FORMATS


def export_file(
    by: User | None,
    study: Study,
    what: str,
    extension: str,
    *,
    with_surplus: bool = False,
    wait_for_worker: float = 0,
) -> Exported:
    """An export in the format that the extension names. The audit log records it."""
    if (what, extension) == ("gold", task_of(study).treebank_extension) and extension:
        exported = Exported(labelled_treebanks(study, _scores(study, wait_for_worker)), None)
    elif extension in FORMATS:
        columns, rows = export(study, what, with_surplus=with_surplus, wait_for_worker=wait_for_worker)
        counted = CountedRows(rows)
        exported = Exported(encode_table(extension, columns, counted, may_round=what == "gold"), counted)
    else:
        raise InputError(f"The file's name should end in {', '.join(formats(study, what))}.")
    audit.record(by, study, "exported", f"{what}{' with surplus' * with_surplus}, as {extension}")
    return exported


def export(study: Study, what: str, *, with_surplus: bool = False, wait_for_worker: float = 0) -> Table:
    if what not in available(study):
        raise InputError(f"This study exports {', '.join(available(study))}; not “{what}”.")
    if what == "items":
        if task_of(study).has_rounds:
            results.settled(study, wait_for_worker=wait_for_worker)
        return item_table(study)
    if what == "answers":
        return answer_table(study, with_surplus)
    if layout := task_of(study).layouts().get(what):
        return layout_table(study, layout, _scores(study, wait_for_worker) if layout.with_gold else None)
    columns, found = gold_rows(study, _scores(study, wait_for_worker))
    return Table(columns, (row for _, _, row in found))


def _scores(study: Study, wait_for_worker: float) -> "pa.Table":
    return results.score_table(results.settled(study, wait_for_worker=wait_for_worker))


def item_table(study: Study) -> Table:
    given = task_of(study).gold_in_items
    rows = (cells | gold if given else cells for _, cells, gold in item_cells(study))
    return Table(["id", "text", *study.item_columns], rows)


def treebanks(study: Study) -> list[tuple[str, str]]:
    """The name and stored path of each treebank imported into the study, or into those it derives from."""
    own = published(StoredFile, study.id).filter(kind=StoredFile.Kind.TREEBANK).order_by("id")
    return [*(treebanks(study.source) if study.source else ()), *own.values_list("name", "file")]


def labelled_treebanks(study: Study, scores: "pa.Table | None" = None) -> Iterator[bytes]:
    """The imported treebanks, one after another, with the gold written in."""
    task, files = task_of(study), treebanks(study)
    if not files:
        raise InputError("This export writes the gold into imported CoNLL-U files, and the study has none.")
    scores = _scores(study, 0) if scores is None else scores
    gold = {cells["id"]: labels for _, cells, labels in gold_cells(study, scores)}

    def chunks() -> Iterator[bytes]:
        with local_copies(files) as paths:
            lines = join_treebanks(task.label_treebank(path, gold) for path in paths)
            while text := "".join(islice(lines, 10_000)):
                yield text.encode()

    return chunks()


def gold_rows(
    study: Study, scores: "pa.Table", added: Sequence[str] = ()
) -> tuple[list[str], Iterator[tuple[int, Cells, Cells]]]:
    """The gold's columns, with room for those `added`, and each item's database id, cells and row."""
    task = task_of(study)
    questions = task.gold_specs()
    own = [question.name for question in questions] + ["source", "answers", *added]
    own += ["simulated"] * bool(scores["simulated"].to_numpy().any())
    own += [column for question in questions for column in question.gold_columns[1:]]
    own += [f"{question.name}_source" for question in questions if len(questions) > 1]
    renamed: dict[str, str] = {}
    for column in study.item_columns:
        if column in (*task.gold_in_items, *task.working_columns):
            continue
        name = column  # It may be called `label` or `source` too.
        while name in own or (name != column and name in study.item_columns):
            name = f"item_{name}"
        renamed[name] = column

    def rows() -> Iterator[tuple[int, Cells, Cells]]:
        for item_id, cells, labels in gold_cells(study, scores):
            if not task.is_auxiliary(cells):
                kept = {name: cells.get(column) for name, column in renamed.items()}
                yield item_id, cells, {**labels, "id": cells["id"], "text": cells["text"], **kept}

    return ["id", "text", *own, *renamed], rows()


def answer_table(study: Study, with_surplus: bool = False) -> Table:
    stored = answers.stored(study, with_surplus=with_surplus)
    flags = ["simulated"] * study.annotator_set.filter(simulated=True).exists() + ["surplus"] * with_surplus

    def rows() -> Iterator[Cells]:
        joined = "item__key", "annotator__pseudonym", "annotator__simulated", "surplus"
        for _, _, *columns in answers.batches(stored, *joined):
            for value, key, pseudonym, simulated, surplus in zip(*columns, strict=True):
                yield {
                    "item": key,
                    "annotator": pseudonym,
                    **value,
                    "simulated": simulated,
                    "surplus": surplus,
                }

    return Table(["item", "annotator", *task_of(study).answer_columns, *flags], rows())


def layout_table(
    study: Study, layout: Layout, scores: "pa.Table | None", splits: Mapping[int, str] = {}
) -> Table:
    """One of the task's own tables. `splits`, by database id, stand in for those that were imported."""
    return Table(*layout.arrange(_answers_with_items(study, scores if layout.with_gold else None, splits)))


def _answers_with_items(
    study: Study, scores: "pa.Table | None", splits: Mapping[int, str]
) -> Iterator[Cells]:
    """A row for each answer with its item's cells, and with its item's gold if `scores` are given."""
    for item_ids, _, values, pseudonyms in answers.batches(answers.stored(study), "annotator__pseudonym"):
        among = sorted(set(item_ids))
        found = item_cells(study, among) if scores is None else gold_cells(study, scores, among)
        items = {item_id: (cells, gold) for item_id, cells, gold in found}
        for item_id, value, pseudonym in zip(item_ids, values, pseudonyms, strict=True):
            cells, gold = items[item_id]
            split = {"split": splits[item_id]} if item_id in splits else {}
            yield {**cells, **split, **(value if scores is None else gold), "annotator": pseudonym}
