"""What a task's own results pages are made of. The site draws these blocks without knowing the task."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from agreement import Coefficient
from proxy_tasks.answers import Answers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")
ROWS_ON_A_PAGE = 20
ROWS_IN_A_PART = 10_000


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

    def find_item(self, key: str) -> int | None:
        """The item that was imported under this id."""

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gives, kept for later pages until the results change."""


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Finding:
    """The answer that a page leads with. `figures` are each a name, a value and a remark."""

    title: str
    text: str = ""
    figures: Sequence[tuple[str, str, str]] = ()


@dataclass(frozen=True)
class Notice:
    """Something that stands in the way, and any command that mends it."""

    text: str
    command: str = ""


@dataclass(frozen=True)
class ItemText:
    """A table cell that shows an item with its highlights."""

    item: int


@dataclass(frozen=True)
class Link:
    """Opens this analysis with other parameters."""

    text: str
    parameters: Mapping[str, Any]


@dataclass(frozen=True)
class Share:
    """A table cell that shows a fraction as a percentage."""

    fraction: float


@dataclass(frozen=True)
class Estimate:
    """A table cell that shows a value with its standard error, if it has one."""

    value: float
    error: float | None


Cell = str | float | ItemText | Link | Share | Estimate | Coefficient | None


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    links: Sequence[Link] = ()
    half: bool = False
    """On a wide screen it shares its row with the next half-width block."""


@dataclass(frozen=True)
class Chart:
    title: str
    figure: "Figure"
    description: str
    """What it shows, also for someone who cannot see it."""
    half: bool = False


@dataclass(frozen=True)
class Slider:
    """Moving it types one of `stops` into its control."""

    stops: Sequence[str]
    position: int


@dataclass(frozen=True)
class Control:
    """A parameter: chosen from `choices`, or typed if there are none."""

    name: str
    label: str
    value: str
    choices: Sequence[str] = ()
    slider: Slider | None = None


@dataclass(frozen=True)
class Controls:
    controls: Sequence[Control]
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Task settings that the lead is offered to save, matching what is shown."""
    links: Sequence[Link] = ()
    note: str = ""
    problem: str = ""
    """Why what was typed cannot be shown."""


Block = Text | Finding | Notice | Table | Chart | Controls


class Analysis(NamedTuple):
    """A page. `build` gets the parameters in its address, and may raise InputError about them.

    Its blocks are kept until the study's results or settings change, so they may depend on nothing else.
    """

    title: str
    build: Callable[[StudyData, Mapping[str, str]], Iterable[Block]]


def choose(parameters: Mapping[str, str], name: str, label: str, choices: Sequence[str]) -> Control:
    """A control that holds the choice in the address, or else the first."""
    return Control(name, label, parameters[name] if parameters.get(name) in choices else choices[0], choices)


class WholeTable(dict[str, str]):
    """The parameters of a page that is built to download one of its tables, a long part at a time."""

    def __init__(self, parameters: Mapping[str, str], title: str, part: int) -> None:
        super().__init__({**parameters, "page": str(part)})
        self.title = title


def is_whole(parameters: Mapping[str, str], title: str) -> bool:
    """Whether this table should have all its rows. One that uses `paginate` need not ask."""
    return isinstance(parameters, WholeTable) and parameters.title == title


def paginate(parameters: Mapping[str, str], count: int) -> tuple[slice, list[Link]]:
    """The rows on the page that the address asks for, and links to the pages beside it."""
    size = ROWS_IN_A_PART if isinstance(parameters, WholeTable) else ROWS_ON_A_PAGE
    last, asked = max(1, -(-count // size)), parameters.get("page", "")[:9]
    page = min(max(int(asked), 1), last) if asked.isdecimal() else 1
    beside = (("Next", page + 1), ("Previous", page - 1))
    links = [Link(text, {**parameters, "page": number}) for text, number in beside if 1 <= number <= last]
    return slice((page - 1) * size, page * size), links


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def decimal(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")
