"""A real Turkle on a loopback port. It pins its own Django, so it lives in a virtual environment apart."""

import os
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.needs import ROOT, need
from tests.services import free_port, listens, running, wait_until

USER, PASSWORD = "worker-one", "a test password"
# Turkle's package is a Django app without a project. This one module is its settings and its addresses.
PROJECT = """
SECRET_KEY, DEBUG, USE_TZ = "for tests", True, True
ROOT_URLCONF, STATIC_URL, LOGIN_URL = __name__, "/static/", "login"
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "turkle.sqlite3"}}
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
TURKLE_AUTO_ACCEPT_DEFAULT = True
INSTALLED_APPS = [
    *(f"django.contrib.{app}" for app in "admin auth contenttypes messages sessions staticfiles".split()),
    *"guardian djaa_list_filter2 rest_framework rest_framework.authtoken turkle turkle.api".split(),
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
processors = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
    "turkle.utils.turkle_vars",
]
engine = "django.template.backends.django.DjangoTemplates"
TEMPLATES = [{"BACKEND": engine, "APP_DIRS": True, "OPTIONS": {"context_processors": processors}}]


def __getattr__(name):
    if name != "urlpatterns":
        raise AttributeError(name)
    from django.contrib import admin
    from django.urls import include, path

    own = [path("", include(urls)) for urls in ("turkle.urls", "django.contrib.auth.urls")]
    return [*own, path("api/", include("turkle.api.urls")), path("admin/", admin.site.urls)]
"""
START = f"""
import sys, django
from django.contrib.auth import get_user_model
from django.core.management import call_command

django.setup()
call_command("migrate", verbosity=0)
get_user_model().objects.create_superuser({USER!r}, password={PASSWORD!r})
call_command("runserver", sys.argv[1], use_reloader=False, skip_checks=True)
"""


class Turkle:
    def __init__(self, url):
        self.url = url
        self.api = httpx.Client(base_url=f"{url}/api/", auth=(USER, PASSWORD), timeout=60, trust_env=False)

    def _create(self, kind, **fields):
        response = self.api.post(f"{kind}/", json={"name": kind, **fields})
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def publish(self, template, table):
        project = self._create("projects", filename="template.html", html_template=template)
        return self._create("batches", project=project, filename="input.csv", csv_text=table)

    def sign_in(self, page):
        page.goto(f"{self.url}/login/?next=/")
        page.locator("[name=username]").fill(USER)
        page.locator("[name=password]").fill(PASSWORD)
        with page.expect_navigation():
            page.keyboard.press("Enter")

    def accept(self, page, batch):
        page.goto(f"{self.url}/batch/{batch}/accept_next_task/")

    def results(self, page, batch):
        """From the admin pages. The API cuts the file short if it is not all ASCII."""
        return page.request.get(f"{self.url}/admin/turkle/batch/{batch}/download/").body()


@contextmanager
def serving(folder):
    python = (
        Path(os.environ.get("SLUICE_TURKLE_VENV", ROOT / ".venv" / "turkle")).absolute() / "bin" / "python"
    )
    need(python.exists(), "Turkle (in .venv/turkle, or in SLUICE_TURKLE_VENV)")
    (folder / "project.py").write_text(PROJECT)
    port, environment = free_port(), {"DJANGO_SETTINGS_MODULE": "project"}
    with running([python, "-c", START, f"127.0.0.1:{port}"], cwd=folder, env=environment) as process:
        wait_until(lambda: listens(port) or process.poll() is not None, "Turkle", 180)
        assert process.poll() is None, "Turkle did not start"
        turkle = Turkle(f"http://127.0.0.1:{port}")
        with turkle.api:
            yield turkle
