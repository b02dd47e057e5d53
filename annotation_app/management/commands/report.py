from typing import Any

from django.core.management.base import CommandParser

from agreement import Coefficient, reading
from annotation_app.domain import results, studies
from annotation_app.domain.reporting import coefficients
from annotation_app.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Report a study's progress and agreement."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")

    def run(self, **options: Any) -> dict[str, Any]:
        study = studies.find_study(options["slug"])
        return results.report(study, results.up_to_date(study))

    def show(self, result: dict[str, Any]) -> None:
        lines = [
            f"{result['study']} ({result['task']}, {result['state']})",
            f"{result['items_complete']:,} of {result['items']:,} items are complete. "
            f"Answers: {result['answers']:,}. Annotators: {result['annotators']:,}.",
        ]
        if result["simulated_answers"]:
            lines.append(f"Simulated answers: {result['simulated_answers']:,}.")
        for name, question in result["questions"].items():
            lines += ["", f"{name}: {reading(question['alpha']['value'])}"]
            lines += [f"  {title:<27}{Coefficient(**found)}" for title, found in coefficients(question)]
            lines.append(
                "  Items: " + ", ".join(f"{n:,} {source}" for source, n in question["sources"].items())
            )
            lines += [f"  {note}" for note in question["notes"]]
        self.stdout.write("\n".join(lines))
