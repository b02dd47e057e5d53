"""Real processes that die under load. `benchmarks/faults.py` is the long version."""

import random
import signal
import time
from collections import Counter

import psutil
import pytest

from tests import faults, services
from tests.live import Site


def survives_kills(site, crowd):
    faults.queue_import(site, "load", "more", 500)
    for part in random.sample(faults.PARTS, len(faults.PARTS)):
        time.sleep(random.uniform(0, 0.3))
        faults.kill(site, part)
    crowd.goes_on()


def recovers(site):
    # Rather than wait for the killed jobs' heartbeats to be missed.
    faults.query(site, "UPDATE job SET touched = '2000-01-01 00:00:00' WHERE state != 'done'")
    faults.jobs_finish(site)
    faults.becomes(site, quick_worker="ok", long_worker="ok", beat="ok", broker="ok")
    assert faults.query(site, "SELECT item_count FROM queue") == [(2500,)]


def backs_up(site, crowd):
    before = Counter(crowd.acknowledged)
    site.run("backup", site.folder / "site.zip")
    crowd.goes_on()
    return before


def restores_elsewhere(site, crowd, before, **environment):
    """The copy's export is the start of the original's, with all that was acknowledged before the backup."""
    stored = crowd.check_answers()
    (site.folder / "copy").mkdir()
    copy = Site(site.folder / "copy", **environment)
    copy.run("restore", site.folder / "site.zip")
    restored = copy.export("load", "answers", "--with-surplus")
    assert restored == [row for row in stored if row in restored] and len(restored) < len(stored)
    assert not before - faults.pairs(restored)
    faults.check_slots(copy)
    assert (copy.home / "secret_key").read_text() == (site.home / "secret_key").read_text()


@pytest.mark.skipif(not psutil.LINUX, reason="it limits the file size of a running process")
def test_on_sqlite_no_answer_is_lost_to_kills_a_full_disk_or_a_move_to_postgres(tmp_path, postgres):
    site = Site(tmp_path)
    crowd = faults.Crowd(site, items=2000, people=4, pause=0.15)
    with site.serving():
        with crowd.working():
            survives_kills(site, crowd)
            web = faults.processes(site, "web")
            for process in web:  # Past the log's end, and before that of any write to the database.
                process.rlimit(psutil.RLIMIT_FSIZE, (4096, psutil.RLIM_INFINITY))
            services.wait_until(lambda: crowd.refusals[503] >= 8, "refusals")
            assert faults.health(site)["database"] == "failing"
            for process in web:
                process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
            before = backs_up(site, crowd)
        recovers(site)
    assert site.output.count("The database cannot be used") == 1 and not crowd.refusals[500]
    restores_elsewhere(site, crowd, before, DATABASE_URL=postgres())


def test_on_postgres_no_answer_is_lost_to_kills_restarts_or_a_move_to_sqlite(tmp_path):
    with services.postgres_server() as postgres, services.redis_server() as redis:
        site = Site(tmp_path, DATABASE_URL=postgres.new_database(), REDIS_URL=redis.url)
        crowd = faults.Crowd(site, items=2000, people=4, pause=0.15)
        with site.serving():
            with crowd.working():
                survives_kills(site, crowd)
                redis.stop(signal.SIGKILL)
                faults.becomes(site, status="degraded", broker="unreachable")
                before = backs_up(site, crowd)
                redis.start()
                postgres.stop(signal.SIGQUIT)  # As in a crash.
                faults.becomes(site, status="down", database="unreachable")
                postgres.start()
                crowd.goes_on()
            recovers(site)
        assert "Redis cannot be reached" in site.output and not crowd.refusals[500]
        restores_elsewhere(site, crowd, before)
