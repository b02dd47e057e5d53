"""The models that a study offers, those that it has trained, and what they draw on."""

import json
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from annotation_app.domain.annotating import open_image
from annotation_app.domain.files import local_copies
from annotation_app.domain.tasks import task_of
from annotation_app.models import Item, Study, TrainedModel
from proxy_tasks.corpora.files import Progress
from proxy_tasks.errors import InputError
from proxy_tasks.learning import encoder
from proxy_tasks.learning.model import Model
from proxy_tasks.learning.resources import Resources
from proxy_tasks.learning.samples import Cells, Target

Files = Mapping[str, Sequence[str]]
"""The file name and the stored path of each of a model's optional files."""


def offered(study: Study) -> dict[str, Model]:
    """Best first. There are none if the task has no label or score to learn."""
    task, found = task_of(study), dict[str, Model]()
    for model in task.models() if task.targets() else ():
        found.setdefault(model.name, model)
    return found


def is_installed(model: Model) -> bool:
    return not model.needs_extra or encoder.is_available()


def choose(study: Study, name: str = "") -> Model:
    """Without a name, the best that is installed."""
    models = offered(study)
    if not models:
        raise InputError("A model learns a single label or a score, and this study's questions give neither.")
    if not name:
        return next(filter(is_installed, models.values()))
    if name not in models:
        raise InputError(f"This study has no model “{name:.60}”. It has: {', '.join(models)}.")
    if not is_installed(models[name]):
        raise InputError(f"The model “{name}” needs: pip install 'sluice-annotation[models]'")
    return models[name]


def usual_encoder(study: Study) -> str:
    return task_of(study).chosen_encoder() or os.environ.get("SLUICE_ENCODER") or encoder.DEFAULT_ENCODER


def trained(study: Study) -> list[TrainedModel]:
    """In the order of `offered`."""
    found = {one.name: one for one in study.trained_models.all()}
    return [found[name] for name in offered(study) if name in found]


def find_trained(study: Study, name: str = "") -> TrainedModel | None:
    return next((one for one in trained(study) if name in ("", one.name)), None)


def report(model: TrainedModel) -> dict[str, Any]:
    """What `sluice train` prints."""
    return json.loads(model.report)


def targets(model: TrainedModel) -> list[Target]:
    return [Target(**fields) for fields in model.targets]


def keep(study: Study, content: IO[bytes]) -> str:
    return default_storage.save(f"models/{study.id}/{uuid.uuid4().hex}", File(content))


def discard(paths: Iterable[str]) -> None:
    for path in paths:
        default_storage.delete(path)


@contextmanager
def resources(study: Study, encoder_name: str, files: Files, progress: Progress) -> Iterator[Resources]:
    """For reading the items of this study."""

    def image(cells: Cells) -> bytes | None:
        if "image" not in task_of(study).item_columns or not cells.get("image"):
            return None
        with open_image(Item(study=study, fields=cells)) as file:
            return file.read()

    with local_copies(files.values()) as paths:
        yield Resources(
            encoder=encoder_name,
            files=dict(zip(files, paths, strict=True)),
            image=image,
            cache_file=settings.HOME / "cache" / "vectors.sqlite3",
            progress=progress,
        )
