import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from annotation_app.domain import accounts, people, tokens
from annotation_app.models import User
from tests.app.builders import Person
from tests.app.furnished import Furnished
from tests.app.scripts import Script

LEADS, STUDY_LEADS = {"other lead", "lead", "admin"}, {"lead", "admin"}
TOKENS = {role: f"{role}'s token" for role in LEADS}
ADMITS = {
    "nobody": set(),
    "anyone": {"stranger", "annotator", "revoked token", *LEADS, *TOKENS.values()},
    "an annotator's token": {"annotator"},
    "leads and admins": LEADS,
    "the study's leads": STUDY_LEADS,
    "admins": {"admin"},
    "leads' and admins' tokens": set(TOKENS.values()),
    "the study's leads' tokens": {TOKENS[role] for role in STUDY_LEADS},
    "admins' tokens": {TOKENS["admin"]},
}
PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
PASSWORD = "correct horse battery"


def routes(patterns=None, prefix="/"):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            view = entry.callback
            rule = getattr(view, "access", None) or getattr(getattr(view, "cls", None), "access", None)
            yield prefix + str(entry.pattern).removeprefix("^"), rule


def address(route, values):
    missing = set(PARAMETER.findall(route)) - values.keys()
    assert not missing, f"Give {missing} a value in tests/app/furnished.py."
    values = values | {"lease": values["item_id"]} if "/preview/" in route else values
    return PARAMETER.sub(lambda match: str(values[match[1]]), route)


def attempts(client, url):
    """The response to each method. What it changes is undone."""
    calls = getattr(getattr(resolve(url).func, "cls", None), "calls", None)
    for method in calls or ("GET", "POST"):
        with transaction.atomic():
            response = client.generic(method, url, "" if method == "GET" else "{}", "application/json")
            transaction.set_rollback(True)
        yield response


def is_turned_away(response):
    to_sign_in = response.status_code == 302 and response.url.startswith("/sign-in/?next=")
    return to_sign_in or response.status_code in (401, 403, 404)


def is_admitted(client, url):
    return any(not is_turned_away(one) and one.status_code != 405 for one in attempts(client, url))


def test_every_route_admits_exactly_the_roles_that_its_rule_states(files, signed_in):
    roles = {"lead": signed_in("lead"), "other lead": signed_in("other"), "admin": signed_in("admin", True)}
    mine = Furnished(files, "mine", roles["lead"].user)
    files.study(slug="theirs", leads=[roles["other lead"].user])
    roles |= {"stranger": Client(), "annotator": mine.person.client}
    roles |= {TOKENS[role]: Script(roles[role].user).client for role in LEADS}
    roles["revoked token"] = Script(mine.lead, "revoked").client
    tokens.revoke(None, mine.lead, "revoked")
    for route, rule in sorted(routes(), key=lambda found: found[0] == "/sign-out/"):
        assert rule in ADMITS, f"{route} states no access rule."
        url = address(route, mine.values)
        assert {role for role, client in roles.items() if is_admitted(client, url)} == ADMITS[rule], url


def test_another_studys_ids_lead_nowhere_in_ones_own(files, signed_in):
    lead = signed_in("lead")
    mine, theirs = Furnished(files, "mine", lead.user), Furnished(files, "theirs", lead.user, releases=2)
    script, tried = Script(lead.user), set()
    clients = {"an annotator's token": mine.person.client, "the study's leads' tokens": script.client}
    for route, rule in routes():
        if "<int:account_id>" in route:  # Accounts belong to no study.
            continue
        client = clients.get(rule, lead)
        ids = {name for name in PARAMETER.findall(route) if name.endswith(("_id", "number", "lease"))}
        for foreign in [*({name} for name in ids), *([ids] if len(ids) > 1 else [])]:
            swapped = {name: theirs.values[name] for name in foreign}
            if "/preview/" in route:
                swapped["item_id"] = theirs.item.id
            assert not is_admitted(client, address(route, mine.values | swapped)), (route, foreign)
            tried |= foreign
    assert tried >= {"item_id", "guide_id", "batch_id", "assignment_id", "annotator_id", "number", "job_id"}

    for do in ("open", "decide", "undo"):
        step = {"do": do, "item": theirs.item.id, "version": 1, "decisions": [theirs.decision.id]}
        step["reply"] = {"co_possession": "yes"}
        assert lead.post("/studies/mine/adjudicate/step", step, "application/json").status_code in (400, 404)
    lead.post(f"/studies/mine/items/{mine.item.id}/change", {"undo": theirs.decision.id})
    lead.post("/studies/mine/items/review/", {"shown": theirs.candidate.id, "keep": theirs.candidate.id})
    own_assignment = address("/studies/mine/batches/<batch_id>/assignments/<assignment_id>/", mine.values)
    lead.post(own_assignment, {"action": "resend", "bonus": theirs.bonus.reference})
    script.post(f"studies/mine/items/{mine.item.id}/undo", 400, decisions=[theirs.decision.id])
    script.post("studies/mine/candidates/review", accept=[theirs.candidate.id], drop=[theirs.candidate.id])
    for row in (theirs.decision, theirs.candidate, theirs.bonus):
        row.refresh_from_db()
    assert (theirs.decision.undone, theirs.candidate.status, theirs.bonus.state) == (
        None,
        "proposed",
        "unknown",
    )


def test_a_lead_sees_only_their_own_studies_and_people(files, signed_in):
    lead = signed_in("lead")
    files.study(slug="mine", leads=[lead.user])
    outsider = Person(files.study(slug="theirs"))
    listing = lead.get("/").text
    assert "/studies/mine/" in listing and "theirs" not in listing
    revoking = lead.post(f"/studies/mine/people/{outsider.row.id}/change", {"action": "revoke"})
    assert revoking.status_code == 404
    assert outsider.next() == "1"


def test_a_token_cannot_be_moved_to_another_annotator(files):
    study = files.study()
    first, second = Person(study), Person(study)
    _, _, _, signature = people.token(first.row).split(".")
    forged = f"{study.id}.{second.row.id}.{second.row.nonce}.{signature}"
    assert (
        Client().post("/api/v1/annotate/next", headers={"Authorization": f"Bearer {forged}"}).status_code
        == 401
    )


def choose_password(link):
    client = Client()
    form = client.get(link, follow=True)
    if form.redirect_chain:
        client.post(form.redirect_chain[-1][0], {"new_password1": PASSWORD, "new_password2": PASSWORD})
    return client


def test_an_admin_adds_a_lead_whose_link_works_once(signed_in):
    link = (
        signed_in("admin", True).post("/accounts/", {"action": "create", "username": "new"}).context["link"]
    )
    assert not User.objects.get(username="new").has_usable_password()
    assert choose_password(link).get("/").status_code == 200
    assert choose_password(link).get("/").status_code == 302


def test_a_disabled_account_is_signed_out_and_an_admin_cannot_disable_their_own(signed_in):
    admin, lead = signed_in("admin", True), signed_in("lead")
    for username in ("lead", "admin"):
        admin.post("/accounts/", {"action": "disable", "username": username})
    assert (lead.get("/").status_code, admin.get("/").status_code) == (302, 200)


@pytest.mark.parametrize(("failures", "status"), [(3, 302), (10, 429)])
def test_guessing_passwords_is_throttled(failures, status):
    choose_password(accounts.password_link(accounts.create_account("lead")))
    for _ in range(failures):
        Client().post("/sign-in/", {"username": "lead", "password": "wrong"})
    assert Client().post("/sign-in/", {"username": "lead", "password": PASSWORD}).status_code == status


def test_a_link_is_offered_only_until_an_admin_has_a_password():
    admin = accounts.admin_awaiting_password()
    assert admin.is_superuser and accounts.admin_awaiting_password() == admin
    choose_password(accounts.password_link(admin))
    assert accounts.admin_awaiting_password() is None
