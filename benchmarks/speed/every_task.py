"""Every page, API list, import, export, report and command, for each task at each size.

A study is its task's demo, repeated until it has enough simulated answers, from 100 times as many annotators.
"""

import csv
import math
import tomllib
from argparse import Namespace
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from shutil import rmtree
from typing import Any

from benchmarks.speed import inside, lead_pages
from benchmarks.speed.client import Failed
from benchmarks.speed.corpus import write_csv
from benchmarks.speed.driver import say
from benchmarks.speed.sluice import Sluice
from proxy_tasks.registry import task_type, task_types
from proxy_tasks.task import Task

TASKS = [name for name, task in task_types().items() if (task.folder() / "demo.toml").exists()]
STEPS = ["pages", "exports", "commands"]
TEAMS = 100


def _repeated(demo: list[dict[str, str]], target: Path, rows: int) -> None:
    def copied() -> Iterator[Any]:
        for copy in count():
            marks = {"id": copy, "item": copy, "document": copy, "annotator": copy % TEAMS}
            for row in demo:
                yield [f"{cell}-{marks[name]}" if name in marks else cell for name, cell in row.items()]

    write_csv(target, demo[0], islice(copied(), rows))


def _write_tables(task: type[Task], size: int, folder: Path) -> None:
    answers, items = (
        list(csv.DictReader((task.folder() / name).read_text("utf-8").splitlines(keepends=True)))
        for name in ("simulated_answers.csv", "items.csv")
    )
    answered = {row["item"] for row in answers}
    items = [row for row in items if row["id"] in answered]
    _repeated(answers, folder / "answers.csv", size)
    _repeated(items, folder / "items.csv", math.ceil(size / len(answers)) * len(items))


def _creation(slug: str, task: type[Task]) -> list[Any]:
    return ["create_study", slug, "--task", task.name, "--config", task.folder() / "demo.toml"]


def _measure(sluice: Sluice, task: type[Task], size: int, steps: list[str]) -> None:
    title, slug, folder = f"{task.name}, {size:,} answers", sluice.slug, sluice.site.folder

    def command(name: str, *arguments: Any, detail: str = "") -> None:
        say(f"{title}, {name} {detail}".strip(), sluice.timed(name, *arguments))

    if task.reference_task:
        reference = task_type(task.reference_task)
        name = tomllib.loads((task.folder() / "demo.toml").read_text("utf-8"))["reference"]
        sluice.site.run(*_creation(name, reference))
        sluice.site.run("import_items", name, reference.folder() / "items.csv")
    sluice.site.run(*_creation(slug, task))
    _write_tables(task, size, folder)
    command("import_items", slug, folder / "items.csv")
    command("import_answers", slug, folder / "answers.csv")
    command("report", slug)
    if "pages" in steps:
        with sluice.site.serving():
            lead_pages.measure(sluice, title)
    if "exports" in steps:
        for what, suffix in inside.call(sluice.site, inside.exports, slug).items():
            command("export", slug, "--what", what, "-o", folder / f"export{suffix}", detail=what)
    if "commands" in steps:
        command("invite", slug, "--count", 500)
        command("export_batch", slug, "-o", folder / "batch")
        command("release", slug)
        command("copy_study", slug, "copy")
        command("backup", folder / "backup.zip")
        command("erase", "Simulated 1-0", "--answers", "--yes")


def run(folder: Path, options: Namespace) -> None:
    failures = []
    for size in options.sizes:
        for name in options.tasks:
            try:
                _measure(Sluice(folder / "task"), task_type(name), size, options.steps)
            except Failed as error:
                failures.append(
                    f"{name}, {size:,} answers, failed: {error} {getattr(error, '__notes__', '')}"
                )
                print(failures[-1], flush=True)
            rmtree(folder / "task")
    if failures:
        raise SystemExit("\n".join(failures))
