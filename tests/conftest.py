"""Fixtures for the whole suite. It runs on SQLite, or on PostgreSQL if SLUICE_TEST_DATABASE=postgres."""

import os
import shutil

import pytest

from tests import services
from tests.live import Site
from tests.needs import need

ON_POSTGRES = os.environ.get("SLUICE_TEST_DATABASE") == "postgres"
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
]


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and every process must give a test the same name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def postgres():
    """Makes an empty database on a private PostgreSQL server, and returns its URL."""
    with services.postgres() as new_database:
        yield new_database


@pytest.fixture(scope="session")
def redis_url():
    with services.redis() as url:
        yield url


@pytest.fixture(scope="session")
def own_redis():
    """For the shared site alone, whose workers would take another site's messages."""
    with services.redis_server() as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    if ON_POSTGRES:
        services.point_django_at(request.getfixturevalue("postgres")())


@pytest.fixture(scope="session")
def site(request, tmp_path_factory):
    """A running `sluice serve`, shared by all tests: give each study its own name."""
    addresses = {}
    if ON_POSTGRES:
        addresses["DATABASE_URL"] = request.getfixturevalue("postgres")()
        addresses["REDIS_URL"] = request.getfixturevalue("own_redis").url
    with Site(tmp_path_factory.mktemp("site"), **addresses).serving() as running:
        yield running


def chromium_path():
    names = [os.environ.get("SLUICE_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return need(
        next(filter(None, map(shutil.which, names)), None), "Chromium (on PATH, or in SLUICE_CHROMIUM)"
    )


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = chromium_path()
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser):
    """Opens a page with its own cookies and storage. A script error or a breach of the CSP fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    contexts, errors = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()
