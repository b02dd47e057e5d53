"""A study's tabs, in the order of the work, and the pages under each."""

from typing import NamedTuple

from django.urls import reverse

from annotation_app.domain.tasks import task_of
from annotation_app.models import Study


class Page(NamedTuple):
    title: str
    url: str


class Navigation(NamedTuple):
    tabs: list[Page]
    """Each leads to the first of its pages."""
    pages: list[Page]
    """Those of the open tab."""
    open_tab: Page | None
    open_page: Page | None


def pages_by_tab(study: Study) -> dict[str, list[Page]]:
    task = task_of(study)
    analyses = [(analysis.title, "analysis", name) for name, analysis in task.analyses().items()]
    actions = [("Actions", "actions")] if task.actions() else []
    routes: dict[str, list[tuple[str, ...]]] = {
        "Overview": [("Overview", "study")],
        "Items": [("Browse", "items"), ("Import", "import")],
        "People": [("Annotators", "people"), ("Quality", "quality"), ("Recruit", "batches")],
        "Results": [("Agreement", "agreement"), *analyses, ("Models", "models")],
        "Gold": [("Adjudicate", "adjudicate"), *actions, ("Releases", "releases"), ("Export", "exports")],
        "Settings": [("General", "settings"), ("Audit log", "audit")],
    }
    return {
        tab: [Page(title, reverse(route, args=[study.slug, *rest])) for title, route, *rest in pages]
        for tab, pages in routes.items()
    }


def navigation(study: Study, path: str) -> Navigation:
    """An item, a batch or a person belongs to the page whose address theirs starts with."""
    tabs = {Page(title, pages[0].url): pages for title, pages in pages_by_tab(study).items()}
    front = study.get_absolute_url()  # Which every address starts with.
    above = [
        (tab, page)
        for tab, pages in tabs.items()
        for page in pages
        if path == page.url or (path.startswith(page.url) and page.url != front)
    ]
    if not above:
        return Navigation(list(tabs), [], None, None)
    tab, page = max(above, key=lambda found: len(found[1].url))
    return Navigation(list(tabs), tabs[tab], tab, page)
