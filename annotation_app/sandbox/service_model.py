"""Checks a request against botocore's model of the API, which boto3 itself enforces only in part."""

import re
from functools import cache
from typing import Any

from annotation_app.sandbox.refusal import Refusal

TYPES: dict[str, tuple[type, ...]] = {
    "boolean": (bool,),
    "integer": (int,),
    "list": (list,),
    "long": (int,),
    "string": (str,),
    "structure": (dict,),
    "timestamp": (int, float),
}
LARGEST = {"integer": 2**31 - 1, "long": 2**63 - 1, "timestamp": 253_402_300_799}


@cache
def _model() -> dict[str, Any]:
    from botocore.loaders import Loader

    return dict(Loader().load_service_model("mturk", "service-2"))


def checked_operation(target: str, request: Any) -> str:
    """The operation that an X-Amz-Target header names."""
    prefix, _, operation = target.partition(".")
    if prefix != _model()["metadata"]["targetPrefix"] or operation not in _model()["operations"]:
        raise Refusal(f"{target} is no operation of this API.", kind="UnknownOperationException")
    _check(request, _model()["operations"][operation]["input"]["shape"], operation)
    return operation


def _check(value: Any, shape_name: str, path: str) -> None:
    shape = _model()["shapes"][shape_name]
    if problem := _problem(value, shape):
        raise Refusal(f"{path} {problem}.", kind="ValidationException")
    if shape["type"] == "structure":
        for name, member in value.items():
            _check(member, shape["members"][name]["shape"], f"{path}.{name}")
    elif shape["type"] == "list":
        for index, member in enumerate(value):
            _check(member, shape["member"]["shape"], f"{path}[{index}]")


def _problem(value: Any, shape: dict[str, Any]) -> str:
    kind = shape["type"]
    if type(value) not in TYPES[kind]:
        return f"must be of type {kind}"
    if kind == "structure":
        if missing := set(shape.get("required", [])) - value.keys():
            return f"lacks {', '.join(sorted(missing))}"
        unknown = value.keys() - shape["members"].keys()
        return f"has no member {', '.join(sorted(unknown))}" if unknown else ""
    size = len(value) if kind in ("string", "list") else value
    if not shape.get("min", size) <= size <= shape.get("max", LARGEST.get(kind, size)):
        return "is outside the size that the API allows"
    if "pattern" in shape and not re.fullmatch(shape["pattern"], value):
        return f"must match {shape['pattern']}"
    return f"must be one of {', '.join(shape['enum'])}" if value not in shape.get("enum", [value]) else ""
