from contextlib import ExitStack
from functools import cache

import pytest
from django.test import Client

from annotation_app.domain import accounts, markets
from tests.app.builders import Files
from tests.app.marketplaces import World
from tests.markets.mturk import running_mturk
from tests.markets.prolific import running_prolific


@pytest.fixture(autouse=True)
def _database(transactional_db):
    """Real commits, since jobs and leases depend on them."""


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


@pytest.fixture
def signed_in():
    def sign_in(username, admin=False):
        client = Client()
        client.user = accounts.create_account(username, admin=admin)
        client.force_login(client.user, "django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture(scope="session")
def stand_ins():
    with ExitStack() as running:
        starts = {"mturk": running_mturk, "prolific": running_prolific}
        yield cache(lambda name: running.enter_context(starts[name]()))


@pytest.fixture(params=["mturk", "prolific"])
def world(request, stand_ins, monkeypatch):
    yield World(request.param, stand_ins(request.param), monkeypatch)
    markets.recruiter.cache_clear()
