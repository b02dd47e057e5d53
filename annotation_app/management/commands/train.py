from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from django.core.management.base import CommandParser

from annotation_app.domain import studies
from annotation_app.domain.learning import stored, training
from annotation_app.management.base import DatabaseCommand, progress_bar
from annotation_app.management.model_report import format_report
from proxy_tasks.errors import InputError


class Command(DatabaseCommand):
    help = "Train a model on a study's gold: fit on the train split, tune on dev and score on test."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument(
            "--model", default="", metavar="NAME", help="encoder, words, baseline, or one of the task's own"
        )
        parser.add_argument("--encoder", default="", help="a model on the Hugging Face hub, or a folder")
        parser.add_argument(
            "--file",
            action="append",
            default=[],
            metavar="NAME=FILE",
            help="such as word vectors or a lexicon",
        )
        parser.add_argument("--quick", action="store_true", help="leave out the learning curve and ablations")
        parser.add_argument(
            "--doubts", action="store_true", help="list doubtful gold even if there is a test split"
        )

    def run(self, **options: Any) -> dict[str, Any]:
        study = studies.find_settled_study(options["slug"])
        plan = training.Plan(options["model"], options["encoder"], options["quick"], options["doubts"])
        with ExitStack() as opened, progress_bar("Training") as watcher:
            given = [option.partition("=") for option in options["file"]]
            files = {name: opened.enter_context(_open(name, path)) for name, _, path in given}
            return stored.report(training.train_now(study, plan, files, watcher))

    def show(self, result: dict[str, Any]) -> None:
        self.stdout.write(format_report(result))


def _open(name: str, path: str) -> IO[bytes]:
    if not path:
        raise InputError(f"Give a file as NAME=FILE, not as “{name}”.")
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
