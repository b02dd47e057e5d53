from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import background
from annotation_app.domain.learning import predicting
from annotation_app.management.base import DatabaseCommand
from annotation_app.management.model_options import add_model_options, put_to_work
from proxy_tasks.corpora.files import extension
from proxy_tasks.corpora.writing import FORMATS, write_file


class Command(DatabaseCommand):
    help = "Label a study's items with a model, in the columns of a gold export. Its gold does not change."

    def add_arguments(self, parser: CommandParser) -> None:
        add_model_options(parser)
        parser.add_argument(
            "-o", "--output", required=True, type=Path, metavar="FILE", help=", ".join(FORMATS)
        )
        parser.add_argument("--with-certainty", action="store_true", help=f"add {predicting.CERTAINTY}")

    def run(self, **options: Any) -> dict[str, Any]:
        path = options["output"]
        predicting.check_format(extension(path))
        study, outcome = put_to_work(background.PREDICT, options)
        content = predicting.export_file(
            None, study, extension(path), with_certainty=options["with_certainty"]
        )
        write_file(path, content)
        message = f"{outcome['message']} Wrote {path}."
        return {"file": str(path), "rows": outcome["rows"], "model": outcome["model"], "message": message}
