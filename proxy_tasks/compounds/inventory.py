"""The frames that an item's head can evoke. Each item carries them, so nothing later needs FrameNet."""

import base64
import zlib
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Annotated, Any

import msgspec

from proxy_tasks.errors import InputError

LARGEST = 1_000_000
Name = Annotated[str, msgspec.Meta(pattern=r"^[\w'-]{1,100}\Z")]


class Element(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    name: Name
    id: int
    gloss: str = ""
    inherits: list[list[str]] = []
    """The labels of its parents, then those of their parents, and so on."""

    @property
    def ancestors(self) -> list[str]:
        return [label for level in self.inherits for label in level]


class Frame(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    name: Name
    id: int
    elements: list[Element]
    gloss: str = ""


Inventory = Mapping[str, tuple[Frame, Element]]
"""By label, such as Protest.Protester."""


def pack(frames: Sequence[Frame]) -> str:
    """As deflated JSON in Base64. It is most of an item, and FrameNet gives a great many items."""
    return base64.b64encode(zlib.compress(msgspec.json.encode(frames), 9)).decode()


@lru_cache(maxsize=256)
def unpack(cell: str) -> list[Frame]:
    """From what `pack` gives, or from plain JSON."""
    try:
        if cell.startswith("["):
            return msgspec.json.decode(cell, type=list[Frame])
        content = zlib.decompressobj().decompress(base64.b64decode(cell, validate=True), LARGEST)
        return msgspec.json.decode(content, type=list[Frame])
    except msgspec.ValidationError as error:
        raise InputError(f"this is not a list of frames ({error})") from None
    except (ValueError, zlib.error, msgspec.DecodeError):
        raise InputError("this is damaged; empty the cell to have it filled in from FrameNet") from None


def frames_of(cells: Mapping[str, Any]) -> list[Frame]:
    return unpack(cells.get("inventory") or "[]")


def by_label(frames: Sequence[Frame]) -> Inventory:
    return {f"{frame.name}.{one.name}": (frame, one) for frame in frames for one in frame.elements}


def candidates(cells: Mapping[str, Any]) -> Inventory:
    """Every frame element that an item may be given. They depend on its head, and not on its label."""
    return by_label(frames_of(cells))


def generalize(label: str, element: Element, frames: Collection[str] = ()) -> str:
    """The nearest ancestor in one of these frames or, given none, the farthest. Failing that, the label."""
    if not frames:
        return element.inherits[-1][0] if element.inherits else label
    return next((one for one in (label, *element.ancestors) if one.partition(".")[0] in frames), label)
