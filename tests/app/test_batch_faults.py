"""Seeded runs of whole batches, with simulated workers, against marketplaces and processes that fail."""

import random
from collections import Counter
from contextlib import suppress

import pytest
from django.db.models import Q, Sum

from annotation_app.domain import arrivals, background, batches, leasing, markets, payments, people
from annotation_app.models import Bonus, Job
from annotation_app.recruiters.base import MarketError
from tests.markets.mturk import FAULTS

CALLS = (
    "find",
    "create",
    "adjust",
    "report",
    "approve",
    "reject",
    "prepare_bonus",
    "send_bonus",
    "count_bonuses",
)
WRITES = ("create", "adjust", "approve", "reject", "send_bonus")
RUNS_IN_A_TEST = 25


class Killed(BaseException):
    pass


class Storm:
    def __init__(self, world, monkeypatch):
        self.world, self.rate, self.seen, self.is_nested = world, 0, Counter(), False
        market = markets.recruiter(world.name)
        for name in CALLS:
            monkeypatch.setattr(market, name, self._troubled(name, getattr(market, name)))

    def _troubled(self, name, call):
        def troubled(*arguments, **options):
            self._upset_process(name)
            try:
                return call(*arguments, **options)
            finally:
                self._upset_process(name)

        return troubled

    def _upset_process(self, call):
        if self.is_nested or self.chance.random() >= self.rate * (0.4 if call in WRITES else 0.05):
            return
        trouble = self.chance.choice(["killed", "delivered twice", "taken for dead"])
        self.seen[trouble] += 1
        if trouble != "delivered twice":  # From here on, this process can write nothing.
            Job.objects.filter(state="running").update(state="waiting")
        if trouble == "killed":
            raise Killed
        self.is_nested = True
        background.drain(self.world.batch.study_id, background.RECRUIT.lane)
        self.is_nested = False

    def upset_service(self, operation):
        if self.chance.random() < self.rate:
            self.seen[fault := self.chance.choice(FAULTS)] += 1
            return fault
        return None

    def tend(self, after):
        self.world.wait(after)
        study = self.world.batch.study
        Job.objects.create(study=study, kind="recruit", lane="money", touched=study.created)
        with suppress(Killed, background.Superseded):
            background.drain(study.id, background.RECRUIT.lane)
        self.world.batch.refresh_from_db()
        assert not Job.objects.filter(state="failed").exists()


def visit(world, chance, number):
    """One worker accepts, answers some or all items, and then submits, returns it or walks away."""
    if not (query := world.service.accept(world.worker_id(number))):
        return
    try:
        credential = people.read_token(arrivals.join(world.batch.key, query)["token"])
    except MarketError:
        world.service.abandon(query)
        return
    offer = leasing.next_item(credential)
    while offer["lease"] and chance.random() < 0.93:
        offer = leasing.submit(credential, int(offer["lease"]), {"label": "A"})
    act = chance.choices([world.service.submit, world.service.abandon, len], [8, 1, 1])[0]
    act(query)


def lead_acts(world, chance):
    batch = world.batch
    for assignment in payments.to_review(batch):
        if chance.random() < 0.5:
            payments.approve(None, assignment)
        else:
            payments.reject(None, assignment, "The work was not finished. " * 5)
    if (
        approved := batch.assignments.filter(state="approved").order_by("id").first()
    ) and batch.budget - batch.spent - batch.reserved > 40:
        with suppress(MarketError):
            payments.add_bonus(None, approved, 25, "Thank you", f"request{approved.id}x{chance.randrange(3)}")


def check_money(world):
    batch = world.batch
    assert world.service.spent() <= batch.budget and batch.spent + batch.reserved <= batch.budget
    assert len(world.service.bonuses()) <= batch.bonuses.count(), "a bonus was paid twice"
    offered = [listing for listing in world.service.listings() if listing.open]
    on_record = batch.listings.filter(ended=False).aggregate(places=Sum("places", default=0))["places"]
    assert sum(listing.places for listing in offered) <= on_record, "places were offered without a reserve"


def run(world, storm, files, seed):
    random.seed(seed)
    chance = storm.chance = random.Random(seed)
    world.service.reset()
    study = files.study(4, slug=f"run-{seed}", redundancy=2)
    world.batch = batch = world.draft(study, items=2, budget=chance.choice([250, 400, 900]))
    batches.publish(None, batch)
    storm.rate, world.service.fault = 0.2, storm.upset_service
    for turn in range(6):
        storm.tend(chance.choice([61, 61, 2400]))
        for number in chance.sample(range(6), 2):
            visit(world, chance, number + turn)
        lead_acts(world, chance)
        check_money(world)
    storm.rate = 0
    batches.set_state(None, batch, "closed")
    for _ in range(12):
        storm.tend(2 * 3600)
        for assignment in payments.to_review(batch):
            payments.approve(None, assignment)
        unknown = batch.bonuses.filter(state="unknown").values("assignment")
        under_way = Q(state="sent") | Q(~Q(assignment__in=unknown), state="waiting")
        if batch.state == "closed" and not batch.bonuses.filter(under_way).exists():
            break
    check_money(world)
    check_outcome(world)


def check_outcome(world):
    batch, service = world.batch, world.service
    assert batch.state == "closed" and not any(listing.open for listing in service.listings())
    if world.name == "mturk":
        ours = batch.listings.exclude(external_id="").values_list("external_id", "offered_places")
        assert sorted(hit.id for hit in service.listings()) == sorted(hit for hit, _ in ours), (
            "a HIT was duplicated"
        )
    assert world.paid("reward") == sorted(service.rewards())
    assert world.paid("bonus") == sorted(service.bonuses())
    unknown = batch.bonuses.filter(state=Bonus.State.UNKNOWN)
    held_up = batch.bonuses.filter(state=Bonus.State.WAITING, assignment__in=unknown.values("assignment"))
    assert (batch.spent, batch.reserved) == (
        service.spent(),
        sum(bonus.cost for bonus in [*unknown, *held_up]),
    )
    unpaid = batch.assignments.exclude(finished=None).exclude(state="approved")
    assert set(unpaid) == set(payments.stranded(batch)), "finished work is unpaid, and nobody is told"
    assert payments.count_waiting(batch) == len(unpaid) + len(unknown)


@pytest.mark.parametrize(
    "first_seed", [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in (25, 50, 75))]
)
def test_faults_never_duplicate_overspend_or_silently_strand(files, world, monkeypatch, first_seed):
    storm = Storm(world, monkeypatch)
    for seed in range(first_seed, first_seed + RUNS_IN_A_TEST):
        print("seed", seed)
        run(world, storm, files, seed)
    assert storm.seen.keys() == {*FAULTS, "killed", "delivered twice", "taken for dead"}
    assert Bonus.objects.filter(state="paid").count() >= 5
