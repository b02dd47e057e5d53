"""The sandbox's own rules, its worker site and its command."""

import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import boto3
import httpx
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError
from botocore.validate import validate_parameters
from defusedxml import ElementTree

from annotation_app.recruiters.mturk import Sandbox
from annotation_app.sandbox.server import open_sandbox
from proxy_tasks.errors import InputError
from tests.live import accessibility_violations
from tests.markets.mturk import DAY, TERMS, running_mturk

SCHEMA = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/ExternalQuestion.xsd"


def question(url="https://sluice.example.org/work/?a=1&amp;b=2", schema=SCHEMA):
    parts = f"<ExternalURL>{url}</ExternalURL><FrameHeight>0</FrameHeight>"
    return f'<ExternalQuestion xmlns="{schema}">{parts}</ExternalQuestion>'


HIT = {
    "Title": "Judge <b>sentences</b>",
    "Description": "Short questions",
    "Reward": "0.50",
    "LifetimeInSeconds": 3600,
    "AssignmentDurationInSeconds": 600,
    "Question": question(),
}


@pytest.fixture(scope="module")
def running():
    with running_mturk() as stand_in, httpx.Client(base_url=stand_in.url, trust_env=False) as web:
        api = boto3.client(
            "mturk",
            region_name="us-east-1",
            endpoint_url=stand_in.url,
            aws_access_key_id="dummy",
            aws_secret_access_key="dummy",
            config=Config(parameter_validation=False, retries={"total_max_attempts": 1}, proxies={}),
        )
        stand_in.api, stand_in.web = api, web
        yield stand_in


@pytest.fixture
def service(running):
    running.reset()
    return running


@contextmanager
def refused(text):
    with pytest.raises(ClientError) as raised:
        yield
    assert text in f"{raised.value.response.get('TurkErrorCode')} {raised.value}"


def requiring(qualification, comparator, **values):
    return {
        "QualificationRequirements": [
            {"QualificationTypeId": qualification, "Comparator": comparator, **values}
        ]
    }


@pytest.mark.parametrize(
    ("changes", "text"),
    [
        ({"Reward": "0.30000000004"}, "Reward must match"),
        ({"Reward": 0.3}, "type string"),
        ({"QualificationRequirements": [{"Comparator": "In"}]}, "lacks QualificationTypeId"),
        ({"UniqueRequestToken": "x" * 65}, "UniqueRequestToken is outside"),
        ({"Title": "x" * 129}, "Title must be between"),
        ({"LifetimeInSeconds": 29}, "LifetimeInSeconds"),
        ({"Question": question("https://sluice.example.org/?a=1&b=2")}, "well-formed"),
        ({"Question": question(schema=SCHEMA.replace("http:", "https:"))}, "schema"),
        ({"Question": question("http://sluice.example.org/")}, "HTTPS"),
        ({"Question": question("javascript:alert(1)")}, "HTTPS"),
        ({"Reward": "9000"}, "InsufficientFunds"),
        (requiring("00000000000000000040", "Above"), "Comparator must be one of"),
        (requiring("00000000000000000071", "In", IntegerValues=[1]), "do not suit"),
        (requiring("3OURS", "Exists"), "does not exist"),
    ],
)
def test_requests_that_amazon_would_refuse_make_no_hit(service, changes, text):
    with refused(text):
        service.api.create_hit(**HIT | changes)
    assert service.listings() == []


def test_a_repeated_token_raises_for_a_day_and_then_makes_a_second_hit(service):
    first = service.api.create_hit(**HIT, UniqueRequestToken="once")["HIT"]["HITId"]
    with refused(first):
        service.api.create_hit(**HIT, UniqueRequestToken="once")
    service.advance(DAY + 1)
    assert service.api.create_hit(**HIT, UniqueRequestToken="once")["HIT"]["HITId"] != first


def test_ten_assignments_cost_extra_and_cannot_be_reached_by_extending(service):
    small = service.api.create_hit(**HIT, MaxAssignments=9)["HIT"]["HITId"]
    with refused("InvalidMaximumAssignmentsIncrease"):
        service.api.create_additional_assignments_for_hit(HITId=small, NumberOfAdditionalAssignments=1)
    service.api.create_hit(**HIT, MaxAssignments=10)
    assert service.api.get_account_balance()["OnHoldBalance"] == "12.40"
    service.advance(3601)
    assert service.api.get_account_balance()["AvailableBalance"] == "10000.00"


def test_replies_fit_the_service_model_and_pages_end_with_an_empty_one(service):
    api = service.api
    hit = api.create_hit(**HIT, MaxAssignments=21)["HIT"]["HITId"]
    for n in range(21):
        service.submit(query := service.accept(f"A{n}"))
    last = query["assignmentId"]
    api.approve_assignment(AssignmentId=last)
    with refused("InvalidAssignmentState"):
        api.approve_assignment(AssignmentId=last)
    with refused("did not submit"):
        api.send_bonus(AssignmentId=last, WorkerId="A0", BonusAmount="1", Reason="Thanks")
    api.send_bonus(AssignmentId=last, WorkerId="A20", BonusAmount="1", Reason="Thanks")
    pages = api.get_paginator("list_assignments_for_hit").paginate(HITId=hit)
    assert [page["NumResults"] for page in pages] == [10, 10, 1, 0]
    for name, reply in [
        ("GetAssignment", api.get_assignment(AssignmentId=last)),
        ("ListBonusPayments", api.list_bonus_payments(HITId=hit)),
    ]:
        del reply["ResponseMetadata"]
        validate_parameters(reply, api.meta.service_model.operation_model(name).output_shape)
    counts = api.get_hit(HITId=hit)["HIT"]
    assert (counts["HITStatus"], counts["NumberOfAssignmentsCompleted"]) == ("Reviewable", 1)


def test_external_submit_needs_an_accepted_assignment_and_a_second_field(service):
    service.api.create_hit(**HIT)
    assignment = service.accept("AONE")["assignmentId"]

    def submit(**fields):
        return service.web.post("/mturk/externalSubmit", data={"assignmentId": assignment, **fields}).text

    assert "is a preview" in submit(assignmentId="ASSIGNMENT_ID_NOT_AVAILABLE", colour="red")
    assert "at least one field" in submit(hitId="3H")
    assert "HIT submitted" in submit(colour=["red", "<grün>"])
    assert "submitted already" in submit(colour="blue")
    answer = service.api.get_assignment(AssignmentId=assignment)["Assignment"]["Answer"]
    assert [part.text for part in ElementTree.fromstring(answer)[0]] == ["colour", "red|<grün>"]


def test_the_worker_site_explains_mistakes_and_takes_no_orders_from_other_sites(service):
    hit, web = service.api.create_hit(**HIT)["HIT"]["HITId"], service.web
    assert web.post(f"/hits/{hit}/accept", headers={"Origin": "https://other.example"}).status_code == 403
    assert web.get("/", headers={"Host": "other.example"}).status_code == 421
    assert "starts with A" in web.get("/?worker=<b>").text
    assert "two-letter" in web.post("/worker", data={"country": "USA"}).text
    assert web.get("/static/absent.css").status_code == 404
    assert service.state.assignments == {}
    service.accept("AONE")
    assert "All places" in web.post(f"/hits/{hit}/accept", data={"worker": "ATWO"}).text


class FramedTask(BaseHTTPRequestHandler):
    """A requester's page: it shows its query, and has the form."""

    def do_GET(self):
        query = dict(parse_qsl(urlsplit(self.path).query))
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(
            f"""<!doctype html><html lang="en"><title>Task</title><section aria-label="Task">
            <p>{query.get("kept")} {query.get("workerId", query.get("assignmentId"))}</p>
            <form method="post" action="{query.get("turkSubmitTo")}/mturk/externalSubmit">
            <input type="hidden" name="assignmentId" value="{query.get("assignmentId")}">
            <button name="done" value="yes">Submit</button></form></section>""".encode()
        )

    def log_message(self, *_):
        pass


def test_a_worker_previews_accepts_returns_submits_and_sees_their_pay(service, page):
    from playwright.sync_api import expect

    with ThreadingHTTPServer(("127.0.0.1", 0), FramedTask) as task:
        threading.Thread(target=task.serve_forever, args=[0.02], daemon=True).start()
        service.api.create_hit(
            **HIT | {"Question": question(f"http://127.0.0.1:{task.server_port}/?kept=yes")}
        )
        frame = page.frame_locator("iframe")
        page.goto(service.url)
        expect(page.get_by_role("heading", name="Judge <b>sentences</b>")).to_be_visible()
        assert accessibility_violations(page) == []
        page.get_by_role("link", name="Preview").click()
        expect(frame.get_by_text("yes ASSIGNMENT_ID_NOT_AVAILABLE")).to_be_visible()
        page.get_by_role("button", name="Accept").click()
        page.get_by_role("button", name="Return").click()
        page.get_by_role("link", name="You are AWORKER1").click()
        page.get_by_label("Another worker's ID").fill("atwo")
        page.get_by_role("button", name="Become that worker").click()
        page.get_by_role("link", name="Preview").click()
        page.get_by_role("button", name="Accept").click()
        expect(frame.get_by_text("yes ATWO")).to_be_visible()
        frame.get_by_role("button", name="Submit").click()
        expect(page.get_by_role("button", name="Return")).to_have_count(0)
        task.shutdown()
    (assignment,) = service.state.assignments
    service.api.approve_assignment(AssignmentId=assignment)
    frame.get_by_role("link", name="See your earnings").click()
    expect(page.get_by_role("row", name="Approved $0.50")).to_be_visible()
    assert page.context.cookies() == []


def test_the_command_loses_nothing_when_killed_and_shares_its_file_with_nobody(
    tmp_path, service, monkeypatch
):
    monkeypatch.setenv("SLUICE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("DJANGO_SETTINGS_MODULE", raising=False)
    file = tmp_path / "state.json"
    command = [sys.executable, "-m", "annotation_app", "sandbox", "--port", "0", "--state", file]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://localhost:\d+", process.stdout.readline())[0]
            listing = Sandbox({"SLUICE_SANDBOX_URL": url}).create(TERMS, "batch-1", 2)
            service.web.post(f"{url}/hits/{listing}/accept")
            with pytest.raises(InputError, match="Another sandbox"), open_sandbox(0, file):
                pass
        finally:
            process.kill()
    with open_sandbox(0, file) as server:
        assert [one.hit for one in server.market.state.assignments.values()] == [listing]
    assert not (tmp_path / "home").exists()


def test_a_busy_port_and_someone_elses_file_are_explained(tmp_path, service):
    with (
        pytest.raises(InputError, match="--port"),
        open_sandbox(urlsplit(service.url).port, tmp_path / "new"),
    ):
        pass
    (tmp_path / "items.json").write_text('{"items": []}')
    with pytest.raises(InputError, match="not a sandbox's state"), open_sandbox(0, tmp_path / "items.json"):
        pass
