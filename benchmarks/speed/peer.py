"""Another annotation tool, installed in an environment of its own and served on loopback."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar, Self

from benchmarks.speed.client import Client, Failed
from benchmarks.speed.driver import Given
from tests.services import free_port

PASSWORD = "bench-Passw0rd-1"
SECONDS_TO_START = 600


class Peer:
    name: ClassVar[str]
    requirements: ClassVar[list[str]]
    """The tool itself comes first."""

    def __init__(self, installed: Path, work: Path) -> None:
        self.venv, self.work, self.port = installed / self.name, work / self.name, free_port()
        self.bin = self.venv / "bin"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.work), "LANG": "C.UTF-8"}
        self.server: subprocess.Popen[bytes] | None = None

    def set_up(self) -> None:
        """Make an empty site in `work`. It is kept, and later runs start from a copy."""

    def start(self) -> None:
        """Serve the site."""

    def load(self, items: list[tuple[str, str]], patience: float) -> None:
        """Import into a new project, and return once it can be annotated."""
        raise NotImplementedError

    def sign_up(self, name: str) -> Client:
        raise NotImplementedError

    def resume(self, client: Client) -> None:
        raise NotImplementedError

    def submit(self, client: Client, label: str, confidence: int) -> None:
        raise NotImplementedError

    def export(self) -> list[Given]:
        raise NotImplementedError

    def advance(self, client: Client) -> None:
        self.resume(client)

    def annotators(self, count: int) -> list[Client]:
        return [self.sign_up(f"person{number}") for number in range(count)]

    @contextmanager
    def serving(self) -> Iterator[Self]:
        if not self.bin.exists():
            subprocess.run([sys.executable, "-m", "venv", self.venv], check=True)
            try:
                subprocess.run([self.bin / "pip", "install", "--quiet", *self.requirements], check=True)
            except BaseException:
                shutil.rmtree(self.venv)
                raise
        try:
            if (empty := self.venv / "empty-site").exists():
                shutil.copytree(empty, self.work)
            else:
                self.work.mkdir()
                self.set_up()
                self.stop()
                shutil.copytree(self.work, empty)
            self.start()
            yield self
        finally:
            self.stop()

    def run(self, program: str, *arguments: Any) -> None:
        command = [self.bin / program, *map(str, arguments)]
        subprocess.run(command, cwd=self.work, env=self.environment, capture_output=True, check=True)

    def spawn(self, program: str, *arguments: Any, ready: str, patience: float = SECONDS_TO_START) -> None:
        self.stop()
        log, deadline = self.work / "server.log", time.monotonic() + patience
        with log.open("wb") as output:
            options: Any = {"cwd": self.work, "env": self.environment, "stdout": output, "stderr": output}
            self.server = subprocess.Popen(
                [self.bin / program, *map(str, arguments)], process_group=0, **options
            )
        while self.server.poll() is None:
            with suppress(Failed):
                Client(self.port).get(ready)
                return
            if time.monotonic() > deadline:
                raise Failed(TimeoutError.__name__)
            time.sleep(0.05)
        raise RuntimeError(f"{self.name} did not start:\n{log.read_text()[-2000:]}")

    def stop(self) -> None:
        if self.server:
            with suppress(ProcessLookupError):
                os.killpg(self.server.pid, signal.SIGKILL)
            self.server.wait()
            self.server = None
