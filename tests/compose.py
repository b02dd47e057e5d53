"""The commands of docker-compose.yml as plain processes, each with a data folder of its own."""

import json
import re
import secrets
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager

from tests.live import Site
from tests.needs import ROOT, need
from tests.services import free_port, running, wait_until

SETTINGS = {
    "SLUICE_URL": "https://localhost",
    "SLUICE_SECRET_KEY": secrets.token_hex(32),
    "POSTGRES_PASSWORD": secrets.token_hex(32),
}


def read(folder, settings=SETTINGS):
    """What Compose makes of the file. It is given no .env but this one, and needs no engine."""
    program = need(shutil.which("docker-compose"), "docker-compose")
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    shutil.copy(ROOT / "docker-compose.yml", folder)
    command = [program, "--profile", "https", "config", "--format", "json"]
    return subprocess.run(command, cwd=folder, env={"HOME": str(folder)}, capture_output=True, text=True)


class Stack(Site):
    def __init__(self, folder, **addresses):
        self.services = json.loads(read(folder).stdout)["services"]
        super().__init__(folder, **self.services["web"]["environment"] | addresses)
        self.ports = []

    def _launch(self, name, processes):
        """Start a service on loopback and a free port, and return its health check."""
        port, service = free_port(), self.services[name]
        environment = self.environment | {"SLUICE_HOME": str(self.folder / f"{name}-{port}")}
        here = {"0.0.0.0": "127.0.0.1", "8000": str(port)}
        program, *arguments = (here.get(word, word) for word in service["command"])
        assert program == "sluice"
        processes.enter_context(running([*self.command, *arguments], env=environment))
        if name == "web":
            self.ports.append(port)
            _, *check = json.loads(
                re.search(r"HEALTHCHECK .* CMD (.*)", (ROOT / "Dockerfile").read_text())[1]
            )
            check = [sys.executable, *(word.replace("8000", str(port)) for word in check)]
        else:
            check = ["sh", "-c", service["healthcheck"]["test"][1].replace("$$", "$")]
        return lambda: subprocess.run(check, env=environment, capture_output=True).returncode == 0

    @contextmanager
    def up(self, **scale):
        migrated = self.attempt(*self.services["migrate"]["command"][1:])
        assert "https://localhost/password/" in migrated.stdout, migrated.stderr
        with ExitStack() as processes:
            names = [name for name in ("beat", "long", "quick", "web") for _ in range(scale.get(name, 1))]
            for name, is_healthy in [(name, self._launch(name, processes)) for name in names]:
                wait_until(is_healthy, f"{name} to be healthy")
            self.urls = [f"http://127.0.0.1:{port}" for port in self.ports]
            self.url = self.urls[0]
            yield self
