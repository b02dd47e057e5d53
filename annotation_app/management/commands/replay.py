from typing import Any

from django.core.management.base import CommandParser

from agreement import DataError, replay
from agreement.stopping import LEAST, MOST, THRESHOLD, check_setting
from annotation_app.management.base import SluiceCommand
from annotation_app.management.label_files import (
    add_output_argument,
    in_order,
    refuse_to_replace,
    write_labels,
)
from annotation_app.management.rating_files import (
    add_file_arguments,
    add_missing_argument,
    point_out_placeholders,
    read_ratings,
)
from proxy_tasks.analysis import counted
from proxy_tasks.errors import InputError


class Command(SluiceCommand):
    help = "Find what adaptive stopping would have bought from a table of answers. Needs no database."

    def add_arguments(self, parser: CommandParser) -> None:
        add_file_arguments(parser)
        add_missing_argument(parser)
        add_output_argument(parser)
        for name, default, meaning in (
            ("--seed", 0, "sets the order in which answers are bought"),
            ("--least", LEAST, "the least answers for an item"),
            ("--most", MOST, "the most answers for an item"),
            ("--threshold", THRESHOLD, "the posterior that settles an item; a higher one buys more"),
        ):
            parser.add_argument(
                name, type=type(default), default=default, help=f"{meaning} (default: {default})"
            )

    def run(self, **options: Any) -> dict[str, Any]:
        output = options["output"]
        refuse_to_replace(output, options["file"])
        setting = {name: options[name] for name in ("least", "most", "threshold")}
        try:
            check_setting(**setting)
        except DataError as error:
            raise InputError(str(error)) from None
        stored = read_ratings(options["file"], options["column"], missing=options["missing"])
        found = replay(stored, **setting, seed=options["seed"])
        result, bought = found.result, len(found.bought)
        write_labels(output, result, "answers", result.answers.tolist())
        point_out_placeholders(options["file"], stored)
        return {
            "output": str(output),
            "seed": options["seed"],
            **setting,
            "items": result.items.size,
            "stored": len(stored),
            "bought": bought,
            "answers_per_item": bought / result.items.size,
            "fixed": found.fixed,
            "saved": found.fixed - bought,
            "ran_out": found.ran_out,
            "tied": in_order(result.items[result.tied]),
        }

    def show(self, result: dict[str, Any]) -> None:
        self.stdout.write(
            f"Wrote {counted(result['items'], 'item')} to {result['output']}. "
            f"Bought {result['bought']:,} of {counted(result['stored'], 'answer')}, "
            f"{result['answers_per_item']:.2f} an item.\n"
            f"A fixed design of up to {result['most']:,} an item buys {result['fixed']:,}. "
            f"Saved: {result['saved']:,} ({result['saved'] / result['fixed']:.0%})."
        )
        if result["ran_out"]:
            self.stdout.write(f"Unsettled, with no answer left to buy: {counted(result['ran_out'], 'item')}.")
        if result["tied"]:
            self.stdout.write(f"Tied, so left without a label: {counted(len(result['tied']), 'item')}.")
