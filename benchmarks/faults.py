"""Break a site under load in every way that it should survive, and check that nothing was lost.

    python -m benchmarks.faults [--kills 50] [--only sqlite|postgres] [--small-disk FOLDER]

FOLDER is an empty file system of 150 to 300 MB, which is filled up: mount -t tmpfs -o size=200m tmpfs FOLDER
"""

import argparse
import errno
import random
import shutil
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests import faults, services
from tests.live import Site

ITEMS, PEOPLE, PAUSE, IMPORTED, SECONDS_WITHOUT_REDIS = 30_000, 8, 0.2, 10_000, 60
ALONE = dict.fromkeys(("DATABASE_URL", "REDIS_URL", "SLUICE_URL", "SLUICE_S3_URL", "SLUICE_SECRET_KEY"), "")


def kill_at_random(site: Site, crowd: faults.Crowd, kills: int) -> int:
    """Returns how many imports it gave the long worker to be killed in."""
    parts, imports = [faults.PARTS[number % len(faults.PARTS)] for number in range(kills)], 0
    random.shuffle(parts)
    running = "SELECT 1 FROM job WHERE state = 'running' AND kind = 'import'"
    for part in parts:
        crowd.goes_on()
        if part == "long" and not faults.query(site, running):
            imports += 1
            faults.queue_import(site, "imported", f"file{imports}", IMPORTED)
            services.wait_until(lambda: faults.query(site, running), "an import to start", 120)
        time.sleep(random.uniform(0, 0.3 if part == "long" else 1.5))
        faults.kill(site, part)
    print(f"  killed: {dict(Counter(parts))}")
    return imports


def restart(site: Site, crowd: faults.Crowd, postgres: services.Server, redis: services.Server) -> None:
    crowd.goes_on(4 * PEOPLE)  # The last kill may have been the web server's.
    redis.stop(signal.SIGKILL)
    answers, refusals = len(crowd.acknowledged), crowd.refusals.total()
    time.sleep(SECONDS_WITHOUT_REDIS)
    print(f"  a minute without Redis: {len(crowd.acknowledged) - answers} answers,", end=" ")
    print(f"{crowd.refusals.total() - refusals} errors; health: {faults.health(site)}")
    redis.start()
    for manner in (signal.SIGINT, signal.SIGQUIT):
        postgres.stop(manner)
        faults.becomes(site, database="unreachable")
        postgres.start()
        crowd.goes_on()


@contextmanager
def filled(disk: Path) -> Iterator[None]:
    with tempfile.TemporaryFile(dir=disk, buffering=0) as ballast:
        try:
            while True:
                ballast.write(bytes(4096))
        except OSError as error:
            assert error.errno == errno.ENOSPC
        yield


def fill_disk(site: Site, crowd: faults.Crowd, disk: Path, postgres: services.Server | None) -> None:
    refused, pause, crowd.pause = crowd.refusals[503], crowd.pause, 0.02
    with filled(disk):
        services.wait_until(lambda: crowd.refusals[503] > refused + 100, "the disk to be felt", 180)
        print(f"  full disk: {crowd.refusals[503] - refused} refusals; health: {faults.health(site)}")
    crowd.pause = pause
    if postgres and postgres.process.poll() is not None:  # It stops if it cannot write its own log.
        postgres.start()
    crowd.goes_on()


def compare_restores(site: Site, backup: Path, before: Counter, stored: list, postgres_url: str) -> None:
    exports = []
    for name, url in (("on-sqlite", ""), ("on-postgres", postgres_url)):
        (site.folder / name).mkdir()
        copy = Site(site.folder / name, **ALONE | {"DATABASE_URL": url})
        copy.run("restore", backup)
        faults.check_slots(copy)
        exports.append([copy.export("load", what) for what in ("answers", "gold", "items")])
    answers = exports[0][0]
    assert (
        exports[0] == exports[1] and answers == stored[: len(answers)] and not before - faults.pairs(answers)
    )
    print(f"  a backup under load held the first {len(answers)} answers; both restores export the same")


def run(setup: str, kills: int, disk: Path | None) -> None:
    print(setup, flush=True)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        spare = stack.enter_context(services.postgres())
        postgres = redis = None
        site = Site(folder, **ALONE)
        if setup == "postgres":
            postgres = stack.enter_context(services.postgres_server(disk))
            redis = stack.enter_context(services.redis_server())
            site.environment |= {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        elif disk:
            site.home.symlink_to(stack.enter_context(tempfile.TemporaryDirectory(dir=disk)))
        crowd = faults.Crowd(site, ITEMS, PEOPLE, PAUSE)
        site.run("create_study", "imported", "--task", "choice", "--labels", "A,B")
        with site.serving(jobs_may_fail=bool(disk)):
            with crowd.working():
                crowd.goes_on(100)
                if disk:
                    fill_disk(site, crowd, disk, postgres)
                before = Counter(crowd.acknowledged)
                site.run("backup", folder / "site.zip")
                imports = kill_at_random(site, crowd, kills)
                if postgres and redis:
                    restart(site, crowd, postgres, redis)
            faults.jobs_finish(site, 300)
            faults.becomes(site, quick_worker="ok", long_worker="ok", beat="ok", jobs="ok")
        crowd.check_answers()
        assert sorted(faults.query(site, "SELECT item_count FROM queue")) == sorted(
            [(ITEMS,), (imports * IMPORTED,)]
        )
        ((again,),) = faults.query(site, "SELECT sum(attempt - 1) FROM job WHERE kind = 'import'")
        print(f"  {len(crowd.acknowledged)} answers acknowledged, each stored once; no item over its cap")
        print(f"  retried requests: {dict(crowd.refusals)}; {imports} imports finished, after {again} reruns")
        compare_restores(site, folder / "site.zip", before, site.export("load", "answers"), spare())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--only", choices=["sqlite", "postgres"])
    parser.add_argument("--small-disk", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    if options.small_disk and shutil.disk_usage(options.small_disk).total > 300 * 2**20:
        parser.error("that disk is too large to be meant for filling")
    for setup in [options.only] if options.only else ["sqlite", "postgres"]:
        run(setup, options.kills, options.small_disk)


if __name__ == "__main__":
    main()
