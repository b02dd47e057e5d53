import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation_app.management.base import SluiceCommand
from annotation_app.sandbox.server import open_sandbox

USUAL_PORT = 8001


class Command(SluiceCommand):
    help = "Run a local stand-in for Mechanical Turk, with play money."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=USUAL_PORT)
        parser.add_argument(
            "--state",
            type=Path,
            default=Path("sluice-sandbox.json"),
            metavar="FILE",
            help="where HITs and earnings are kept (default: %(default)s)",
        )

    def run(self, **options: Any) -> dict[str, str]:
        with open_sandbox(options["port"], options["state"]) as server, suppress(KeyboardInterrupt):
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, signal.default_int_handler)
            out = self.stderr if options["json"] else self.stdout
            lines = [
                f"The sandbox is running at {server.url}/ with play money.",
                f"Its state is in {options['state'].resolve()}",
                "",
                "To publish to it, start Sluice with:",
                f"  SLUICE_SANDBOX_URL={server.url} sluice serve",
                "",
                "Ctrl-C stops it.",
            ]
            out.write("\n".join(lines), str)
            out.flush()
            server.serve_forever()
        return {"message": "Stopped."}
