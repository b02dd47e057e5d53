"""The main job through commands, pages and the API, on a small study and a large one, with simulated answers.

    python -m benchmarks.site_speed [--keep FOLDER]

Needs the `test` extra. It prints each figure for both sizes, and their ratio.
"""

import csv
import http.client
import json
import os
import random
import subprocess
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import httpx

from benchmarks.private_site import private_site
from tests.live import PASSWORD, Site

SIZES = (10_000, 1_000_000)
"""How many items a study has, and how many answers are imported into it, three for each item."""
LABELS = ["state", "event", "habit", "generic"]
WORDS = "the a river council child engine market winter letter garden pilot museum quiet old near".split()  # noqa: SIM905
ANNOTATORS, SECONDS, MOST_CYCLES = 16, 10, 1000
PAGES = {"Overview": "", "Items": "items/", "People": "people/", "Agreement": "agreement/"}
Figure = tuple[str, float]


def write_csv(path: Path, header: str, rows: Iterable[Iterable[Any]]) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header.split())
        writer.writerows(rows)
    return path


def timed_command(site: Site, title: str, *arguments: Any) -> Iterator[Figure]:
    began = time.perf_counter()
    command = [*site.command, *map(str, arguments)]
    child = subprocess.Popen(
        command, env=site.environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    yield f"{title}, s", time.perf_counter() - began
    yield f"{title}, MB", usage.ru_maxrss / 1024


def commands(site: Site, slug: str, size: int) -> Iterator[Figure]:
    chance = random.Random(size)
    items = ((f"s{n}", " ".join(chance.choices(WORDS, k=18)), 0, 1) for n in range(size))
    answers = (
        (
            f"s{n // 3}",
            f"w{(n + n // 3) % 500}",
            LABELS[n // 3 % 4] if chance.random() < 0.8 else chance.choice(LABELS),
        )
        for n in range(size)
    )
    site.run("create_study", slug, "--task", "choice", "--labels", ",".join(LABELS))
    table = write_csv(site.folder / "items.csv", "id text start end", items)
    yield from timed_command(site, "import_items", "import_items", slug, table)
    table = write_csv(site.folder / "answers.csv", "item annotator label", answers)
    yield from timed_command(site, "import_answers", "import_answers", slug, table)
    yield from timed_command(site, "report, with a refresh", "report", slug)
    for what in ("gold", "answers"):
        output = site.folder / "export.jsonl"
        yield from timed_command(site, f"export {what}", "export", slug, "--what", what, "-o", output)


def pages(site: Site, slug: str) -> Iterator[Figure]:
    with httpx.Client(follow_redirects=True, trust_env=False) as web:
        form = web.get(site.run("account", slug, "--create", "admin")["url"])
        fields = {"new_password1": PASSWORD, "new_password2": PASSWORD}
        web.post(form.url, data=fields | {"csrfmiddlewaretoken": web.cookies["csrftoken"]})
        for title, path in PAGES.items():
            visits = [web.get(f"{site.url}/studies/{slug}/{path}") for _ in range(5)]
            assert all(slug in visit.raise_for_status().url.path for visit in visits)
            yield f"{title} page, ms", 1000 * median(visit.elapsed.total_seconds() for visit in visits)


def annotate(port: int, deadline: float, invitation: dict[str, str]) -> list[float]:
    """Submit and get the next item with no pause, and return each cycle's duration."""
    connection, durations = http.client.HTTPConnection("127.0.0.1", port), []
    headers = {"Authorization": f"Bearer {invitation['token']}", "Content-Type": "application/json"}

    def post(action: str, body: dict[str, Any]) -> dict[str, Any]:
        connection.request("POST", f"/api/v1/annotate/{action}", json.dumps(body).encode(), headers)
        response = connection.getresponse()
        assert response.status == 200
        return json.load(response)

    offer = post("next", {})
    while offer["lease"] and len(durations) < MOST_CYCLES and (began := time.perf_counter()) < deadline:
        offer = post(
            "answer", {"lease": offer["lease"], "answer": {"label": LABELS[int(offer["lease"]) % 4]}}
        )
        durations.append(time.perf_counter() - began)
    return durations


def work_loop(site: Site, slug: str) -> Iterator[Figure]:
    invitations, began = site.run("invite", slug, "--count", ANNOTATORS), time.perf_counter()
    with ThreadPoolExecutor(ANNOTATORS) as pool:
        each = pool.map(partial(annotate, site.port, began + SECONDS), invitations)
        durations = sorted(duration for found in each for duration in found)
    yield "submit and next, a second", len(durations) / (time.perf_counter() - began)
    yield "submit and next, p99 ms", 1000 * durations[len(durations) * 99 // 100]


def main() -> None:
    figures: dict[str, list[float]] = {}
    with private_site(__doc__) as site:
        for size in SIZES:
            slug = f"study-{size}"
            found = list(commands(site, slug, size))
            with site.serving():
                found += [*pages(site, slug), *work_loop(site, slug)]
            site.run("report", slug)  # Or the next server would begin by scoring this study.
            for title, value in found:
                figures.setdefault(title, []).append(value)
    print(f"{'':32}" + "".join(f"{size:>12,}" for size in SIZES) + f"{'ratio':>10}")
    for title, values in figures.items():
        print(
            f"{title:32}" + "".join(f"{value:12,.1f}" for value in values) + f"{values[-1] / values[0]:10.2f}"
        )


if __name__ == "__main__":
    main()
