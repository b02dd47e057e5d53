"""The load that every tool gets: annotators who submit and take the next item without a pause."""

import math
import random
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

import psutil

from benchmarks.speed import corpus
from benchmarks.speed.client import Client, Failed

ANNOTATORS, MOST_CYCLES = 16, 5000
Figures = dict[str, Any]
Given = tuple[str, str, int]
"""An item, a label and a confidence."""


class NoWork(Exception):
    """The server has no further item for this annotator."""


class Tool(Protocol):
    def annotators(self, count: int) -> list[Client]: ...

    def resume(self, client: Client) -> None:
        """Get an item without submitting."""

    def submit(self, client: Client, label: str, confidence: int) -> None:
        """Return only if the answer was acknowledged."""

    def advance(self, client: Client) -> None:
        """Get the next item after a submit."""


def say(title: str, figures: Figures) -> None:
    shown = [
        f"{name} {round(value, 2) if isinstance(value, float) else value}" for name, value in figures.items()
    ]
    print(f"{title}: {', '.join(shown)}", flush=True)


def percentile_ms(seconds: Sequence[float], share: float) -> float:
    return 1000 * sorted(seconds)[math.ceil(share * len(seconds)) - 1] if seconds else math.nan


class Stopwatch:
    """Also counts the CPU time of this process's children, and of everything else on the machine."""

    def __init__(self) -> None:
        self.began, self.before = time.perf_counter(), self._used()

    @staticmethod
    def _used() -> tuple[float, float]:
        me, machine = psutil.Process(), psutil.cpu_times()
        ours = sum(me.cpu_times()[2:4])
        for child in me.children(recursive=True):
            try:
                ours += sum(child.cpu_times()[:4])
            except psutil.NoSuchProcess:
                continue
        return ours, machine.user + machine.nice + machine.system - ours - time.process_time()

    def read(self) -> Figures:
        seconds, (ours, others) = time.perf_counter() - self.began, self._used()
        foreign = max(others - self.before[1], 0) / seconds
        return {
            "seconds": seconds,
            "server CPU seconds": ours - self.before[0],
            "foreign cores busy": foreign,
        }


def work_loop(tool: Tool, seconds: float) -> tuple[Figures, list[Given]]:
    """The figures, and every answer that was acknowledged."""
    clients = tool.annotators(ANNOTATORS)
    cycles: list[float] = []
    errors: list[str] = []
    acknowledged: list[Given] = []

    def annotate(client: Client) -> None:
        chance = random.Random(client.name)
        for _ in range(MOST_CYCLES):
            if (began := time.perf_counter()) > watch.began + seconds:
                return
            try:
                if not client.item:
                    tool.resume(client)
                    continue
                item, answer = client.item, corpus.answer(client.item, chance)
                tool.submit(client, *answer)
                acknowledged.append((item, *answer))
                tool.advance(client)
                cycles.append(time.perf_counter() - began)
            except Failed as error:
                errors.append(str(error))
                client.item = ""  # They reload the page.
                time.sleep(0.1)
            except NoWork:
                errors.append("no work")
                return

    for client in clients:
        tool.resume(client)
    watch = Stopwatch()
    with ThreadPoolExecutor(len(clients)) as pool:
        list(pool.map(annotate, clients))
    used = watch.read()
    latencies = {"p50 ms": percentile_ms(cycles, 0.5), "p99 ms": percentile_ms(cycles, 0.99)}
    rate = {"cycles a second": len(cycles) / used["seconds"], "cycles": len(cycles)}
    return {**rate, **latencies, "errors": dict(Counter(errors)), **used}, acknowledged


def audit(acknowledged: list[Given], exported: list[Given]) -> Figures:
    """What the server acknowledged, against what its own exporter gives back."""
    each = Counter(item for item, _, _ in exported)
    return {
        "lost": (Counter(acknowledged) - Counter(exported)).total(),
        "items over the cap": sum(count > corpus.REDUNDANCY for count in each.values()),
    }
