"""Batches on the stand-ins for Mechanical Turk and Prolific, with simulated workers and one shared clock."""

import json
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from annotation_app.domain import background, batches, markets, results
from annotation_app.models import LedgerEntry
from tests.app.builders import Person

on_mturk = pytest.mark.parametrize("world", ["mturk"], indirect=True)
on_prolific = pytest.mark.parametrize("world", ["prolific"], indirect=True)
HOUR = 3600
PLAN = {
    "title": "Label sentences",
    "description": "Easy.",
    "items": 3,
    "minutes": 2,
    "reward": 60,
    "budget": 5000,
}


def join(batch, query):
    body = json.dumps({"batch": batch.key, "query": query})
    return Client().post("/api/v1/annotate/join", body, "application/json")


class Worker(Person):
    """Someone who has arrived from a marketplace."""

    def __init__(self, batch, query):
        response = join(batch, query)
        assert response.status_code == 200, response.content
        self.query, self.offer = query, None
        self.client = Client(headers={"Authorization": f"Bearer {response.json()['token']}"})


class World:
    def __init__(self, name, service, monkeypatch):
        self.name, self.service, self.ahead = name, service, timedelta()
        service.reset()
        for variable, value in service.environment.items():
            monkeypatch.setenv(variable, value)
        markets.recruiter.cache_clear()
        real_now = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: real_now() + self.ahead)

    def worker_id(self, number):
        return f"{number:f>24}" if self.name == "prolific" else f"AWORKER{number}"

    def draft(self, study, **plan):
        return batches.save_draft(study, self.name, batches.Plan(**PLAN | plan))

    def publish(self, study, **plan):
        self.batch = self.draft(study, **plan)
        batches.publish(None, self.batch)
        self.tend()
        return self.batch

    def wait(self, seconds):
        self.ahead += timedelta(seconds=seconds)
        self.service.advance(seconds)

    def tend(self, after=61):
        self.wait(after)
        background.run_here(self.batch.study, background.RECRUIT)
        self.batch.refresh_from_db()

    def settle(self, rounds=4, after=61):
        for _ in range(rounds):
            results.up_to_date(self.batch.study)
            self.tend(after)

    def arrive(self, number):
        query = self.service.accept(self.worker_id(number))
        return query and Worker(self.batch, query)

    def work(self, number, label="A", submit=True):
        worker = self.arrive(number)
        worker.finish(label)
        if submit:
            self.service.submit(worker.query)
        return worker

    def assignment(self, number):
        return self.batch.assignments.filter(worker=self.worker_id(number)).latest("id")

    def paid(self, kind):
        entries = LedgerEntry.objects.filter(batch=self.batch, kind=kind)
        return sorted(entries.values_list("assignment", "worker", "paid"))
