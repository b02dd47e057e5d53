import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agreement import METHODS, Aggregation, Ratings, aggregate
from annotation_app.management.base import SluiceCommand
from annotation_app.management.label_files import (
    add_output_argument,
    in_order,
    refuse_to_replace,
    write_labels,
)
from annotation_app.management.rating_files import (
    Spellings,
    add_file_arguments,
    add_missing_argument,
    point_out_placeholders,
    read_mapping,
    read_ratings,
)
from proxy_tasks.analysis import counted
from proxy_tasks.errors import InputError
from proxy_tasks.questions.choice import fold

ITEMS_NAMED = 5


class Command(SluiceCommand):
    help = "Turn a table of answers into one label for each item. Needs no database."

    def add_arguments(self, parser: CommandParser) -> None:
        add_file_arguments(parser)
        add_missing_argument(parser)
        add_output_argument(parser)
        parser.add_argument("--method", choices=METHODS, default="default")
        parser.add_argument("--gold", type=Path, metavar="FILE", help="a table of item and label, held fixed")

    def run(self, **options: Any) -> dict[str, Any]:
        output = options["output"]
        refuse_to_replace(output, options["file"], options["gold"])
        ratings = read_ratings(options["file"], options["column"], missing=options["missing"])
        result = aggregate(
            ratings, options["method"], _read_gold(options["gold"], ratings, options["missing"])
        )
        write_labels(output, result, "confidence", result.confidence.round(6).tolist())
        point_out_placeholders(options["file"], ratings)
        return {"output": str(output), **_outcome(result)}

    def show(self, result: dict[str, Any]) -> None:
        self.stdout.write(
            f"Wrote {counted(result['items'], 'item')} to {result['output']}. "
            f"Method: {result['method']}. Unanimous: {result['unanimous']:,}."
        )
        for key, what in (
            ("tied", "Tied, so left without a label"),
            ("overruled", "Unanimous, but overruled"),
        ):
            if items := result[key]:
                more = ", …" if len(items) > ITEMS_NAMED else ""
                self.stdout.write(f"{what}: {len(items):,} ({', '.join(items[:ITEMS_NAMED])}{more}).")


def _read_gold(path: Path | None, ratings: Ratings, missing: list[str]) -> dict[str, str]:
    if path is None:
        return {}
    spell = Spellings(ratings.labels)
    blank = {"", *map(fold, missing)}
    typed = {
        item: text for item, text in read_mapping(path, "item", "label").items() if fold(text) not in blank
    }
    gold = {item: spell(typed[item]) for item in ratings.items.tolist() if item in typed}
    if not gold:
        raise InputError(f"{path.name}: none of its items has an answer.")
    if unanswered := len(typed) - len(gold):
        print(f"{path.name}: left out {counted(unanswered, 'item')} that nobody answered.", file=sys.stderr)
    if unused := sorted(set(gold.values()).difference(ratings.labels)):
        print(f"{path.name}: no annotator ever chose {', '.join(map(repr, unused)):.200}.", file=sys.stderr)
    return gold


def _outcome(result: Aggregation) -> dict[str, Any]:
    return {
        "method": result.method,
        "items": result.items.size,
        "unanimous": int(result.unanimous.sum()),
        "tied": in_order(result.items[result.tied]),
        "overruled": in_order(result.items[result.overruled]),
        "reliability": dict(
            zip(result.annotators.tolist(), result.reliability.round(6).tolist(), strict=True)
        ),
    }
