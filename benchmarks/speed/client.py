"""One person's connection. It is thin because the driver shares the machine with what it measures."""

import http.client
import json
from http.cookies import SimpleCookie
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

HOST = "127.0.0.1"


class Failed(Exception):
    """The server refused or failed a request."""


class Reply(NamedTuple):
    path: str
    location: str
    text: str

    def json(self) -> Any:
        return json.loads(self.text)


class Client:
    def __init__(self, port: int, name: str = "", timeout: float = 60, **headers: str) -> None:
        self.connection = http.client.HTTPConnection(HOST, port, timeout=timeout)
        self.name, self.headers, self.cookies = name, headers, SimpleCookie(headers.get("Cookie"))
        self.item = self.ticket = ""
        """The item on their screen, and what the tool needs to take an answer to it."""

    def wait_up_to(self, seconds: float) -> None:
        self.connection.close()
        self.connection.timeout = seconds

    def open(self, method: str, path: str, body: Any = None, **headers: str) -> http.client.HTTPResponse:
        if self.cookies:
            headers["Cookie"] = "; ".join(f"{name}={one.coded_value}" for name, one in self.cookies.items())
        if "csrftoken" in self.cookies:
            headers["X-CSRFToken"] = self.cookies["csrftoken"].value
        self.connection.request(method, path, body, self.headers | headers)
        response = self.connection.getresponse()
        for cookie in response.headers.get_all("Set-Cookie", ()):
            self.cookies.load(cookie)
        return response

    def call(self, method: str, path: str, body: Any = None, **headers: str) -> Reply:
        try:
            response = self.open(method, path, body, **headers)
            text = response.read().decode(errors="replace")
        except (OSError, http.client.HTTPException) as error:
            self.connection.close()
            raise Failed(type(error).__name__) from error
        if response.status >= 400:
            failure = Failed(f"HTTP {response.status}")
            failure.add_note(f"{method} {path}: {text[:300]}")
            raise failure
        return Reply(path, response.headers.get("Location", ""), text)

    def get(self, path: str) -> Reply:
        reply = self.call("GET", path)
        return (
            self.get(urlsplit(reply.location)._replace(scheme="", netloc="").geturl())
            if reply.location
            else reply
        )

    def post(self, path: str, value: Any) -> Reply:
        return self.call("POST", path, json.dumps(value).encode(), **{"Content-Type": "application/json"})

    def post_form(self, path: str, **fields: Any) -> Reply:
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.call("POST", path, urlencode(fields).encode(), **kind)
