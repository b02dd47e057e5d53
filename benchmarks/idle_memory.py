"""The memory of `sluice serve --demo`, all processes: when new, after scoring, and once rested."""

import time

import psutil

from annotation_app.management.supervisor import SECONDS_BEFORE_REST
from benchmarks.private_site import private_site
from tests import faults
from tests.live import Site
from tests.services import wait_until


def megabytes(site: Site) -> str:
    """PSS falls when other programs use the same libraries, so the second figure counts those in full."""
    parent = psutil.Process(site.process.pid)
    maps = [one for process in (parent, *parent.children(recursive=True)) for one in process.memory_maps()]
    shared: dict[str, int] = {}
    for one in maps:
        shared[one.path] = max(shared.get(one.path, 0), one.shared_clean + one.shared_dirty)
    alone = sum(one.private_clean + one.private_dirty for one in maps) + sum(shared.values())
    return f"{sum(one.pss for one in maps) / 1e6:.0f} MB PSS, {alone / 1e6:.0f} MB with libraries in full"


def main() -> None:
    with private_site(__doc__) as site:
        crowd = faults.Crowd(site, items=1000, people=3, pause=0.05)
        site.run("report", "load")
        with site.serving("--demo"):
            faults.becomes(site, jobs="ok", long_worker="ok")
            time.sleep(10)
            print("After starting:", megabytes(site))
            with crowd.working():
                crowd.goes_on(200)
            faults.jobs_finish(site)
            print("After scoring:", megabytes(site))
            scorer = faults.processes(site, "quick")[0]
            wait_until(lambda: not scorer.is_running(), "the worker to rest", 2 * SECONDS_BEFORE_REST)
            time.sleep(40)
            faults.becomes(site, quick_worker="ok", long_worker="ok")
            print("After resting:", megabytes(site))


if __name__ == "__main__":
    main()
