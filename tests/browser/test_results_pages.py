"""The tasks' results pages in Chromium, on the demo's simulated answers."""

import pytest
from playwright.sync_api import expect

from proxy_tasks.registry import configure
from tests.live import accessibility_violations

TASKS = ("possession", "genericity-arguments")
CHARTS_LOADED = "[...document.images].every((image) => image.complete && image.naturalWidth > 0)"


@pytest.fixture(scope="module")
def signed_in(site, browser):
    """The cookies of an admin, once a study for each task has been scored."""
    for name in TASKS:
        folder, slug = configure(name, {}).folder(), f"results-{name}"
        site.run("create_study", slug, "--task", name)
        site.run("import_items", slug, folder / "items.csv")
        site.run("import_answers", slug, folder / "simulated_answers.csv")
        site.run("report", slug)
    with browser.new_context() as context:
        site.sign_in(context.new_page(), "results-reader")
        return context.storage_state()


def test_cut_offs_move_without_a_reload_or_losing_focus_and_are_saved(site, new_page, signed_in):
    page = new_page(storage_state=signed_in)
    page.goto(f"{site.url}/studies/results-possession/results/durations/")
    page.evaluate("window.neverReloaded = true")
    figures, slider = page.locator(".finding"), page.get_by_role("slider", name="Medium from")
    typed = page.get_by_role("textbox", name="Long from")

    slider.press("ArrowRight")
    slider.press("ArrowRight")
    expect(figures).to_contain_text("Short, under 12 hours")
    expect(slider).to_be_focused()

    typed.fill("3 ye")
    expect(page.get_by_role("alert")).to_contain_text("not a length of time")
    expect(figures).to_contain_text("Short, under 12 hours")
    page.keyboard.type("ars")
    page.keyboard.press("Enter")
    expect(figures).to_contain_text("Long, from 3 years")
    expect(typed).to_be_focused()

    page.get_by_role("link", name="Try the paper's").click()
    expect(typed).to_have_value("10 months")
    assert page.evaluate("window.neverReloaded")

    typed.fill("500 years")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    assert {row["duration"] for row in site.export("results-possession", "gold")} == {"short", "medium", None}


def test_a_choice_redraws_the_chart_which_downloads_as_svg(site, new_page, signed_in):
    page = new_page(storage_state=signed_in)
    page.goto(f"{site.url}/studies/results-possession/results/breakdown/")
    page.get_by_label("Break down by").select_option("possessor")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download SVG: Duration by possessor").click()
    assert download.value.suggested_filename == "results-possession-duration-by-possessor-simulated.svg"
    assert ">(the author)</text>" in download.value.path().read_text("utf-8")


def test_a_table_downloads_for_the_question_that_is_chosen(site, new_page, signed_in):
    page = new_page(storage_state=signed_in)
    page.goto(f"{site.url}/studies/results-possession/")
    page.get_by_role("navigation", name="Study").get_by_role("link", name="Results").click()
    page.get_by_role("combobox", name="Question").select_option("co_possession")
    expect(page.locator(".finding")).to_contain_text("on co_possession")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV: Confusion matrix").click()
    assert download.value.path().read_text("utf-8").startswith("Label,yes,no")


def test_a_refused_change_leads_to_a_copy_that_fills_in_the_background(site, new_page, signed_in):
    site.study("to-copy", "choice", [{"id": 1, "text": "one"}], "--labels", "A,B")
    site.run("import_answers", "to-copy", site.write("to-copy.csv", "item,annotator,label\n1,p,A\n"))
    page = new_page(storage_state=signed_in)
    page.goto(f"{site.url}/studies/to-copy/settings/")
    page.get_by_label("Labels").fill("A\nB\nC")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was saved")
    assert accessibility_violations(page) == []
    page.get_by_role("button", name="Copy the study with these changes").click()
    expect(page.get_by_text("Copied from to-copy: 1 item added")).to_be_visible()
    assert set(site.run("report", "to-copy-2")["questions"]["label"]["per_label"]) == {"A", "B", "C"}


@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (360, "dark")])
@pytest.mark.parametrize("task", TASKS)
def test_every_page_is_accessible_and_fits_the_screen(site, new_page, signed_in, task, width, scheme):
    page = new_page(storage_state=signed_in, viewport={"width": width, "height": 800}, color_scheme=scheme)
    for name in ["agreement", *(f"results/{name}" for name in configure(task, {}).analyses())]:
        page.goto(f"{site.url}/studies/results-{task}/{name}/")
        assert page.locator("figure img").count(), name
        assert page.evaluate(CHARTS_LOADED), name
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        assert accessibility_violations(page) == [], name
