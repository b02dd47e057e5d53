"""The OpenAPI description. Only a request for it imports this, and with it drf-spectacular."""

import inspect
from functools import cache
from importlib.metadata import version
from typing import Annotated, Any

import msgspec
from django.urls import get_resolver
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.settings import patched_settings
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse

from annotation_app.api import annotate_calls
from annotation_app.api.routing import Call, LeadView
from annotation_app.api.shapes import Object, about
from annotation_app.domain.analysis_files import File

REFERENCE = "#/components/schemas/{name}"
ANNOTATING = "Annotating"
SETTINGS = {
    "TITLE": "Sluice",
    "DESCRIPTION": "Leads' calls take an API token, and annotators' calls the token in their link.",
    "VERSION": version("sluice-annotation"),
    "OAS_VERSION": "3.1.0",
    "SORT_OPERATIONS": False,
    "SORT_OPERATION_PARAMETERS": False,
    "POSTPROCESSING_HOOKS": [],
    "APPEND_COMPONENTS": {
        "securitySchemes": {name: {"type": "http", "scheme": "bearer"} for name in ("lead", "annotator")}
    },
}


class Refusal(msgspec.Struct):
    detail: str
    field: Annotated[str | None, about("The part of an answer or a decision that is wrong.")] = None


class Described(AutoSchema):
    """Tells drf-spectacular of msgspec's shapes, which stand where serializers usually do."""

    @property
    def call(self) -> Call:
        if isinstance(self.view, LeadView):
            return self.view.calls[self.method]
        summary, body, reply = annotate_calls.CALLS[type(self.view)]
        name = "annotate_" + type(self.view).__name__.removesuffix("View").lower()
        return Call(type(name, (), {"__doc__": summary}), ANNOTATING, reply, 200, {"body": body})

    def get_operation(self, *arguments: Any) -> Object | None:
        operation, body = super().get_operation(*arguments), self.call.takes.get("body")
        if operation and inspect.isclass(body) and issubclass(body, msgspec.Struct):
            required = any(one.required for one in msgspec.structs.fields(body))
            operation["requestBody"]["required"] = required or self.call.topic == ANNOTATING
        return operation

    def get_operation_id(self) -> str:
        return self.call.function.__name__

    def get_tags(self) -> list[str]:
        return [self.call.topic]

    def get_summary(self) -> str:
        return str(self.call.function.__doc__).partition("\n")[0]

    def get_description(self) -> str:  # type: ignore[override]
        return inspect.cleandoc(str(self.call.function.__doc__)).partition("\n")[2].strip()

    def get_auth(self) -> list[Object]:
        scheme = "annotator" if self.call.topic == ANNOTATING else "lead"
        return [] if getattr(self.view, "access", "") == "anyone" else [{scheme: []}]

    def get_override_parameters(self) -> list[Any]:
        query = self.call.takes.get("query")
        if not query:
            return [OpenApiParameter("lease", str, "path")] if "{lease}" in self.path else []
        if query == dict[str, str]:
            return [OpenApiParameter("parameters", msgspec.json.schema(query), style="form", explode=True)]
        (shape,) = msgspec.json.schema_components([query])[1].values()
        return [
            OpenApiParameter(name, one, required=name in shape["required"])
            for name, one in shape["properties"].items()
        ]

    def get_request_serializer(self) -> Any:
        body = self.call.takes.get("body")
        media_type = "multipart/form-data" if self.call.takes_form else "application/json"
        return {media_type: self._schema_of(body)} if body else None

    def get_response_serializers(self) -> Any:
        reply, status = self.call.reply, self.call.status
        refused = {"default": OpenApiResponse(self._schema_of(Refusal), "Refused, and why.")}
        if reply is File:
            return {(status, "*/*"): OpenApiResponse(bytes, "The file."), **refused}
        return {status: OpenApiResponse(reply and self._schema_of(reply), "Done."), **refused}

    def _is_list_view(self, serializer: Any = None) -> bool:
        """A shape says for itself whether it is a list."""
        return False

    def _schema_of(self, shape: Any) -> Object:
        (schema,), components = msgspec.json.schema_components([shape], ref_template=REFERENCE)
        for name, component in components.items():
            known = ResolvedComponent(name, ResolvedComponent.SCHEMA, component, name)
            self.registry.register_on_missing(known)
            assert self.registry[known].schema == component, f"Two shapes are called {name}."
        return schema


@cache
def description() -> Object:
    patterns = [one for one in get_resolver().url_patterns if str(one.pattern).startswith("api/v1/")]
    with patched_settings(SETTINGS):  # The annotator's routes are first for speed, and last for readers.
        return SchemaGenerator(patterns=patterns[::-1]).get_schema(public=True)
