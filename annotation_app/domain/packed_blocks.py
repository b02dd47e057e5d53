"""A results page's blocks as text, with its charts drawn, so that another process can show it."""

import base64
import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from typing import Any, get_args

from proxy_tasks import charts
from proxy_tasks.analysis import Block, Cell, Chart, Control, Slider


@dataclass(frozen=True)
class Picture:
    size: Sequence[int]
    svg: str


@dataclass(frozen=True)
class Drawn:
    """Stands in for a chart's figure."""

    wide: Picture
    narrow: Picture


_KINDS = (*get_args(Block), *get_args(Cell), Control, Slider, Picture, Drawn)
_BY_NAME: dict[str, Any] = {kind.__name__: kind for kind in _KINDS if is_dataclass(kind)}


def size(figure: Any, *, for_phone: bool) -> Sequence[int]:
    if isinstance(figure, Drawn):
        return (figure.narrow if for_phone else figure.wide).size
    return charts.size_in_points(figure, for_phone=for_phone)


def svg(figure: Any, *, for_phone: bool) -> bytes:
    if isinstance(figure, Drawn):
        return (figure.narrow if for_phone else figure.wide).svg.encode()
    return charts.to_svg(figure, for_phone=for_phone)


def pack(blocks: Iterable[Block]) -> str:
    return base64.b64encode(zlib.compress(json.dumps([*map(_plain, blocks)]).encode())).decode()


def unpack(text: str) -> list[Block]:
    def build(tagged: dict[str, Any]) -> Any:
        ((kind, pairs),) = tagged.items()
        return _BY_NAME[kind](**dict(pairs)) if kind else dict(pairs)

    return json.loads(zlib.decompress(base64.b64decode(text)), object_hook=build)


def _plain(value: Any) -> Any:
    """Every object becomes one tag with a list of pairs, so no key of a user's is mistaken for a tag."""
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays.
        value = value.tolist()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {"": [[key, _plain(one)] for key, one in value.items()]}
    if not is_dataclass(value):
        return [*map(_plain, value)]
    parts = vars(value) | ({"figure": _drawn(value.figure)} if isinstance(value, Chart) else {})
    return {type(value).__name__: [[name, _plain(one)] for name, one in parts.items()]}


def _drawn(figure: Any) -> Drawn:
    return Drawn(
        *(Picture(size(figure, for_phone=p), svg(figure, for_phone=p).decode()) for p in (False, True))
    )
