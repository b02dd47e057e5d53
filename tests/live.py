"""A real Sluice in its own data folder, driven through its command, its API and its pages."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx

from tests.services import free_port, wait_until

PASSWORD = "a long test password"


class Site:
    def __init__(self, folder, **environment):
        self.folder, self.home, self.port = folder, folder / "home", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = os.environ | {"SLUICE_HOME": str(self.home), **environment}
        for name in ("DJANGO_SETTINGS_MODULE", "DJANGO_ALLOW_ASYNC_UNSAFE"):
            self.environment.pop(name, None)
        self.command = [sys.executable, "-m", "annotation_app"]
        self.process = None

    def attempt(self, *arguments):
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=300)

    def run(self, *arguments):
        """Run a `sluice` command that should succeed, and return its JSON."""
        done = self.attempt(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    @contextmanager
    def serving(self, *arguments, jobs_may_fail=False):
        log = self.folder / "serve.log"
        with log.open("w") as output:
            command = [*self.command, "serve", "--port", str(self.port), *arguments]
            self.process = subprocess.Popen(command, env=self.environment, stdout=output, stderr=output)
        try:
            wait_until(lambda: "Ctrl-C" in self.output or self.process.poll() is not None, "serve", 180)
            assert self.process.poll() is None, self.output
            yield self
        finally:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(30)
        assert jobs_may_fail or "Traceback" not in self.output, self.output

    @property
    def output(self):
        return (self.folder / "serve.log").read_text()

    def write(self, name, content):
        """A file to import: text as it is, or a list of dicts as JSON Lines."""
        text = content if isinstance(content, str) else "".join(json.dumps(row) + "\n" for row in content)
        (self.folder / name).write_text(text, "utf-8", newline="")
        return self.folder / name

    def study(self, slug, task, items, *options, config="", annotators=1):
        """Create a study with these items (dicts) and TOML settings, and return its invitations."""
        self.run(
            "create_study", slug, "--task", task, "--config", self.write(f"{slug}.toml", config), *options
        )
        self.run("import_items", slug, self.write(f"{slug}.jsonl", items))
        return self.run("invite", slug, "--count", annotators)

    def export(self, slug, what, *options):
        path = self.folder / f"{slug}-{what}.jsonl"
        self.run("export", slug, "--what", what, "-o", path, *options)
        return [json.loads(line) for line in path.read_bytes().splitlines()]

    def annotator(self, invitation):
        """An HTTP client for the work loop."""
        headers = {"Authorization": f"Bearer {invitation['token']}"}
        return httpx.Client(
            base_url=f"{self.url}/api/v1/annotate/", headers=headers, timeout=60, trust_env=False
        )

    def sign_in(self, page, username, role="admin"):
        """Create an account, and sign the page in through its password link."""
        page.goto(self.run("account", username, "--create", role)["url"])
        page.get_by_label("New password", exact=True).fill(PASSWORD)
        page.get_by_label("New password confirmation").fill(PASSWORD)
        page.get_by_role("button", name="Save and sign in").click()
        page.get_by_role("link", name="New study").wait_for()


def accessibility_violations(page):
    from axe_playwright_python.sync_playwright import Axe

    found = Axe().run(page).response["violations"]
    return [(violation["id"], [node["html"] for node in violation["nodes"]]) for violation in found]
