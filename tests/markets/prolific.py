"""A stand-in for Prolific on a loopback port. A request that breaks the API's description fails the test."""

import html
import json
import socket
import threading
import traceback
from contextlib import contextmanager, suppress
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.markets.prolific_description import Breach, description
from tests.markets.prolific_service import PROJECT, WORKING, Failure, Service

TOKEN = "stand-in-token-5f1c9e"


class Listing(NamedTuple):
    id: str
    places: int
    entry_url: str
    open: bool
    """Whether someone new could take a place now."""


class Reply(NamedTuple):
    status: int
    body: str
    headers: dict = {"Content-Type": "application/json"}


def _error(status, detail):
    error = {"status": status, "error_code": 140000, "title": "Error", "detail": detail}
    return Reply(status, json.dumps({"error": error}))


def _html(content, status=200):
    page = f'<!doctype html><html lang="en"><title>Prolific stand-in</title><main>{content}</main></html>'
    return Reply(status, page, {"Content-Type": "text/html; charset=utf-8"})


class StandIn:
    """`fault` is given each call's operationId, such as "pay-bonus-payments". `calls` lists them."""

    def __init__(self, origin):
        self.origin = origin
        self.environment = {
            "PROLIFIC_TOKEN": TOKEN,
            "PROLIFIC_PROJECT": PROJECT,
            "SLUICE_PROLIFIC_ENDPOINT": f"{origin}/api/v1",
        }
        self.description = description()
        self.lock = threading.RLock()
        self.breaches = []
        self.reset()

    def reset(self):
        with self.lock:
            self.service = Service()
            self.calls = []
            self.fault = None
            self.checks_replies = False
            self.rewrite = lambda operation, reply: reply
            self.raise_breaches()

    def raise_breaches(self):
        breaches, self.breaches = self.breaches, []
        assert not breaches, "\n".join(breaches)

    def advance(self, seconds):
        with self.lock:
            self.service.advance(seconds)

    def listings(self):
        with self.lock:
            return [
                Listing(one.id, one.places, one.fields["external_study_url"].partition("?")[0], one.is_open)
                for one in self.service.studies.values()
            ]

    def _take_place(self, worker, listing):
        """The address that Prolific would send the participant to."""
        for study in self.service.studies.values():
            if listing in (None, study.id) and study.admits(worker):
                submission = self.service.start(study, worker)
                url = study.fields["external_study_url"]
                ids = {"PROLIFIC_PID": worker, "STUDY_ID": study.id, "SESSION_ID": submission.id}
                for name, value in ids.items():
                    url = url.replace("{{%" + name + "%}}", value)
                return submission, url
        return None, ""

    def accept(self, worker, listing=None):
        with self.lock:
            submission, url = self._take_place(worker, listing)
            return dict(parse_qsl(urlsplit(url).query)) if submission else None

    def submit(self, query, code=None):
        """With the completion code, unless another is given. False if it is too late."""
        with self.lock:
            submission = self.service.submissions[query["SESSION_ID"]]
            code = code or submission.study.fields["completion_codes"][0]["code"]
            return self.service.complete(submission, code)

    def abandon(self, query):
        """The participant returns the study, which they may do until it is reviewed."""
        with self.lock:
            submission = self.service.submissions[query["SESSION_ID"]]
            if submission.status in (*WORKING, "AWAITING REVIEW"):
                submission.status = "RETURNED"

    def rewards(self):
        return list(self.service.rewards)

    def bonuses(self):
        """Those that the API does not show yet are included, since nothing can stop them."""
        return [(submission.id, submission.worker, cents) for _, submission, cents in self.service.bonuses]

    def spent(self):
        return self.service.spent()

    def participant_url(self, worker):
        return f"{self.origin}/?{urlencode({'participant': worker})}"

    def answer_browser(self, path, query, cookies):
        worker = query.get("participant", "participant1")
        if path == "/":
            links = [
                f'<p><a href="/take?{html.escape(urlencode({"participant": worker, "study": study.id}))}">'
                f"Take part in {html.escape(study.fields['name'])}</a></p>"
                for study in self.service.studies.values()
                if study.admits(worker)
            ]
            return _html("<h1>Studies</h1>" + ("".join(links) or "<p>No study is open to you.</p>"))
        if path == "/take":
            submission, url = self._take_place(worker, query.get("study"))
            if submission:
                return Reply(302, "", {"Location": url, "Set-Cookie": f"submission={submission.id}; Path=/"})
        if path == "/submissions/complete":
            # With cookies off, it can still tell who this is while only one person is working.
            working = [one for one in self.service.submissions.values() if one.status in WORKING]
            own = [
                one for one in working if "submission" not in cookies or one.id == cookies["submission"].value
            ]
            if len(own) == 1 and self.service.complete(own[0], query.get("cc")):
                asked = "<p>Please return this study.</p>" if own[0].return_requested else ""
                return _html(f"<h1>Submission received</h1>{asked}")
        return _html("<h1>Nothing here</h1>", 404)

    def answer_api(self, method, path, query, headers, content):
        """None drops the connection."""
        operation, ids = self.description.match(method, path)
        if content and headers.get("Content-Type") != "application/json":
            raise Breach(f"{operation.name}: the body is not marked as JSON")
        body = json.loads(content) if content else None
        operation.check_request(query, body)
        if headers.get("Authorization") != f"Token {TOKEN}":
            return _error(401, f"Not accepted: {headers.get('Authorization')}")
        self.calls.append(operation.name)
        fault = self.fault and self.fault(operation.name)
        if fault == "throttle":
            return _error(429, "Slow down.")
        if fault == "error_before":
            return Reply(503, "<h1>Unavailable</h1>", {"Content-Type": "text/html"})
        arguments = [*ids, *filter(None, [query, body])]
        try:
            result = getattr(self.service, operation.name.replace("-", "_"))(*arguments)
            if self.checks_replies:
                operation.check_reply(result)
            if fault == "empty_page" and "_links" in result:
                result["results"] = []
            result = self.rewrite(operation.name, result)
            reply = result if isinstance(result, Reply) else Reply(operation.success, json.dumps(result))
        except Failure as failure:
            reply = _error(failure.status, failure.detail)
        return {"lost": None, "error_after": _error(500, "Something went wrong.")}.get(fault, reply)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def setup(self):
        super().setup()
        self.server.connections.add(self.connection)

    def finish(self):
        self.server.connections.discard(self.connection)
        super().finish()

    def answer(self):
        stand_in, address = self.server.stand_in, urlsplit(self.path)
        query = dict(parse_qsl(address.query, keep_blank_values=True))
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with stand_in.lock:
            try:
                if address.path.startswith("/api/") or "Authorization" in self.headers:
                    reply = stand_in.answer_api(self.command, address.path, query, self.headers, content)
                else:
                    reply = stand_in.answer_browser(address.path, query, SimpleCookie(self.headers["Cookie"]))
            except Exception as error:
                stand_in.breaches.append(str(error) if isinstance(error, Breach) else traceback.format_exc())
                reply = _error(400, str(error))
        if reply is None:
            self.close_connection = True
            return
        body = reply.body.encode()
        self.send_response(reply.status)
        for name, value in (reply.headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = answer

    def log_message(self, *arguments):
        pass


@contextmanager
def running_prolific():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.stand_in = StandIn(f"http://127.0.0.1:{server.server_port}")
        server.connections = set()
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.stand_in
        finally:
            server.shutdown()
            for connection in list(server.connections):
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
    server.stand_in.raise_breaches()
