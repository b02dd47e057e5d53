import dataclasses
import logging
import socket
import traceback
from concurrent.futures import ThreadPoolExecutor

import httpx
import msgspec
import pytest
from django.http import QueryDict

from annotation_app.forms.settings import StructForm
from annotation_app.recruiters.base import (
    Account,
    Busy,
    MarketError,
    Offering,
    Payment,
    Refused,
    Status,
    Terms,
    Unclear,
)
from annotation_app.recruiters.prolific import Prolific
from annotation_app.recruiters.prolific_draft import ProlificOptions
from proxy_tasks.errors import InputError
from tests.markets.prolific import TOKEN, Reply, running_prolific
from tests.markets.prolific_service import AUTO_APPROVAL, BONUS_DELAY, PARTICIPANT_IP

OPEN, PAUSED, CLOSED = Offering
TERMS = Terms(
    "Senses", "Pick one.", 200, 10, 30, "https://sluice.example/b/1/", "DONE", "BACK", ProlificOptions()
)
REASON = (
    "Both of the instructed attention checks were failed, although the questions said what to choose. " * 2
)


def terms_with(**options):
    return dataclasses.replace(TERMS, options=ProlificOptions(**options))


@pytest.fixture(scope="module")
def running():
    with running_prolific() as stand_in:
        yield stand_in


@pytest.fixture
def site(running):
    running.checks_replies = True
    yield running
    running.reset()


@pytest.fixture
def market(site):
    return Prolific(site.environment)


def publish(market, places=2, terms=TERMS):
    listing = market.create(terms, "batch-1", places)
    market.adjust(terms, listing, places, OPEN)
    return listing


def finish(site, worker="ann"):
    query = site.accept(worker)
    assert site.submit(query)
    return query["SESSION_ID"]


def fail(site, operation, fault):
    site.fault = lambda name: fault if name == operation else None


def just_before(site, operation, event):
    def happen(name):
        if name == operation:
            site.fault = None
            event()

    site.fault = happen


def offered(site):
    (listing,) = site.listings()
    return listing.places, listing.open


@pytest.fixture
def payment(site, market):
    return Payment(publish(market), finish(site), "ann", 150, "Thanks", "bonus-1")


def test_a_participant_arrives_finishes_and_is_paid_what_was_quoted(site, market):
    assert market.account() == Account(10_000_000, "USD")
    listing = publish(market)
    with httpx.Client(base_url=site.origin, trust_env=False) as browser:
        assert "Take part in Senses" in browser.get(site.participant_url("ann")).text
        entry = httpx.URL(browser.get("/take?participant=ann").headers["Location"])
        assert str(entry).startswith(TERMS.entry_url)
        arrival = market.arrival(TERMS, entry.params)
        market.verify(arrival)
        assert market.report(listing) == ([(arrival.assignment, "ann", Status.WORKING)], 1)
        leaving = market.hand_off(TERMS, arrival, worked=True)
        assert "Submission received" in browser.get(leaving["url"]).text
    assert market.report(listing) == ([(arrival.assignment, "ann", Status.SUBMITTED)], 0)
    assert site.rewards() == []
    assert market.approve(arrival.assignment) is Status.APPROVED
    assert site.rewards() == [(arrival.assignment, "ann", 200)]
    assert site.spent() == market.place_cost(TERMS) == 267


def test_the_return_code_asks_for_a_return_and_pays_nothing(site, market):
    listing = publish(market)
    query = site.accept("ann")
    site.submit(query, market.hand_off(TERMS, market.arrival(TERMS, query), worked=False)["code"])
    assert site.service.submissions[query["SESSION_ID"]].return_requested
    site.abandon(query)
    assert market.report(listing).submissions[0].status is Status.LAPSED
    assert site.spent() == 0


def test_only_the_live_service_has_prolifics_completion_page_and_real_money(market):
    live = Prolific({})
    assert (
        live.hand_off(TERMS, None, worked=True)["url"]
        == "https://app.prolific.com/submissions/complete?cc=DONE"
    )
    assert (live.play_money, market.play_money) == (False, True)


@pytest.mark.parametrize("session", [None, "", "{{%SESSION_ID%}}", "../../users/me", "1\n"])
def test_an_arrival_without_ids_is_refused(market, session):
    query = {"PROLIFIC_PID": "ann", "STUDY_ID": "1"} | ({} if session is None else {"SESSION_ID": session})
    with pytest.raises(InputError, match="lacks your Prolific ids"):
        market.arrival(TERMS, query)


@pytest.mark.parametrize("changed", ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID"])
def test_an_arrival_that_prolific_does_not_know_is_refused(site, market, changed):
    publish(market)
    with pytest.raises(InputError, match="no such submission"):
        market.verify(market.arrival(TERMS, site.accept("ann") | {changed: "f" * 24}))


def test_a_visitor_can_come_back_until_the_submission_lapses(site, market):
    publish(market)
    arrival = market.arrival(TERMS, site.accept("ann"))
    for status in ("RESERVED", "ACTIVE", "AWAITING REVIEW", "APPROVED"):
        site.service.submissions[arrival.assignment].status = status
        market.verify(arrival)
    fail(site, "get-submission", "error_before")
    with pytest.raises(Busy):
        market.verify(arrival)
    site.fault = None
    site.service.submissions[arrival.assignment].status = "TIMED-OUT"
    with pytest.raises(InputError, match="timed-out"):
        market.verify(arrival)


def test_screeners_are_looked_up_by_name_and_the_description_stays_text(site, market):
    sent = QueryDict(
        "task-submissions_each=3&task-countries=ireland%0AUnited+Kingdom&task-first_languages=English"
        "&task-least_approval_rate=95&task-desktop=on"
    )
    form = StructForm(market.options_type, sent)
    assert form.is_valid()
    options = msgspec.convert(form.settings(), ProlificOptions)
    terms = dataclasses.replace(TERMS, options=options, description="<b>A</b> & B\r\n\r\nC")
    fields = site.service.studies[market.create(terms, "batch-1", 2)].fields
    assert fields["description"] == "<p>&lt;b&gt;A&lt;/b&gt; &amp; B</p><p>C</p>"
    assert fields["device_compatibility"] == ["desktop"]
    assert fields["filters"] == [
        {"filter_id": "current-country-of-residence", "selected_values": ["7", "0"]},
        {"filter_id": "first-language", "selected_values": ["18"]},
        {"filter_id": "approval_rate", "selected_range": {"lower": 95, "upper": 100}},
    ]


def test_a_misspelt_screener_is_refused_when_the_batch_is_priced(market):
    with pytest.raises(Refused, match="Did you mean “United Kingdom”"):
        market.place_cost(terms_with(countries=["United Kingdon"]))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"minutes_allowed": 28}, "at least 29 minutes"),
        ({"description": " "}, "description"),
        ({"reward": 0}, "reward"),
        ({"return_code": "DONE"}, "must differ"),
        ({"options": ProlificOptions(desktop=False, tablet=False, mobile=False)}, "device"),
    ],
)
def test_terms_that_cannot_work_are_refused(market, change, cause):
    market.check(dataclasses.replace(TERMS, minutes_allowed=29))
    with pytest.raises(InputError, match=cause):
        market.check(dataclasses.replace(TERMS, **change))


@pytest.mark.parametrize(("each", "taken"), [(1, 1), (3, 3), (0, 5)])
def test_one_person_takes_as_many_assignments_as_allowed(site, market, each, taken):
    listing = publish(market, 5, terms_with(submissions_each=each))
    while query := site.accept("ann"):
        site.submit(query)
    assert len(market.report(listing).submissions) == taken


def test_a_fraction_of_a_cent_in_fees_is_rounded_up(site, market):
    site.rewrite = lambda name, reply: {"total_cost": 26_633.0}
    assert market.place_cost(TERMS) == 267


def test_a_draft_whose_reply_was_lost_is_found_again_on_any_page(site, market):
    assert market.find(TERMS, "batch-1") is None
    fail(site, "create-study", "lost")
    with pytest.raises(Unclear):
        market.create(TERMS, "batch-1", 2)
    (made,) = site.service.studies.values()
    for number in range(120):
        site.service.create_study(made.fields | {"internal_name": f"batch-1{number}"})
    site.checks_replies = False
    assert market.find(TERMS, "batch-1") == made.id
    fail(site, "get-project-studies", "empty_page")
    with pytest.raises(Busy):
        market.find(TERMS, "batch-1")


def test_adjusting_twice_writes_once(site, market):
    listing = market.create(TERMS, "batch-1", 1)
    for places, offering, expected in [
        (1, PAUSED, (1, False)),
        (2, OPEN, (2, True)),
        (3, OPEN, (3, True)),
        (4, PAUSED, (3, False)),
        (4, OPEN, (4, True)),
        (5, CLOSED, (4, False)),
    ]:
        market.adjust(TERMS, listing, places, offering)
        site.calls.clear()
        market.adjust(TERMS, listing, places, offering)
        assert site.calls == ["get-study"]
        assert offered(site) == expected


def test_a_full_study_restarts_only_to_offer_new_places(site, market):
    listing = publish(market, 1)
    finish(site)
    for places, offering in [(1, OPEN), (2, PAUSED), (2, CLOSED)]:
        market.adjust(TERMS, listing, places, offering)
        assert offered(site) == (1, False)
    market.adjust(TERMS, listing, 2, OPEN)
    assert offered(site) == (2, True)


def test_a_study_stopped_on_the_website_stays_stopped(site, market):
    listing = publish(market)
    assignment = finish(site)
    site.service.publish_study(listing, {"action": "STOP"})
    with pytest.raises(Refused, match="stopped on Prolific"):
        market.adjust(TERMS, listing, 3, OPEN)
    market.adjust(TERMS, listing, 3, CLOSED)
    assert offered(site) == (2, False)
    assert market.approve(assignment) is Status.APPROVED


def test_a_study_that_fills_while_it_is_closed_is_stopped_once_it_reopens(site, market):
    listing = publish(market, 1)
    query = site.accept("ann")
    just_before(site, "publish-study", lambda: site.submit(query))
    market.adjust(TERMS, listing, 1, CLOSED)
    assert market.reject(query["SESSION_ID"], REASON) is Status.REJECTED
    assert offered(site) == (1, True)
    market.adjust(TERMS, listing, 1, CLOSED)
    assert offered(site) == (1, False)


@pytest.mark.parametrize("status", ["PUBLISHING", "PROCESSING"])
def test_a_study_between_states_is_not_taken_for_closed(site, market, status):
    listing = publish(market)
    site.rewrite = lambda name, reply: reply | {"status": status} if name == "publish-study" else reply
    with pytest.raises(Unclear):
        market.adjust(TERMS, listing, 2, PAUSED)
    site.rewrite = lambda name, reply: reply | {"status": status}
    with pytest.raises(Busy, match=status):
        market.adjust(TERMS, listing, 2, CLOSED)


def test_an_adjustment_that_is_half_done_does_not_claim_to_have_done_nothing(site, market):
    listing = market.create(TERMS, "batch-1", 1)
    site.service.funds = 300
    with pytest.raises(Unclear, match="Insufficient funds"):
        market.adjust(TERMS, listing, 2, OPEN)
    with pytest.raises(Refused, match="Insufficient funds"):
        market.adjust(TERMS, listing, 2, OPEN)
    assert offered(site) == (2, False)


@pytest.mark.parametrize("links", [True, False])
@pytest.mark.parametrize("count", [0, 21, 100, 250])
def test_every_submission_is_read(site, market, count, links):
    listing = publish(market, 250)
    assignments = [finish(site, f"worker{number}") for number in range(count)]
    site.checks_replies = count < 100
    if not links:
        site.rewrite = lambda name, reply: {k: v for k, v in reply.items() if k not in ("_links", "meta")}
    assert [one.assignment for one in market.report(listing).submissions] == assignments


@pytest.mark.parametrize("links", [True, False])
def test_an_empty_page_is_not_taken_for_the_end(site, market, payment, links):
    fail(site, "get-submissions", "empty_page")
    if not links:
        site.rewrite = lambda name, reply: {"results": []} if name == "get-submissions" else reply
    with pytest.raises(Busy):
        market.report(payment.listing)


def test_an_unknown_status_is_neither_paid_nor_given_up(site, market, payment):
    site.checks_replies = False
    site.service.submissions[payment.assignment].status = "PROCESSING"
    assert market.report(payment.listing) == ([(payment.assignment, "ann", Status.WORKING)], 1)
    assert market.approve(payment.assignment) is Status.WORKING
    assert "transition-submission" not in site.calls


def test_approving_again_or_at_once_pays_once(site, market, payment):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(market.approve, [payment.assignment] * 8)) == {Status.APPROVED}
    assert market.reject(payment.assignment, REASON) is Status.APPROVED
    site.advance(AUTO_APPROVAL)
    assert site.rewards() == [(payment.assignment, "ann", 200)]


def test_work_that_is_active_or_timed_out_is_not_reported_as_paid(site, market):
    publish(market)
    assignment = site.accept("ann")["SESSION_ID"]
    assert market.approve(assignment) is Status.WORKING
    site.advance(31 * 60)
    assert market.approve(assignment) is Status.LAPSED
    assert site.rewards() == []


def test_work_returned_during_its_approval_is_not_reported_as_paid(site, market, payment):
    just_before(site, "transition-submission", lambda: site.abandon({"SESSION_ID": payment.assignment}))
    assert market.approve(payment.assignment) is Status.LAPSED


@pytest.mark.parametrize(("status", "error"), [(200, Unclear), (400, Refused)])
def test_an_approval_that_prolific_does_not_show_is_an_error(
    site, market, payment, monkeypatch, status, error
):
    monkeypatch.setattr(
        site.service, "transition_submission", lambda one, _: site.service.get_submission(one)
    )
    site.rewrite = lambda name, r: Reply(400, "") if (name, status) == ("transition-submission", 400) else r
    with pytest.raises(error):
        market.approve(payment.assignment)


def test_a_rejection_needs_a_full_reason_and_is_not_undone_by_approving(site, market, payment):
    with pytest.raises(Refused, match="100 characters"):
        market.reject(payment.assignment, "Too quick." + " " * 100)
    assert market.reject(payment.assignment, REASON) is Status.REJECTED
    assert market.approve(payment.assignment) is Status.REJECTED
    with pytest.raises(Refused, match="website"):
        market.approve(payment.assignment, override=True)
    assert site.rewards() == []


@pytest.mark.parametrize("cents", [1, 29, 100, 150, 123_456])
def test_a_bonus_is_paid_in_the_right_units_and_shows_late(site, market, payment, cents):
    payment = payment._replace(amount=cents)
    ticket = market.prepare_bonus(payment)
    assert site.bonuses() == []
    market.send_bonus(payment, ticket)
    assert site.bonuses() == [(payment.assignment, "ann", cents)]
    assert site.spent() == ticket.cost == market.bonus_cost(cents)
    assert market.count_bonuses(payment) == 0
    site.advance(BONUS_DELAY)
    assert market.count_bonuses(payment) == 1
    assert market.count_bonuses(payment._replace(amount=cents + 1)) == 0


@pytest.mark.parametrize("amount", [15_000, 1.5, None])
def test_a_bonus_that_prolific_reads_differently_gets_no_ticket(site, market, payment, amount):
    site.rewrite = lambda name, reply: reply | {"amount": amount}
    with pytest.raises(Refused, match=r"1\.50"):
        market.prepare_bonus(payment)


@pytest.mark.parametrize(
    ("fault", "error", "paid"),
    [("throttle", Busy, 0), ("error_before", Unclear, 0), ("error_after", Unclear, 1), ("lost", Unclear, 1)],
)
def test_a_bonus_is_sent_once_whatever_goes_wrong(site, market, payment, fault, error, paid):
    ticket = market.prepare_bonus(payment)
    fail(site, "pay-bonus-payments", fault)
    with pytest.raises(error):
        market.send_bonus(payment, ticket)
    assert (site.calls.count("pay-bonus-payments"), len(site.bonuses())) == (1, paid)


@pytest.mark.parametrize("status", [307, 408, 409])
def test_an_odd_reply_to_a_payment_is_unclear_and_not_followed(site, market, payment, status):
    ticket = market.prepare_bonus(payment)
    again = {"Location": f"{market.endpoint}/bulk-bonus-payments/{ticket.id}/pay/"}
    site.rewrite = lambda name, reply: Reply(status, "", again)
    with pytest.raises(Unclear):
        market.send_bonus(payment, ticket)
    assert len(site.bonuses()) == 1


def test_an_unreadable_reply_is_unclear_only_after_a_write(site, market):
    site.rewrite = lambda name, reply: Reply(200, "<html>")
    with pytest.raises(Unclear):
        market.create(TERMS, "batch-1", 1)
    with pytest.raises(Busy):
        market.account()


def test_no_connection_means_that_nothing_was_done(site):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        endpoint = {"SLUICE_PROLIFIC_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}/api/v1"}
        with pytest.raises(Busy, match="could not be reached"):
            Prolific(site.environment | endpoint).create(TERMS, "batch-1", 1)


@pytest.mark.parametrize("token", [TOKEN + "x", TOKEN + "\nx", TOKEN + "é"])
def test_a_wrong_token_is_never_shown(site, caplog, token):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(Refused, match="PROLIFIC_TOKEN") as raised:
        Prolific(site.environment | {"PROLIFIC_TOKEN": token}).account()
    assert TOKEN not in "".join(traceback.format_exception(raised.value)) + caplog.text


def test_a_participants_address_is_never_shown(site, market, payment, caplog):
    caplog.set_level(logging.DEBUG)
    shown = repr(market.report(payment.listing))
    site.rewrite = lambda name, r: {"results": [{"ip": PARTICIPANT_IP}]} if "results" in r else r
    with pytest.raises(MarketError) as raised:
        market.report(payment.listing)
    assert PARTICIPANT_IP not in shown + "".join(traceback.format_exception(raised.value)) + caplog.text


@pytest.mark.parametrize(
    "setting",
    [
        {"PROLIFIC_TOKEN": ""},
        {"PROLIFIC_PROJECT": "My project"},
        {"SLUICE_PROLIFIC_ENDPOINT": "http://prolific.example/api/v1"},
    ],
)
def test_a_missing_or_unsafe_setting_is_named(site, market, setting):
    assert market.missing() == ""
    assert next(iter(setting)) in Prolific(site.environment | setting).missing()


@pytest.mark.parametrize(
    ("method", "path", "body", "breach"),
    [
        ("GET", "/studies/1", None, "no operation"),
        ("PUT", "/studies/1/", {}, "no operation"),
        ("GET", "/submissions/", None, "'study' is a required"),
        ("GET", "/submissions/?study=1&limit=5", None, "'limit' was unexpected"),
        ("POST", "/studies/1/transition/", {"action": "RESUME"}, "'RESUME' is not one of"),
        ("PATCH", "/studies/1/", {"completion_code": "A"}, "'completion_code' was unexpected"),
    ],
)
def test_the_stand_in_fails_a_request_that_breaks_the_description(site, method, path, body, breach):
    with httpx.Client(base_url=f"{site.origin}/api/v1", trust_env=False) as client:
        assert client.request(method, path, json=body).status_code == 400
    with pytest.raises(AssertionError, match=breach):
        site.reset()


def test_the_stand_in_pays_a_repeated_bonus_twice(site, market, payment):
    ticket = market.prepare_bonus(payment)
    market.send_bonus(payment, ticket)
    market.send_bonus(payment, ticket)
    assert len(site.bonuses()) == 2
