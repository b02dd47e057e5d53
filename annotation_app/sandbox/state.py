"""All that the sandbox remembers, and its file. Money is in cents, and times are epoch seconds."""

import os
from pathlib import Path
from typing import Any, Literal

import msgspec

from proxy_tasks.errors import InputError


class HitType(msgspec.Struct):
    title: str
    description: str
    keywords: str
    reward: int
    seconds_allowed: int
    approval_delay: int
    requirements: list[dict[str, Any]]


class Assignment(msgspec.Struct):
    id: str
    hit: str
    worker: str
    accepted: float
    status: Literal["Accepted", "Submitted", "Approved", "Rejected"] = "Accepted"
    submitted: float = 0
    decided: float = 0
    answer: str = ""
    feedback: str = ""


class Hit(msgspec.Struct):
    id: str
    type: str
    question: str
    url: str
    annotation: str
    places: int
    created: float
    expires: float
    taken: list[str] = []
    """The ids of its assignments."""
    freed: list[str] = []
    """The ids of returned and abandoned assignments, which the next workers get."""


class Bonus(msgspec.Struct):
    assignment: str
    worker: str
    amount: int
    reason: str
    granted: float


class Worker(msgspec.Struct):
    country: str = "US"
    approval_rate: int = 99
    approved: int = 5000
    masters: bool = False
    adult_content: bool = True


class State(msgspec.Struct, forbid_unknown_fields=True):
    funds: int = 10_000_00
    spent: int = 0
    types: dict[str, HitType] = {}
    hits: dict[str, Hit] = {}
    assignments: dict[str, Assignment] = {}
    bonuses: list[Bonus] = []
    workers: dict[str, Worker] = {}
    blocks: dict[str, str] = {}
    tokens: dict[str, tuple[float, str]] = {}
    """When each was used, and the id that an error about a repeat names."""


def load(path: Path) -> State:
    try:
        return msgspec.json.decode(path.read_bytes(), type=State)
    except FileNotFoundError:
        return State()
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is not a sandbox's state ({error}). Move it, or name another.") from None


def save(state: State, path: Path) -> None:
    """The file is whole at every moment, even if the process is killed."""
    draft = path.with_name(f"{path.name}.draft")
    with draft.open("wb") as file:
        file.write(msgspec.json.encode(state))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
