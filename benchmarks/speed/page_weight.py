"""What the annotation page loads in Chromium, and how many requests an item takes."""

from urllib.parse import urlsplit

from benchmarks.speed.corpus import LABELS
from benchmarks.speed.driver import say
from benchmarks.speed.sluice import Sluice

ITEMS = 10


def measure(sluice: Sluice) -> list[str]:
    """Return the paths of the page's static files."""
    from playwright.sync_api import sync_playwright

    from tests.conftest import CHROMIUM_FLAGS, chromium_path

    (invitation,), responses = sluice.site.run("invite", sluice.slug, "--count", 1), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium_path(), args=CHROMIUM_FLAGS).new_page()
        page.on("response", lambda response: responses.append(response))
        page.goto(f"{sluice.site.url}/annotate/#{invitation['token']}", wait_until="networkidle")
        sizes = {urlsplit(one.url).path: len(one.body()) for one in responses if "/static/" in one.url}
        responses.clear()
        page.keyboard.press("Escape")
        for _ in range(ITEMS):
            shown = page.locator("#work").inner_text()
            with page.expect_response("**/answer"):
                page.get_by_role("radio", name=LABELS[0]).check(force=True)
                page.keyboard.press("Enter")
            page.wait_for_function("old => document.getElementById('work').innerText != old", arg=shown)
            page.wait_for_timeout(300)
    weight = sum(size for path, size in sizes.items() if path.endswith((".js", ".css")))
    say(
        "The annotation page",
        {"script and style KB": weight / 1000, "requests an item": len(responses) / ITEMS},
    )
    return list(sizes)
