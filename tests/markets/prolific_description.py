"""Checks requests and replies against Prolific's OpenAPI description, which is not in the repository."""

import functools
import os
import re
from pathlib import Path

import yaml
from jsonschema import Draft202012Validator

from tests.needs import ROOT, need


class Breach(Exception):
    pass


def _tighten(schema):
    """Forbids undeclared fields. `oneOf` becomes `anyOf`, or no integer could match "integer or number"."""
    if "oneOf" in schema:
        schema["anyOf"] = schema.pop("oneOf")
    if schema.get("properties"):
        schema.setdefault("additionalProperties", False)
    for part in [*schema.get("properties", {}).values(), *schema.get("anyOf", [])]:
        _tighten(part)
    return schema


class Operation:
    def __init__(self, template, described, schemas):
        self.name = described["operationId"]
        self.path = re.compile(re.sub(r"\{\w+\}", "([^/]+)", template))
        self.described = described
        self.schemas = schemas
        self.parameters = {p["name"]: p for p in described.get("parameters", []) if p["in"] == "query"}

    def _validator(self, schema):
        return Draft202012Validator({**schema, "components": {"schemas": self.schemas}})

    def _check(self, validator, value, what):
        for error in validator.iter_errors(value):
            raise Breach(f"{self.name}: {what} {error.json_path}: {error.message}")

    @functools.cached_property
    def _query(self):
        properties = {name: parameter["schema"] for name, parameter in self.parameters.items()}
        required = [name for name, parameter in self.parameters.items() if parameter["required"]]
        return self._validator(
            {"properties": properties, "required": required, "additionalProperties": False}
        )

    @functools.cached_property
    def _body(self):
        if "requestBody" not in self.described:
            return self._validator({"type": "null"})
        return self._validator(
            _tighten(self.described["requestBody"]["content"]["application/json"]["schema"])
        )

    def check_request(self, query, body):
        integers = {name for name, p in self.parameters.items() if p["schema"].get("type") == "integer"}
        typed = {name: int(v) if name in integers and v.isdigit() else v for name, v in query.items()}
        self._check(self._query, typed, "query")
        self._check(self._body, body, "body")

    @property
    def success(self):
        return min(map(int, self.described["responses"]))

    def check_reply(self, reply):
        schema = self.described["responses"][str(self.success)]["content"]["application/json"]["schema"]
        for error in self._validator(schema).iter_errors(reply):
            # The service is known to send more fields than it describes.
            if error.validator != "additionalProperties":
                raise Breach(f"{self.name}: reply {error.json_path}: {error.message}")


class Description:
    def __init__(self, document):
        schemas = {name: _tighten(schema) for name, schema in document["components"]["schemas"].items()}
        # A fixed path, such as /submissions/bonus-payments/, comes before one with a slot.
        paths = sorted(document["paths"].items(), key=lambda entry: entry[0].count("{"))
        self.operations = {}
        for template, methods in paths:
            for method, described in methods.items():
                self.operations.setdefault(method.upper(), []).append(Operation(template, described, schemas))

    def match(self, method, path):
        for operation in self.operations.get(method, []):
            if found := operation.path.fullmatch(path):
                return operation, found.groups()
        raise Breach(f"no operation is {method} {path}")


@functools.cache
def description():
    folder = Path(os.environ.get("SLUICE_REFERENCE_DIR", ROOT.parent / "shared"))
    path = folder / "services" / "prolific-openapi.yaml"
    need(path.exists(), "services/prolific-openapi.yaml (set SLUICE_REFERENCE_DIR)")
    return Description(yaml.load(path.read_bytes(), yaml.CSafeLoader))
