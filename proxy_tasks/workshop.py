"""What a task may do in a background job: read its study and related ones, keep a model, and add items."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, ClassVar, Protocol

import msgspec

from proxy_tasks.analysis import GoldRow
from proxy_tasks.answers import Answers

if TYPE_CHECKING:
    from proxy_tasks.task import Task


class Workshop(Protocol):
    task: "Task"
    redundancy: int

    def items(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each item's number, as `Answers.items` has it, and its row of an item table."""

    def answers(self) -> Answers: ...

    def gold(self) -> Iterator[GoldRow]:
        """Every item with labels that cover all answers so far."""

    def decided(self) -> set[int]:
        """The items that a lead has ruled on."""

    def reference(self) -> "Workshop | None": ...

    def derived(self, task: str) -> "Workshop | None":
        """The study of this task that `derive` made, if any."""

    def derive(self, task: str, purpose: str, config: Mapping[str, Any]) -> "Workshop":
        """The study that carries on from this one, with the same leads. `config` is for a new one only."""

    def configure(self, config: Mapping[str, Any]) -> None: ...

    def add_items(self, rows: Iterable[Mapping[str, Any]]) -> int:
        """Import rows of an item table, and return how many were new."""

    def keep(self, name: str, fingerprint: str, build: Callable[[], bytes]) -> bytes:
        """What `build` gives, stored with the study until something else is kept under this name."""

    def progress(self, share: float) -> None: ...


class Action(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """Something that a lead starts with one button or command. Its fields are its options."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    leads_to: ClassVar[str] = ""
    """The task of the study that it derives, if it does."""
    loads_model: ClassVar[bool] = False
    """If so, it runs in a process of its own, which gives the memory back."""

    def run(self, workshop: Workshop) -> str:
        """Do it, and say what was done. Running it again must do no harm."""
        raise NotImplementedError


class FileAction(Action, kw_only=True):
    """An action that applies the gold to a lead's file, and gives a file back. It changes nothing.

    The file is never an option, so nobody in a browser can name a path on the server.
    """

    takes: ClassVar[str]
    """What the file holds, as a label for its field."""
    extension: ClassVar[str]

    def convert(self, gold: Iterable[GoldRow], source: Path, output: BinaryIO) -> str:
        """Write the new file, and say what was done."""
        raise NotImplementedError
