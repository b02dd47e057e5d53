from argparse import BooleanOptionalAction
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import releasing, studies
from annotation_app.domain.releasing import methods
from annotation_app.domain.releasing.options import Options
from annotation_app.domain.reporting import tally
from annotation_app.management.base import DatabaseCommand, progress_bar
from annotation_app.models import Release
from proxy_tasks.corpora.writing import write_file
from proxy_tasks.errors import InputError


def percentages(text: str) -> list[int]:
    return [int(part) for part in text.replace("/", ",").split(",")]


class Command(DatabaseCommand):
    help = "Freeze a numbered release of a study's gold, or list, save or withdraw earlier ones."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("-o", "--output", type=Path, metavar="FILE.zip", help="save the bundle here")
        new = parser.add_argument_group("a new release (the defaults are the last release's)")
        new.add_argument("--shares", type=percentages, metavar="80,10,10", help="of train, dev and test")
        new.add_argument("--seed", type=int)
        new.add_argument("--group-by", metavar="COLUMN", help="items alike in it share a split")
        new.add_argument("--credit", metavar="TEXT", help="who made the imported texts, labels or answers")
        new.add_argument(
            "--model-made", action=BooleanOptionalAction, help="a model made imported labels or answers"
        )
        new.add_argument("--licence", "--license", metavar="TEXT")
        earlier = parser.add_argument_group("earlier releases")
        which = earlier.add_mutually_exclusive_group()
        which.add_argument("--list", action="store_true")
        which.add_argument("--number", type=int, metavar="N", help="show or save this one")
        earlier.add_argument("--withdraw", metavar="REASON", help="with --number, delete its files for good")

    def run(self, **options: Any) -> Any:
        study, path = studies.find_settled_study(options["slug"]), options["output"]
        chosen = {name: options[name] for name in Options.__struct_fields__ if options[name] is not None}
        number, reason = options["number"], options["withdraw"]
        if chosen and (options["list"] or number is not None):
            raise InputError("A release never changes. Leave out --number and --list to make a new one.")
        if reason is not None and number is None:
            raise InputError("Say which release to withdraw, with --number.")
        if path and (options["list"] or reason is not None):
            raise InputError("-o saves one release, so it cannot go with --list or --withdraw.")
        if path and (path.suffix.lower() != ".zip" or not path.parent.is_dir()):
            raise InputError(f"{path}: name a .zip file in a folder that exists.")
        if options["list"]:
            return [releasing.describe(release) for release in study.releases.order_by("number")]
        if number is None:
            with progress_bar("Making the release") as watcher:
                release = releasing.release_now(None, study, chosen, watcher)
        else:
            release = releasing.find_release(study, number)
        if reason is not None:
            releasing.withdraw(None, release, reason)
        return releasing.describe(release) | (_save(release, path) if path else {})

    def show(self, result: Any) -> None:
        if isinstance(result, list):
            self.stdout.write("\n".join(map(_headline, result)) or "There is no release yet.")
            return
        lines = [_headline(result)]
        if not result["withdrawn"]:
            lines += [*methods.cautions(result), *result["omitted"], "", result["methods"], ""]
            name = result["files"][0]["name"]
            save = f"sluice release {result['study']} --number {result['number']} -o {name}"
            lines.append(f"Wrote {result['file']}." if "file" in result else f"To save it: {save}")
        self.stdout.write("\n".join(lines))


def _save(release: Release, path: Path) -> dict[str, str]:
    write_file(path, releasing.download(None, release, release.files[0]["name"]))
    return {"file": str(path)}


def _headline(found: dict[str, Any]) -> str:
    state = (
        f"withdrawn. {found['withdrawal_reason']}" if found["withdrawn"] else f"{tally(found['sources'])}."
    )
    return f"Release {found['number']} ({found['created'][:10]}): {state}"
