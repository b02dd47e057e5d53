"""The compounds task, completed by keyboard and by touch, and found in the export."""

import csv

from playwright.sync_api import expect

from proxy_tasks.compounds.task import Compounds
from tests.browser.test_annotation_page import PHONE, Annotator

ORDER = ["farmer protest", "glass bottle", "puddle walk", "tool shed"]


def test_compounds_are_accepted_changed_and_dropped_through_to_the_papers_export(site, new_page):
    with (Compounds.folder() / "items.csv").open(encoding="utf-8") as demo:
        items = [row for row in csv.DictReader(demo) if row["text"] in ORDER]
    items[0]["sentence"] += " <b>🚜</b>"
    first, second = site.study("compounds", "compounds", items, config='order = "imported"', annotators=2)
    ada = Annotator(page := new_page(), first["url"])

    expect(ada.text).to_have_text("farmer protest")
    for shown in ("town hall. <b>🚜</b>", "Whoever protests.", "The tenants protested all week."):
        expect(ada.question("frame_element")).to_contain_text(shown)
    assert page.locator(":checked").count() == 0
    ada.press("1 Enter")
    expect(ada.question("type").get_by_role("alert")).to_have_text("This needs an answer.")
    ada.press("1")
    page.keyboard.type("a protest by farmers")
    ada.send("Enter")

    expect(ada.text).to_have_text("glass bottle")
    ada.press("2")
    page.keyboard.type("made of")
    ada.check_accessibility()
    assert sum(ada.script_and_style().values()) < 60_000
    ada.send("Enter 2 Enter")

    expect(ada.text).to_have_text("puddle walk")
    ada.press("0")
    expect(ada.question("type")).to_be_hidden()
    ada.send("Enter")

    expect(ada.text).to_have_text("tool shed")  # Nothing is proposed, so the list is open.
    ada.send("ArrowDown Enter 2 Enter")
    ada.reach("done")
    ada.send("b")
    expect(page.locator(".option:has(:checked)").first).to_contain_text("Material in the frame Buildings")
    ada.send("/ f u n Enter Enter")

    assert [
        (row["w1"], row["FE"].partition(":")[2], row["Type"]) for row in site.export("compounds", "dataset")
    ] == [
        ("farmer", "Protester", "PN"),
        ("glass", "Material", "PD"),
        ("tool", "Function", "PD"),
    ]

    bo = Annotator(phone := new_page(**PHONE), second["url"])
    phone.get_by_text("Choose another element or frame…").tap()
    assert phone.evaluate("document.documentElement.scrollWidth") == 360
    phone.get_by_role("option", name="Issue").tap()
    bo.question("type").get_by_text("A linking verb is left out").tap()
    phone.get_by_role("button", name="Submit").tap()
    expect(bo.text).to_have_text("glass bottle")
    answers = [(row["frame_element"], row["paraphrase"]) for row in site.export("compounds", "answers")]
    assert answers[0] == ("Protest.Protester", "a protest by farmers")
    assert answers[2:] == [("drop", None), ("Buildings.Function", None), ("Protest.Issue", None)]
