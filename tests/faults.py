"""Simulated annotators who keep trying, as their page does, while things break around them."""

import json
import random
import sqlite3
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import httpx
import psutil
import psycopg

from tests.services import wait_until

REDUNDANCY, LONGEST_RUN = 3, 900
PARTS = ("web", "quick", "long", "beat")


class Crowd:
    def __init__(self, site, items, people, pause):
        self.site, self.pause = site, pause
        rows = [{"id": number, "text": str(number)} for number in range(items)]
        self.invitations = site.study("load", "choice", rows, "--labels", "A,B", annotators=people)
        self.acknowledged, self.refusals, self._stop = [], Counter(), threading.Event()

    @contextmanager
    def working(self):
        self._deadline = time.monotonic() + LONGEST_RUN
        with ThreadPoolExecutor(len(self.invitations)) as pool:
            self._people = [pool.submit(self._work, invitation) for invitation in self.invitations]
            try:
                yield
            except BaseException:
                self._deadline = 0
                raise
            finally:
                self._stop.set()
            for person in self._people:
                person.result()

    def _work(self, invitation):
        with self.site.annotator(invitation) as api:
            offer = self._insist(api, "next", None)
            while not self._stop.wait(self.pause):
                assert offer["lease"], "the study is too small for this run"
                label = random.choice("AB")
                reply = self._insist(api, "answer", {"lease": offer["lease"], "answer": {"label": label}})
                self.acknowledged.append((offer["item"]["text"], label))
                offer = reply

    def _insist(self, api, action, body):
        while time.monotonic() < self._deadline:
            try:
                response = api.post(action, json=body)
                if response.status_code < 500:
                    return response.raise_for_status().json()
                self.refusals[response.status_code] += 1
            except httpx.TransportError:
                self.refusals["no reply"] += 1
            time.sleep(0.2)
        raise TimeoutError

    def goes_on(self, answers=10):
        def has_gone_on():
            for person in self._people:
                assert not person.done(), person.result()
            return len(self.acknowledged) >= goal

        goal = len(self.acknowledged) + answers
        wait_until(has_gone_on, "more answers")

    def check_answers(self):
        """Each acknowledged answer is stored once, and nothing else is."""
        stored = self.site.export("load", "answers", "--with-surplus")
        assert pairs(stored) == Counter(self.acknowledged)
        assert not any(row["surplus"] for row in stored)
        check_slots(self.site)
        return stored


def pairs(exported):
    return Counter((row["item"], row["label"]) for row in exported)


def query(site, sql, *parameters):
    if url := site.environment.get("DATABASE_URL"):
        database, sql = psycopg.connect(url, autocommit=True), sql.replace("?", "%s")
    else:
        database = sqlite3.connect(site.home / "sluice.sqlite3", timeout=30, isolation_level=None)
    with closing(database):
        cursor = database.execute(sql, parameters)
        return cursor.fetchall() if cursor.description else []


def check_slots(site):
    """No item is over its cap, and none has lost a slot."""
    assert not query(
        site,
        f"""SELECT id FROM item WHERE free + (SELECT count(*) FROM answer WHERE item_id = item.id)
            + (SELECT count(*) FROM lease WHERE item_id = item.id AND state = 'held') != {REDUNDANCY}
            AND study_id = (SELECT id FROM study WHERE slug = 'load')""",
    )


def queue_import(site, slug, name, items):
    """A job for the long worker, whose message has been lost."""
    path = site.write(f"{name}.jsonl", [{"id": f"{name}-{n}", "text": "imported"} for n in range(items)])
    query(
        site,
        """INSERT INTO job (study_id, kind, lane, title, arguments, state, attended, attempt, progress,
                            outcome, error, created, touched)
           SELECT id, 'import', 'items', 'Import', ?, 'waiting', false, 0, 0, '{}', '', created, created
           FROM study WHERE slug = ?""",
        json.dumps({"what": "items", "paths": [str(path)]}),
        slug,
    )


def jobs_finish(site, seconds=60):
    """By the workers alone: no command helps."""
    behind = """SELECT kind, state, attempt, error FROM job WHERE state != 'done'
                UNION SELECT 'results', 'stale', 0, '' FROM queue WHERE NOT EXISTS
                (SELECT 1 FROM results WHERE study_id = queue.study_id AND revision = queue.revision)"""
    try:
        wait_until(lambda: not query(site, behind), "every job to finish", seconds)
    except AssertionError:
        raise AssertionError(f"unfinished: {query(site, behind)}; health: {health(site)}") from None


def processes(site, part):
    """One of `serve`'s children, followed by its own."""
    for child in psutil.Process(site.process.pid).children():
        with suppress(psutil.NoSuchProcess):
            if {"web": "granian"}.get(part, part) in child.cmdline():
                return [child, *child.children()]
    return []


def kill(site, part):
    for process in wait_until(lambda: processes(site, part), f"{part} to be running"):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def health(site):
    with suppress(httpx.TransportError):
        return httpx.get(f"{site.url}/healthz", trust_env=False, timeout=30).json()
    return {}


def becomes(site, **expected):
    wait_until(lambda: health(site).items() >= expected.items(), f"the health check to say {expected}")
