import hashlib
import io
import json
import zipfile

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotation_app.domain import accounts, payments, results, tokens
from annotation_app.domain.importing import uploads
from annotation_app.models import ApiToken, AuditEntry, Batch
from tests.app.builders import Person
from tests.app.marketplaces import PLAN
from tests.app.scripts import Script
from tests.app.test_access import choose_password
from tests.app.test_models import taught

STUDY = "studies/study"


@pytest.fixture
def script():
    return Script(accounts.create_account("lead"))


@pytest.fixture
def study(files, script):
    return files.study(leads=[script.user], redundancy=2)


@pytest.fixture
def disputed(study):
    """Two people who differ on every item."""
    Person(study, "Ann").finish("A")
    Person(study, "=Bo").finish("B")
    results.up_to_date(study)
    return study


def status_with(token):
    return Client().get("/api/v1/me", headers={"Authorization": f"Bearer {token}"}).status_code


def test_a_token_is_shown_once_stored_as_a_hash_and_ends_when_revoked(signed_in):
    lead, other = signed_in("lead"), signed_in("other")
    token = lead.post("/tokens/", {"name": "<b>nightly</b>"}).context["made"]
    assert status_with(token) == 200 and ApiToken.objects.get().used
    page = lead.get("/tokens/").text
    assert token not in page and "&lt;b&gt;nightly" in page
    assert token[-20:] not in str([*ApiToken.objects.values(), *AuditEntry.objects.values()])
    assert "already a token" in lead.post("/tokens/", {"name": "<b>nightly</b>"}).text
    other.post("/tokens/", {"revoke": "<b>nightly</b>"})
    assert status_with(token) == 200
    lead.post("/tokens/", {"revoke": "<b>nightly</b>"})
    assert status_with(token) == 401


def test_the_command_makes_lists_and_revokes_tokens_and_a_disabled_account_has_none():
    def run(*arguments):
        call_command("token", "lead", *arguments, "--json", stdout=(output := io.StringIO()))
        return json.loads(output.getvalue())

    lead = accounts.create_account("lead")
    first, second = (run("--create", name)["token"] for name in "ab")
    assert run("--revoke", "a")["tokens"] == ["b"]
    assert (status_with(first), status_with(second), tokens.owner_of(second)) == (401, 200, lead)
    accounts.change_account(None, lead, admin=False, active=False)
    assert status_with(second) == 401


def test_an_admin_manages_accounts_and_the_log_says_so():
    admin = Script(accounts.create_account("root", admin=True))
    made = admin.post("accounts", 201, username="new")
    account, theirs = f"accounts/{made['id']}", Script(accounts.find_account("new"))
    assert "already an account" in admin.post("accounts", 400, username="NEW")["detail"]
    assert choose_password(admin.post(f"{account}/password-link")["url"]).get("/").status_code == 200
    theirs.send("PATCH", account, 403, is_admin=True)
    changed = admin.send("PATCH", account, may_spend=True)
    assert (changed["may_spend"], changed["is_admin"], changed["is_active"]) == (True, False, True)
    assert admin.send("PATCH", account, is_admin=True) == theirs.get("me")
    theirs.send("PATCH", account, 400, is_active=False)
    admin.send("PATCH", account, is_active=False)
    theirs.get("me", 401)
    assert "disabled" in admin.post(f"{account}/password-link", 400)["detail"]
    assert [(one["username"], one["is_active"]) for one in admin.rows("accounts")] == [
        ("root", True),
        ("new", False),
    ]
    assert [one["action"] for one in admin.rows("audit") if one["actor"] == "root"] == [
        "made account",
        "made password link",
        "may spend",
        "changed role",
        "disabled account",
    ]


def test_an_admin_finds_a_person_and_erases_them_only_where_told(disputed, files):
    admin, elsewhere = Script(accounts.create_account("root", admin=True)), files.study(slug="elsewhere")
    Person(elsewhere, "Ann")
    found = admin.post("erasure/find", person="Ann")
    assert [(one["study"], one["answers"]) for one in found] == [("study", 3), ("elsewhere", 0)]
    admin.post("erasure", 400, person="Ann", answers=True)
    admin.post("erasure", 400, person="Ann", answers=True, studies=[])
    (outcome,) = admin.post("erasure", person="Ann", answers=True, studies=["study"])
    assert outcome["answers_erased"] == disputed.answer_set.count() == 3
    assert [one["study"] for one in admin.post("erasure/find", person="Ann")] == ["elsewhere"]
    assert disputed.audit.get(action="erased").actor == "root"


def test_a_study_is_created_changed_shared_and_copied(script, files):
    settings = {"labels": ["A", "B"], "pass_mark": 50}
    made = script.post("studies", 201, slug="study", task="choice", settings=settings)
    assert (made["leads"], made["settings"]["pass_mark"]) == (["lead"], 50)
    script.finish(script.upload(f"{STUDY}/imports", "id,text\n1,One\n"))
    assert script.send("PATCH", f"{STUDY}/settings", redundancy=5)["settings"]["redundancy"] == 5
    assert "redundancyy" in script.send("PATCH", f"{STUDY}/settings", 400, redundancyy=5)["detail"]
    Person(script.user.studies.get()).finish()
    script.send("PATCH", f"{STUDY}/settings", 409, labels=["X", "Y"])
    script.finish(script.post(f"{STUDY}/copies", 202, slug="copy", settings={"labels": ["X", "Y"]}))
    assert script.get("studies/copy")["items"] == 1
    accounts.create_account("colleague")
    assert script.send("PUT", f"{STUDY}/leads", leads=["colleague"])["leads"] == ["colleague", "lead"]
    assert script.send("PUT", f"{STUDY}/state", state="paused")["state"] == "paused"
    assert {entry["actor"] for entry in script.rows(f"{STUDY}/audit")} == {"lead"}
    files.study(0, "theirs", "supersense")
    assert [one["slug"] for one in script.rows("studies")] == ["study", "copy"]
    borrowing = {"slug": "new", "task": "neighbor-selection", "settings": {"reference": "theirs"}}
    assert "not one of your" in script.post("studies", 400, **borrowing)["detail"]


def test_an_import_is_previewed_and_mapped_and_may_be_large(script, study, settings):
    table = "Nr,Sentence,Secret\n" + "".join(f"x{n},A sentence of some length,s\n" for n in range(200))
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 2000
    preview = script.upload(f"{STUDY}/imports/preview", table)
    assert preview["mapping"]["Sentence"] == "text" and not preview["problems"]
    assert not list((settings.MEDIA_ROOT / uploads.FOLDER).glob("*"))
    mapping = json.dumps({"Nr": "id", "Sentence": "text", "Secret": ""})
    job = script.finish(script.upload(f"{STUDY}/imports", table, 202, mapping=mapping, with_rejected=False))
    assert job["state"] == "done" and script.get(STUDY)["items"] == 203
    assert [len(page) for page in script.pages(f"{STUDY}/items", words="length")] == [50] * 4
    assert b"Secret" not in script.get(f"{STUDY}/exports/items.csv")
    failed = script.finish(script.upload(f"{STUDY}/imports", "item,annotator,label\n1,a,Z\n", what="answers"))
    assert failed["state"] == "failed" and "Z" in failed["error"]
    tokens.revoke(None, script.user, "script")
    script.upload(f"{STUDY}/imports", table, 413)


def test_pages_give_each_answer_once_along_an_index(script, study, files):
    table = "".join(f"{item},p{person},A\n" for item in (1, 2, 3) for person in range(8))
    files.load(study, "answers", "item,annotator,label\n" + table)
    with CaptureQueriesContext(connection) as queries:
        pages = list(script.pages(f"{STUDY}/answers", limit=8))
    assert [len(page) for page in pages] == [8, 8, 8]
    assert [row["id"] for page in pages for row in page] == sorted(
        study.answer_set.values_list("id", flat=True)
    )
    reads = [query["sql"] for query in queries if 'FROM "answer"' in query["sql"]]
    assert len(reads) == 3 and not any("COUNT" in sql or "OFFSET" in sql for sql in reads)
    if connection.vendor == "sqlite":
        plan = str(connection.cursor().execute(f"EXPLAIN QUERY PLAN {reads[-1]}").fetchall())
        assert "answer_order (study_id=? AND id>?)" in plan and "B-TREE" not in plan


def test_items_are_decided_fixed_and_withdrawn_and_a_stale_version_changes_nothing(script, disputed):
    assert script.get(f"{STUDY}/adjudication")["waiting"] == 3
    item = script.post(f"{STUDY}/adjudication/next")["item"]
    path, seen = f"{STUDY}/items/{item['id']}", item["version"]
    assert item["labels"][0]["votes"] == {"A": ["Ann"], "B": ["=Bo"]}
    assert script.post(f"{path}/decide", 400, reply={"label": "Z"}, version=seen)["field"] == "label"
    (label,) = script.post(f"{path}/decide", reply={"label": "B"}, version=seen, note="Clear")["labels"]
    assert (label["value"], label["source"], label["decision"]["by"]) == ("B", "adjudicated", "lead")
    script.post(f"{path}/decide", 409, reply={"label": "A"}, version=seen)
    item = script.post(f"{path}/undo", decisions=[label["decision"]["id"]])
    assert item["labels"][0]["decision"] is None and len(item["history"]) == 2
    fixed = script.post(f"{path}/fix", text="Mended", version=item["version"], fresh_answers=False)
    assert (fixed["text"], len(fixed["answers"])) == ("Mended", 2)
    assert script.post(f"{path}/withdraw")["status"] == "withdrawn"
    assert [row["id"] for row in script.rows(f"{STUDY}/items", show="withdrawn")] == [item["id"]]
    assert script.post(f"{path}/restore")["status"] == "active"


def test_people_are_invited_excluded_and_cut_off(script, study, files):
    (ann,) = script.post(f"{STUDY}/annotators", 201, names=["Ann"])
    work = Client(headers={"Authorization": "Bearer " + ann["link"].partition("#")[2]})
    lease = work.post("/api/v1/annotate/next").json()["lease"]
    offer = work.post("/api/v1/annotate/skip", {"lease": lease, "reason": "odd"}, "application/json").json()
    work.post(
        "/api/v1/annotate/answer", {"lease": offer["lease"], "answer": {"label": "A"}}, "application/json"
    )
    assert [row["reasons"] for row in script.rows(f"{STUDY}/items/skipped")] == [{"odd": 1}]
    person = f"{STUDY}/annotators/{ann['id']}"
    for action, aside in (("exclude", "excluded"), ("include", "")):
        script.post(f"{person}/{action}", 204)
        assert [answer["aside"] for answer in script.rows(f"{person}/answers")] == [aside]
    script.send("DELETE", f"{person}/link")
    assert work.post("/api/v1/annotate/next").status_code == 401 and not script.get(person)["link"]
    assert script.post(f"{person}/link")["link"] not in ("", ann["link"])
    files.load(study, "items", "id,text,use_as,label\ng,Known,check,A\n")
    (guide,) = script.rows(f"{STUDY}/guides")
    script.send("DELETE", f"{STUDY}/guides/{guide['id']}")
    assert guide["gold"] == {"label": "A"} and not script.rows(f"{STUDY}/guides")


def test_results_and_releases_download_under_pseudonyms(script, disputed):
    assert (
        script.get(f"{STUDY}/report")["answers"] == script.get(f"{STUDY}/overview")["report"]["answers"] == 6
    )
    page = f"{STUDY}/results/{script.get(f'{STUDY}/results')[0]['name']}"
    tables = [block["title"] for block in script.get(page)["blocks"] if block["kind"] == "table"]
    downloads = [script.get(f"{page}/file.csv", title=title) for title in tables]
    script.post(f"{STUDY}/items/{disputed.item_set.first().id}/decide", reply={"label": "A"}, version=0)
    number = script.finish(script.post(f"{STUDY}/releases", 202, seed=3))["outcome"]["number"]
    release = script.get(f"{STUDY}/releases/{number}")
    listed = release["files"][0]
    bundle = script.get(f"{STUDY}/releases/{number}/files/{listed['name']}")
    assert (hashlib.sha256(bundle).hexdigest(), release["options"]["seed"]) == (listed["sha256"], 3)
    assert zipfile.is_zipfile(io.BytesIO(bundle))
    downloads += [
        script.get(f"{STUDY}/exports/answers.jsonl"),
        json.dumps(script.rows(f"{STUDY}/answers")).encode(),
    ]
    assert tables and not any(b"=Bo" in content for content in downloads)
    script.post(f"{STUDY}/releases/{number}/withdraw", reason="Too early")
    assert "withdrawn" in script.get(f"{STUDY}/releases/{number}/files/gold.jsonl", 400)["detail"]


def test_a_model_is_trained_and_labels_only_for_those_who_lead_its_study(script, study, files):
    taught(files, leads=[script.user])
    job = script.finish(script.post("studies/taught/models", 202, model="words"))
    assert (
        job["state"] == "done" and script.get("studies/taught/models/words")["test"]["label"]["accuracy"] == 1
    )
    (model,) = script.get(f"{STUDY}/models")["usable"]
    for use in ("predictions", "prioritize"):
        assert script.finish(script.post(f"{STUDY}/{use}", 202, **model))["state"] == "done"
    assert script.get(f"{STUDY}/predictions.jsonl").count(b"\n") == 3
    assert (
        "no file “x”"
        in script.upload("studies/taught/models", "", 400, model="words", roles='["x"]')["detail"]
    )
    script.user.studies.set([study])
    script.post(f"{STUDY}/predictions", 400, **model)


def test_a_batch_is_paid_in_exact_cents_once_and_only_by_who_may_spend(script, study, world):
    plan = PLAN | {"approves_finished": False}
    assert (
        "Expected `int`"
        in script.post(f"{STUDY}/batches", 400, recruiter=world.name, plan=plan | {"reward": 0.6})["detail"]
    )
    draft = script.post(f"{STUDY}/batches", 201, recruiter=world.name, plan=plan)
    batch = f"{STUDY}/batches/{draft['id']}"
    assert script.get(f"{batch}/quote")["cost"] == 2 * draft["place_cost"]
    Batch.objects.update(play_money=False)
    assert payments.MAY_NOT_SPEND in script.post(f"{batch}/publish", 400)["detail"]
    accounts.allow_spending(None, script.user, True)
    assert script.post(f"{batch}/publish")["state"] == "open"
    script.send("DELETE", batch, 400)
    world.batch = Batch.objects.get()
    world.tend()
    world.work(1)
    world.settle(2)
    (assignment,) = script.rows(f"{batch}/assignments", needs="review")
    theirs, bonus = f"{batch}/assignments/{assignment['id']}", {"reason": "Thanks", "request_id": "thanks001"}

    accounts.allow_spending(None, script.user, False)
    for method, path, body in (
        ("POST", f"{theirs}/approve", {}),
        ("POST", f"{batch}/approve-finished", {}),
        ("POST", f"{theirs}/bonuses", {"amount": 29, **bonus}),
        ("POST", f"{theirs}/compensate", {}),
        ("POST", f"{batch}/wage", {"hourly": 1500, "cost": 100}),
        ("PUT", f"{batch}/budget", {"budget": 9000}),
        ("PUT", f"{batch}/state", {"state": "open"}),
    ):
        assert script.send(method, path, 400, **body)["detail"] == payments.MAY_NOT_SPEND
    accounts.allow_spending(None, script.user, True)
    script.post(f"{theirs}/approve")
    world.settle(2)
    for _ in range(2):
        script.post(f"{theirs}/bonuses", amount=29, **bonus)
    world.settle(3, after=600)
    entries = script.rows(f"{STUDY}/ledger")
    assert [(one["kind"], one["paid"]) for one in entries if one["paid"]] == [("reward", 60), ("bonus", 29)]
    assert script.get(batch)["spent"] == sum(one["paid"] + one["fee"] for one in entries)
    assert world.worker_id(1) in script.get(f"{STUDY}/ledger.csv").decode()
    assert world.worker_id(1) not in str(script.rows(f"{STUDY}/audit"))


@pytest.mark.parametrize(
    "body",
    [b"[", b'{"names": ["a\\u0000"]}', b'{"names": ["\\ud800"]}', b"\xff", b'{"name": "a"}', b"[" * 9999],
)
def test_a_malformed_request_is_refused_with_its_cause(script, study, body):
    response = script.client.post(f"/api/v1/{STUDY}/annotators", body, "application/json")
    assert response.status_code == 400 and response.json()["detail"] and not study.annotator_set.exists()
