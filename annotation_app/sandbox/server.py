"""One loopback port for both the requester's API and the worker site."""

import fcntl
import socketserver
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

import msgspec

from annotation_app.sandbox import address, requester, service_model, state, worker_site
from annotation_app.sandbox.market import Market
from annotation_app.sandbox.refusal import Refusal
from annotation_app.sandbox.reply import Reply, api_reply, plain_reply
from proxy_tasks.errors import InputError

LARGEST_BODY = 2**20


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Server"

    def do_GET(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or len(length) > 9 or int(length) > LARGEST_BODY:
            self.close_connection = True
            self.send(plain_reply("A request holds at most 1 MB.", 413))
            return
        body = self.rfile.read(int(length))
        # Any other name is a page elsewhere that has pointed its own at this machine.
        if self.headers.get("Host", "").partition(":")[0] not in ("localhost", address.HOST):
            self.send(plain_reply(f"Open the sandbox at {self.server.url}/", 421))
        elif self.path == "/healthz":
            self.send(plain_reply("ok", 200))
        elif self.command == "POST" and "X-Amz-Target" in self.headers:
            self.send(self.answer_requester(self.headers["X-Amz-Target"], body))
        else:
            self.send(self.answer_worker(body))

    do_POST = do_GET

    def answer_requester(self, target: str, body: bytes) -> Reply:
        try:
            if not self.headers.get("Authorization", "").startswith("AWS4-HMAC-SHA256 "):
                raise Refusal("Sign the request. Any credentials will do.", kind="AccessDeniedException")
            request = msgspec.json.decode(body)
            operation = service_model.checked_operation(target, request)
            with self.server.using_market(saving=not operation.startswith(("Get", "List"))) as market:
                return api_reply(requester.carry_out(market, operation, request))
        except (msgspec.DecodeError, UnicodeError):
            return api_reply({"__type": "SerializationException", "Message": "The body is not JSON."}, 400)
        except Refusal as refusal:
            error = {"__type": refusal.kind, "Message": f"{refusal} ({self.server.market.now * 1000:.0f})"}
            code = {"TurkErrorCode": refusal.code} if refusal.kind == "RequestError" else {}
            return api_reply(error | code, 400)

    def answer_worker(self, body: bytes) -> Reply:
        path, _, query = self.path.partition("?")
        posted = self.command == "POST"
        fields = parse_qs(body.decode(errors="replace") if posted else query, keep_blank_values=True)
        site = f"http://{self.headers['Host']}"
        from_elsewhere = self.headers.get("Origin", site) != site
        if posted and from_elsewhere and path != worker_site.EXTERNAL_SUBMIT:
            return plain_reply("Only the sandbox's own pages can do that.", 403)
        with self.server.using_market(saving=posted) as market:
            return worker_site.Visit(market, self.server.url, fields).answer(self.command, path)

    def send(self, reply: Reply) -> None:
        self.send_response_only(reply.status)
        self.send_header("Date", self.date_time_string(self.server.market.clock()))
        for name, value in {**reply.headers, "Content-Length": str(len(reply.body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 128

    def __init__(
        self, port: int, market: Market, file: Path | None, handler: type[Handler] = Handler
    ) -> None:
        super().__init__((address.HOST, port), handler)
        self.market, self.file, self.lock = market, file, threading.RLock()
        self.url = address.url(self.server_address[1])

    @contextmanager
    def using_market(self, *, saving: bool = False) -> Iterator[Market]:
        """One caller at a time. A change is on disk before its reply is sent."""
        with self.lock:
            self.market.catch_up()
            yield self.market
            if saving and self.file:
                state.save(self.market.state, self.file)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


@contextmanager
def open_sandbox(port: int, file: Path) -> Iterator[Server]:
    with ExitStack() as stack:
        try:
            market = Market(state.load(file))
            lock = stack.enter_context(file.with_name(f"{file.name}.lock").open("w"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            market.state = state.load(file)  # Its last owner may have written since.
        except BlockingIOError:
            raise InputError(f"Another sandbox is using {file}. Name another file with --state.") from None
        except OSError as error:
            raise InputError(f"Cannot keep the sandbox's state in {file}: {error.strerror}.") from None
        try:
            server = stack.enter_context(Server(port, market, file))
        except (OSError, OverflowError) as error:
            raise InputError(
                f"The sandbox cannot use port {port} ({error}). Choose another with --port."
            ) from None
        yield server
