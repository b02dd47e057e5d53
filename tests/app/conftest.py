import pytest
from django.test import Client

from annotation_app.domain import accounts
from tests.app.builders import Files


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
