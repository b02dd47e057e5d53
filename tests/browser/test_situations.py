"""Both situation entity tasks in Chromium, by keyboard, through to an export. The answers are simulated."""

from playwright.sync_api import expect

from tests.browser.test_annotation_page import PHONE, Annotator

STORY = [f"Wave number {number} broke on the shingle." for number in range(1, 30)]
CLAUSE_IN_VIEW = """() => {
  const pane = document.querySelector("#text").getBoundingClientRect();
  return [...document.querySelectorAll(".clause")].map((mark) => mark.getBoundingClientRect())
    .every(({ top, bottom }) => pane.top <= top && bottom <= pane.bottom);
}"""


def check_page(annotator):
    annotator.page.wait_for_function(CLAUSE_IN_VIEW)
    annotator.check_accessibility()
    assert annotator.page.evaluate("document.documentElement.scrollWidth <= visualViewport.width")
    assert sum(annotator.script_and_style().values()) < 60_000


def test_clauses_are_typed_within_their_document(site, page):
    items = [
        {"id": "1", "text": "<b>Ann</b> knew", "before": " ".join(STORY), "after": "that gulls steal."},
        {"id": "2", "text": "that gulls steal.", "main_verb": "steal", "main_referent": "gulls"},
    ]
    (invitation,) = site.study("page-situations", "situations", items)
    ada = Annotator(page, invitation["url"])
    expect(page.locator(".clause")).to_have_text("<b>Ann</b> knew")
    expect(ada.text).to_contain_text("shingle. <b>Ann</b> knew that gulls steal.")
    check_page(ada)
    assert ada.text.evaluate("pane => pane.scrollTop") > 0
    ada.send("1 Enter")
    expect(page.locator(".verb")).to_have_text("steal")
    ada.send("4 1 2 2 2 Enter")
    ada.reach("done")

    columns = ("situation_type", "abstract_entity", "genericity", "aspectual_class", "habituality")
    assert [[row[column] for column in columns] for row in site.export("page-situations", "gold")] == [
        ["STATE", None, None, None, None],
        ["GENERIC_SENTENCE", "FACT", "GENERIC", "DYNAMIC", "HABITUAL"],
    ]


def test_plain_questions_appear_only_when_they_apply(site, new_page):
    clauses = ["“Is it far?”", "Ann asked.", "Gulls steal."]
    items = [{"id": str(n), "document": "shore", "text": text} for n, text in enumerate(clauses)]
    (invitation,) = site.study("page-features", "situation-features", items)
    ada = Annotator(new_page(**PHONE), invitation["url"])
    shown = ada.page.locator("fieldset:visible")
    expect(shown).to_have_count(1)

    ada.press("1 1 1")
    expect(shown).to_have_count(4)
    check_page(ada)
    ada.press("ArrowUp ArrowUp ArrowUp 2")  # A change of mind drops the answers that no longer apply.
    expect(shown).to_have_count(1)
    ada.send("Enter")

    ada.press("1 1 1 Enter")
    expect(ada.question("reporting")).to_contain_text("This needs an answer")
    ada.send("y Enter")
    ada.send("1 2 1 n Enter")
    ada.reach("done")
    ada.send("b")
    expect(shown).to_have_count(4)
    ada.send("1 2 2 Enter")

    gold = site.export("page-features", "gold")
    assert [(row["situation_type"], row["genericity"]) for row in gold] == [
        ("QUESTION", None),
        ("REPORT", "NON-GENERIC"),
        ("GENERIC_SENTENCE", "GENERIC"),
    ]
