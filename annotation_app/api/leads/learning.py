"""Training models on a study's gold, and putting them to work."""

from typing import Annotated

from msgspec import Struct

from annotation_app import models
from annotation_app.api.leads.jobs import Job
from annotation_app.api.routing import Topic
from annotation_app.api.shapes import Form, Given, Object, Upload, about
from annotation_app.domain import analysis_files, background, downloads
from annotation_app.domain.analysis_files import File
from annotation_app.domain.learning import predicting, reports, stored, training
from proxy_tasks.errors import InputError

call = Topic("Models")


class Model(Struct):
    name: str
    title: str
    summary: str
    installed: bool
    files: Annotated[dict[str, str], about("The optional files that it can use.")]


class TrainedModel(Given):
    study: Annotated[str, about("The short name of the study that it was trained on.")]
    model: str


class Models(Struct):
    offered: Annotated[list[Model], about("Those that can be trained here, best first.")]
    usable: Annotated[list[TrainedModel], about("Those trained in your studies that suit this one.")]


class Training(Form):
    model: Annotated[str, about("By default, the best that is installed.")] = ""
    thorough: Annotated[bool, about("Add the learning curve and the model's own tables.")] = False
    doubts: Annotated[bool, about("Look for doubtful gold, even though there is a test split.")] = False
    files: list[Upload] = []
    roles: Annotated[list[str], about("For each of `files`, which of the model's files it is.")] = []


class PredictionOptions(Given):
    with_certainty: bool = False


def _trained(study: models.Study, model: str) -> models.TrainedModel:
    if found := stored.find_trained(study, model):
        return found
    raise InputError("That model has not been trained yet.")


def _usable(by: models.User, study: models.Study, named: TrainedModel) -> models.TrainedModel:
    for one in predicting.usable_by(by, study):
        if (one.study.slug, one.name) == (named.study, named.model):
            return one
    raise InputError("None of your studies has such a trained model that suits this one.")


@call("GET", "/models", Models)
def list_models(by: models.User, study: models.Study) -> Models:
    """The models that can be trained, and those that can be used."""
    return Models(
        [
            Model(one.name, one.title, one.summary, stored.is_installed(one), dict(one.files))
            for one in stored.offered(study).values()
        ],
        [TrainedModel(one.study.slug, one.name) for one in predicting.usable_by(by, study)],
    )


@call("POST", "/models", Job, 202)
def train(study: models.Study, body: Training) -> models.Job:
    """Train a model on the study's gold. Without files, the body may be JSON."""
    if len(set(body.roles)) != len(body.roles) or len(body.roles) != len(body.files):
        raise InputError("Give each of the files a role of its own, in `roles`.")
    files: Object = dict(zip(body.roles, body.files, strict=True))
    return training.start(
        study, training.Plan(body.model, quick=not body.thorough, doubts=body.doubts), files
    )


@call("GET", "/models/<slug:model>", Object)
def get_model_report(study: models.Study, model: str) -> Object:
    """A trained model's report, as `sluice train --json` prints it."""
    return stored.report(_trained(study, model))


@call("GET", "/models/<slug:model>/file.<slug:extension>", File)
def download_model_result(
    by: models.User, study: models.Study, model: str, extension: str, query: dict[str, str]
) -> File:
    """A chart of the report as svg or pdf, or a table as csv or tex. The parameter `title` says which."""
    if extension not in analysis_files.FORMATS:
        raise InputError(f"The file's name should end in {', '.join(analysis_files.FORMATS)}.")
    return reports.download(by, _trained(study, model), query, query.pop("title", ""), extension)


@call("POST", "/predictions", Job, 202)
def predict(by: models.User, study: models.Study, body: TrainedModel) -> models.Job:
    """Have a trained model label the study's items. What it says is never an answer, and never gold."""
    return predicting.start(by, study, background.PREDICT, _usable(by, study, body))


@call("GET", "/predictions.<slug:extension>", File)
def download_predictions(
    by: models.User, study: models.Study, extension: str, query: PredictionOptions
) -> File:
    """The latest predictions, with the columns of a gold export."""
    return downloads.predictions(by, study, extension, with_certainty=query.with_certainty)


@call("POST", "/prioritize", Job, 202)
def prioritize(by: models.User, study: models.Study, body: TrainedModel) -> models.Job:
    """Offer first the items that a trained model is least certain of."""
    return predicting.start(by, study, background.PRIORITIZE, _usable(by, study, body))
