"""What a task's own results pages are made of. The site draws these blocks without knowing the task."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from proxy_tasks.answers import Answers

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class GoldRow(NamedTuple):
    item: int
    cells: dict[str, Any]
    """Its row of an item table."""
    labels: dict[str, Any]
    """Its gold columns and `source`."""


class StudyData(Protocol):
    """A study as its latest results saw it. Each part is loaded when first asked for."""

    item_columns: Sequence[str]
    report: Mapping[str, Any]
    """As `sluice report` prints it."""

    def details(self, question: str) -> Mapping[str, Any]:
        """The question's `Gold.details`; empty while it has no answers."""

    def answers(self) -> Answers: ...

    def scores(self, column: str) -> Any:
        """A computed gold column, or `item`, as a NumPy array with an entry for each answered item."""

    def gold(self, among: Sequence[int] | None = None) -> Iterator[GoldRow]:
        """Every item, or those with these ids, imported gold included."""

    def annotator_names(self) -> Mapping[int, str]: ...


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class ItemText:
    """A table cell that shows an item with its highlights."""

    item: int


@dataclass(frozen=True)
class Link:
    """A table cell that opens this analysis with other parameters."""

    text: str
    parameters: Mapping[str, Any]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | float | ItemText | Link | None]]
    note: str = ""


@dataclass(frozen=True)
class Chart:
    title: str
    figure: "Figure"
    description: str
    """What it shows, also for someone who cannot see it."""


@dataclass(frozen=True)
class Control:
    """A parameter: chosen from `choices`, or typed if there are none."""

    name: str
    label: str
    value: str
    choices: Sequence[str] = ()


@dataclass(frozen=True)
class Controls:
    controls: Sequence[Control]
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Task settings that the lead is offered to save, matching what is shown."""


Block = Text | Table | Chart | Controls


class Analysis(NamedTuple):
    """A page. `build` gets the parameters in its address, and may raise InputError about them."""

    title: str
    build: Callable[[StudyData, Mapping[str, str]], Iterable[Block]]
