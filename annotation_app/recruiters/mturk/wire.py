"""Calls through boto3, with each failure sorted by whether the call can have been carried out."""

import ipaddress
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from annotation_app.recruiters.base import Busy, MarketError, Refused, Unclear

SECONDS_TO_CONNECT, SECONDS_TO_ANSWER = 3, 10
MOST_EMPTY_PAGES = 20
THROTTLED = {"ThrottlingException", "Throttling", "TooManyRequestsException", "RequestLimitExceeded"}
BAD_CREDENTIALS = {
    "AccessDeniedException",
    "ExpiredTokenException",
    "IncompleteSignatureException",
    "InvalidSignatureException",
    "UnrecognizedClientException",
}
REQUEST_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class RequestRefused(Refused):
    """The service's own refusal. Its codes have changed case over the years, so they are folded."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code.rpartition(".")[2].casefold()

    @property
    def repeats_token(self) -> bool:
        """The code for this is not documented everywhere, but that the message names a request is."""
        return self.code in ("hitalreadyexists", "duplicatecall") or bool(REQUEST_ID.search(str(self)))

    @property
    def wrong_state(self) -> bool:
        return self.code == "invalidassignmentstate"

    @property
    def unknown_id(self) -> bool:
        return self.code.endswith("doesnotexist") or "does not exist" in str(self)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Wire:
    endpoint: str
    key: str = field(repr=False)
    secret: str = field(repr=False)
    token: str = field(default="", repr=False)

    def read(self, operation: str, **parameters: Any) -> dict[str, Any]:
        """For a call that offers and pays nothing, so that no failure of it is unclear."""
        try:
            return self.write(operation, **parameters)
        except Unclear as error:
            raise Busy(str(error)) from None

    def read_all(self, operation: str, key: str, **parameters: Any) -> Iterator[dict[str, Any]]:
        """Only a page without a token is the last, however short or empty the others are."""
        empty_pages = 0
        while empty_pages < MOST_EMPTY_PAGES:
            page = self.read(operation, MaxResults=100, **parameters)
            yield from page.get(key, [])
            if not page.get("NextToken"):
                return
            parameters["NextToken"] = page["NextToken"]
            empty_pages = 0 if page.get(key) else empty_pages + 1
        raise Busy("Mechanical Turk keeps sending empty pages.")

    def write(self, operation: str, **parameters: Any) -> dict[str, Any]:
        call = getattr(_client(self), operation)
        try:
            reply: dict[str, Any] = call(**parameters)
        except Exception as error:  # A damaged reply raises whatever botocore's parser met.
            raise self._sorted(error) from None
        # botocore takes any page with status 200 for an empty success.
        if not reply["ResponseMetadata"].get("RequestId"):
            raise Unclear(f"What answers at {self.endpoint} is not Mechanical Turk's API.")
        return reply

    def _sorted(self, error: Exception) -> MarketError:
        """botocore's own messages can quote headers, and so credentials. They are never passed on."""
        from botocore import exceptions

        if isinstance(error, exceptions.ClientError):
            return self._sorted_reply(error.response)
        if isinstance(error, exceptions.EndpointConnectionError | exceptions.ConnectTimeoutError):
            return Busy(f"Nothing answers at {self.endpoint}.")
        if isinstance(error, exceptions.ParamValidationError):
            return Refused(f"The request is not one that Mechanical Turk takes. {error}")
        return Unclear(f"No usable reply came from {self.endpoint} ({type(error).__name__}).")

    def _sorted_reply(self, reply: dict[str, Any]) -> MarketError:
        status, code = reply["ResponseMetadata"]["HTTPStatusCode"], reply["Error"].get("Code")
        if not 400 <= status < 500 or status == 408 or code == "ServiceFault":
            return Unclear(f"Mechanical Turk reported a fault of its own (status {status}).")
        if status == 429 or code in THROTTLED:
            return Busy("Mechanical Turk asks for fewer requests.")
        if code in BAD_CREDENTIALS or status in (401, 403):
            return Refused(
                "Mechanical Turk did not accept the credentials. An admin should check them, "
                "their permissions and this machine's clock."
            )
        if code not in ("RequestError", "ValidationException", "SerializationException"):
            return Refused(f"{self.endpoint} refused the request (status {status}).")
        message = reply["Error"].get("Message") or ""
        for credential in filter(None, (self.token, self.secret, self.key)):
            message = message.replace(credential, "…")
        message = re.sub(r"\s*\(\d+( s)?\)$", "", message)  # A timestamp.
        return RequestRefused(f"Mechanical Turk refused: {message[:500]}", reply.get("TurkErrorCode", ""))


@lru_cache(maxsize=4)
def _client(wire: Wire) -> Any:
    """Given everything outright, so that boto3 consults no profile and no instance metadata."""
    import boto3
    import botocore.session
    from botocore.config import Config

    no_file = (None, None, os.devnull, None)
    session = botocore.session.Session(
        {"profile": (None, None, None, None), "config_file": no_file, "credentials_file": no_file}
    )
    config = Config(
        retries={"mode": "standard", "total_max_attempts": 1},
        connect_timeout=SECONDS_TO_CONNECT,
        read_timeout=SECONDS_TO_ANSWER,
        defaults_mode="legacy",
        use_dualstack_endpoint=False,
        use_fips_endpoint=False,
        proxies={} if is_loopback(wire.endpoint) else None,
    )
    return boto3.Session(botocore_session=session).client(
        "mturk",
        region_name="us-east-1",
        endpoint_url=wire.endpoint,
        aws_access_key_id=wire.key,
        aws_secret_access_key=wire.secret,
        aws_session_token=wire.token or None,
        config=config,
    )
