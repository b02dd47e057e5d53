"""The JSON that the annotation page sends."""

from typing import Annotated, Any, TypeVar

import msgspec
from django.conf import settings
from rest_framework.request import Request

from annotation_app.domain.leasing import UnknownLease
from proxy_tasks.errors import AnswerError, InputError


class AboutLease(msgspec.Struct):
    lease: Annotated[Any, msgspec.Meta(extra_json_schema={"type": "string"})] = None

    @property
    def lease_id(self) -> int:
        if not isinstance(self.lease, str | int):
            raise AnswerError("lease", "name the lease that `next` gave you")
        text = str(self.lease)
        if not (text.isascii() and text.isdigit() and len(text) < 19):
            raise UnknownLease
        return int(text)


class Submission(AboutLease):
    answer: Annotated[Any, msgspec.Meta(extra_json_schema={"type": "object"})] = None


class Skip(AboutLease):
    reason: str = ""


class Consent(msgspec.Struct):
    agree: bool


class Join(msgspec.Struct):
    batch: str
    query: dict[str, str]


Body = TypeVar("Body", bound=msgspec.Struct)


def read(request: Request, shape: type[Body]) -> Body:
    try:
        return msgspec.json.decode(request.body, type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"The request is not the JSON object that was expected: {error}") from None


def discard(request: Request) -> None:
    """The server hangs up if it replies before a body has arrived, even one that means nothing."""
    request.read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
