"""The preposition tasks' widgets: typed and ticked substitutes, neighbours and the supersense picker."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_annotation_page import PHONE, Annotator

TARGETS = [
    {"id": "1", "text": "🌧 <b>Snow</b> fell in March.", "target": "in"},
    {"id": "2", "text": "For weeks it thawed.", "target": "For"},
    {"id": "3", "text": "Ann's sledge broke.", "start": 3, "end": 5},
]
OPTIONS = ["<i>amid</i>", "around", "during", "inside", "over", "throughout", "within"]
NEIGHBORS = [
    {"text": "👩‍👩‍👧 <b>We</b> left at dusk.", "start": 21, "end": 23, "supersense": "Time"},
    {"text": "It lay next to the gate.", "start": 7, "end": 14, "supersense": "Locus"},
]


def annotators(site, task, items, *options, config=""):
    """Gives a function that seats a new annotator, all of whom get the items in the same order."""
    people = site.study(
        f"widget-{task}", task, items, "--redundancy", 20, *options, config=config, annotators=6
    )
    return lambda page: Annotator(page, people.pop()["url"])


@pytest.fixture(scope="module")
def writer(site):
    return annotators(site, "substitute-generation", TARGETS)


@pytest.fixture(scope="module")
def ticker(site):
    config = f'[substitutes]\nin = {OPTIONS}\n"\'s" = ["her"]'
    return annotators(site, "substitute-selection", TARGETS, config=config)


@pytest.fixture(scope="module")
def expert(site):
    return annotators(site, "supersense", TARGETS)


def submit(annotator, path="answer"):
    """The answer that Enter sends, once the server has taken it."""
    with annotator.page.expect_request(f"**/{path}") as sent:
        annotator.send("Enter")
    assert sent.value.response().ok
    return sent.value.post_data_json["answer"]


def refused(annotator, words):
    annotator.press("Enter")
    assert annotator.body.get_attribute("data-state") == "item"
    expect(annotator.page.get_by_role("alert")).to_contain_text(words)


def expect_preview(annotator, sentence):
    expect(annotator.page.locator(".rewritten p:visible")).to_have_text(sentence)


def order(annotator):
    return annotator.page.locator(".option > span").all_text_contents()[:-1]


def check_page(annotator):
    annotator.check_accessibility()
    assert annotator.page.evaluate("document.documentElement.scrollWidth <= visualViewport.width")
    assert sum(annotator.script_and_style().values()) < 60_000


def test_the_sentence_is_rewritten_as_a_substitute_is_typed(page, writer):
    ada = writer(page)
    for typed, sentence in [
        ("during", "🌧 <b>Snow</b> fell during March."),
        ("over many", "Over many weeks it thawed."),
        ("her", "Ann her sledge broke."),
    ]:
        page.keyboard.type(typed)
        expect_preview(ada, sentence)
        expect(page.locator(".rewritten mark:visible")).to_have_text(typed, ignore_case=True)
        assert submit(ada) == {"substitutes": [typed]}


def test_blank_original_and_repeated_substitutes_are_refused_on_the_page(new_page, writer):
    ada = writer(new_page(**PHONE))
    first, second = (ada.page.get_by_label(f"Answer {number}") for number in (1, 2))
    first.fill("  ")
    refused(ada, "needs an answer")
    first.fill(" IN ")
    refused(ada, "“in” is already in the sentence")
    first.fill("all through")
    second.fill("All  through")
    refused(ada, "“all through” is given twice")
    expect(second).to_be_focused()
    check_page(ada)
    ada.tap_option("substitutes", "Nothing fits")
    assert submit(ada) == {"substitutes": []}
    ada.press("0")
    assert submit(ada) == {"substitutes": []}


def test_options_keep_their_order_through_a_reload_and_a_correction(page, ticker):
    ada = ticker(page)
    shown = order(ada)
    assert sorted(shown) == OPTIONS
    expect(page.locator("#questions :checked")).to_have_count(0)
    ada.press("ArrowRight ArrowRight")
    expect_preview(ada, f"🌧 <b>Snow</b> fell {shown[1]} March.")
    ada.press("Space 5 w B y")
    expect_preview(ada, "🌧 <b>Snow</b> fell By March.")

    page.reload()
    ada.begin()
    assert order(ada) == shown
    assert submit(ada) == {"substitutes": [shown[1], shown[4], "by"], "substitutes_shown": shown}
    assert order(ada) == []
    ada.send("Escape b")
    assert order(ada) == shown
    ada.press("2")
    assert submit(ada, "correct") == {"substitutes": [shown[4], "by"], "substitutes_shown": shown}

    ada.press("o v e r")
    assert submit(ada) == {"substitutes": ["over"], "substitutes_shown": []}


def test_each_annotator_gets_an_order_of_their_own(new_page, ticker):
    assert len({tuple(order(ticker(new_page()))) for _ in range(3)}) > 1


def test_nothing_fits_excludes_ticks_and_write_ins(new_page, ticker):
    ada = ticker(new_page(**PHONE))
    own, nothing = ada.page.get_by_label("Answer 1", exact=True), ada.page.get_by_label("Nothing fits")
    ada.tap_option("substitutes", "Nothing fits")
    own.fill("in")
    expect(nothing).not_to_be_checked()
    refused(ada, "already in the sentence")
    ada.page.get_by_role("checkbox", name="during").tap()
    expect_preview(ada, "🌧 <b>Snow</b> fell during March.")
    check_page(ada)
    nothing.tap()
    assert submit(ada)["substitutes"] == []


def test_the_picker_searches_names_and_glosses_and_the_function_follows_the_role(page, expert):
    ada = expert(page)
    refused(ada, "needs an answer")
    page.keyboard.type("something begins")
    names = page.get_by_role("option").locator("b")
    expect(names).to_have_text(["Circumstance", "Temporal", "Time", "StartTime"])
    ada.check_accessibility()
    ada.press("Enter  t i m e Enter")
    assert submit(ada) == {"supersense": "Time|Time"}

    ada.press("d u r Tab ArrowDown Enter")
    assert submit(ada) == {"supersense": "Duration|Interval"}

    ada.press("z z")
    refused(ada, "Pick the scene role from the list")
    ada.send("Escape b")
    expect(page.get_by_role("combobox", name="Function")).to_have_value("Interval")
    ada.press("e x t e n t Enter")
    assert submit(ada, "correct") == {"supersense": "Extent|Interval"}
    expect(page.get_by_role("combobox", name="Scene role")).to_have_value("zz")


def test_the_picker_works_by_touch(new_page, expert):
    ada = expert(new_page(**PHONE))
    options = ada.page.get_by_role("option")
    expect(options).to_have_count(52)
    options.get_by_text("Goal", exact=True).tap()
    ada.page.get_by_role("combobox", name="Function").tap()
    options.get_by_text("Locus", exact=True).tap()
    expect(options.locator("em:not(:empty)")).to_have_text(["function", "role"])
    check_page(ada)
    assert submit(ada) == {"supersense": "Goal|Locus"}


def test_each_item_shows_its_own_neighbours_with_their_prepositions_marked(site, new_page, expert):
    items = [TARGETS[0] | {"neighbors": NEIGHBORS}, TARGETS[1] | {"neighbors": NEIGHBORS[1:]}]
    seat = annotators(site, "neighbor-selection", items, "--reference", "widget-supersense")
    ada = seat(new_page(**PHONE))
    marks = ada.page.locator(".option mark")
    assert sorted(order(ada)) == sorted(neighbor["text"] for neighbor in NEIGHBORS)
    assert sorted(marks.all_text_contents()) == ["at", "next to"]
    check_page(ada)
    ada.page.get_by_label("next to").tap()
    assert submit(ada) == {"neighbor": "2"}
    expect(marks).to_have_text(["next to"])
    ada.send("b")
    expect(marks).to_have_count(2)
    expect(ada.page.get_by_label("next to")).to_be_checked()
    ada.press("0")
    assert submit(ada, "correct") == {"neighbor": "none"}
