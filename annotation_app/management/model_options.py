"""How a command names the model that it puts to work."""

from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import background, studies
from annotation_app.domain.learning import predicting
from annotation_app.management.base import progress_bar
from annotation_app.models import Study


def add_model_options(parser: CommandParser) -> None:
    parser.add_argument("slug")
    parser.add_argument(
        "--from", dest="source", required=True, metavar="SLUG", help="the study whose gold the model learned"
    )
    parser.add_argument(
        "--model", default="", metavar="NAME", help="by default the best trained; one is trained if need be"
    )


def put_to_work(kind: background.Kind, options: dict[str, Any]) -> tuple[Study, dict[str, Any]]:
    study, source = (studies.find_settled_study(options[name]) for name in ("slug", "source"))
    with progress_bar("Training") as watcher:
        model = predicting.model_of(source, options["model"], watcher)
    with progress_bar("Predicting") as watcher:
        return study, predicting.run_now(study, kind, model, watcher) | {"model": model.name}
