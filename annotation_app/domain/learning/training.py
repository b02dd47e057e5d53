"""Training one of a task's models on a study's gold."""

import json
import tempfile
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import PurePath
from typing import IO, Any

from django.utils import timezone

from annotation_app.domain import background, results
from annotation_app.domain.database import writing
from annotation_app.domain.gold import gold_cells, item_cells
from annotation_app.domain.learning import stored
from annotation_app.domain.learning.apart import advance, in_own_process
from annotation_app.domain.tasks import task_of
from annotation_app.models import Job, Results, Study, TrainedModel
from proxy_tasks.errors import InputError
from proxy_tasks.learning import datasets, encoder, predicting, reporting
from proxy_tasks.learning.datasets import Example
from proxy_tasks.learning.model import Model
from proxy_tasks.learning.splits import document_column, group_name


@dataclass(frozen=True)
class Plan:
    model: str = ""
    """Without a name, the best that is installed."""
    encoder: str = ""
    quick: bool = False
    """Leave out the learning curve and the model's own tables."""
    doubts: bool = False
    """Cross-validate to find doubtful gold, even though there is a test split."""


def start(study: Study, plan: Plan, files: Mapping[str, IO[bytes]] = {}) -> Job:
    return background.enqueue(study, background.TRAIN, *_job(study, plan, files))


def train_now(
    study: Study, plan: Plan, files: Mapping[str, IO[bytes]] = {}, watcher: background.Watcher | None = None
) -> TrainedModel:
    outcome = background.run_here(study, background.TRAIN, *_job(study, plan, files), watcher)
    return study.trained_models.get(name=outcome["model"])


def _job(study: Study, plan: Plan, files: Mapping[str, IO[bytes]]) -> tuple[str, dict[str, Any]]:
    model = stored.choose(study, plan.model)
    if unknown := files.keys() - model.files.keys():
        takes = ", ".join(model.files) or "none"
        raise InputError(f"The model “{model.name}” takes no file “{min(unknown):.60}”. It takes: {takes}.")
    _discard_files_of_failures(study)
    # Under its own name, which tells its format and which messages use.
    kept = {name: [PurePath(file.name).name[-60:], stored.keep(study, file)] for name, file in files.items()}
    chosen = asdict(plan) | {"model": model.name, "encoder": plan.encoder or stored.usual_encoder(study)}
    return f"Training: {model.title}", {"plan": chosen, "files": kept}


def _discard_files_of_failures(study: Study) -> None:
    """They were kept for a retry, which a new training replaces."""
    for job in study.jobs.filter(kind=background.TRAIN.name, state=Job.State.FAILED):
        with writing():
            job.delete()
        in_use = {path for one in study.trained_models.all() for _, path in one.files.values()}
        stored.discard({path for _, path in job.arguments["files"].values()} - in_use)


@in_own_process
def run_training(run: background.Run) -> dict[str, Any]:
    study, plan, files = run.study, Plan(**run.job.arguments["plan"]), run.job.arguments["files"]
    model, began = stored.choose(study, plan.model), time.monotonic()
    latest = results.up_to_date(study)
    with stored.resources(study, plan.encoder, files, partial(advance, run)) as resources:
        targets, weights, report = reporting.train(
            model,
            task_of(study).targets(),
            _examples(study, latest, model),
            resources,
            quick=plan.quick,
            doubts=plan.doubts,
        )
    about = {
        "study": study.slug,
        "model": model.name,
        "title": model.title,
        "encoder": plan.encoder if encoder.is_available() else None,
        "revision": latest.revision,
        "simulated_answers": latest.report["simulated_answers"],
        "seconds": round(time.monotonic() - began, 1),
    }
    with tempfile.TemporaryFile() as file:
        predicting.save(weights, file)
        fields = {"weights": stored.keep(study, file), "files": files, "encoder": plan.encoder}
    fields |= {"targets": [target._asdict() for target in targets], "trained": timezone.now()}
    _replace(run, model.name, fields | {"report": json.dumps(about | report, allow_nan=False)})
    return {"model": model.name}


def _examples(study: Study, latest: Results, model: Model) -> list[Example]:
    """The items that have gold, and the rest of their documents if the model reads those."""
    task, found = task_of(study), {}
    targets = task.targets()
    for item_id, cells, labels in gold_cells(study, results.score_table(latest)):
        if datasets.has_gold(targets, labels) and not task.is_auxiliary(cells):
            found[item_id] = Example(cells, {target.name: labels.get(target.name) for target in targets})
    if model.reads_documents:
        column = document_column(study.item_columns)
        documents = {group_name(one.cells, column) for one in found.values()}
        for item_id, cells, _ in item_cells(study):
            if group_name(cells, column) in documents:
                found.setdefault(item_id, Example(cells, {}))
    return [found[item_id] for item_id in sorted(found)]


def _replace(run: background.Run, name: str, fields: dict[str, Any]) -> None:
    with run.writing():
        earlier = run.study.trained_models.filter(name=name).first()
        TrainedModel.objects.update_or_create(study=run.study, name=name, defaults=fields)
    if earlier:  # Which is this job's own, if it is being run again.
        own = [path for _, path in fields["files"].values()]
        stored.discard([earlier.weights, *(path for _, path in earlier.files.values() if path not in own)])
