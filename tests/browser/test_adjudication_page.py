"""Two leads adjudicating from the keyboard, and mending an item."""

from playwright.sync_api import expect

from tests.live import accessibility_violations

VOTES = {"A three-way tie": "ABC", "<b>Two against one</b>": "AAB", "Also disputed": "BBC", "Agreed": "CCC"}


def settled_on(page, text):
    expect(page.locator("#text")).to_have_text(text)
    expect(page.locator("body")).to_have_attribute("data-state", "item")


def test_two_leads_share_the_queue_and_never_overwrite_each_other_unseen(site, new_page):
    items = [{"id": n, "text": text} for n, text in enumerate(VOTES)]
    site.study("disputes", "choice", items, "--labels", "A,B,C")
    answers = [{"item": n, "p": p, "q": q, "r": r} for n, (p, q, r) in enumerate(VOTES.values())]
    site.run("import_answers", "disputes", site.write("disputes-given.jsonl", answers))
    ana, ben = new_page(), new_page(color_scheme="dark", viewport={"width": 360, "height": 800})
    for name, page in (("adjudicator-ana", ana), ("adjudicator-ben", ben)):
        site.sign_in(page, name)
        page.goto(f"{site.url}/studies/disputes/adjudicate/")
        expect(page.locator("body")).to_have_attribute("data-state", "item")
    settled_on(ana, "A three-way tie")
    his = ben.locator("#text").inner_text()
    (other,) = {*VOTES} - {"A three-way tie", "Agreed", his}
    assert accessibility_violations(ben) == [] and ben.evaluate("document.documentElement.scrollWidth") <= 360

    ana.keyboard.type("2mA sure thing\n")
    settled_on(ana, other)
    ana.keyboard.press("u")
    settled_on(ana, "A three-way tie")
    expect(ana.get_by_label("Note")).to_have_value("A sure thing")
    ana.keyboard.type("3\n")
    settled_on(ana, other)
    ana.keyboard.press("a")
    expect(ana.get_by_role("radio", checked=True)).to_have_count(1)
    ana.keyboard.press("Enter")
    expect(ana.get_by_text("Other leads have the remaining items open")).to_be_visible()

    ana.get_by_role("link", name="The whole queue").click()
    ana.get_by_role("link", name=his).click()
    ana.get_by_role("link", name="Decide").click()
    settled_on(ana, his)
    expect(ana.get_by_text("adjudicator-ben has this item open too")).to_be_visible()
    ana.keyboard.type("1\n")
    expect(ana.get_by_text("decided that label is A")).to_be_visible()
    ben.keyboard.type("3\n")
    expect(ben.get_by_text("Nothing was saved")).to_be_visible()
    expect(ben.get_by_text("adjudicator-ana decided on A")).to_be_visible()

    assert accessibility_violations(ana) == []
    ana.get_by_role("link", name="Fix").click()
    ana.get_by_label("Text", exact=True).fill("Mended")
    ana.get_by_label("Yes, the meaning is the same").check()
    ana.get_by_role("button", name="Save the fix").click()
    expect(ana.get_by_text("fixed it, and kept its answers")).to_be_visible()
    gold = {row["text"]: (row["label"], row["source"]) for row in site.export("disputes", "gold")}
    assert gold == {
        "A three-way tie": ("C", "adjudicated"),
        other: (VOTES[other][0], "adjudicated"),
        "Mended": ("A", "adjudicated"),
        "Agreed": ("C", "unanimous"),
    }
