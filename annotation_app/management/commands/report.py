from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import results, studies
from annotation_app.domain.reporting import tally
from annotation_app.management.agreement_table import format_summary
from annotation_app.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Report a study's progress and agreement."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")

    def run(self, **options: Any) -> dict[str, Any]:
        study = studies.find_settled_study(options["slug"])
        return results.report(study, results.settled(study))

    def show(self, result: dict[str, Any]) -> None:
        lines = [
            f"{result['study']} ({result['task']}, {result['state']})",
            f"{result['items_complete']:,} of {result['items']:,} items are complete. "
            f"Answers: {result['answers']:,}. Annotators: {result['annotators']:,}.",
        ]
        if result["items_with_imported_gold"]:
            lines.append(f"Items with imported gold: {result['items_with_imported_gold']:,}.")
        if result["simulated_answers"]:
            lines.append(f"Simulated answers: {result['simulated_answers']:,}.")
        for name, question in result["questions"].items():
            lines += [
                "",
                f"== {name} ==",
                format_summary(question),
                "",
                f"Gold from answers: {tally(question['sources'])}",
            ]
        for name, found in result["inferred"].items():
            lines += ["", f"== {name}, inferred ==", f"Gold from answers: {tally(found['sources'])}"]
            if found.get("accuracy") is not None:
                simulated = ", on simulated answers" if result["simulated_answers"] else ""
                lines.append(f"Cross-validated accuracy{simulated}: {found['accuracy']:.1%}")
        self.stdout.write("\n".join(lines))
