"""A lead publishes, and a worker whose browser refuses all cookies earns one reward."""

import csv
import io
import json

import pytest
from playwright.sync_api import expect

from tests.conftest import CHROMIUM_FLAGS, chromium_path
from tests.live import Site, accessibility_violations
from tests.markets.mturk import running_mturk
from tests.markets.prolific import running_prolific

ITEMS = [
    {
        "id": "p",
        "text": "Cats nap.",
        "use_as": "practice",
        "label": "state",
        "explanation": "It holds of cats at large.",
    },
    {"id": "1", "text": "A tile fell."},
    {"id": "2", "text": "The door opened."},
]
SETTINGS = 'labels = ["event", "state"]\nredundancy = 1\nconsent = "We keep your answers for **research**."'


@pytest.fixture(scope="module")
def markets(tmp_path_factory):
    with running_mturk() as mturk, running_prolific() as prolific:
        site = Site(tmp_path_factory.mktemp("markets"), **mturk.environment, **prolific.environment)
        with site.serving():
            yield site, mturk, prolific


@pytest.fixture
def worker(browser, tmp_path):
    (tmp_path / "Default").mkdir()
    no_cookies = {"profile": {"default_content_setting_values": {"cookies": 2}}}
    (tmp_path / "Default/Preferences").write_text(json.dumps(no_cookies))
    launch = browser.browser_type.launch_persistent_context
    with launch(tmp_path, executable_path=chromium_path(), args=CHROMIUM_FLAGS) as context:
        yield context.pages[0]
        assert context.cookies() == []


def publish(site, lead, slug, where):
    site.study(slug, "choice", ITEMS, config=SETTINGS)
    site.sign_in(lead, slug)
    lead.goto(f"{site.url}/studies/{slug}/batches/")
    lead.get_by_role("link", name=f"Plan a batch: {where}").click()
    typed = {
        "Description": "Event or state?",
        "Items in": "3",
        "Minutes": "2",
        "Reward": "0,50",
        "Budget": "$2",
    }
    for label, text in typed.items():
        lead.get_by_label(label).first.fill(text)
    lead.get_by_role("button", name="See the cost").click()
    expect(lead.locator("main")).to_contain_text("$15.00")
    assert accessibility_violations(lead) == []
    lead.get_by_role("button", name="Publish, and spend up to $2.00").click()
    expect(lead.locator("#status")).to_contain_text("1 of 1 place published")


def work(page):
    body = page.locator("body")
    expect(body).to_have_attribute("data-state", "consent")
    assert body.evaluate("() => { document.cookie = 'a=1'; return document.cookie; }") == ""
    page.get_by_role("button", name="I agree").click()
    page.get_by_role("dialog").get_by_role("button", name="Continue").click()
    for item in ITEMS:
        expect(page.locator("#text")).to_have_text(item["text"])
        expect(body).to_have_attribute("data-state", "item")
        page.get_by_text("event", exact=True).click()
        page.get_by_role("button", name="Submit").click()
        if "use_as" in item:
            expect(page.locator("#feedback")).to_contain_text("state" + item["explanation"])
            page.get_by_role("button", name="Continue").click()
    expect(body).to_have_attribute("data-state", "finished")


def rewards(site, lead, slug):
    expect(lead.get_by_role("region", name="Assignments")).to_contain_text("approved")
    assert accessibility_violations(lead) == []
    assert [row["label"] for row in site.export(slug, "answers")] == ["event", "event"]
    ledger = lead.request.get(f"{site.url}/studies/{slug}/batches/ledger.csv").body().decode("utf-8-sig")
    return [
        (row["worker"], row["paid"]) for row in csv.DictReader(io.StringIO(ledger)) if row["kind"] == "reward"
    ]


def test_a_hit_is_previewed_accepted_completed_and_paid_in_the_sandboxs_frame(markets, page, worker):
    site, mturk, _ = markets
    publish(site, page, "hits", "Mechanical Turk sandbox")
    worker.goto(f"{mturk.url}/?worker=AWORKER1")
    worker.get_by_role("link", name="Preview").click()
    frame = worker.frame_locator("iframe")
    expect(frame.locator("body")).to_have_attribute("data-state", "preview")
    worker.get_by_role("button", name="Accept").click()
    work(frame)
    worker.reload()
    frame.get_by_role("button", name="Submit the HIT").click()
    expect(frame.get_by_text("HIT submitted")).to_be_visible()
    assert rewards(site, page, "hits") == [("AWORKER1", "0.50")] and len(mturk.rewards()) == 1


def test_a_participant_comes_from_prolific_and_goes_back_with_the_code(markets, page, worker):
    site, _, prolific = markets
    publish(site, page, "participants", "Prolific")
    worker.goto(prolific.participant_url("a" * 24))
    worker.get_by_role("link", name="Take part").click()
    work(worker)
    assert accessibility_violations(worker) == []
    worker.get_by_role("link", name="Continue to").click()
    expect(worker.get_by_role("heading")).to_have_text("Submission received")
    assert rewards(site, page, "participants") == [("a" * 24, "0.50")] and len(prolific.rewards()) == 1
