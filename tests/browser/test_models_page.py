import psutil
from playwright.sync_api import expect

from tests.live import accessibility_violations


def test_a_model_is_trained_apart_from_the_worker_and_labels_the_items(site, page):
    items = [{"id": n, "text": f"{['apple', '<b>birch</b>'][n % 2]} n{n}"} for n in range(41)]
    site.study("learner", "choice", items, "--labels", "A,B")
    table = "item,annotator,label\n" + "".join(f"{n},ann,{'AB'[(n + (n == 7)) % 2]}\n" for n in range(40))
    site.run("import_answers", "learner", site.write("learner.csv", table))
    site.sign_in(page, "modeller")
    page.goto(f"{site.url}/studies/learner/models/")
    page.get_by_label("Bag of words").check()
    page.get_by_role("button", name="Train").click()
    page.get_by_role("button", name="Label the items").click(timeout=120_000)
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("link", name="model-labelled items: CSV").click(timeout=120_000)
    assert "40,apple n40,A,model-labelled" in download.value.path().read_text()
    assert accessibility_violations(page) == []

    page.get_by_role("link", name="Bag of words").click()
    expect(page.get_by_role("heading", name="Bag of words: 97.5% right")).to_be_visible()
    expect(page.get_by_role("region", name="Gold that the model doubts")).to_contain_text("<b>birch</b> n7")
    assert accessibility_violations(page) == []
    (worker,) = [one for one in psutil.Process(site.process.pid).children() if "long@%h" in one.cmdline()]
    assert not any("/svm/" in mapped.path for mapped in worker.memory_maps())  # Linear models load it.
