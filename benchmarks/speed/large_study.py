"""One study with a million items and a million simulated answers, and a crowd at work on it."""

import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx

from benchmarks.speed import corpus, inside, lead_pages, page_weight
from benchmarks.speed.driver import Figures, say, work_loop
from benchmarks.speed.rush import LONGEST, SECONDS_ARRIVING, rush
from benchmarks.speed.sluice import Sluice

CHECKS, MOST_ANSWERS = 100, 5


def _fill(sluice: Sluice, size: int) -> None:
    table = sluice.table("item annotator label confidence", corpus.answers(size))
    say(f"Importing {size:,} answers", sluice.timed("import_answers", sluice.slug, table))
    inside.call(sluice.site, inside.add_leads_work, sluice.slug, "label", corpus.LABELS[0])
    say(f"Refreshing at {size:,} answers, by `report`", sluice.timed("report", sluice.slug))


def _pages(sluice: Sluice, size: int) -> tuple[inside.Lead, dict[str, Figures]]:
    return lead_pages.measure(sluice, f"{size:,} answers")


def _compare_queries(few: dict[str, Figures], many: dict[str, Figures]) -> None:
    pairs = zip(few.values(), many.items(), strict=True)
    grown = [
        address for before, (address, after) in pairs if after.get("queries", 0) > before.get("queries", 0)
    ]
    say("Lead pages and API lists", {"count": len(many), "with more queries in the larger study": grown})


def _heavy_work(sluice: Sluice, lead: inside.Lead, table: Path) -> Figures:
    """A lead uploads a table, and downloads the gold and the answers in turn until it has been imported."""
    options = {"headers": lead.headers, "timeout": LONGEST, "trust_env": False}
    web = httpx.Client(base_url=f"{sluice.site.url}/api/v1/studies/{sluice.slug}/", **options)
    refreshes, began = set(), time.perf_counter()

    def upload() -> float:
        with table.open("rb") as file:
            job = web.post("imports", files={"files": file}).raise_for_status().json()
        while job["state"] != "done":
            assert job["state"] != "failed", job
            assert time.perf_counter() < began + LONGEST, job
            time.sleep(1)
            job = web.get(f"jobs/{job['id']}").raise_for_status().json()
            refreshes.add(web.get("overview").raise_for_status().json()["report"]["revision"])
        return time.perf_counter() - began

    def download(what: str) -> tuple[float, float]:
        asked = time.perf_counter()
        with web.stream("GET", f"exports/{what}.jsonl") as reply:
            times = [time.perf_counter() - asked for _ in reply.raise_for_status().iter_raw()]
        return times[0], times[-1]

    with web, ThreadPoolExecutor(1) as pool:
        importing, exports = pool.submit(upload), [download("gold")]
        while not importing.done():
            exports.append(download("answers" if len(exports) % 2 else "gold"))
        return {
            "import seconds": importing.result(),
            "refreshes ended": len(refreshes) - 1,
            "exports": len(exports),
            "an export's first byte, s": max(first for first, _ in exports),
            "its last byte, s": max(last for _, last in exports),
        }


def _plain_rush(sluice: Sluice, size: int, files: list[str], options: Namespace) -> None:
    """Checks and adaptive stopping are turned on just before, so the first scoring under them overlaps."""

    def wait() -> Figures:
        time.sleep(SECONDS_ARRIVING + 2 * options.seconds)
        return {}

    checks = ((key, text, "check", corpus.true_label(key)) for key, text in corpus.items(CHECKS, size))
    sluice.site.run("import_items", sluice.slug, sluice.table("id text use_as label", checks))
    sluice.site.run("update_study", sluice.slug, "--most-answers", MOST_ANSWERS)
    title = f"{options.crowd} arrivals, {size:,} items and answers"
    say(title, rush(sluice, options.crowd, files, wait))
    batch = inside.call(sluice.site, inside.publish_link, sluice.slug, options.crowd)
    say(f"{title}, through a batch's link", rush(sluice, options.crowd, files, wait, batch))


def run_small_rush(folder: Path, options: Namespace) -> None:
    sluice = Sluice(folder)
    sluice.create(options.small)
    _fill(sluice, options.small)
    with sluice.site.serving():
        _plain_rush(sluice, options.small, page_weight.measure(sluice), options)


def run(folder: Path, options: Namespace) -> None:
    small, large, size = Sluice(folder / "few-answers"), Sluice(folder / "large"), options.large
    small.create(options.small)
    _fill(small, options.small)
    with small.site.serving():
        few, files = _pages(small, options.small)[1], page_weight.measure(small)

    say(f"Importing {size:,} items", large.create(size))
    with large.site.serving():
        say(f"sluice, {size:,} items", work_loop(large, options.seconds)[0])
    _fill(large, size)
    for what in ("answers", "gold"):
        exporting = large.timed("export", large.slug, "--what", what, "-o", folder / "export.jsonl")
        say(f"Exporting the {what} of {size:,} items and answers", exporting)
    more = corpus.write_csv(folder / "more.csv", ["id", "text"], corpus.items(size, size + CHECKS))
    with large.site.serving():
        lead, many = _pages(large, size)
        _compare_queries(few, many)
        say(f"sluice, {size:,} items and {size:,} answers", work_loop(large, options.seconds)[0])
        _plain_rush(large, size, files, options)
        heavy = rush(large, options.crowd, files, partial(_heavy_work, large, lead, more))
        say(f"{options.crowd} arrivals during heavy work", heavy)
