"""What the annotation page shows of a text, and what it makes of keys, drags and typed durations."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_annotation_page import PHONE, Annotator

LEAD_INS = [
    "😀 ",
    "👩‍👩‍👧‍👦 🇳🇴 cafe\u0301 ",
    "Two  spaces,\ta tab and\r\na new line, then the ",
    "שלום עולם مرحبا ",
    '<img src=x onerror="document.title=1"> <b>&amp;</b> {target} ',
]
QUESTIONS = """
instructions = "Be **brief**. <i>Plain.</i>"

[[questions]]
kind = "judgement"
name = "real"
prompt = "Is {target} real, {constructor} <b>or not</b>?"

[[questions]]
kind = "duration"
name = "stay"
prompt = "For how long?"
required = false
"""


@pytest.fixture(scope="module")
def invitations(site):
    items = [
        {"id": str(n), "text": f"{lead}<cat> sat.", "target": "<cat>"} for n, lead in enumerate(LEAD_INS)
    ]
    return site.study("page-input", "custom", items, "--redundancy", 50, config=QUESTIONS, annotators=20)


@pytest.fixture
def url(invitations):
    return invitations.pop()["url"]


@pytest.fixture
def ada(page, url):
    return Annotator(page, url)


def test_the_text_is_shown_exactly_with_the_right_word_marked(ada):
    for lead in LEAD_INS:
        shown = ada.text.evaluate("text => [...text.childNodes].map(n => [n.nodeName, n.textContent])")
        assert shown == [["#text", lead], ["MARK", "<cat>"], ["#text", " sat."]]
        expect(ada.text).to_have_css("white-space", "pre-wrap")
        expect(ada.text).to_have_css("direction", "rtl" if lead.startswith("שלום") else "ltr")
        ada.send("1 Enter")
    ada.reach("done")


def test_markup_and_unknown_braces_in_a_prompt_stay_text(ada):
    expect(ada.question("real").locator("legend")).to_have_text("Is <cat> real, {constructor} <b>or not</b>?")


def test_the_questions_stay_put_from_item_to_item(ada):
    tops = set()
    for _ in LEAD_INS:
        tops.add(ada.question("real").bounding_box()["y"])
        ada.send("1 Enter")
    assert len(tops) == 1


def test_instructions_are_one_key_away_and_keys_do_not_reach_behind_them(ada):
    ada.press("? 3")
    expect(ada.page.get_by_role("dialog").locator("strong")).to_have_text("brief")
    ada.check_accessibility()
    ada.press("Enter")
    expect(ada.page.get_by_role("dialog")).to_have_count(0)
    expect(ada.page.get_by_role("slider")).to_have_attribute("aria-valuetext", "Not answered")
    expect(ada.page.get_by_role("slider")).to_be_focused()


def test_an_untouched_item_is_not_sent(ada):
    ada.press("Enter")
    expect(ada.question("real").get_by_role("alert")).to_have_text("This needs an answer.")
    assert ada.body.get_attribute("data-state") == "item"


def test_held_keys_do_not_answer_the_next_item(ada):
    for key in ("1", "Enter"):
        ada.page.keyboard.down(key)
    expect(ada.text).to_contain_text("🇳🇴")
    ada.reach("item")
    for key in ("1", "Enter"):
        ada.page.keyboard.down(key)
    expect(ada.page.get_by_role("slider")).to_have_attribute("aria-valuetext", "Not answered")
    expect(ada.page.locator("#count")).to_contain_text("1 done")


def test_keys_pressed_as_an_item_arrives_do_not_answer_it(page, url):
    page.clock.install(time=0)
    ada = Annotator(page, url)
    page.clock.pause_at(3600)
    ada.press("1 Enter")
    expect(ada.text).to_contain_text("🇳🇴")
    ada.press("1 Enter")
    page.clock.resume()
    ada.reach("item")
    expect(ada.text).to_contain_text("🇳🇴")
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "Not answered")


def test_a_slider_follows_arrows_and_drags_and_has_no_neutral_stop(ada):
    slider, mouse = ada.page.get_by_role("slider"), ada.page.mouse
    for key, words in [
        ("ArrowRight", "Yes, not at all confident"),
        ("ArrowLeft", "No, not at all confident"),
        ("Backspace", "Not answered"),
        ("ArrowLeft", "No, not at all confident"),
    ]:
        ada.press(key)
        expect(slider).to_have_attribute("aria-valuetext", words)
    box = slider.bounding_box()
    mouse.move(box["x"] + 30, box["y"] + 18)
    mouse.down()
    mouse.move(box["x"] + box["width"] + 50, box["y"] + 18, steps=4)
    expect(slider).to_have_attribute("aria-valuetext", "Yes, totally confident")


def test_a_finger_scrolling_over_a_slider_does_not_set_it(new_page, url):
    page = Annotator(new_page(**PHONE), url).page
    slider, device = page.get_by_role("slider"), page.context.new_cdp_session(page)
    box = slider.bounding_box()

    def swipe(right, down):
        for step in range(6):
            point = {"x": box["x"] + 20 + right * step, "y": box["y"] + 18 + down * step}
            kind = "touchMove" if step else "touchStart"
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe(right=2, down=20)
    expect(slider).to_have_attribute("aria-valuetext", "Not answered")
    swipe(right=58, down=2)
    expect(slider).to_have_attribute("aria-valuetext", "Yes, totally confident")


def test_typed_durations_are_sent_in_one_spelling(ada):
    for typed, canonical in [
        (("an hour", "1.5 HRS"), ("1 hour", "1.5 hours")),
        (("60s", "1 min"), ("60 seconds", "1 minute")),
        (("half a day", "1,000,000 y"), ("0.5 days", "1000000 years")),
    ]:
        ada.press("1")
        for label, words in zip(("At least", "At most"), typed, strict=True):
            ada.page.get_by_label(label).fill(words)
        expect(ada.page.locator(".timeline i")).to_be_visible()
        with ada.page.expect_request("**/answer") as sent:
            ada.send("Enter")
        answer = sent.value.post_data_json["answer"]
        assert (answer["stay_lower"], answer["stay_upper"]) == canonical
        assert sent.value.response().ok


def test_a_doubtful_duration_is_refused_on_the_page(ada):
    ada.press("1")
    ada.page.get_by_label("At most").fill("2 days")
    for lower, complaint in [
        ("3 m", "Minutes or months?"),
        ("3", "Add a unit"),
        ("0 days", "more than zero"),
        ("-1 day", "a number and a unit"),
        ("1000001 years", "at most 1,000,000 years"),
        ("49 hours", "cannot be longer"),
    ]:
        ada.page.get_by_label("At least").fill(lower)
        ada.press("Enter")
        assert ada.body.get_attribute("data-state") == "item"
        expect(ada.question("stay").get_by_role("alert")).to_contain_text(complaint)


def test_letter_keys_type_in_a_field_until_escape_leaves_it(ada):
    ada.press("1 ?")
    expect(ada.page.get_by_role("dialog", name="Instructions")).to_be_visible()
    ada.press("Escape Escape 5 s")
    expect(ada.page.get_by_label("At least")).to_have_value("5s")
    ada.press("Escape s")
    expect(ada.page.get_by_role("dialog", name="Why skip this one?")).to_be_visible()
