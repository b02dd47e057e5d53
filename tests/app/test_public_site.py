"""A site that strangers can reach, behind a proxy."""

import logging
from collections import Counter
from unittest.mock import Mock

import pytest
from django.db import OperationalError
from django.test import Client, RequestFactory

from annotation_app import logs, pulses
from annotation_app.api import throttles
from annotation_app.domain import accounts, batches, health
from annotation_app.middleware import client_address
from tests.app.builders import Person
from tests.app.configured import settings_with
from tests.app.marketplaces import PLAN, join

PUBLIC = "https://sluice.example.org"


@pytest.fixture
def behind_proxy(settings):
    for name, value in settings_with(SLUICE_URL=PUBLIC).items():
        if name.startswith(("SECURE_", "CSRF_", "SESSION_", "PROXIES", "ALLOWED_HOSTS")):
            setattr(settings, name, value)

    def visitor(forwarded_for, scheme="https"):
        proxied = {"X-Forwarded-For": forwarded_for, "X-Forwarded-Proto": scheme}
        return Client(headers={"Host": "sluice.example.org", **proxied})

    return visitor


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "", "127.0.0.1"),
        (1, "192.0.2.9, 192.0.2.1", "192.0.2.1"),
        (1, "192.0.2.1:5000", "192.0.2.1"),
        (2, "192.0.2.9, 192.0.2.1, 192.0.2.2", "192.0.2.1"),
        (1, "2001:db8::1:2", "2001:db8::"),
        (1, "::ffff:192.0.2.1", "192.0.2.1"),
        (1, "unknown", "127.0.0.1"),
    ],
)
def test_only_what_the_proxies_added_says_who_is_calling(settings, proxies, forwarded, address):
    settings.PROXIES = proxies
    assert client_address(RequestFactory().get("/", headers={"X-Forwarded-For": forwarded})) == address


def test_wrong_passwords_behind_a_proxy_lock_out_whoever_sent_them_and_nobody_else(behind_proxy):
    lead = accounts.create_account("lead")
    lead.set_password("the right password")
    lead.save()

    def sign_in(forwarded_for, password):
        form = {"username": "lead", "password": password}
        return behind_proxy(forwarded_for).post("/sign-in/", form).status_code

    for attempt in range(10):
        sign_in(f"198.51.100.{attempt}, 192.0.2.1", "wrong")
    assert sign_in("192.0.2.1", "the right password") == 429
    assert sign_in("192.0.2.2", "the right password") == 302


def test_plain_http_is_sent_to_https_but_a_health_check_is_answered(behind_proxy):
    visitor = behind_proxy("192.0.2.1", "http")
    assert visitor.get("/sign-in/").headers["Location"] == f"{PUBLIC}/sign-in/"
    assert visitor.get("/healthz").status_code == 200


def test_only_a_batchs_page_may_be_framed(files, client):
    batch = batches.save_draft(files.study(), "link", batches.Plan(**PLAN, most_arrivals=9))
    assert client.get("/sign-in/").headers["X-Frame-Options"] == "DENY"
    assert "X-Frame-Options" not in client.get(f"/join/{batch.key}/").headers


def test_joining_is_limited_for_each_address_and_minute(files, settings, monkeypatch):
    settings.PUBLIC_URL = PUBLIC
    batch = batches.save_draft(files.study(), "link", batches.Plan(**PLAN, most_arrivals=9))
    batches.publish(None, batch)
    monkeypatch.setattr(throttles.JoinRate, "_resets", 0)
    monkeypatch.setattr(throttles.JoinRate, "_joins", Counter())
    for _ in range(throttles.JOINS_A_MINUTE - 1):
        assert throttles.JoinRate().allow_request(Mock(META={"REMOTE_ADDR": "127.0.0.1"}), None)
    assert join(batch, {}).status_code == 200
    refused = join(batch, {})
    assert refused.status_code == 429 and 1 <= int(refused.headers["Retry-After"]) <= 60
    assert throttles.JoinRate().allow_request(Mock(META={"REMOTE_ADDR": "192.0.2.1"}), None)
    throttles.JoinRate._resets = 0
    assert join(batch, {}).status_code == 200 and batch.assignments.count() == 2


def test_the_health_check_names_what_is_wrong_and_nothing_else(
    files, client, settings, tmp_path, monkeypatch
):
    settings.HOME, person = tmp_path, Person(files.study())
    monkeypatch.setattr(health, "_failing_until", 0)
    for name in (pulses.QUICK, pulses.LONG, pulses.TICK):
        pulses.give(name)
    assert [part for part, word in client.get("/healthz").json().items() if word != "ok"] == [
        "status",
        "beat",
    ]
    assert (client.get("/healthz").status_code, client.get("/healthz?all").status_code) == (200, 503)
    pulses.give(pulses.BEAT)
    assert client.get("/healthz?all").status_code == 200

    monkeypatch.setattr(
        "annotation_app.domain.slots.locked", Mock(side_effect=OperationalError("at db.internal"))
    )
    refused = person.post("next")
    assert refused.status_code == 503 and "db.internal" not in refused.text
    settings.DATABASE_URL = ""
    monkeypatch.setattr("shutil.disk_usage", lambda path: Mock(free=0))
    found = client.get("/healthz")
    assert (found.status_code, found.json()["database"], found.json()["disk"]) == (503, "failing", "full")


def test_a_password_link_stays_out_of_the_log():
    link = accounts.password_link(accounts.create_account("lead"))
    record = logging.makeLogRecord({"msg": "Internal Server Error: %s", "args": (link,)})
    assert logs.Formatter().format(record).endswith("/password/…/")
