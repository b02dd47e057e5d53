"""Private PostgreSQL and Redis servers, on free loopback ports."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.needs import need


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(check, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return found


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


@contextmanager
def running(command, stop=signal.SIGTERM, **options):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        process.send_signal(stop)
        process.wait(30)


class Server:
    """A process that can be killed, and started again on the same port and data."""

    def __init__(self, command, is_ready, stop=signal.SIGTERM, **options):
        self.command, self.is_ready, self.stop_signal, self.options = command, is_ready, stop, options

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self.command, **quiet, **self.options)
        wait_until(self.is_ready, self.command[0])
        return self

    def stop(self, number=None):
        self.process.send_signal(number or self.stop_signal)
        self.process.wait(30)

    __enter__ = start

    def __exit__(self, *_):
        self.stop()


@contextmanager
def redis():
    with redis_server() as server:
        yield server.url


@contextmanager
def redis_server():
    program, port = need(shutil.which("redis-server"), "redis-server"), free_port()
    with Server(
        [program, "--bind", "127.0.0.1", "--port", str(port), "--save", ""], lambda: listens(port)
    ) as server:
        server.url = f"redis://127.0.0.1:{port}/0"
        yield server


@contextmanager
def postgres():
    with postgres_server() as server:
        yield server.new_database


@contextmanager
def postgres_server(folder=None):
    import psycopg

    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    programs, port = Path(need(initdb, "PostgreSQL's server (initdb)")).resolve().parent, free_port()
    server, numbers = f"postgres://postgres@127.0.0.1:{port}", itertools.count()

    def new_database():
        name = f"sluice{next(numbers)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    with tempfile.TemporaryDirectory(dir=folder) as data:
        owner = {"cwd": data}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(data, "nobody")
            owner["user"] = "nobody"
        initialize = [
            programs / "initdb",
            "-D",
            data,
            "-U",
            "postgres",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-sync",
        ]
        subprocess.run([*initialize, "--locale", "C"], check=True, capture_output=True, **owner)
        start = [programs / "postgres", "-D", data, "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        is_ready = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]
        with Server(start, lambda: subprocess.call(is_ready) == 0, signal.SIGINT, **owner) as process:
            process.new_database = new_database
            yield process


def point_django_at(url):
    import environ
    from django.db import connections

    database = connections.settings["default"]
    database |= environ.Env.db_url_config(url) | {"OPTIONS": {}}
    database["TEST"]["NAME"] = None
    with suppress(AttributeError):
        del connections["default"]
