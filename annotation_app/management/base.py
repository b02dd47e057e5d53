"""What every command shares: `--json`, one-line errors, progress, and a database that is ready."""

import json
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from proxy_tasks.errors import InputError


class SluiceCommand(BaseCommand):
    """`run` does the work and returns JSON. `show` prints that for a person, unless `--json` is given."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="print the result as JSON")
        return parser

    def run(self, **options: Any) -> Any:
        raise NotImplementedError

    def show(self, result: Any) -> None:
        self.stdout.write(result["message"])

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            result = self.run(**options)
        except InputError as error:
            raise CommandError(error) from None
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        if options["json"]:
            self.stdout.write(json.dumps(result, allow_nan=False))
        else:
            self.show(result)


class DatabaseCommand(SluiceCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        from django.db import DatabaseError, OperationalError

        from annotation_app.domain.database import migrate_if_needed

        for number in (signal.SIGTERM, signal.SIGHUP):  # Like Ctrl-C, these undo an unfinished import.
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, signal.default_int_handler)
        try:
            migrate_if_needed()
            super().handle(*args, **options)
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from None
        except DatabaseError as error:
            if type(error) is not DatabaseError:
                raise
            advice = "To restore a backup, first move the data folder aside."
            raise CommandError(f"The database is damaged: {error}. {advice}") from None


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Show a share done on standard error: a bar on a terminal, and otherwise a line for each quarter."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(title, total=None)
            yield lambda share: bar.update(task, total=1, completed=share)
        return
    quarters = 0

    def report(share: float) -> None:
        nonlocal quarters
        if quarters < int(4 * share) < 4:
            quarters = int(4 * share)
            print(f"{title}: {share:.0%}", file=sys.stderr)

    yield report
