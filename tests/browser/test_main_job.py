"""The main job in Chromium, against a real server and worker."""

import json
import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.live import accessibility_violations

LABELS = ["state", "event", "habit"]
# Each sentence, and the labels that the three annotators give it.
VOTES = {
    "The lake is deep.": ["state", "state", "state"],
    "A tile fell.": ["event", "event", "event"],
    "She jogs daily.": ["habit", "habit", "event"],
    "He sneezed 😀.": ["event", "event", "event"],
    "We bake on Fridays.": ["habit", "habit", "habit"],
    "=They own a kiln.": ["habit", "state", "state"],
}
# The lead's decisions on the two disputes. The first overrules the majority.
DECISIONS = {"She jogs daily.": "event", "=They own a kiln.": "state"}


def save_sheet(path):
    """A linguist's sheet: a title above the header, and columns under names of their own."""
    book = openpyxl.Workbook()
    for row in [["Aspect pilot"], [], ["No.", "Gloss", "Beleg"]]:
        book.active.append(row)
    for number, text in enumerate(VOTES, 1):
        book.active.append([number, "a gloss of some length", text])
        book.active.cell(book.active.max_row, 3).data_type = "s"  # or "=…" is saved as a formula
    book.save(path)


def label_everything(page, link, annotator):
    page.goto(link)
    body = page.locator("body")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")
    for _ in VOTES:
        expect(body).to_have_attribute("data-state", "item")
        lease = body.get_attribute("data-lease")
        page.keyboard.press(str(1 + LABELS.index(VOTES[page.locator("#text").inner_text()][annotator])))
        page.keyboard.press("Enter")
        expect(body).not_to_have_attribute("data-lease", lease)
    expect(body).to_have_attribute("data-state", "done")


def test_a_lead_goes_from_an_excel_file_to_a_release_with_three_annotators(site, new_page):
    lead = new_page()
    site.sign_in(lead, "main-job-lead", "lead")
    lead.get_by_role("link", name="New study").click()
    lead.get_by_role("link", name="Choose a label").click()
    lead.get_by_label("Title").fill("Clause types")
    lead.get_by_label("Labels").fill("\n".join(LABELS))
    lead.get_by_role("button", name="Create study").click()

    save_sheet(site.folder / "clauses.xlsx")
    lead.get_by_label("Files", exact=True).set_input_files(site.folder / "clauses.xlsx")
    lead.get_by_role("button", name="Upload").click()
    sample = lead.frame_locator("iframe")
    expect(sample.locator("#text")).to_have_text("a gloss of some length")
    lead.get_by_label("Read Beleg as").select_option("text")
    expect(sample.locator("#text")).to_have_text("The lake is deep.")
    expect(sample.get_by_role("radio")).to_have_count(len(LABELS))
    assert accessibility_violations(lead) == []
    lead.get_by_role("button", name="Import", exact=True).click()
    expect(lead.get_by_text("6 items added")).to_be_visible()

    lead.get_by_role("link", name="Invite annotators").click()
    lead.get_by_label("number of unnamed links").fill("3")
    lead.get_by_role("button", name="Make links").click()
    links = [lead.get_by_label(f"Link for Annotator {n}").input_value() for n in (1, 2, 3)]
    lead.get_by_role("link", name="Overview").click()
    for annotator, link in enumerate(links):
        label_everything(new_page(), link, annotator)

    # Nothing here asks for a refresh. Pairs agree 7/9 of the time, and by chance (5² + 7² + 6²) / 18².
    chance = 110 / 324
    kappa = lead.get_by_role("row", name="Fleiss' κ")
    expect(kappa.get_by_role("cell").first).to_have_text(f"{(7 / 9 - chance) / (1 - chance):.2f}")
    expect(lead.locator("#freshness")).to_contain_text("Up to date")

    lead.get_by_role("link", name="Adjudicate").click()
    for left in ("2 items", "1 item"):
        expect(lead.locator("#backlog")).to_have_text(f"{left} to adjudicate")
        expect(lead.locator("body")).to_have_attribute("data-state", "item")
        lead.keyboard.press(str(1 + LABELS.index(DECISIONS[lead.locator("#text").inner_text()])))
        lead.keyboard.press("Enter")
    lead.get_by_role("link", name="Release the gold").click()
    lead.get_by_role("button", name="Make release 1").click()
    with lead.expect_download() as download:
        lead.get_by_role("link", name="Download the bundle").click()
    assert download.value.suggested_filename == "clause-types-v1.zip"
    with zipfile.ZipFile(download.value.path()) as bundle:
        gold = [json.loads(line) for line in bundle.read("clause-types-v1/gold.jsonl").splitlines()]
        assert "18 answers from 3 annotators" in bundle.read("clause-types-v1/README.md").decode()
    assert [(row["id"], row["text"], row["label"], row["source"]) for row in gold] == [
        (
            str(number),
            text,
            DECISIONS.get(text, votes[0]),
            "adjudicated" if text in DECISIONS else "unanimous",
        )
        for number, (text, votes) in enumerate(VOTES.items(), 1)
    ]


def test_a_lead_builds_a_custom_study_question_by_question(site, page):
    site.sign_in(page, "custom-lead", "lead")
    page.goto(f"{site.url}/new-study/?task=custom")
    page.get_by_label("Title").fill("Built by form")
    for kind, name in [("Scale", "size"), ("Typed phrases", "mistake"), ("Duration bounds", "wait")]:
        page.get_by_role("button", name=f"+ {kind}").click()
        question = page.get_by_role("group", name=kind)
        question.get_by_label("Question", exact=True).fill(f"What {name}?")
        question.get_by_label("Column name").fill(name)
    page.get_by_role("group", name="Typed phrases").get_by_role("button", name="Remove").click()
    assert accessibility_violations(page) == []
    page.get_by_role("button", name="Create study").click()
    page.get_by_role("link", name="Overview").wait_for()
    assert list(site.run("report", "built-by-form")["questions"]) == ["size", "wait"]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_the_leads_pages_are_accessible_and_fit_the_screen(site, new_page, scheme, width):
    slug, page = f"looks-{scheme}", new_page(color_scheme=scheme, viewport={"width": width, "height": 800})
    site.study(
        slug,
        "choice",
        [{"id": n, "text": text} for n, text in enumerate(VOTES)],
        "--labels",
        ",".join(LABELS),
    )
    answers = [{"item": n, "p": p, "q": q, "r": r} for n, (p, q, r) in enumerate(VOTES.values())]
    site.run("import_answers", slug, site.write(f"{slug}-given.jsonl", answers))
    site.run("report", slug)
    page.goto(f"{site.url}/sign-in/")
    assert accessibility_violations(page) == []
    site.sign_in(page, slug)
    tabs = [f"studies/{slug}/{tab}" for tab in ("", "items/", "import/", "people/", "export/", "settings/")]
    for path in ["", "accounts/", "new-study/", *tabs]:
        page.goto(f"{site.url}/{path}")
        assert accessibility_violations(page) == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
