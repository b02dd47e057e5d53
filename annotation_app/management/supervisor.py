"""The processes behind `sluice serve`."""

import http.client
import json
import logging
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from typing import IO, NoReturn, Self

from django.conf import settings

from annotation_app import home, resting
from annotation_app.giving_way import lower_priority
from annotation_app.pulses import BEAT, LONG, QUICK
from annotation_app.sandbox import address as sandbox_address
from proxy_tasks.errors import InputError

log = logging.getLogger(__name__)

SECONDS_TO_START, SECONDS_TO_STOP = 120, 2
SECONDS_BEFORE_REST = 120
PARTS = ("web", QUICK, LONG, BEAT)
SANDBOX_SETTING = "SLUICE_SANDBOX_URL"


def commands(host: str, port: int) -> dict[str, list[str]]:
    """Each child's module and its arguments."""
    worker = "celery --app annotation_app.jobs --quiet worker --pool solo"
    worker += " --without-gossip --without-mingle --without-heartbeat"
    lines = {
        "web": f"granian annotation_app.wsgi:application --interface wsgi --host {host} --port {port} --no-ws"
        " --blocking-threads 32 --backpressure 4096 --respawn-failed-workers --log-level error",
        **{queue: f"{worker} --queues {queue} --hostname {queue}@%h" for queue in (QUICK, LONG)},
        BEAT: "celery --app annotation_app.broker --quiet beat",
    }
    return {name: line.split() for name, line in lines.items()}


def _environment(host: str) -> dict[str, str]:
    # One thread for linear algebra: more would take the cores that annotators' requests need.
    environment = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **os.environ}
    environment |= {"SLUICE_HOME": str(settings.HOME), "SLUICE_LISTENING_ON": host}
    if settings.ASSETS != settings.PACKAGE:  # A checkout, which may not be installed.
        paths = [str(settings.ASSETS), os.getenv("PYTHONPATH")]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    return environment


def become(part: str, host: str, port: int) -> NoReturn:
    """Run one part in place of this process, for something else to supervise."""
    if part == LONG:
        lower_priority()
    os.execve(sys.executable, [sys.executable, "-P", "-m", *commands(host, port)[part]], _environment(host))


class Supervisor(ExitStack):
    """Starts the children, restarts any that dies, and stops them all on the way out."""

    def __init__(self, host: str, port: int) -> None:
        super().__init__()
        self.host, self.port, self.commands = host, port, commands(host, port)
        self.children: dict[str, subprocess.Popen[bytes]] = {}
        self.stopping = threading.Event()
        self.probed = {"web": port}

    def __enter__(self) -> Self:
        self.enter_context(home.to_itself(settings.HOME, f"Sluice is already serving {settings.HOME}."))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: self.stopping.set())
        self.callback(self._stop_children)
        return self

    def add_sandbox(self) -> str:
        """Run the Mechanical Turk sandbox too, unless the setting names one already. Return its address."""
        if not os.environ.get(SANDBOX_SETTING):
            port = self.probed["sandbox"] = _sandbox_port(self.port)
            self.commands["sandbox"] = [
                "annotation_app.sandbox",
                str(port),
                str(settings.HOME / "sandbox.json"),
            ]
            os.environ[SANDBOX_SETTING] = sandbox_address.url(port)
        return os.environ[SANDBOX_SETTING]

    def prepare(self, *, demo: bool) -> str:
        """Run `sluice prepare`, and return what it says. As a child, it takes its memory away with it."""
        command = ["annotation_app", "prepare", "--for-serve", "--json", *["--demo"] * demo]
        with tempfile.TemporaryFile() as output:
            child = self._spawn("prepare", command, output)
            while child.poll() is None:
                if self.stopping.wait(0.05):
                    return ""
            del self.children["prepare"]
            if child.returncode:
                raise InputError("Sluice cannot start. The cause is above.")
            output.seek(0)
            return str(json.load(output)["message"])

    def start(self, local_host: str) -> bool:
        """Return once the site answers, or with False if told to stop before that."""
        if self.stopping.is_set():
            return False
        for name, command in self.commands.items():
            self._spawn(name, command)
        deadline = time.monotonic() + SECONDS_TO_START
        for name, port in self.probed.items():
            while not _answers(local_host if name == "web" else sandbox_address.HOST, port):
                if self.stopping.wait(0.1):
                    return False
                if self.children[name].poll() is not None or time.monotonic() > deadline:
                    raise InputError(f"The {name} server did not start. Its own message is above.")
        return True

    def watch(self) -> None:
        while not self.stopping.wait(1):
            for name, child in self.children.items():
                if child.poll() is not None:
                    if child.returncode:  # Otherwise it has gone to rest.
                        log.warning("“%s” ended with status %s. Starting it again.", name, child.returncode)
                    _signal_group(child, signal.SIGKILL)
                    self._spawn(name, self.commands[name])

    def _spawn(
        self, name: str, command: list[str], output: IO[bytes] | None = None
    ) -> subprocess.Popen[bytes]:
        # Each child leads a process group, so that its own children can be stopped with it.
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "annotation_app.management.child", *command],
            env={resting.SETTING: str(SECONDS_BEFORE_REST), **_environment(self.host)},
            stdin=subprocess.PIPE,
            stdout=output or subprocess.DEVNULL,
            process_group=0,
        )
        self.children[name] = child
        if name == LONG:
            with suppress(ProcessLookupError):
                lower_priority(child.pid)
        return child

    def _stop_children(self) -> None:
        """A job that is cut short is run again at the next start."""
        for child in self.children.values():
            child.terminate()
        deadline = time.monotonic() + SECONDS_TO_STOP
        for child in self.children.values():
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(0, deadline - time.monotonic()))
            _signal_group(child, signal.SIGKILL)
            child.wait()


def _answers(host: str, port: int) -> bool:
    with suppress(OSError, http.client.HTTPException):
        probe = http.client.HTTPConnection(host, port, timeout=5)
        probe.request("GET", "/healthz", headers={"Host": "localhost"})
        return probe.getresponse().status in (200, 503)  # With a full disk, leads can still export.
    return False


def _sandbox_port(site_port: int) -> int:
    """The last one if it is free, because a batch talks only to the address that it was published on."""
    file = settings.HOME / "sandbox_port"
    last = file.read_text().strip() if file.exists() else ""
    for wanted in (int(last) if last.isdecimal() else site_port + 1, site_port + 1, 0):
        with suppress(OSError, OverflowError), socket.create_server((sandbox_address.HOST, wanted)) as probe:
            if (port := int(probe.getsockname()[1])) != site_port:
                if last and last != str(port):
                    log.warning(
                        "The sandbox has left port %s, which is taken. Its batches cannot follow.", last
                    )
                file.write_text(str(port))
                return port
    raise InputError("No port is free for the sandbox.")


def _signal_group(child: subprocess.Popen[bytes], number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, number)
