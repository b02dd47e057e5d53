"""The annotation page's work loop: skipping, going back, faults, refusals and having no work."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_annotation_page import PHONE, Annotator

TEXTS = ["The kettle sang.", "Nobody came.", "It rained all week."]
ITEMS = [{"id": str(number), "text": text} for number, text in enumerate(TEXTS)]
LABELS = ("--labels", "happy,sad,neither")
BLOCK_STORAGE = """
for (const [owner, name] of [[window, "localStorage"], [window, "sessionStorage"], [document, "cookie"]]) {
  Object.defineProperty(owner, name, { get() { throw new DOMException("Blocked", "SecurityError"); } });
}
"""


@pytest.fixture(scope="module")
def invitations(site):
    """One study for most tests. A skip moves its item to the end, so they rely on no order."""
    return site.study("page-loop", "choice", ITEMS, *LABELS, "--redundancy", 50, annotators=20)


@pytest.fixture
def invitation(invitations):
    return invitations.pop()


@pytest.fixture
def ada(page, invitation):
    return Annotator(page, invitation["url"])


@pytest.fixture
def stored(site, invitation):
    """The labels that the server holds for this annotator, oldest first."""
    with site.annotator(invitation) as client:
        yield lambda: [row["answer"]["label"] for row in reversed(client.get("recent").json()["answers"])]


@pytest.fixture(scope="module")
def lead_session(site, browser):
    with browser.new_context() as context:
        site.sign_in(context.new_page(), "page-lead")
        return context.storage_state()


@pytest.fixture
def lead(new_page, lead_session):
    return new_page(storage_state=lead_session)


def expect_notice(annotator, words):
    expect(annotator.page.locator("#notice")).to_contain_text(words)


def test_an_item_takes_one_request_and_progress_counts_on(ada, stored):
    requests, count = [], ada.page.locator("#count")
    ada.page.on("request", lambda request: request.url.endswith(".svg") or requests.append(request.url))
    for progress in ("0 done · up to 3 left", "1 done · up to 2 left", "2 done · 1 left"):
        expect(count).to_have_text(progress)
        ada.send("2 Enter Enter")
        expect(ada.page.locator("#saved")).to_have_text("Saved")
    expect(count).to_have_text("3 done")
    assert [url.rpartition("/")[2] for url in requests] == ["answer"] * 3
    assert stored() == ["sad"] * 3


def test_skipping_sends_a_reason_and_no_answer(ada, stored):
    ada.press("1 s Enter")
    seen = {ada.text.text_content()}
    ada.check_accessibility()
    for keys, reason in [("2", "The question doesn’t fit it"), ("s 5 4 Space b s Enter", "4 bs")]:
        with ada.page.expect_request("**/skip") as sent:
            ada.send(keys)
        assert sent.value.post_data_json["reason"] == reason
        seen.add(ada.text.text_content())
    assert seen == set(TEXTS)
    assert stored() == []


def test_going_back_corrects_an_answer_and_keeps_the_one_in_hand(ada, stored):
    first = ada.text.text_content()
    ada.send("1 Enter")
    ada.send("2 Enter")
    in_hand = ada.text.text_content()
    ada.send("3 b")
    expect(ada.page.get_by_label("sad")).to_be_checked()
    ada.check_accessibility()
    ada.send("1 b")
    ada.send("b")
    expect_notice(ada, "cannot go back any further")
    expect(ada.text).to_have_text(first)
    ada.send("2 Enter")
    expect(ada.text).to_have_text(in_hand)
    ada.send("Enter")
    assert stored() == ["sad", "sad", "neither"]

    ada.reach("done")
    ada.check_accessibility()
    ada.send("b")
    ada.send("2 Escape")
    ada.send("b")
    expect(ada.page.get_by_label("neither")).to_be_checked()
    ada.send("1 Enter")
    ada.reach("done")
    assert stored() == ["sad", "sad", "happy"]


def test_an_answer_given_offline_is_sent_when_the_connection_returns(ada, stored):
    ada.page.context.set_offline(True)
    ada.press("2 Enter")
    expect_notice(ada, "Your answer is kept")
    ada.check_accessibility()
    assert stored() == []
    ada.page.context.set_offline(False)
    ada.reach("item")
    expect(ada.page.locator("#notice")).to_be_empty()
    assert stored() == ["sad"]


def test_an_answer_whose_reply_is_lost_counts_once(ada, stored):
    ada.page.route("**/answer", lambda route: route.fetch() and route.fulfill(status=502), times=1)
    ada.send("3 Enter")
    expect(ada.page.locator("#count")).to_contain_text("1 done")
    assert stored() == ["neither"]


def test_a_reload_loses_neither_an_unsent_answer_nor_a_half_entered_one(ada, stored):
    ada.page.route("**/answer", lambda route: route.abort())
    ada.press("2 Enter")
    expect_notice(ada, "Cannot reach the server")
    ada.page.reload()
    expect_notice(ada, "Your answer is kept")
    ada.page.unroute("**/answer")
    ada.reach("item")
    expect(ada.page.locator("#count")).to_have_text("1 done · up to 2 left")
    assert stored() == ["sad"]

    ada.press("3")
    ada.page.reload()
    expect(ada.page.get_by_label("neither")).to_be_checked()


def test_only_the_widgets_in_use_are_fetched_and_a_failed_fetch_is_made_good(ada, stored):
    ada.page.route("**/widgets/search.js", lambda route: route.abort(), times=1)
    ada.page.reload()
    expect_notice(ada, "Cannot reach the server")
    ada.press("r")
    ada.begin()
    ada.send("1 Enter")
    assert stored() == ["happy"]
    assert ada.script_and_style().keys() & {"choice.js", "duration.js", "supersense.js"} == {"choice.js"}


def test_the_page_works_without_cookies_or_storage(page, invitation, stored):
    page.add_init_script(BLOCK_STORAGE)
    ada = Annotator(page, invitation["url"])
    page.route("**/answer", lambda route: route.abort(), times=1)
    ada.send("1 Enter")
    assert stored() == ["happy"]
    assert page.context.cookies() == []


def test_the_second_of_two_tabs_is_told_that_the_first_answer_stands(ada, new_page, invitation, stored):
    other = Annotator(new_page(), invitation["url"])
    ada.send("1 Enter")
    other.send("2 Enter")
    expect_notice(other, "The first answer stands")
    expect(other.text).to_have_text(ada.text.text_content())
    assert stored() == ["happy"]


def test_the_servers_objection_is_shown_at_its_question_and_the_item_stays(ada, stored):
    spoiled = {"lease": ada.body.get_attribute("data-lease"), "answer": {"label": "bored"}}
    ada.page.route("**/answer", lambda route: route.continue_(post_data=spoiled), times=1)
    ada.send("1 Enter")
    expect(ada.question("label").get_by_role("alert")).to_have_text(
        "“bored” is not one of happy, sad, neither"
    )
    ada.send("Enter")
    assert stored() == ["happy"]


def test_a_revoked_link_says_so_and_does_not_claim_to_have_saved(site, ada, invitation, lead):
    lead.goto(f"{site.url}/studies/page-loop/people/")
    lead.get_by_role("link", name=invitation["name"], exact=True).click()
    lead.get_by_role("button", name="Revoke link").click()
    expect(lead.get_by_role("status")).to_contain_text("no longer works")

    ada.send("1 Enter")
    expect_notice(ada, "not saved")
    for _ in range(2):
        ada.reach("refused")
        expect(ada.page.locator("#rest")).to_contain_text("Ask whoever invited you")
        ada.page.reload()


def test_a_link_without_its_token_is_refused(site, new_page):
    page = new_page(**PHONE)
    page.goto(f"{site.url}/annotate/")
    expect(page.locator("#rest")).to_contain_text("Ask whoever invited you")


def test_a_preview_stores_nothing_and_leads_back(site, lead):
    site.study("page-preview", "choice", ITEMS, *LABELS)
    previewer = Annotator(lead, f"{site.url}/studies/page-preview/preview/")
    previewer.send("1 Enter")
    expect(previewer.text).to_have_text(TEXTS[1])
    expect(lead.locator("#saved")).not_to_have_text("Saved")
    previewer.check_accessibility()
    lead.get_by_role("link", name="Back to the study").click()
    expect(lead).to_have_url(f"{site.url}/studies/page-preview/")
    assert lead.evaluate("localStorage.length") == 0
    assert site.export("page-preview", "answers") == []


def test_work_resumes_by_itself_after_a_pause_and_ends_with_the_study(site, page, lead):
    def set_state(button):
        with lead.expect_navigation():
            lead.get_by_role("button", name=button, exact=True).click()

    (invitation,) = site.study("page-pause", "choice", ITEMS, *LABELS)
    lead.goto(f"{site.url}/studies/page-pause/")
    page.clock.install()
    ada = Annotator(page, invitation["url"])
    set_state("Pause")
    ada.send("1 Enter")
    ada.reach("paused")
    set_state("Resume")
    page.clock.fast_forward(10_000)
    ada.reach("item")
    expect(ada.text).to_have_text(TEXTS[1])

    set_state("Close")
    ada.send("b")
    ada.send("2 Enter")
    expect_notice(ada, "can no longer change")
    ada.send("2 Enter")
    ada.reach("closed")
