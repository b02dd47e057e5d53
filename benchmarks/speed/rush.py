"""A batch going live: a crowd that arrives within seconds, and then answers at a person's pace."""

import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from benchmarks.speed import corpus
from benchmarks.speed.client import Client, Failed
from benchmarks.speed.driver import Figures, NoWork, Stopwatch, percentile_ms
from benchmarks.speed.sluice import API, Sluice

SECONDS_ARRIVING, SECONDS_AN_ITEM, LONGEST = 10, 5, 600


def rush(
    sluice: Sluice, people: int, files: Sequence[str], meanwhile: Callable[[], Figures], batch: str = ""
) -> Figures:
    """It lasts until `meanwhile` returns. Each person loads the page and its `files`, with nothing cached.

    They have invitations, or else join the `batch` with this key.
    """
    strangers = [Client(sluice.site.port, str(number)) for number in range(people)]
    clients, over = strangers if batch else sluice.annotators(people), threading.Event()
    calls: list[float] = []
    downloads: list[float] = []
    errors: list[str] = []
    without_work: list[str] = []

    def timed(times: list[float], request: Callable[..., Any], *arguments: Any) -> None:
        began = time.perf_counter()
        try:
            request(*arguments)
        except Failed as error:
            errors.append(str(error))
        times.append(time.perf_counter() - began)

    def join(client: Client) -> None:
        token = client.post(f"{API}join", {"batch": batch, "query": {}}).json()["token"]
        client.headers["Authorization"] = f"Bearer {token}"

    def take_part(client: Client) -> None:
        chance = random.Random(client.name)
        time.sleep(chance.uniform(0, SECONDS_ARRIVING))
        for path in (f"/join/{batch}/" if batch else "/annotate/", *files):
            timed(downloads, client.get, path)
        if batch:
            timed(calls, join, client)
        timed(calls, client.get, f"{API}study")
        try:
            timed(calls, sluice.resume, client)
            while not over.wait(SECONDS_AN_ITEM) and time.perf_counter() < watch.began + LONGEST:
                sluice.advance(client)
                timed(calls, partial(sluice.submit, client, *corpus.answer(client.item, chance)))
        except NoWork as reason:
            without_work.append(str(reason))

    watch = Stopwatch()
    with ThreadPoolExecutor(people) as pool:
        everyone = pool.map(take_part, clients)
        try:
            others = meanwhile()
        finally:
            over.set()
        list(everyone)
    return {
        "API calls": len(calls),
        "p50 ms": percentile_ms(calls, 0.5),
        "p99 ms": percentile_ms(calls, 0.99),
        "slowest ms": percentile_ms(calls, 1),
        "files' p99 ms": percentile_ms(downloads, 0.99),
        "errors": dict(Counter(errors)),
        "left without work": dict(Counter(without_work)),
        **others,
        **watch.read(),
    }
