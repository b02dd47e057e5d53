"""One request to Prolific's API, and what its failure says about whether it was carried out."""

import functools
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast
from urllib.parse import urlsplit

import msgspec

from annotation_app.recruiters.base import Busy, Refused, Unclear

if TYPE_CHECKING:
    import httpx

LIVE_ENDPOINT = "https://api.prolific.com/api/v1"
PAGE_SIZE = 100
LONGEST_EXPLANATION = 400
ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
SECURE_ENDPOINT = re.compile(r"https://[A-Za-z0-9.-]+(:\d{1,5})?(/[\w./-]*)?")
LOOPBACK_ENDPOINT = re.compile(r"http://(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?(/[\w./-]*)?")
# Other statuses, such as 408 and 409, can follow a request that was carried out.
REFUSALS = {400, 401, 402, 403, 404, 405, 410, 413, 415, 422}


class Record(msgspec.Struct):
    """Replies are read into declared fields only, which drops participants' addresses and demographics."""

    id: str


Reply = TypeVar("Reply")
Listed = TypeVar("Listed", bound=Record)


class Page(msgspec.Struct, Generic[Listed]):
    results: list[Listed]
    links: dict[str, Any] | None = msgspec.field(name="_links", default=None)
    meta: dict[str, Any] | None = None


class Declined(Refused):
    """A refusal by Prolific itself."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


@functools.cache
def _client(process: int, loopback: bool) -> "httpx.Client":
    """One for each process, since a connection cannot be shared across a fork."""
    import httpx

    return httpx.Client(timeout=httpx.Timeout(15, connect=5), follow_redirects=False, trust_env=not loopback)


def _flatten(detail: Any) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{field}: {_flatten(problem)}" for field, problem in detail.items())
    return " ".join(map(_flatten, detail)) if isinstance(detail, list) else str(detail)


def _explanation(reply: "httpx.Response") -> str:
    try:
        body = reply.json()
        error = body.get("error", body)
        return _flatten(error.get("detail") or error.get("title") or error.get("message") or "")
    except (ValueError, AttributeError):
        return ""


def checked_id(value: str) -> str:
    """Ids go into paths and CSV lines, where a slash or a comma would change the request."""
    if not ID.fullmatch(value):
        raise Refused("That is not a Prolific id.")
    return value


class Api:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._token = environment.get("PROLIFIC_TOKEN", "").strip()
        self.project = environment.get("PROLIFIC_PROJECT", "").strip()
        self.endpoint = environment.get("SLUICE_PROLIFIC_ENDPOINT", "").strip().rstrip("/") or LIVE_ENDPOINT
        self.is_loopback = bool(LOOPBACK_ENDPOINT.fullmatch(self.endpoint))

    @property
    def website(self) -> str:
        if self.endpoint == LIVE_ENDPOINT:
            return "https://app.prolific.com"
        address = urlsplit(self.endpoint)
        return f"{address.scheme}://{address.netloc}"

    def missing(self) -> str:
        settings = {"PROLIFIC_TOKEN": self._token, "PROLIFIC_PROJECT": self.project}
        if unset := [name for name, value in settings.items() if not value]:
            return f"Set {' and '.join(unset)} in the server's environment."
        if not re.fullmatch("[!-~]+", self._token):
            return "Set PROLIFIC_TOKEN to the token alone: it has a space or another stray character."
        if not ID.fullmatch(self.project):
            return "Set PROLIFIC_PROJECT to the project's id, which is in the address of its page."
        if not (self.is_loopback or SECURE_ENDPOINT.fullmatch(self.endpoint)):
            return "Set SLUICE_PROLIFIC_ENDPOINT to an https address, or to an http one on 127.0.0.1."
        return ""

    def read(self, path: str, kind: type[Reply], *, body: Any = None, **query: Any) -> Reply:
        """A request that changes nothing, so its outcome is never in doubt."""
        try:
            return self._send("GET" if body is None else "POST", path, kind, body, query)
        except Unclear as error:
            raise Busy(str(error)) from None

    def write(self, path: str, kind: type[Reply], body: Any = None, *, method: str = "POST") -> Reply:
        """Sent once. With `bytes` for its kind, the reply is not parsed."""
        return self._send(method, path, kind, body, {})

    def read_all(self, path: str, kind: type[Listed], **query: Any) -> list[Listed]:
        """Pages are asked for by number, so that the token never goes to an address from a reply."""
        found: dict[str, Listed] = {}
        number, expected, promised = 0, 0, False
        page_type: Any = Page[kind]  # type: ignore[valid-type]
        while True:
            number += 1
            try:
                page = self.read(path, page_type, page=number, page_size=PAGE_SIZE, **query)
            except Declined as refusal:
                if refusal.status != 404 or number == 1:
                    raise
                break
            known = len(found)
            found.update((record.id, record) for record in page.results)
            expected = (page.meta or {}).get("count") or expected
            # The API's description promises no links. Without them, the list ends when nothing new comes.
            promised = bool(((page.links or {}).get("next") or {}).get("href"))
            if len(found) == known or (page.links and not promised):
                break
        if promised or len(found) < expected:
            raise Busy("Prolific sent an incomplete list.")
        return list(found.values())

    def _send(self, method: str, path: str, kind: type[Reply], body: Any, query: dict[str, Any]) -> Reply:
        import httpx

        if problem := self.missing():
            raise Refused(problem)
        # No error is chained, since those of httpx can quote a header or a reply.
        try:
            reply = _client(os.getpid(), self.is_loopback).request(
                method,
                self.endpoint + path,
                params=query,
                json=body,
                headers={"Authorization": f"Token {self._token}"},
            )
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError):
            raise Busy("Prolific could not be reached.") from None
        except httpx.HTTPError as error:
            raise Unclear(f"No reply came from Prolific ({type(error).__name__}).") from None
        self._raise_for_status(reply)
        if kind is bytes:
            return cast(Reply, reply.content)
        try:
            return msgspec.json.decode(reply.content, type=kind)
        except (msgspec.DecodeError, UnicodeError):
            raise Unclear("Prolific's reply could not be read.") from None

    def _raise_for_status(self, reply: "httpx.Response") -> None:
        status = reply.status_code
        if status == 429:
            raise Busy("Prolific is limiting requests.")
        if status in REFUSALS:
            advice = "Check PROLIFIC_TOKEN and PROLIFIC_PROJECT." if status in (401, 403, 404) else ""
            said = _explanation(reply).replace(self._token, "[token]")[:LONGEST_EXPLANATION]
            sentences = [f"Prolific refused (HTTP {status}).", said, advice]
            raise Declined(" ".join(filter(None, sentences)), status)
        if not reply.is_success:
            raise Unclear(f"Prolific answered with HTTP {status}.")
