"""What the shapes of the leads' requests and replies are made of."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

import msgspec
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from msgspec import Meta, Struct

T = TypeVar("T")
Id = Annotated[int, Meta(ge=0, le=2**53)]
Ids = Annotated[list[Id], Meta(max_length=1000)]
Cents = Annotated[int, Meta(description="Whole cents or pence.")]
Amount = Annotated[Cents, Meta(ge=0, le=10**12)]
Object = dict[str, Any]
Upload = Annotated[UploadedFile, Meta(extra_json_schema={"type": "string", "format": "binary"})]
Uploads = Annotated[list[Upload], Meta(min_length=1)]


def about(description: str) -> Meta:
    return Meta(description=description)


def one_of(values: Iterable[str]) -> Meta:
    """For the description only. In a request, the domain says what is wrong with any other value."""
    return Meta(extra_json_schema={"enum": list(values)})


def some_of(fields: Mapping[str, Any], description: str) -> Meta:
    """Describes an object of changes, which the domain checks."""
    properties = {name: msgspec.json.schema(kind) for name, kind in fields.items()}
    return Meta(description=description, extra_json_schema={"properties": properties})


class Given(Struct, forbid_unknown_fields=True):
    """A request. A misspelt name is refused, since ignoring it would do something else than was asked."""


class Form(Given):
    """A request that can carry files, as multipart/form-data."""


class Paging(Given):
    after: Annotated[Id, about("Only rows with a higher id.")] = 0
    limit: Annotated[int, Meta(ge=1, le=1000)] = 100


class Page(Struct, Generic[T]):
    results: list[T]
    next: Annotated[str | None, about("The address of the next page, if there is one.")]


class Count(Struct):
    count: int


class Rows(NamedTuple):
    """What a function returns for a `Page`."""

    rows: Sequence[Any]
    following: int | None
    """The next page's `after`."""
    more: Mapping[str, Any] = {}


def page_of(rows: QuerySet[Any], paging: Paging) -> Rows:
    """By id and with no total, so that the last page of a million rows costs what the first does."""
    found = list(rows.filter(id__gt=paging.after).order_by("id")[: paging.limit + 1])
    return Rows(found[: paging.limit], found[-2].id if found[paging.limit :] else None)


def extended(row: Any, **more: Any) -> Object:
    """A row's own values, and some more. The reply's shape picks from them."""
    return {**vars(row), **more}
