import os
import re
import signal
import socket
import stat
import subprocess
import sys
from unittest import mock
from urllib.parse import urlsplit

import httpx
import psutil

from annotation_app.management.supervisor import Supervisor
from proxy_tasks.registry import task_types
from tests.live import Site
from tests.needs import ROOT
from tests.services import free_port, wait_until


def still_running(processes):
    return [
        one for one in psutil.process_iter(["status"]) if one in processes and one.info["status"] != "zombie"
    ]


def installed_from_a_wheel(folder):
    """A site whose `sluice` is the wheel's, with the dependencies that are installed already."""
    target = folder / "installed"
    install = ["install", "-q", "--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
    subprocess.run([sys.executable, "-m", "pip", *install, "--target", target, ROOT], check=True)
    site = Site(folder, PYTHONPATH=str(target))
    site.command = [target / "bin" / "sluice"]
    return site


def test_serve_from_a_wheel_starts_privately_survives_a_dead_worker_and_stops_every_child(tmp_path):
    site = installed_from_a_wheel(tmp_path)
    with site.serving("--demo"), httpx.Client(follow_redirects=True, trust_env=False) as web:
        assert web.get(f"{site.url}/healthz").status_code == 200
        assert web.get(f"{site.url}/static/annotate/main.js").status_code == 200
        assert "Traceback" not in web.get(f"{site.url}/missing").text
        for path in (site.home, site.home / "secret_key", site.home / "sluice.sqlite3"):
            assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
        assert "Welcome, admin" in web.get(re.search(r"http\S+/password/\S+", site.output)[0]).text
        tokens = re.findall(r"/annotate/#(\S+)", site.output)
        assert len(tokens) == len(task_types())
        for token in tokens:
            with site.annotator({"token": token}) as api:
                assert api.post("next").json()["lease"]
        assert "already serving" in site.attempt("serve", "--port", "0").stderr

        supervisor = psutil.Process(site.process.pid)
        (sandbox,) = re.findall(r"(http://localhost:\d+)/", site.output)
        assert "Play money" in web.get(sandbox).text
        assert {child.environ()["SLUICE_SANDBOX_URL"] for child in supervisor.children()} == {sandbox}
        assert not any(str(ROOT) in child.environ()["PYTHONPATH"] for child in supervisor.children())
        (worker,) = (child for child in supervisor.children() if "quick" in child.cmdline())
        worker.send_signal(signal.SIGKILL)
        wait_until(
            lambda: "Starting it again" in site.output and len(supervisor.children()) == 5, "a restart"
        )
        children = supervisor.children(recursive=True)
    assert site.process.returncode == 0
    assert still_running(children) == []
    assert site.output.count(tokens[0]) == 1


def test_the_demos_sandbox_keeps_its_port_while_that_is_free(tmp_path, settings, caplog):
    settings.HOME = tmp_path

    def sandbox_port(site_port):
        with mock.patch.dict(os.environ, SLUICE_SANDBOX_URL=""):
            return urlsplit(Supervisor("127.0.0.1", site_port).add_sandbox()).port

    first = sandbox_port(free_port())
    assert sandbox_port(free_port()) == first
    with socket.create_server(("127.0.0.1", first)):
        second = sandbox_port(free_port())
    assert second != first and f"left port {first}" in caplog.text
    assert sandbox_port(second) != second


def test_serve_explains_a_busy_port_and_a_public_address(tmp_path):
    site = Site(tmp_path)
    with socket.create_server(("127.0.0.1", site.port), reuse_port=True):
        busy = site.attempt("serve", "--port", site.port)
    assert busy.returncode == 1 and "--port" in busy.stderr
    public = site.attempt("serve", "--host", "0.0.0.0", "--port", site.port)
    assert public.returncode == 1 and "SLUICE_URL" in public.stderr


def test_children_end_even_if_serve_is_killed_outright(tmp_path):
    with Site(tmp_path).serving() as site:
        children = psutil.Process(site.process.pid).children(recursive=True)
        site.process.kill()
        wait_until(lambda: not still_running(children), "the children to end")
    assert len(children) >= 4
