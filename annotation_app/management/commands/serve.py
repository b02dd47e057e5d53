import ipaddress
import socket
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from annotation_app import broker
from annotation_app.domain import accounts, people, site
from annotation_app.domain.demo import load_demo
from annotation_app.management.base import DatabaseCommand
from annotation_app.management.supervisor import Supervisor
from proxy_tasks.errors import InputError

USUAL_PORT = 8000


class Command(DatabaseCommand):
    help = "Serve the site, with its background workers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--demo",
            action="store_true",
            help="load a small study for each task, and run the Mechanical Turk sandbox",
        )
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=USUAL_PORT)

    def run(self, **options: Any) -> dict[str, str]:
        host, port = _checked_address(options["host"], options["port"])
        local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        with Supervisor(host, port) as supervisor:
            site.remember_address(f"http://{f'[{local}]' if ':' in local else local}:{port}")
            broker.reset_embedded()
            sandbox = supervisor.add_sandbox() if options["demo"] else ""
            guests = load_demo() if options["demo"] else []
            admin = accounts.admin_awaiting_password()
            lines = ["", f"Sluice is running at {site.site_url()}/", f"Its data is in {settings.HOME}", ""]
            if admin:
                lines += [
                    f"Choose a password for {admin.username}, and sign in:",
                    f"  {accounts.password_link(admin)}",
                ]
            else:
                lines += ["Sign in there. `sluice account NAME` prints a link that resets a password."]
            if guests:
                lines += ["", "Or try a task as an annotator:"]
                lines += [f"  {guest.study.title}\n    {people.link(guest)}" for guest in guests]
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
