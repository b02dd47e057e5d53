"""Turns a plain function into a call of the leads' API.

A function takes what it needs, by name: `by` (the token's owner), `study` and the other rows in its address,
and a `body` or `query` of the annotated shape. The reply holds only what its declared shape names.
"""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import msgspec
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.urls import URLPattern, path
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.parsers import MultiPartParser
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from annotation_app.api.attachments import attachment
from annotation_app.api.authentication import TokenAuthentication
from annotation_app.api.shapes import Form, Rows
from annotation_app.domain import adjudication, guides, studies
from annotation_app.domain.analysis_files import File
from annotation_app.domain.database import published
from annotation_app.models import Annotator, User
from proxy_tasks.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])
STUDY = "studies/<slug:slug>"
ADMINS = "admins' tokens"
NAMED_ROWS: dict[str, tuple[str, str, Callable[[Mapping[str, Any]], QuerySet[Any]]]] = {
    "account_id": ("account", "id", lambda found: User.objects.all()),
    "slug": ("study", "slug", lambda found: studies.visible_to(found["by"]).select_related("queue")),
    "item_id": ("item", "id", lambda found: adjudication.own_items(found["study"])),
    "guide_id": ("guide", "id", lambda found: guides.of_study(found["study"].id)),
    "annotator_id": ("annotator", "id", lambda found: published(Annotator, found["study"].id)),
    "job_id": ("job", "id", lambda found: found["study"].jobs),
    "number": ("release", "number", lambda found: found["study"].releases),
    "batch_id": ("batch", "id", lambda found: found["study"].batches),
    "assignment_id": ("assignment", "id", lambda found: found["batch"].assignments),
    "bonus_id": ("bonus", "id", lambda found: found["batch"].bonuses),
}
"""For a parameter of an address: what it names, by which field, and among which rows. Owners come first."""


class Call(NamedTuple):
    function: Callable[..., Any]
    topic: str
    reply: Any
    """A shape, `File`, or None."""
    status: int
    takes: Mapping[str, Any]

    @property
    def takes_form(self) -> bool:
        return inspect.isclass(body := self.takes.get("body")) and issubclass(body, Form)


class LeadView(APIView):
    authentication_classes = (TokenAuthentication,)
    parser_classes = (MultiPartParser,)
    access: str
    calls: dict[str, Call]

    def perform_content_negotiation(self, request: Request, force: bool = False) -> tuple[JSONRenderer, str]:
        """Each call has one format, whatever the client says that it accepts."""
        return JSONRenderer(), JSONRenderer.media_type

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if self.access == ADMINS and not request.user.is_superuser:
            raise PermissionDenied("Only an admin may do this.")
        self.found = {"by": request.user, **kwargs}
        for parameter, (name, field, rows) in NAMED_ROWS.items():
            if parameter in kwargs:
                self.found[name] = rows(self.found).filter(**{field: kwargs[parameter]}).first()
                if not self.found[name]:
                    raise NotFound(f"There is no such {name}.")

    def respond(self, request: Request, **parameters: Any) -> HttpResponseBase:
        call = self.calls[str(request.method)]
        try:
            given = self.found | _read(request, call)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"The request is not as expected: {error}") from None
        result = call.function(**{name: given[name] for name in call.takes})
        return _response(request, call, result)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response["Cache-Control"] = "no-store"
        return super().finalize_response(request, response, *args, **kwargs)


def _read(request: Request, call: Call) -> dict[str, Any]:
    given, content = {}, b""
    if "query" in call.takes:
        given["query"] = msgspec.convert(request.query_params.dict(), call.takes["query"], strict=False)
    if call.takes_form and request.content_type.startswith("multipart/form-data"):
        fields = {name: _json_or_text(str(request.POST[name])) for name in request.POST}
        content = msgspec.json.encode(fields)
        fields["files"] = request.FILES.getlist("files")
        given["body"] = msgspec.convert(fields, call.takes["body"])
    elif "body" in call.takes:
        content = request.body or b"{}"
        given["body"] = msgspec.json.decode(content, type=call.takes["body"])
    if rb"\u0000" in content.replace(rb"\\", b"") or "%00" in request.get_full_path():
        raise InputError("A request cannot hold a NUL character.")  # PostgreSQL could not store it.
    return given


def _json_or_text(value: str) -> Any:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(value)
    return {"True": True, "False": False}.get(value, value)  # As Python's HTTP clients write them.


def _response(request: Request, call: Call, result: Any) -> HttpResponseBase:
    if call.reply is None:
        return HttpResponse(status=204)
    if call.reply is File:
        return attachment(result)
    if isinstance(result, Rows):
        here = request.build_absolute_uri()
        following = replace_query_param(here, "after", result.following) if result.following else None
        result = {"results": result.rows, "next": following, **result.more}
    shaped = msgspec.convert(result, call.reply, from_attributes=True)
    content = msgspec.json.encode(shaped, enc_hook=lambda number: number.tolist())  # NumPy's.
    return HttpResponse(content, "application/json", call.status)


class Topic:
    """Collects calls: `@topic("GET", route, reply)`. The function's docstring describes the call."""

    def __init__(self, name: str, prefix: str = STUDY) -> None:
        self.name, self.prefix = name, prefix
        self._views: dict[str, dict[str, Any]] = {}

    def __call__(
        self, method: str, route: str, reply: Any = None, status: int = 200, access: str = ""
    ) -> Callable[[F], F]:
        def add(function: F) -> F:
            usual = "the study's leads' tokens" if self.prefix else "leads' and admins' tokens"
            view = self._views.setdefault(self.prefix + route, {"access": access or usual, "calls": {}})
            assert view["access"] == (access or usual), "The calls at one address share its rule."
            takes = {name: one.annotation for name, one in inspect.signature(function).parameters.items()}
            view["calls"][method] = Call(function, self.name, reply, status if reply else 204, takes)
            view[method.lower()] = LeadView.respond
            return function

        return add

    def routes(self) -> list[URLPattern]:
        views: dict[str, Any] = {
            route: type("View", (LeadView,), {**view, "http_method_names": [*map(str.lower, view["calls"])]})
            for route, view in self._views.items()
        }
        return [path(route, view.as_view()) for route, view in views.items()]
