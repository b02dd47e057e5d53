"""The Mechanical Turk client, through real boto3, against the sandbox."""

import itertools
import traceback
from dataclasses import replace

import pytest

from annotation_app.recruiters.base import (
    Arrival,
    Busy,
    Offering,
    Payment,
    Refused,
    Status,
    Submission,
    Unclear,
)
from annotation_app.recruiters.mturk import MTurk, MTurkOptions, Sandbox
from annotation_app.sandbox import requester
from annotation_app.sandbox.refusal import Refusal
from annotation_app.sandbox.reply import Reply, api_reply
from annotation_app.sandbox.state import Worker
from proxy_tasks.errors import InputError
from tests.markets.mturk import DAY, TERMS, FaultyHandler, running_mturk
from tests.services import free_port


def terms_with(**options):
    return replace(TERMS, options=MTurkOptions(**options))


def failing(operation, fault, times=1):
    left = iter(range(times))
    return lambda called: fault if called == operation and next(left, None) is not None else None


@pytest.fixture(scope="module")
def running():
    with running_mturk() as stand_in:
        yield stand_in


@pytest.fixture
def service(running):
    running.reset()
    return running


@pytest.fixture
def mturk(service):
    return MTurk(service.environment)


@pytest.fixture
def bonus(service, mturk):
    """A bonus for work that has been submitted."""
    listing = mturk.create(TERMS, "batch-1", 3)
    query = service.accept("AONE")
    service.submit(query)
    return Payment(listing, query["assignmentId"], "AONE", 35, "Thank you", "bonus-1")


def test_a_hit_is_published_worked_collected_and_paid_with_its_fee(service, mturk):
    listing = mturk.create(TERMS, "batch-1", 2)
    assert service.listings() == [(listing, 2, TERMS.entry_url, True, "batch-1")]
    assert mturk.account() == (10_000_00 - 120, "USD")
    query = service.accept("AONE")
    arrival = mturk.arrival(TERMS, query)
    assert arrival == (listing, query["assignmentId"], "AONE")
    mturk.verify(arrival)
    assert mturk.report(listing) == ([], 1)
    service.submit(query)
    assert mturk.report(listing) == ([Submission(arrival.assignment, "AONE", Status.SUBMITTED)], 0)
    assert mturk.approve(arrival.assignment) == Status.APPROVED
    assert service.rewards() == [(arrival.assignment, "AONE", 50)]
    assert service.spent() == mturk.place_cost(TERMS) == 60


@pytest.mark.parametrize(
    ("reward", "masters", "cost"),
    [(1, False, 2), (7, False, 8), (8, False, 10), (1005, False, 1206), (10, True, 13), (9, True, 11)],
)
def test_fees_round_half_up_and_match_what_is_charged(service, mturk, reward, masters, cost):
    terms = replace(terms_with(masters=masters), reward=reward)
    service.state.workers["AONE"] = Worker(masters=True)
    mturk.create(terms, "batch-1", 9)
    service.submit(query := service.accept("AONE"))
    mturk.approve(query["assignmentId"])
    assert mturk.place_cost(terms) == service.spent() == cost


def test_a_hit_never_gets_the_ten_places_that_double_the_fee(service, mturk):
    listing = mturk.create(TERMS, "batch-1", 9)
    with pytest.raises(Refused, match="at most 9"):
        mturk.create(TERMS, "batch-2", 10)
    with pytest.raises(Refused, match="at most 9"):
        mturk.adjust(TERMS, listing, 10, Offering.OPEN)
    assert [one.places for one in service.listings()] == [9]


@pytest.mark.parametrize(
    ("options", "outsider"),
    [
        ({}, Worker(approval_rate=94)),
        ({}, Worker(approved=99)),
        ({"countries": "us; gb,CA"}, Worker(country="FR")),
        ({"masters": True}, Worker()),
        ({"adult_content": True}, Worker(adult_content=False)),
    ],
)
def test_qualifications_keep_others_out(service, mturk, options, outsider):
    service.state.workers |= {"AOUT": outsider, "AIN": Worker("GB", 95, 100, masters=True)}
    mturk.create(terms_with(**options), "batch-1", 2)
    assert service.accept("AOUT") is None
    assert service.accept("AIN")


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        (replace(TERMS, title="x" * 129), "title of 1 to 128"),
        (replace(TERMS, description=" "), "description"),
        (replace(TERMS, reward=0), "at least"),
        (replace(TERMS, minutes_allowed=0), "a minute"),
        (replace(TERMS, entry_url="http://sluice.example.org/work/"), "HTTPS"),
        (terms_with(countries="UK"), "GB"),
        (terms_with(countries="US, Canada"), "CANADA"),
        (terms_with(least_approved=5), "100% approved"),
    ],
)
def test_terms_that_would_be_refused_are_explained_beforehand(service, mturk, terms, message):
    mturk.check(TERMS)
    mturk.check(replace(TERMS, entry_url="http://127.0.0.1:8000/work/"))
    with pytest.raises(InputError, match=message):
        mturk.check(terms)
    assert service.calls == []


@pytest.mark.parametrize(
    "query",
    [
        {},
        {"assignmentId": "3A", "hitId": "3H"},
        {"assignmentId": "debug1", "hitId": "debug2", "workerId": "debug3"},
        {"assignmentId": "3A\n", "hitId": "3H", "workerId": "AONE"},
    ],
)
def test_an_arrival_without_real_ids_is_refused_and_a_preview_is_not(mturk, query):
    with pytest.raises(InputError, match="could not be paid"):
        mturk.arrival(TERMS, query)
    assert mturk.arrival(TERMS, query | {"assignmentId": "ASSIGNMENT_ID_NOT_AVAILABLE"}) is None


def test_invented_ids_fail_where_nobody_holds_a_place(mturk, bonus):
    mturk.verify(Arrival(bonus.listing, bonus.assignment, "AONE"))
    for ids in [
        ("3H", "3A", "AONE"),
        (bonus.listing, "3A", "AONE"),
        (bonus.listing, bonus.assignment, "ATWO"),
    ]:
        with pytest.raises(InputError, match="Accept it"):
            mturk.verify(Arrival(*ids))


def test_the_form_has_a_second_field_and_ignores_where_the_address_would_send_it(service, mturk):
    query = {"assignmentId": "3A", "hitId": "3H", "workerId": "AONE", "turkSubmitTo": "https://other.example"}
    arrival = mturk.arrival(TERMS, query)
    assert mturk.hand_off(TERMS, arrival, worked=True)["form"] == {
        "action": f"{service.url}/mturk/externalSubmit",
        "fields": {"assignmentId": "3A", "completion_code": "DONE1234"},
    }
    assert mturk.frames() == [service.url]
    assert mturk.hand_off(TERMS, arrival, worked=False).keys() == {"advice"}


@pytest.mark.parametrize(
    ("fault", "error", "made"),
    [("throttle", Busy, 0), ("error_before", Unclear, 0), ("error_after", Unclear, 1), ("lost", Unclear, 1)],
)
def test_a_failed_create_is_sent_once_and_can_be_found_or_repeated(service, mturk, fault, error, made):
    service.fault = failing("CreateHITWithHITType", fault)
    with pytest.raises(error):
        mturk.create(TERMS, "batch-1", 3)
    assert service.calls.count("CreateHITWithHITType") == 1
    assert len(service.listings()) == made == bool(mturk.find(TERMS, "batch-1"))
    listing = mturk.create(TERMS, "batch-1", 3)
    assert [one.id for one in service.listings()] == [listing]


def test_a_repeated_create_that_cannot_find_its_hit_does_not_claim_that_none_exists(service, mturk):
    mturk.create(TERMS, "batch-1", 3)
    service.fault = failing("ListHITs", "throttle")
    with pytest.raises(Unclear):
        mturk.create(TERMS, "batch-1", 3)


def test_a_throttled_publish_of_over_a_hundred_hits_resumes_without_duplicates(service, mturk):
    faults = itertools.cycle([None] * 20 + ["throttle", None, None, "lost", "empty_page"])
    service.fault = lambda operation: next(faults)
    references, interruptions = [f"batch-{n}" for n in range(105)], 0
    waiting = list(references)
    while waiting:
        try:
            mturk.create(TERMS, waiting[0], 1)
            del waiting[0]
        except (Busy, Unclear):
            interruptions += 1
    assert interruptions > 10
    assert [one.reference for one in service.listings()] == references
    service.fault = failing("ListHITs", "empty_page", 3)
    assert mturk.find(TERMS, "batch-104") == service.listings()[-1].id


def test_endless_empty_pages_are_not_taken_for_an_empty_list(service, mturk, bonus):
    service.fault = lambda operation: "empty_page"
    with pytest.raises(Busy, match="empty pages"):
        mturk.report(bonus.listing)


def test_adjusting_extends_once_pauses_and_reopens_by_the_services_clock(service, mturk):
    listing = mturk.create(TERMS, "batch-1", 2)
    service.fault = failing("CreateAdditionalAssignmentsForHIT", "lost")
    with pytest.raises(Unclear):
        mturk.adjust(TERMS, listing, 5, Offering.OPEN)
    mturk.adjust(TERMS, listing, 5, Offering.OPEN)
    query = service.accept("AONE")
    mturk.adjust(TERMS, listing, 3, Offering.PAUSED)
    assert (service.listings()[0].places, service.accept("ATWO")) == (5, None)
    assert mturk.report(listing).in_progress == 1 and service.submit(query)
    service.advance(10 * DAY)
    for _ in range(5):
        mturk.adjust(TERMS, listing, 5, Offering.OPEN)
        service.advance(DAY)
        assert service.listings()[0].open
    service.advance(3 * DAY)
    assert not service.listings()[0].open


@pytest.mark.parametrize(("rival", "total"), [(4, 6), (6, 6), (8, 8)])
def test_two_extensions_at_once_do_not_add_up(service, mturk, rival, total):
    listing = mturk.create(TERMS, "batch-1", 2)

    def overtake(operation):
        if operation == "CreateAdditionalAssignmentsForHIT":
            service.fault = None
            mturk.adjust(TERMS, listing, rival, Offering.OPEN)

    service.fault = overtake
    mturk.adjust(TERMS, listing, 6, Offering.OPEN)
    assert service.listings()[0].places == total


def test_a_hit_is_stopped_even_without_funds_to_extend_it(service, mturk):
    listing = mturk.create(TERMS, "batch-1", 2)
    service.state.funds = 0
    with pytest.raises(Unclear, match="in part"):
        mturk.adjust(TERMS, listing, 3, Offering.CLOSED)
    assert not service.listings()[0].open
    with pytest.raises(Refused, match=r"insufficient funds for this transaction\.$"):
        mturk.adjust(TERMS, listing, 3, Offering.CLOSED)


def test_work_that_is_not_listed_yet_still_counts_as_in_progress(mturk, bonus, monkeypatch):
    monkeypatch.setitem(requester.OPERATIONS, "ListAssignmentsForHIT", lambda *_: {"Assignments": []})
    assert mturk.report(bonus.listing) == ([], 1)


def test_deciding_again_pays_once_and_tells_the_truth(service, mturk, bonus):
    service.fault = failing("ApproveAssignment", "lost")
    with pytest.raises(Unclear):
        mturk.approve(bonus.assignment)
    assert mturk.approve(bonus.assignment) == mturk.reject(bonus.assignment, "Blank") == Status.APPROVED
    assert service.spent() == 60


def test_a_rejection_stands_until_it_is_overridden(service, mturk, bonus):
    with pytest.raises(Refused, match="reason"):
        mturk.reject(bonus.assignment, "x" * 1025)
    assert mturk.reject(bonus.assignment, "All\r\nblank\x07") == mturk.approve(bonus.assignment) == "rejected"
    assert (service.state.assignments[bonus.assignment].feedback, service.spent()) == ("All blank", 0)
    assert mturk.approve(bonus.assignment, override=True) == Status.APPROVED
    assert service.spent() == 60


def test_an_approval_without_funds_is_refused_and_stays_unpaid(service, mturk, bonus):
    service.state.funds = 0
    with pytest.raises(Refused, match="funds"):
        mturk.approve(bonus.assignment)
    assert mturk.report(bonus.listing).submissions[0].status == Status.SUBMITTED


def test_undecided_work_is_paid_after_the_days_to_decide(service, mturk, bonus):
    service.advance(7 * DAY - 60)
    assert service.rewards() == []
    service.advance(120)
    assert mturk.reject(bonus.assignment, "Too late") == Status.APPROVED


@pytest.mark.parametrize(("fault", "paid"), [("error_before", 0), ("error_after", 1), ("lost", 1)])
def test_an_unclear_bonus_can_be_counted_and_is_never_paid_twice(service, mturk, bonus, fault, paid):
    other = bonus._replace(reference="bonus-10")
    mturk.send_bonus(other, mturk.prepare_bonus(other))
    ticket = mturk.prepare_bonus(bonus)
    service.fault = failing("SendBonus", fault)
    with pytest.raises(Unclear):
        mturk.send_bonus(bonus, ticket)
    assert mturk.count_bonuses(bonus) == paid
    service.advance(2 * DAY)
    mturk.send_bonus(bonus, ticket)
    assert service.bonuses() == [(bonus.assignment, "AONE", 35)] * 2
    assert service.spent() == 2 * ticket.cost == 84


def test_a_bonus_that_is_paid_but_not_yet_listed_is_not_called_refused(service, mturk, bonus, monkeypatch):
    monkeypatch.setitem(requester.OPERATIONS, "ListBonusPayments", lambda *_: {"BonusPayments": []})
    ticket = mturk.prepare_bonus(bonus)
    mturk.send_bonus(bonus, ticket)
    with pytest.raises(Unclear):
        mturk.send_bonus(bonus, ticket)
    assert len(service.bonuses()) == 1


def test_payments_wait_until_the_service_knows_of_the_work(service, mturk):
    listing = mturk.create(TERMS, "batch-1", 1)
    query = service.accept("AONE")
    early = Payment(listing, query["assignmentId"], "AONE", 10, "Thanks", "bonus-1")
    with pytest.raises(Busy, match="submitted yet"):
        mturk.prepare_bonus(early)
    with pytest.raises(Busy, match="submitted yet"):
        mturk.approve(early.assignment)
    service.submit(query)
    mturk.send_bonus(early, mturk.prepare_bonus(early))
    assert service.spent() == 12


def test_a_reused_assignment_id_belongs_to_whoever_submitted_it(service, mturk):
    listing = mturk.create(TERMS, "batch-1", 1)
    first = service.accept("AONE")
    service.advance(31 * 60)
    second = service.accept("ATWO")
    assert first["assignmentId"] == second["assignmentId"]
    assert not service.submit(first) and service.submit(second)
    assert [one.worker for one in mturk.report(listing).submissions] == ["ATWO"]
    with pytest.raises(Refused, match="Another worker"):
        mturk.prepare_bonus(Payment(listing, first["assignmentId"], "AONE", 10, "Thanks", "bonus-1"))


def test_a_block_keeps_a_worker_out_until_it_is_lifted(service, mturk):
    mturk.create(TERMS, "batch-1", 1)
    mturk.block("AONE", "A script")
    assert service.accept("AONE") is None
    mturk.unblock("AONE")
    assert service.accept("AONE")


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Reply(200, {"Content-Type": "text/html"}, b"<p>Welcome</p>"), Unclear),
        (Reply(302, {"Location": "/"}), Unclear),
        (Reply(504, {}, b"<html><body>Gateway timeout</body></html>"), Unclear),
        (api_reply({"__type": "ServiceFault"}, 400), Unclear),
        (Reply(429, {}), Busy),
        (Reply(404, {}, b"Not found"), Refused),
    ],
)
def test_odd_replies_never_count_as_success_and_leave_no_read_unclear(mturk, monkeypatch, reply, error):
    monkeypatch.setattr(FaultyHandler, "answer_requester", lambda *_: reply)
    with pytest.raises(error):
        mturk.approve("3A")
    with pytest.raises(Refused if error is Refused else Busy):
        mturk.account()


def test_a_write_that_never_connected_is_busy(service):
    with pytest.raises(Busy, match="Nothing answers"):
        Sandbox({"SLUICE_SANDBOX_URL": f"http://127.0.0.1:{free_port()}"}).approve("3A")


@pytest.mark.parametrize("kind", ["RequestError", "InvalidSignatureException"])
def test_credentials_stay_out_of_errors(service, mturk, monkeypatch, kind):
    def quote_them(*_):
        raise Refusal("Not with dummy-key-id and dummy-secret-key.", kind=kind)

    monkeypatch.setitem(requester.OPERATIONS, "GetAccountBalance", quote_them)
    with pytest.raises(Refused) as raised:
        mturk.account()
    assert "dummy" not in "".join(traceback.format_exception(raised.value))


def test_the_sandbox_signs_with_dummies_and_ignores_the_machines_aws_settings(service, monkeypatch):
    signatures, answer = [], FaultyHandler.answer_requester

    def record(handler, *request):
        signatures.append(handler.headers["Authorization"])
        return answer(handler, *request)

    monkeypatch.setattr(FaultyHandler, "answer_requester", record)
    monkeypatch.setenv("AWS_PROFILE", "absent")
    monkeypatch.setenv("AWS_USE_FIPS_ENDPOINT", "true")
    sandbox = Sandbox(service.environment)
    assert sandbox.account().balance == 10_000_00 and sandbox.play_money
    assert "Credential=play-money-key/" in signatures[0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"SLUICE_MTURK_ENDPOINT": ""}, "closed Mechanical Turk on 2026-09-30"),
        ({"SLUICE_MTURK_ENDPOINT": "http://user:word@localhost:1"}, "no path"),
        ({"SLUICE_MTURK_ENDPOINT": "localhost:1"}, "https://"),
        ({"AWS_SECRET_ACCESS_KEY": " "}, "AWS_SECRET_ACCESS_KEY"),
    ],
)
def test_nothing_is_called_without_an_endpoint_and_credentials(service, changes, message):
    mturk = MTurk(service.environment | changes)
    assert message in mturk.missing()
    with pytest.raises(Refused, match=message):
        mturk.account()
    assert service.calls == []
