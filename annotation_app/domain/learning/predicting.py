"""Putting a trained model to work on a study's items. What it says is never an answer, and never gold."""

import tempfile
from array import array
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any, TypeVar

import msgspec
import numpy as np
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from annotation_app.domain import audit, background, exporting, results, studies
from annotation_app.domain.database import BATCH
from annotation_app.domain.gold import active_items, item_cells
from annotation_app.domain.learning import stored, training
from annotation_app.domain.learning.apart import advance, in_own_process
from annotation_app.domain.tasks import task_of
from annotation_app.models import Job, Study, TrainedModel, User
from proxy_tasks.analysis import counted
from proxy_tasks.corpora.writing import FORMATS, encode_table
from proxy_tasks.errors import InputError
from proxy_tasks.learning import predicting
from proxy_tasks.learning.predicting import Prediction
from proxy_tasks.learning.samples import MODEL_LABELLED, Cells, Target

T = TypeVar("T")
CERTAINTY = "model_certainty"


def usable_by(user: User, study: Study) -> list[TrainedModel]:
    """The models that suit a study, among those of the studies that this person can see. Its own first."""
    sources = studies.visible_to(user).filter(trained_models__isnull=False).distinct()
    models = [one for source in sources for one in stored.trained(source)]
    return sorted((one for one in models if not _misfit(one, study)), key=lambda one: one.study != study)


def model_of(source: Study, name: str = "", watcher: background.Watcher | None = None) -> TrainedModel:
    """The named model, or else the best of those trained. If there is none, it is trained now."""
    background.finish_lane(source.id, background.TRAIN.lane)
    found = stored.find_trained(source, name)
    return found or training.train_now(source, training.Plan(name, quick=True), watcher=watcher)


def start(by: User | None, study: Study, kind: background.Kind, model: TrainedModel) -> Job:
    """`kind` is PREDICT or PRIORITIZE."""
    return background.enqueue(study, kind, arguments=_arguments(by, study, kind, model))


def run_now(
    study: Study, kind: background.Kind, model: TrainedModel, watcher: background.Watcher | None = None
) -> dict[str, Any]:
    return background.run_here(study, kind, arguments=_arguments(None, study, kind, model), watcher=watcher)


def _arguments(by: User | None, study: Study, kind: background.Kind, model: TrainedModel) -> dict[str, Any]:
    if problem := _misfit(model, study):
        raise InputError(f"The models of {model.study.slug} cannot label {study.slug}: {problem}.")
    if kind == background.PRIORITIZE:
        if not any(target.has_certainty for target in stored.targets(model)):
            raise InputError("A model of a scale gives a number, but not how certain it is.")
        audit.record(by, study, "reordered", f"least certain first, by {_described(model)}")
    return {"model": model.id}


def _misfit(model: TrainedModel, study: Study) -> str:
    """Another task's model will do if this task has the same model, and asks all that it predicts."""
    task, learned = task_of(study), stored.targets(model)
    shared = _shared_targets(model, study)
    if study.task != model.study.task:
        ours, theirs = (stored.offered(one).get(model.name) for one in (study, model.study))
        if len(shared) < len(learned) or type(ours) is not type(theirs):
            return f"its task is {study.task}, not {model.study.task}"
    if not shared:
        return f"it does not ask for {', '.join(target.name for target in learned)}"
    options = {question.name: getattr(question, "values", None) for question in task.questions()}
    for target in shared:
        if options.get(target.name) and (
            foreign := set(target.labels).difference(options[target.name] or ())
        ):
            return f"it has no label “{min(foreign)}”"
    return ""


def _shared_targets(model: TrainedModel, study: Study) -> list[Target]:
    asked = {(target.name, target.is_score) for target in task_of(study).targets()}
    return [target for target in stored.targets(model) if (target.name, target.is_score) in asked]


def _described(model: TrainedModel) -> str:
    return f"the model “{model.name}” of {model.study.slug}"


def _predictions(
    run: background.Run, model: TrainedModel, items: Iterable[tuple[T, Cells]]
) -> Iterator[tuple[T, Prediction]]:
    try:
        with default_storage.open(model.weights) as file:
            weights = predicting.load(file)
    except FileNotFoundError:
        raise InputError("The model was trained again meanwhile, or its file is gone. Try again.") from None
    learner, (tags, inputs) = stored.choose(model.study, model.name), tee(items)
    total = max(active_items(run.study).count(), 1)
    with stored.resources(run.study, model.encoder, model.files, lambda share: None) as resources:
        found = predicting.predict(learner, stored.targets(model), weights, (c for _, c in inputs), resources)
        for done, (prediction, (tag, _)) in enumerate(zip(found, tags, strict=True)):
            if not done % BATCH:
                advance(run, done / total)
            yield tag, prediction


@in_own_process
def run_prediction(run: background.Run) -> dict[str, Any]:
    """Stores the rows of a gold export, with the model's labels in place of the gold."""
    study, model = run.study, TrainedModel.objects.get(id=run.job.arguments["model"])
    specs, names = task_of(study).gold_specs(), [target.name for target in _shared_targets(model, study)]
    columns, rows = exporting.gold_rows(study, results.score_table(results.up_to_date(study)))
    marks: dict[str, Any] = {c: None for spec in specs for c in (*spec.gold_columns, f"{spec.name}_source")}
    marks |= dict.fromkeys(["source", *(f"{name}_source" for name in names)], MODEL_LABELLED)
    marks |= {"answers": 0, "simulated": 0}
    count = 0
    with tempfile.TemporaryFile() as file:
        for row, (values, certainty) in _predictions(run, model, ((row, cells) for _, cells, row in rows)):
            row |= marks | {name: values[name] for name in names}
            file.write(msgspec.json.encode([*map(row.get, columns), certainty]) + b"\n")
            count += 1
        path = stored.keep(study, file)
    earlier = _finished(study)
    outdated = [job.outcome["file"] for job in earlier]
    with run.writing():
        earlier.delete()
    stored.discard(outdated)
    message = f"Labelled {counted(count, 'item')} with {_described(model)}."
    return {"message": message, "file": path, "columns": columns, "rows": count}


def _finished(study: Study) -> QuerySet[Job]:
    return study.jobs.filter(kind=background.PREDICT.name, state=Job.State.DONE)


def latest_predictions(study: Study) -> Job | None:
    return _finished(study).order_by("id").last()


def check_format(extension: str) -> None:
    if extension not in FORMATS:
        raise InputError(f"The file's name should end in {', '.join(FORMATS)}.")


def export_file(
    by: User | None, study: Study, extension: str, *, with_certainty: bool = False
) -> Iterator[bytes]:
    """The study's latest predictions."""
    check_format(extension)
    job = latest_predictions(study)
    if not job:
        raise InputError("No model has labelled this study's items yet.")
    columns = [*job.outcome["columns"], *[CERTAINTY] * with_certainty]

    def rows() -> Iterator[Cells]:
        with default_storage.open(job.outcome["file"]) as file:
            yield from (dict(zip(columns, msgspec.json.decode(line), strict=False)) for line in file)

    audit.record(by, study, "exported", f"{MODEL_LABELLED} items, as {extension}")
    return encode_table(extension, columns, rows(), may_round=True)


@in_own_process
def run_prioritizing(run: background.Run) -> dict[str, Any]:
    """Every item that wants answers moves to the tail, least certain first, so no cursor has passed it."""
    study, model = run.study, TrainedModel.objects.get(id=run.job.arguments["model"])
    wanting = set(active_items(study).filter(free__gt=0).values_list("id", flat=True))
    items = ((item_id, cells) for item_id, cells, _ in item_cells(study))
    if not (wanting and stored.choose(model.study, model.name).reads_documents):
        items = (item for item in items if item[0] in wanting)
    ids, certainties = array("q"), array("d")
    for item_id, prediction in _predictions(run, model, items):
        if item_id in wanting:
            ids.append(item_id)
            certainties.append(prediction.certainty or 0)
    ordered = np.asarray(ids)[np.argsort(certainties, kind="stable")].tolist()
    for first in range(0, len(ordered), BATCH):
        with run.writing() as queue:
            moves = list(enumerate(ordered[first : first + BATCH], queue.tail + 1))
            queue.cursor.executemany("UPDATE item SET seq = %s WHERE id = %s", moves)
            queue.run("UPDATE queue SET tail = %s WHERE study_id = %s", moves[-1][0], study.id)
    moved = counted(len(ordered), "open item")
    return {
        "message": f"Put {moved} in order, least certain first, by {_described(model)}.",
        "items": len(ordered),
    }
