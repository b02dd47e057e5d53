import zipfile

from playwright.sync_api import expect

from tests.live import accessibility_violations


def test_a_release_is_made_downloaded_and_replaced_after_an_erasure(site, page):
    site.study("frozen", "choice", [{"id": n, "text": f"<b>{n}</b>"} for n in range(20)], "--labels", "A,B")
    table = "item,Lee Leaves,stays\n" + "".join(f"{n},{'AB'[n % 2]},{'AB'[n % 2]}\n" for n in range(19))
    site.run("import_answers", "frozen", site.write("frozen.csv", table))
    site.sign_in(page, "releaser")
    page.goto(f"{site.url}/studies/frozen/releases/")
    page.get_by_role("button", name="Make release 1").click()
    with page.expect_download() as bundle:
        page.get_by_role("link", name="Download the bundle").click()
    assert zipfile.ZipFile(bundle.value.path()).read("frozen-v1/gold.jsonl").count(b"\n") == 19
    assert accessibility_violations(page) == []
    page.get_by_role("link", name="Release 1", exact=True).click()
    assert "38 answers from 2 annotators" in page.get_by_label("Methods paragraph").input_value()
    assert accessibility_violations(page) == []

    page.get_by_role("link", name="Erase a person").click()
    page.get_by_label("Name, marketplace ID or pseudonym").fill("Lee Leaves")
    page.get_by_role("button", name="Find").click()
    page.get_by_label("and all their answers").check()
    page.get_by_label("cannot be undone").check()
    assert accessibility_violations(page) == []
    page.get_by_role("button", name="Erase", exact=True).click()
    page.get_by_role("button", name="Make a new release").click()
    expect(page.locator("[data-release='2']")).to_contain_text("Gold for 19 of 20 items")
    expect(page.locator("[data-release='1']")).to_contain_text("withdrawn")
    page.goto(f"{site.url}/studies/frozen/audit/")
    expect(page.locator("tbody tr")).to_have_count(5)
    assert accessibility_violations(page) == []
