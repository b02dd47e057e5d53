import ipaddress
import socket
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from annotation_app.domain import site
from annotation_app.management.base import SluiceCommand
from annotation_app.management.supervisor import PARTS, Supervisor, become
from proxy_tasks.errors import InputError

USUAL_PORT = 8000
SHORTEST_PUBLIC_KEY = 32


class Command(SluiceCommand):
    help = "Serve the site, with its background workers."

    def add_arguments(self, parser: CommandParser) -> None:
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument(
            "--demo",
            action="store_true",
            help="load a small study for each task, and run the Mechanical Turk sandbox",
        )
        choice.add_argument("--only", choices=PARTS, help="run one part, on PostgreSQL and Redis")
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=USUAL_PORT)

    def run(self, **options: Any) -> dict[str, str]:
        host, port, part = options["host"], options["port"], options["only"]
        if settings.PUBLIC_URL and len(settings.SECRET_KEY) < SHORTEST_PUBLIC_KEY:
            raise InputError("SLUICE_SECRET_KEY is too short to be safe. `openssl rand -hex 32` makes one.")
        if part and not (settings.DATABASE_URL and settings.REDIS_URL):
            raise InputError("The parts find each other through DATABASE_URL and REDIS_URL. Set both.")
        if part in (None, "web"):
            host, port = _checked_address(host, port)
        if part:
            become(part, host, port)
        local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        with Supervisor(host, port) as supervisor:
            site.remember_address(f"http://{f'[{local}]' if ':' in local else local}:{port}")
            sandbox = supervisor.add_sandbox() if options["demo"] else ""
            lines = ["", f"Sluice is running at {site.site_url()}/", f"Its data is in {settings.HOME}", ""]
            lines.append(supervisor.prepare(demo=options["demo"]))
            if sandbox:
                lines += [
                    "",
                    "Batches sent to the Mechanical Turk sandbox appear here, for play money:",
                    f"  {sandbox}/",
                ]
            if supervisor.start(local):
                out = self.stderr if options["json"] else self.stdout
                out.write("\n".join([*lines, "", "Ctrl-C stops it."]), str)
                out.flush()
                supervisor.watch()
        return {"message": "Stopped."}


def _checked_address(host: str, port: int) -> tuple[str, int]:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not ipaddress.ip_address(address[0]).is_loopback and not settings.PUBLIC_URL:
            raise InputError(
                f"To serve on {host}, set SLUICE_URL to the address that people will open, such as "
                "https://sluice.example.org. Use HTTPS, since passwords travel in requests."
            )
        # The web server shares a port with whoever else allows that, so a clash would go unnoticed.
        with socket.create_server((str(address[0]), port), family=family) as probe:
            return probe.getsockname()[:2]
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot serve on {host}, port {port} ({error}). Choose another with --port."
        ) from None
