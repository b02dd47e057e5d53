"""Sluice with its defaults and its own SQLite database, driven as the other tools are."""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.private_site import site_in
from benchmarks.speed import corpus
from benchmarks.speed.client import Client, Failed
from benchmarks.speed.driver import Figures, Given, NoWork

API = "/api/v1/annotate/"


class Sluice:
    slug = "study"

    def __init__(self, folder: Path) -> None:
        self.site = site_in(folder)

    def timed(self, *arguments: Any) -> Figures:
        """Run a command. Its start-up counts."""
        command, began = [*self.site.command, *map(str, arguments)], time.perf_counter()
        with tempfile.TemporaryFile("w+") as output:
            child = subprocess.Popen(command, env=self.site.environment, stdout=output, stderr=output)
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                output.seek(0)
                raise Failed(f"{arguments[0]}: {output.read()[-500:].strip()}")
        seconds, used = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
        return {"seconds": seconds, "CPU seconds": used, "peak MB": round(usage.ru_maxrss * 1024 / 1e6)}

    def table(self, header: str, rows: Any) -> Path:
        return corpus.write_csv(self.site.folder / "table.csv", header.split(), rows)

    def create(self, items: int) -> Figures:
        """Make the study that all tools are given, and time the import of its items."""
        settings = f'prompt = "{corpus.QUESTION}"\nlabels = {corpus.LABELS}\nask_confidence = true'
        config = "--config", self.site.write("study.toml", settings)
        self.site.run("create_study", self.slug, "--task=choice", "--redundancy", corpus.REDUNDANCY, *config)
        return self.timed("import_items", self.slug, self.table("id text", corpus.items(items)))

    def annotators(self, count: int) -> list[Client]:
        invited = self.site.run("invite", self.slug, "--count", count)
        return [
            Client(self.site.port, one["name"], Authorization=f"Bearer {one['token']}") for one in invited
        ]

    def resume(self, client: Client) -> None:
        self._show(client, client.post(f"{API}next", {}).json())
        self.advance(client)

    def submit(self, client: Client, label: str, confidence: int) -> None:
        body = {"lease": client.ticket, "answer": {"label": label, "confidence": confidence}}
        reply = client.post(f"{API}answer", body).json()
        if reply["saved"] != "counted":
            raise Failed(reply["saved"])
        self._show(client, reply)

    def advance(self, client: Client) -> None:
        """The next item came with the acknowledgement."""
        if not client.item:
            raise NoWork(client.ticket)

    @staticmethod
    def _show(client: Client, offer: dict[str, Any]) -> None:
        client.item = offer["item"]["text"].partition(" ")[0] if offer["lease"] else ""
        client.ticket = offer["lease"] or offer["status"]

    def export(self) -> list[Given]:
        return [
            (row["item"], row["label"], row["confidence"]) for row in self.site.export(self.slug, "answers")
        ]
