from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import erasure
from annotation_app.management.base import DatabaseCommand
from proxy_tasks.analysis import counted
from proxy_tasks.errors import InputError


class Command(DatabaseCommand):
    help = "Erase a person's identity, or their answers too. Without --yes, only show what is held of them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("person", help="a name, a marketplace ID or a pseudonym")
        parser.add_argument(
            "--answers", action="store_true", help="erase their answers too, and withdraw releases of them"
        )
        parser.add_argument("--study", action="append", metavar="SLUG", help="only there; may be repeated")
        parser.add_argument("--yes", action="store_true", help="do it; this cannot be undone")

    def run(self, **options: Any) -> dict[str, Any]:
        who, slugs = options["person"], options["study"]
        if options["yes"]:
            outcomes = erasure.erase(None, who, answers=options["answers"], slugs=slugs)
            return {"erased": True, "studies": [_outcome(outcome) for outcome in outcomes]}
        traces = [trace for trace in erasure.find(who) if not slugs or trace.study.slug in slugs]
        if not traces:
            raise InputError(f"Nobody called “{who}” is known{' there' if slugs else ''}.")
        return {"erased": False, "studies": [_trace(trace) for trace in traces]}

    def show(self, result: dict[str, Any]) -> None:
        for found in result["studies"]:
            self.stdout.write(f"{found['study']}: {found['message']}")
            if found.get("withdrawn"):
                self.stdout.write(f"  To make a new release: sluice release {found['study']}")
        if not result["erased"]:
            self.stdout.write("Nothing was erased. If all of these are one person, add --yes.")


def _outcome(outcome: erasure.Outcome) -> dict[str, Any]:
    return vars(outcome) | {"study": outcome.study.slug, "message": outcome.message()}


def _trace(trace: erasure.Trace) -> dict[str, Any]:
    counts = {"answer": trace.answers, "assignment": len(trace.assignments), "release": len(trace.releases)}
    return {
        "study": trace.study.slug,
        "answers": trace.answers,
        "assignments": len(trace.assignments),
        "releases": [release.number for release in trace.releases],
        "obstacle": trace.obstacle,
        "message": f"{', '.join(counted(n, noun) for noun, n in counts.items())}. {trace.obstacle}".strip(),
    }
