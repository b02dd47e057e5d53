"""Turkle as its Docker image serves it: one gunicorn worker, on SQLite."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchmarks.speed.client import HOST, Client, Failed
from benchmarks.speed.corpus import CONFIDENCES, LABELS, QUESTION, REDUNDANCY
from benchmarks.speed.driver import Given, NoWork
from benchmarks.speed.peer import PASSWORD, Peer

# The wheel has the app but no site, so this is the smallest site that works.
SETTINGS = """
SECRET_KEY = "bench"
ALLOWED_HOSTS = ["127.0.0.1"]
ROOT_URLCONF = "site_urls"
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
USE_TZ = True
STATIC_URL, STATIC_ROOT = "/static/", "static"
LOGIN_URL, LOGIN_REDIRECT_URL = "login", "index"
DATA_UPLOAD_MAX_MEMORY_SIZE = 100 * 2**20
TURKLE_AUTO_ACCEPT_DEFAULT = True
INSTALLED_APPS = ["turkle", "turkle.api", "guardian", "djaa_list_filter2", "rest_framework",
    "rest_framework.authtoken"] + ["django.contrib." + app for app in
    "auth contenttypes sessions messages staticfiles admin".split()]
MIDDLEWARE = ["whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware"]
AUTHENTICATION_BACKENDS = ["django.contrib.auth.backends.ModelBackend",
    "guardian.backends.ObjectPermissionBackend"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True,
    "OPTIONS": {"context_processors": ["django.contrib.auth.context_processors.auth",
    "django.template.context_processors.request", "turkle.utils.turkle_vars",
    "django.contrib.messages.context_processors.messages"]}}]
"""
URLS = """
from django.contrib import admin
from django.urls import include, path
urlpatterns = [path("admin/", admin.site.urls), path("", include("django.contrib.auth.urls")),
               path("", include("turkle.urls")), path("api/", include("turkle.api.urls"))]
"""
NEXT = "/batch/1/accept_next_task/"
ASSIGNMENT = re.compile(r"/task/(\d+)/assignment/(\d+)/")


def radios(name: str, values: Iterable[Any]) -> str:
    return "".join(f'<label><input type="radio" name="{name}" value="{one}">{one}</label>' for one in values)


class Turkle(Peer):
    name, requirements = "turkle", ["turkle==3.1.0", "gunicorn", "whitenoise"]

    def __init__(self, installed: Path, work: Path) -> None:
        super().__init__(installed, work)
        self.environment |= {"DJANGO_SETTINGS_MODULE": "site_settings", "PYTHONPATH": str(self.work)}

    def set_up(self) -> None:
        (self.work / "site_settings.py").write_text(SETTINGS)
        (self.work / "site_urls.py").write_text(URLS)
        self.environment["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
        self.run("django-admin", "migrate")
        self.run("django-admin", "collectstatic", "--noinput")
        self.run("django-admin", "createsuperuser", "--noinput", "--username=admin", "--email=a@example.org")

    def start(self) -> None:
        options = f"--bind={HOST}:{self.port}", "--timeout=600"  # Its default would kill a long import.
        self.spawn("gunicorn", *options, "django.core.wsgi:get_wsgi_application()", ready="/login/")
        self.admin = self._sign_in("admin")
        form = (
            f"<p>${{text}}</p><p>{QUESTION}</p>{radios('label', LABELS)}{radios('confidence', CONFIDENCES)}"
        )
        self.admin.post("/api/projects/", {"name": "Clauses", "filename": "task.html", "html_template": form})

    def _sign_in(self, name: str) -> Client:
        client = Client(self.port, name)
        client.get("/login/")
        client.post_form("/login/", username=name, password=PASSWORD)
        return client

    def load(self, items: list[tuple[str, str]], patience: float) -> None:
        table = io.StringIO()
        csv.writer(table).writerows([("text",), *((text,) for _, text in items)])
        batch = {"name": "Batch", "project": 1, "filename": "items.csv", "csv_text": table.getvalue()}
        self.admin.wait_up_to(patience)
        self.admin.post("/api/batches/", batch | {"assignments_per_task": REDUNDANCY})

    def sign_up(self, name: str) -> Client:
        self.admin.post("/api/users/", {"username": name, "password": PASSWORD})
        return self._sign_in(name)

    def resume(self, client: Client) -> None:
        page = client.get(NEXT)
        if "database is busy" in page.text:
            raise Failed("database is busy")
        if not (found := ASSIGNMENT.search(page.path)):
            raise NoWork
        client.get(f"/task/{found[1]}/assignment/iframe/{found[2]}/")
        client.item, client.ticket = found[1], found[0]

    def submit(self, client: Client, label: str, confidence: int) -> None:
        if client.post_form(client.ticket, label=label, confidence=confidence).location != NEXT:
            raise Failed("not accepted")

    def export(self) -> list[Given]:
        rows = csv.DictReader(io.StringIO(self.admin.get("/api/batches/1/results/").text))
        return [(row["HITId"], row["Answer.label"], int(row["Answer.confidence"])) for row in rows]
