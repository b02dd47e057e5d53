"""Schemathesis against the API's own description. SLUICE_FUZZ=N tries N random requests for each call."""

import os
import re
from collections import Counter

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.db import connection, transaction
from django.test import Client
from drf_spectacular.validation import validate_schema
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from annotation_app.domain import accounts, markets, people, results
from tests.app.furnished import Furnished
from tests.app.marketplaces import World
from tests.app.scripts import Script
from tests.app.test_access import PARAMETER, routes

EXAMPLES = int(os.environ.get("SLUICE_FUZZ", 0))
CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]


@pytest.fixture
def description():
    return Client().get("/api/v1/openapi.json").json()


@pytest.fixture
def market(stand_ins, monkeypatch):
    World("prolific", stand_ins("prolific"), monkeypatch)  # A generated batch may name either.
    yield World("mturk", stand_ins("mturk"), monkeypatch)
    markets.recruiter.cache_clear()


def test_the_description_is_valid_and_its_page_lists_every_route(description):
    validate_schema(description)
    served = {PARAMETER.sub(r"{\1}", route) for route, _ in routes() if route.startswith("/api/v1/")}
    assert served - description["paths"].keys() == {"/api/v1/", "/api/v1/openapi.json"}
    listed = re.findall(r"</b> (\S+)</code>", Client().get("/api/").text)
    assert {f"/api/v1/{path}" for path in listed} == description["paths"].keys()


def test_generated_requests_get_no_server_error_and_replies_as_described(
    files, description, market, monkeypatch
):
    lead = Script(accounts.create_account("lead", admin=True))
    mine = Furnished(files, "mine", lead.user)
    paid = files.study(slug="paid", leads=[lead.user])
    batch = market.publish(paid)
    market.work(1)
    market.settle(2)
    results.up_to_date(paid)
    other = {"slug": "paid", "batch_id": batch.id, "assignment_id": market.assignment(1).id}
    other |= {"item_id": paid.item_set.first().id, "name": "(agreement)", "what": "gold"}
    other |= {"task": "possession", "version": 0, "batch": batch.key}
    other |= {"account_id": accounts.create_account("other").id, "person": mine.person.row.name}
    schema = schemathesis.openapi.from_dict(description)
    application, statuses = WSGIHandler(), Counter()
    # The connection stays open, so that a transaction can undo each request.
    monkeypatch.setattr(connection, "close_if_unusable_or_obsolete", lambda: None)

    def fuzz(operation, cases, values):
        token = people.token(mine.person.row) if "/annotate/" in operation.path else lead.token

        @settings(
            max_examples=EXAMPLES or 3,
            derandomize=not EXAMPLES,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(cases, values)
        def attempt(case, real):
            # Made-up ids would stop nearly every request at 404.
            case.path_parameters.update({name: real[name] for name in case.path_parameters.keys() & real})
            if isinstance(case.body, dict):
                case.body.update({name: real[name] for name in case.body.keys() & real.keys() - {"slug"}})
            with transaction.atomic():
                response = case.call(app=application, headers={"Authorization": f"Bearer {token}"})
                transaction.set_rollback(True)
            statuses[response.status_code] += 1
            case.validate_response(response, checks=CHECKS)

        attempt()

    for found in schema.get_all_operations():
        operation = found.ok()
        modes = [
            GenerationMode.POSITIVE,
            *[GenerationMode.NEGATIVE] * bool(operation.body or operation.query),
        ]
        cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes])
        fuzz(operation, cases, st.sampled_from([mine.values, mine.values | other, {"slug": "mine"}]))

    assert statuses[200] > 50 and statuses[400] > 20
