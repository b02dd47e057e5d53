from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agreement import LEVELS, alpha_without_each, summarize
from agreement.bootstrap import RESAMPLES
from annotation_app.management.agreement_table import format_summary
from annotation_app.management.base import SluiceCommand
from annotation_app.management.rating_files import (
    Spellings,
    add_file_arguments,
    add_missing_argument,
    blaming,
    point_out_placeholders,
    read_mapping,
    read_ratings,
)
from proxy_tasks.errors import InputError

MOST_RESAMPLES = 10_000


class Command(SluiceCommand):
    help = "Measure agreement in a table of answers. Needs no database."

    def add_arguments(self, parser: CommandParser) -> None:
        add_file_arguments(parser)
        add_missing_argument(parser)
        parser.add_argument(
            "--level",
            choices=LEVELS,
            help="how labels differ (default: nominal); masi is for sets such as a|b",
        )
        parser.add_argument("--order", metavar="A,B,C", default="", help="every label, from low to high")
        parser.add_argument("--hierarchy", type=Path, metavar="FILE", help="a table of label and parent")
        parser.add_argument("--resamples", type=int, default=RESAMPLES, help="for the intervals; 0 for none")
        parser.add_argument("--seed", type=int, default=0, help="for the intervals")

    def run(self, **options: Any) -> dict[str, Any]:
        if not 0 <= options["resamples"] <= MOST_RESAMPLES or options["seed"] < 0:
            raise InputError(f"--resamples runs from 0 to {MOST_RESAMPLES:,}, and --seed from 0 up.")
        level = options["level"] or ("hierarchy" if options["hierarchy"] else "nominal")
        if (level == "hierarchy") != bool(options["hierarchy"]):
            raise InputError("--level hierarchy and --hierarchy FILE go together.")
        order = [label.strip() for label in options["order"].split(",") if label.strip()]
        ratings = read_ratings(options["file"], options["column"], level, order, options["missing"])
        hierarchy = None
        if options["hierarchy"]:
            spell, parents = Spellings(ratings.labels), read_mapping(options["hierarchy"], "label", "parent")
            hierarchy = {spell(label): spell(parent) or None for label, parent in parents.items()}
        with blaming(options["file"]):
            summary = summarize(
                ratings, level, hierarchy=hierarchy, resamples=options["resamples"], seed=options["seed"]
            )
            without = alpha_without_each(ratings, level, hierarchy=hierarchy)
        point_out_placeholders(options["file"], ratings)
        return {
            **summary.as_dict(),
            "alpha_without": {name: found.as_dict() for name, found in without.items()},
        }

    def show(self, result: dict[str, Any]) -> None:
        self.stdout.write(format_summary(result))
