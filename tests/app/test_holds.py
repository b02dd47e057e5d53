"""A restored site and its marketplace, which has moved on since the backup. Workers are simulated."""

import pytest

from annotation_app.domain import accounts, batches, holds, markets, payments
from annotation_app.domain.backups.making import back_up
from annotation_app.domain.backups.restoring import restore
from annotation_app.models import Bonus
from annotation_app.recruiters.base import Payment
from proxy_tasks.errors import InputError

HOUR = 3600


@pytest.fixture
def backup(tmp_path, settings):
    settings.MEDIA_ROOT = tmp_path / "stored"
    return tmp_path / "site.zip"


def on_marketplace(world):
    service = world.service
    return service.listings(), sorted(service.rewards()), sorted(service.bonuses())


def thank(world, number, amount, request):
    payments.add_bonus(None, world.assignment(number), amount, "Thank you", f"request{request}")


def assert_books_agree(world):
    batch, service = world.batch, world.service
    assert (world.paid("reward"), world.paid("bonus")) == on_marketplace(world)[1:]
    assert batch.spent == service.spent() <= batch.budget - batch.reserved
    ours = batch.listings.exclude(external_id="").values_list("external_id", "offered_places")
    assert sorted(ours) == sorted((listing.id, listing.places) for listing in service.listings())


def lift(world):
    holds.confirm(None, world.batch)
    world.settle(3, after=HOUR)
    assert not holds.of(world.batch)


def test_nothing_that_happened_after_the_backup_is_paid_or_offered_again(files, world, backup, signed_in):
    lead = signed_in("lead")
    study = files.study(12, redundancy=2, leads=[lead.user])
    batch = world.publish(study, budget=5 * world.draft(study).place_cost + 50)
    world.work(1), world.work(2, submit=False)
    world.tend()
    thank(world, 1, 10, 1), thank(world, 1, 10, 2)
    world.work(3)
    back_up(backup)

    batches.set_budget(None, batch, 1500)
    world.settle(3, after=HOUR)
    assert payments.stranded(batch).count() == 1
    if world.name == "prolific":
        payments.compensate(None, world.assignment(2))
    world.work(4)
    world.tend()
    thank(world, 4, 15, 3)
    world.settle(2, after=HOUR)
    world.work(5)
    spent_there = on_marketplace(world)
    assert len(spent_there[2]) == 3 + (world.name == "prolific")

    assert restore(backup, overwrite=True).held_batches == 2
    with pytest.raises(InputError, match="not been compared"):
        holds.confirm(None, batch)
    world.settle(2)
    batches.set_state(None, batch, "open")
    payments.approve(None, world.assignment(5))
    world.settle(2)
    assert on_marketplace(world) == spent_there
    assert_books_agree(world)
    assert payments.stranded(batch).count() == (world.name == "mturk")
    assert holds.of(batch).findings["bonuses"] == len(spent_there[2]) and holds.of(batch).findings["budget"]

    type(batch).objects.update(play_money=False)
    page = batch.get_absolute_url()
    assert lead.get(page).status_code == 302, "a restore signs everyone out"
    lead.force_login(lead.user, "django.contrib.auth.backends.ModelBackend")
    assert "may not spend" in lead.post(f"{page}act", {"action": "confirm"}, follow=True).text
    accounts.allow_spending(None, lead.user, True)
    assert "read once more" in lead.post(f"{page}act", {"action": "confirm"}, follow=True).text
    world.tend(after=5)
    assert on_marketplace(world) == spent_there
    world.settle(3, after=HOUR)
    assert "on hold</h2>" not in lead.get(page).text
    assert len(world.service.rewards()) == len(spent_there[1]) + 1
    assert sorted(world.service.bonuses()) == spent_there[2]
    assert_books_agree(world)


def test_an_old_site_that_still_spends_undoes_the_confirmation_and_an_unsent_bonus_waits_for_a_person(
    files, world, backup
):
    batch = world.publish(files.study(3, redundancy=1))
    world.work(1)
    world.settle()
    thank(world, 1, 10, 1)
    assert batch.state == "closed"
    holds.hold_all(batch.created)
    thank(world, 1, 20, 2)
    world.tend()
    holds.confirm(None, batch)
    to, market = world.assignment(1), markets.marketplace(batch)
    payment = Payment(to.listing.external_id, to.external_id, to.worker, 20, "Thank you", "from-the-old-site")
    market.send_bonus(payment, market.prepare_bonus(payment))
    world.settle(2, after=HOUR)
    assert holds.of(batch).contested and not holds.of(batch).confirmed

    lift(world)
    assert [amount for _, _, amount in world.service.bonuses()] == [20]
    assert sorted(Bonus.objects.values_list("amount", "state")) == [
        (10, "unknown"),
        (20, "paid"),
        (20, "refused"),
    ]
    payments.resolve(None, Bonus.objects.get(amount=10), "resend")
    world.settle(2, after=HOUR)
    assert sorted(amount for _, _, amount in world.service.bonuses()) == [10, 20]
    assert_books_agree(world)


def test_a_draft_that_was_published_after_the_backup_takes_up_its_listings(files, world, backup):
    world.batch = batch = world.draft(files.study(6, redundancy=2))
    back_up(backup)
    batches.publish(None, batch)
    world.tend()
    listings = world.service.listings()
    restore(backup, overwrite=True)
    batch.refresh_from_db()
    batches.publish(None, batch)
    world.service.fault = lambda operation: "error_before"
    world.tend()
    assert batch.problem and not holds.of(batch).read
    world.service.fault = None
    world.tend()
    lift(world)
    assert world.service.listings() == listings and batch.reserved == 4 * batch.place_cost
    assert world.work(1).offer["status"] == "finished"


def test_a_reading_that_takes_many_runs_goes_on_where_it_stopped(files, world, monkeypatch):
    batch = world.publish(files.study(6, redundancy=2))
    for number in range(3):
        world.work(number)
    world.tend()
    for number in range(3):
        thank(world, number, 10, number)
    world.settle(2, after=HOUR)
    holds.hold_all(batch.created)
    monkeypatch.setattr("annotation_app.domain.tending.visit.SECONDS_FOR_A_STEP", 0)
    world.tend(after=1)
    assert not holds.of(batch).read
    world.settle(5, after=1)
    assert holds.of(batch).read and holds.of(batch).findings == {}
