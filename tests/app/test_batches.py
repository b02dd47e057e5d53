"""A batch's life on each marketplace. Workers and their answers are simulated."""

import csv
import io
from decimal import Decimal

import pytest
from django.test import Client

from annotation_app.domain import accounts, batches, ledger, markets, payments, studies, wages
from annotation_app.models import Answer, Assignment, Bonus, Item, Lease
from proxy_tasks.errors import InputError
from tests.app.builders import rows
from tests.app.marketplaces import HOUR, PLAN, Worker, join, on_mturk, on_prolific


def places(world):
    return sum(listing.places for listing in world.service.listings())


def test_a_batch_buys_the_answers_pays_for_them_and_closes_by_itself(files, world):
    study = files.study(6, redundancy=2)
    batch = world.publish(study)
    assert (places(world), batch.reserved, batch.spent) == (4, 4 * batch.place_cost, 0)
    for number in range(4):
        assert world.work(number).offer["status"] == "finished"
    world.settle()
    assert len(rows(study, "answers")) == 12
    assert world.paid("reward") == sorted(world.service.rewards()) and len(world.paid("reward")) == 4
    assert (batch.state, batch.reserved, batch.spent, batch.due) == ("closed", 0, world.service.spent(), None)


def test_the_quote_gives_the_cost_with_fees_and_the_hourly_pay(files, world):
    quote = batches.quote(None, world.draft(files.study(30, redundancy=2)))
    each = {"mturk": 72, "prolific": 80}[world.name]
    assert (quote.assignments, quote.cost, quote.hourly, quote.obstacles) == (20, 20 * each, 1800, [])
    assert world.service.listings() == []


def test_someone_whose_items_run_out_is_paid_in_full_and_someone_with_none_is_asked_to_return(files, world):
    world.publish(files.study(4, redundancy=1))
    first, second = world.arrive(1), world.arrive(2)
    first.finish()
    assert second.finish() == ["4"] and "counts in full" in second.offer["reason"]
    world.service.abandon(first.query)
    idle = world.arrive(3)
    assert idle.finish() == [] and idle.offer["status"] == "done" and "return" in idle.offer["exit"]["advice"]
    assert "form" not in idle.offer["exit"] and idle.offer["exit"].get("code") != world.batch.completion_code
    world.service.submit(second.query)
    world.tend()
    assert [amount for _, _, amount in world.service.rewards()] == [60]


def test_the_way_out_is_shown_again_after_a_reload(files, world):
    world.publish(files.study(3, redundancy=1))
    worker = world.work(1, submit=False)
    again = Worker(world.batch, worker.query)
    assert again.next() is None and again.offer["exit"] == worker.offer["exit"]
    if world.name == "mturk":
        assert worker.offer["exit"]["form"]["fields"].keys() > {"assignmentId"}


def test_arriving_without_ids_or_with_invented_ones_is_refused_and_stores_nothing(files, world):
    world.publish(files.study())
    real = world.service.accept(world.worker_id(1))
    invented = dict.fromkeys(real, world.worker_id(9))
    for query, cause in (({}, "could not be paid"), (invented, "does not belong")):
        response = join(world.batch, query)
        assert response.status_code == 400 and cause in response.json()["detail"]
    assert not Assignment.objects.exists()


@on_mturk
def test_a_preview_reserves_nothing_and_shows_no_check(files, world):
    study = files.study(0)
    files.load(study, "items", "id,text,use_as,label\nc,check,check,B\n1,real,,\n")
    batch = world.publish(study)
    preview = join(batch, {"assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE"}).json()["preview"]
    assert (
        preview["item"]["text"] == "real" and not Lease.objects.exists() and not Assignment.objects.exists()
    )


@on_mturk
def test_only_the_workers_page_can_be_framed_and_only_by_the_marketplace(files, world):
    batch = world.publish(files.study())
    policy = Client().get(f"/join/{batch.key}/")["Content-Security-Policy"]
    assert policy.endswith(f"form-action {world.service.url}; frame-ancestors {world.service.url}")
    for path in ("/annotate/", "/sign-in/", "/join/unknown/"):
        assert Client().get(path)["Content-Security-Policy"].endswith("frame-ancestors 'none'")


@on_mturk
def test_two_workers_with_one_assignment_id_are_kept_apart(files, world):
    study = files.study(3, redundancy=1)
    world.publish(study)
    first = world.work(1, "A", submit=False)
    world.service.abandon(first.query)
    second = world.arrive(2)
    assert second.query["assignmentId"] == first.query["assignmentId"]
    files.load(study, "items", "id,text\n4,4\n")
    second.finish("B")
    world.service.submit(second.query)
    world.tend()
    assert [worker for _, worker, _ in world.paid("reward")] == ["AWORKER2"]
    assert list(payments.stranded(world.batch)) == [world.assignment(1)]
    assert [row["label"] for row in rows(study, "answers")] == ["B"]


@on_mturk
def test_one_worker_with_two_hits_open_gets_different_items_in_each(files, world):
    world.publish(files.study(6, redundancy=1))
    tabs = world.arrive(1), world.arrive(1)
    assert [tab.next() for tab in tabs] == ["1", "2"]
    assert [tab.finish() for tab in tabs] == [["1", "3", "4"], ["2", "5", "6"]]


def test_nothing_is_paid_until_the_marketplace_has_the_submission(files, world):
    world.publish(files.study(3, redundancy=1))
    worker = world.work(1, submit=False)
    world.tend()
    with pytest.raises(InputError, match="once the assignment is approved"):
        payments.add_bonus(None, world.assignment(1), 50, "Thanks", "request1")
    assert (world.assignment(1).state, world.batch.state, world.batch.spent) == ("finished", "open", 0)
    world.service.submit(worker.query)
    world.tend(3)
    assert world.assignment(1).state == "approved"


def test_finished_work_that_timed_out_stays_visibly_unpaid_until_a_lead_pays_it(files, world, signed_in):
    study = files.study(6, redundancy=1)
    batch = world.publish(study)
    world.work(1, submit=False)
    world.settle(2, HOUR)
    lapsed = world.assignment(1)
    assert (lapsed.state, batch.spent, rows(study, "answers")) == ("lapsed", 0, [])
    assert "They are unpaid" in signed_in("admin", True).get(batch.get_absolute_url()).text
    if world.name == "mturk":  # It pays a bonus only with approved work.
        with pytest.raises(InputError, match="only after"):
            payments.compensate(None, lapsed)
        world.arrive(2)  # Who takes the lapsed place.
        world.work(1)
        world.tend()
    payments.compensate(None, lapsed)
    with pytest.raises(InputError, match="not waiting"):
        payments.compensate(None, lapsed)
    world.settle(3, 600)
    assert [amount for _, _, amount in world.service.bonuses()] == [60] and not payments.stranded(batch)
    assert {"1", "2", "3"} <= {row["item"] for row in rows(study, "answers")}


def compensated_and_then_submitted(files, world):
    world.publish(files.study(6, redundancy=1))
    worker = world.work(1, submit=False)
    world.settle(2, HOUR)
    payments.compensate(None, world.assignment(1))
    world.settle(3, 600)
    submission = world.service.service.submissions[worker.query["SESSION_ID"]]
    submission.status = "ACTIVE"  # Let back in, which the stand-in has no call for.
    world.service.submit(worker.query)
    world.settle(2, 600)
    assert world.assignment(1).state == "submitted"
    return submission


@on_prolific
def test_work_that_was_paid_as_a_bonus_is_not_approved_as_well(files, world, signed_in):
    compensated_and_then_submitted(files, world)
    late = world.assignment(1)
    with pytest.raises(InputError, match="twice"):
        payments.approve(None, late)
    lead, address = signed_in("admin", True), world.batch.get_absolute_url()
    assert "you have paid as a bonus" in lead.get(address).text
    page = lead.get(f"{address}assignments/{late.id}/").text
    assert "will not approve it too" in page and 'value="approve"' not in page
    world.settle(2, 600)
    assert (len(world.service.bonuses()), world.service.rewards()) == (1, [])


@on_prolific
def test_a_doubtful_bonus_is_not_sent_again_for_work_that_has_been_approved_since(files, world):
    submission = compensated_and_then_submitted(files, world)
    submission.status = "APPROVED"
    world.settle(2, 600)
    Bonus.objects.update(state="unknown")
    with pytest.raises(InputError, match="approved since"):
        payments.resolve(None, Bonus.objects.get(), "resend")


@on_mturk
def test_a_worker_who_takes_their_lapsed_hit_again_can_submit_it(files, world):
    study = files.study(3, redundancy=1)
    world.publish(study)
    first = world.work(1, submit=False)
    world.settle(2, HOUR)
    again = world.arrive(1)
    world.tend()
    assert again.query == first.query and again.finish() == [] and "form" in again.offer["exit"]
    world.service.submit(again.query)
    world.tend()
    assert len(world.paid("reward")) == 1 and len(rows(study, "answers")) == 3


def test_when_everyone_fails_top_ups_stop_at_the_budget_and_all_are_paid(files, world):
    study = files.study(0, redundancy=1)
    files.load(study, "items", "id,text,use_as,label\nt,t,test,B\n1,1,,\n2,2,,\n")
    batch = world.publish(study, budget=330)
    for number in range(10):
        if worker := world.arrive(number):
            assert worker.finish("A") == ["t"] and "entry test" in worker.offer["reason"]
            world.service.submit(worker.query)
        world.settle(1)
    assert len(world.service.rewards()) == places(world) == 4
    assert batch.state == "closed" and batch.spent == world.service.spent() <= 330


def test_closing_lets_people_finish_and_then_frees_the_rest(files, world):
    batch = world.publish(files.study(9, redundancy=1))
    worker = world.arrive(1)
    worker.next()
    batches.set_state(None, batch, "closed")
    world.settle(3)
    assert batch.state == "closing" and not world.arrive(2)
    worker.finish()
    world.service.submit(worker.query)
    world.settle(4, HOUR)
    assert (batch.state, batch.reserved, batch.spent) == ("closed", 0, batch.place_cost)


def test_pausing_the_batch_or_its_study_takes_the_places_off_offer(files, world):
    study = files.study()
    batch = world.publish(study)
    for pause, resume in (
        (lambda: batches.set_state(None, batch, "paused"), lambda: batches.set_state(None, batch, "open")),
        (lambda: studies.set_state(study, "paused"), lambda: studies.set_state(study, "open")),
    ):
        for change, is_open in ((pause, False), (resume, True)):
            change()
            world.tend()
            assert {listing.open for listing in world.service.listings()} == {is_open}


@on_prolific
def test_a_pause_made_on_prolific_is_not_overruled_by_a_top_up(files, world):
    study = files.study(3, redundancy=1)
    batch = world.publish(study)
    (theirs,) = world.service.service.studies.values()
    theirs.state = "PAUSED"
    files.load(study, "items", "id,text\n4,4\n5,5\n6,6\n")
    world.settle(2)
    assert (theirs.state, theirs.places) == ("PAUSED", 1) and "paused on Prolific" in batch.problem
    for state in ("paused", "open"):
        batches.set_state(None, batch, state)
        world.tend()
    assert (theirs.state, theirs.places, batch.problem) == ("ACTIVE", 2, "")


def test_unfinished_work_waits_for_a_lead_and_a_rejection_reopens_its_items(files, world):
    study = files.study(3, redundancy=1)
    batch = world.publish(study)
    worker = world.arrive(1)
    worker.next()
    worker.answer()
    world.service.submit(worker.query)
    world.settle(2)
    assert list(payments.to_review(batch)) == [world.assignment(1)] and not world.service.rewards()
    payments.reject(None, world.assignment(1), "You left after the first of three items. " * 3)
    world.settle(2)
    assert world.assignment(1).state == "rejected" and Item.objects.filter(free=1).count() == 3
    assert Answer.objects.count() == 1 and world.work(2).offer["status"] == "finished"


@on_mturk
def test_a_rejection_can_be_overridden_even_after_closing(files, world):
    study = files.study(3, redundancy=1)
    batch = world.publish(study, approves_finished=False)
    world.work(1)
    world.tend()
    payments.reject(None, world.assignment(1), "A mistake.")
    batches.set_state(None, batch, "closed")
    world.settle()
    assert (batch.state, batch.spent, batch.reserved) == ("closed", 0, 0)
    for _ in range(2):
        payments.approve(None, world.assignment(1))
    world.settle(2)
    assert (batch.spent, batch.reserved, len(world.service.rewards()), len(rows(study, "answers"))) == (
        72,
        0,
        1,
        3,
    )


@on_mturk
def test_a_block_keeps_a_worker_from_the_hits(files, world):
    world.publish(files.study(9, redundancy=1))
    world.work(1)
    for blocked in (True, False):
        payments.set_blocked(None, world.assignment(1), blocked)
        assert bool(world.service.accept("AWORKER1")) != blocked


@on_mturk
def test_a_publish_that_is_throttled_half_way_resumes_without_duplicates(files, world):
    world.service.fault = lambda name: "throttle" if len(world.service.listings()) == 15 else None
    batch = world.publish(files.study(120, redundancy=1), budget=10_000)
    assert places(world) == 15 and batch.problem
    world.service.fault = None
    world.settle(2)
    assert len({listing.reference for listing in world.service.listings()}) == places(world) == 40
    assert not batch.problem


def approved_batch(files, world, seconds=(120,)):
    batch = world.publish(files.study(3, redundancy=len(seconds)))
    for number, taken in enumerate(seconds):
        worker = world.arrive(number)
        world.wait(taken)
        worker.finish()
        world.service.submit(worker.query)
    world.tend()
    return batch


def test_a_bonus_form_sent_twice_pays_once_and_none_passes_the_budget(files, world):
    batch = approved_batch(files, world)
    for _ in range(2):
        payments.add_bonus(None, world.assignment(0), 150, "Well done", "request1")
    with pytest.raises(InputError, match="Raise the budget"):
        payments.add_bonus(None, world.assignment(0), 4500, "Too much", "request2")
    world.settle(3, 600)
    assert world.paid("bonus") == world.service.bonuses() and len(world.paid("bonus")) == 1
    assert (batch.spent, batch.reserved) == (world.service.spent(), 0)


def test_a_bonus_whose_outcome_is_unknown_waits_for_a_person(files, world):
    batch = approved_batch(files, world)
    payments.add_bonus(None, world.assignment(0), 150, "Well done", "request1")
    world.service.fault = lambda name: "error_before" if name in ("SendBonus", "pay-bonus-payments") else None
    world.tend()
    world.service.fault = None
    world.settle(3, HOUR)
    assert (Bonus.objects.get().state, payments.count_waiting(batch), world.service.bonuses()) == (
        "unknown",
        1,
        [],
    )
    payments.resolve(None, Bonus.objects.get(), "resend")
    world.settle(2, HOUR)
    assert Bonus.objects.get().state == "paid" and len(world.service.bonuses()) == 1


def test_one_step_raises_the_measured_pay_to_a_wage_and_a_second_adds_nothing(files, world):
    batch = approved_batch(files, world, seconds=(300, 360, 1200))
    assert wages.hourly(wages.earnings(batch.assignments.all())) == pytest.approx(600, abs=2)
    cost = sum(bonus.cost for bonus in payments.wage_bonuses(batch, 1500))
    with pytest.raises(InputError, match="changed"):
        payments.pay_wage(None, batch, 1500, cost - 1)
    assert [payments.pay_wage(None, batch, 1500, cost) for _ in range(2)] == [3, 0]
    world.settle(3, 600)
    assert [amount for _, _, amount in world.service.bonuses()] == [91] * 3
    assert 1500 <= wages.hourly(wages.earnings(batch.assignments.all())) <= 1512


def test_the_ledger_adds_up_exactly_and_no_page_shows_a_credential(files, world, signed_in):
    batch, admin = approved_batch(files, world), signed_in("admin", True)
    world.settle()
    content = b"".join(admin.get("/studies/study/batches/ledger.csv").streaming_content).decode("utf-8-sig")
    entries = list(csv.DictReader(io.StringIO(content)))
    totals = [sum(Decimal(entry[name]) for entry in entries) for name in ledger.AMOUNTS]
    assert totals == [50, 0, Decimal("0.60"), Decimal(batch.place_cost - 60) / 100]
    here = batch.get_absolute_url()
    paths = [
        "/studies/study/batches/",
        here,
        f"{here}assignments/{world.assignment(0).id}/",
        f"{here}wage?target=40",
    ]
    shown = content + "".join(admin.get(path).text for path in paths)
    secrets = [
        value for name, value in world.service.environment.items() if "SECRET" in name or "TOKEN" in name
    ]
    assert world.worker_id(0) in content and secrets and not any(secret in shown for secret in secrets)
    assert world.worker_id(0) not in str(rows(batch.study, "answers"))


@on_mturk
def test_a_lead_spends_only_once_an_admin_allows_it(files, world, signed_in):
    lead = signed_in("lead")
    batch = world.draft(files.study(leads=[lead.user]))
    for allowed, state in ((False, "draft"), (True, "open")):
        accounts.allow_spending(None, lead.user, allowed)
        for _ in range(2):
            lead.post(f"{batch.get_absolute_url()}act", {"action": "publish"})
        batch.refresh_from_db()
        assert batch.state == state
    assert batch.budget == PLAN["budget"]


@on_mturk
@pytest.mark.parametrize(
    "address", ["", "http://sluice.example.org", "https://192.168.1.5", "https://lab.local"]
)
def test_publishing_from_an_address_that_workers_cannot_reach_is_refused(files, world, settings, address):
    batch = world.draft(files.study())
    settings.PUBLIC_URL, batch.endpoint = address, "https://turk.example.org"
    assert "reach this site" in batches.unreachable(batch)
    settings.PUBLIC_URL = "https://sluice.example.org"
    assert not batches.unreachable(batch)


@on_mturk
def test_a_batch_never_follows_the_settings_to_another_service(files, world, monkeypatch):
    batch = world.publish(files.study())
    monkeypatch.setenv("SLUICE_MTURK_ENDPOINT", "http://127.0.0.1:9")
    markets.recruiter.cache_clear()
    world.tend()
    assert "the settings now name" in batch.problem


def test_a_link_lets_in_no_more_than_its_cap_and_lists_who_finished(files, settings):
    study = files.study(6, redundancy=1)
    plan = batches.Plan(**PLAN, most_arrivals=2, options={"id_parameter": "id", "code": "THANKS"})
    batch = batches.save_draft(study, "link", plan)
    with pytest.raises(InputError, match="Nobody else can reach"):
        batches.publish(None, batch)
    settings.PUBLIC_URL = "https://sluice.example.org"
    batches.publish(None, batch)
    first, _ = Worker(batch, {"id": "p1"}), Worker(batch, {"id": "p2"})
    assert "places" in join(batch, {"id": "p3"}).json()["detail"]
    assert len(first.finish()) == 3 and first.offer["exit"]["code"] == "THANKS"
    assert Worker(batch, {"id": "p1"}).finish() == []
    assert [(entry.kind, entry.worker) for entry in ledger.of_study(study)] == [("credit", "p1")]
