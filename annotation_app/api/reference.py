"""An OpenAPI description, arranged for reading."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from annotation_app.api.shapes import Object
from annotation_app.domain.markdown import render

FORMATS = {"binary": "file", "date-time": "time"}


class Field(NamedTuple):
    name: str
    kind: str
    required: bool
    about: str
    """As HTML."""


class Reference:
    def __init__(self, description: Object) -> None:
        self.description = description

    def topics(self) -> dict[str, list[Object]]:
        found: dict[str, list[Object]] = {}
        for path, operations in self.description["paths"].items():
            for method, operation in operations.items():
                call = {
                    "id": operation["operationId"],
                    "method": method.upper(),
                    "path": path.removeprefix("/api/v1/"),
                    "summary": render(operation["summary"]).strip()[len("<p>") : -len("</p>")],
                    "about": render(operation.get("description", "")),
                    "parts": list(self._parts(operation)),
                }
                found.setdefault(operation["tags"][0], []).append(call)
        return found

    def _parts(self, operation: Object) -> Iterator[tuple[str, list[Field]]]:
        if query := [one for one in operation.get("parameters", ()) if one["in"] == "query"]:
            yield "Query", [self._field(one["name"], one["schema"], "required" in one) for one in query]
        for media_type, body in operation.get("requestBody", {}).get("content", {}).items():
            yield f"Body: {self._kind(body['schema'])}, as {media_type}", list(self._fields(body["schema"]))
        status, reply = min(operation["responses"].items())
        schema = next((one["schema"] for one in reply.get("content", {}).values()), None)
        fields = [one._replace(required=False) for one in self._fields(schema or {})]
        yield f"Reply {status}: {self._kind(schema) if schema else 'nothing'}", fields

    def _resolved(self, schema: Object) -> Object:
        name = schema.get("$ref", "").rpartition("/")[2]
        return self.description["components"]["schemas"].get(name, {}) | schema

    def _fields(self, schema: Object, prefix: str = "") -> Iterator[Field]:
        """Those of the objects within it too, under dotted names."""
        schema = self._resolved(schema)
        for choice in schema.get("anyOf", ()):
            yield from self._fields(choice, prefix)
        if schema.get("type") == "array":
            yield from self._fields(schema.get("items", {}), prefix)
        for name, inner in schema.get("properties", {}).items():
            yield self._field(prefix + name, inner, name in schema.get("required", ()))
            yield from self._fields(inner, f"{prefix}{name}.")

    def _field(self, name: str, schema: Object, required: bool) -> Field:
        choices = [self._resolved(schema), *schema.get("anyOf", ())]
        about = next((one["description"] for one in choices if "description" in one), "")
        if schema.get("default"):
            about += f" By default `{json.dumps(schema['default'])}`."
        return Field(name, self._kind(schema), required, render(about))

    def _kind(self, schema: Object) -> str:
        schema = self._resolved(schema)
        if choices := [*map(json.dumps, schema.get("enum", ())), *map(self._kind, schema.get("anyOf", ()))]:
            return " or ".join(choices)
        if schema.get("type") == "array":
            return f"list of {self._kind(schema.get('items', {}))}"
        return FORMATS.get(schema.get("format", "")) or schema.get("type", "any")
