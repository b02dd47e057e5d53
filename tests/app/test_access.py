import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from annotation_app.domain import accounts, people
from annotation_app.domain.tasks import task_of
from annotation_app.models import User
from tests.app.builders import Person

ADMITS = {
    "anyone": {"stranger", "annotator", "other lead", "lead", "admin"},
    "an annotator's token": {"annotator"},
    "leads and admins": {"other lead", "lead", "admin"},
    "the study's leads": {"lead", "admin"},
    "admins": {"admin"},
}
PASSWORD = "correct horse battery"


def routes(patterns=None, prefix="/"):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            view = entry.callback
            yield (
                prefix + str(entry.pattern),
                getattr(view, "access", None) or getattr(view.cls, "access", None),
            )


def is_turned_away(response):
    to_sign_in = response.status_code == 302 and response.url.startswith("/sign-in/?next=")
    return to_sign_in or response.status_code in (401, 403, 404)


def test_every_route_admits_exactly_the_roles_that_its_rule_states(files, signed_in):
    roles = {"lead": signed_in("lead"), "other lead": signed_in("other"), "admin": signed_in("admin", True)}
    study = files.study(0, task="possession", leads=[roles["lead"].user])
    files.load_with_image(study)
    files.study(slug="theirs", leads=[roles["other lead"].user])
    person = Person(study)
    person.next()
    roles |= {"stranger": Client(), "annotator": person.client}
    values = {
        "slug": "study",
        "job_id": study.jobs.get().id,
        "annotator_id": Person(study).row.id,
        "what": "items",
        "extension": "csv",
        "name": next(iter(task_of(study).analyses())),
        "uidb64": "x",
        "token": "x",
    }
    for route, rule in sorted(routes(), key=lambda found: found[0] == "/sign-out/"):
        values["lease"] = study.item_set.get().id if "preview" in route else person.offer["lease"]
        url = re.sub(r"<(?:\w+:)?(\w+)>", lambda match: str(values[match[1]]), route)
        for role, client in roles.items():
            responses = [client.get(url), client.post(url, "{}", "application/json")]
            admitted = any(not is_turned_away(response) for response in responses)
            assert admitted == (role in ADMITS[rule]), (url, role)
        study.leads.add(roles["lead"].user)  # One of the routes sets them.


def test_a_lead_sees_only_their_own_studies_and_people(files, signed_in):
    lead = signed_in("lead")
    files.study(slug="mine", leads=[lead.user])
    outsider = Person(files.study(slug="theirs"))
    listing = lead.get("/").text
    assert "/studies/mine/" in listing and "theirs" not in listing
    assert lead.post(f"/studies/mine/people/{outsider.row.id}/link", {"revoke": ""}).status_code == 404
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
