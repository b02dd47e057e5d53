"""The supersenses of SNACS 2.6 (Schneider and colleagues), and labels that pair a role with a function."""

import difflib
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from proxy_tasks.errors import InputError


class Supersense(NamedTuple):
    parent: str | None
    gloss: str


_TREE = """
Circumstance: the setting or occasion of an event (we met at a wedding)
  Temporal: any link with time that nothing narrower covers
    Time: when something happens (at noon)
      StartTime: when something begins (since Monday)
      EndTime: when something stops (until dawn)
    Frequency: how often or at what rate (at 50 beats a minute)
    Duration: how long something lasts (for an hour)
    Interval: the time between two moments (two days ago)
  Locus: where something is (on the shelf)
    Source: the place or state that something leaves (out of the drawer)
    Goal: the place or state that something reaches (into the garden)
  Path: the ground covered on the way (through the tunnel)
    Direction: which way something moves or points (towards the sea)
    Extent: how far, or to what degree (it rose by a metre)
  Means: an action by which something is achieved (by pressing the button)
  Manner: the style in which something is done (with care)
  Explanation: why something happens (because of the snow)
    Purpose: what an action or a thing is meant for (a knife for bread)
Participant: any part in an event that nothing narrower covers
  Causer: one who makes someone else act (the horse was jumped by its rider)
  Force: something that brings an event about without meaning to (flattened by the wind)
    Agent: one who acts on purpose (painted by my aunt)
  Theme: what is moved, changed or dealt with (fill it with sand)
    Topic: what talk or thought is about (a book about bees)
    Content: the very thing that is said or thought (he spoke of leaving early)
  Ancillary: someone or something that takes part alongside another (come with me)
  Stimulus: what is perceived, or stirs a feeling (afraid of dogs)
  Experiencer: one who perceives, thinks or feels (it sounds odd to me)
  Originator: one who gives, says or makes something (a letter from Ann)
  Recipient: one who gets a thing or a message (hand it to the driver)
  Cost: what is paid (sold for ten pounds)
  Beneficiary: one who is helped or harmed (I cooked for the children)
  Instrument: a thing used to do something (cut it with scissors)
Configuration: any standing relation that nothing narrower covers
  Identity: what something is, or counts as (she works as a nurse)
  Species: the category that a kind or example belongs to (this sort of music)
  Gestalt: that which has a property or an aspect (the height of the wall)
    Possessor: the owner of a thing (my bicycle)
    Whole: that which has a part (the lid of the jar)
    Org: the organization that someone belongs to (a clerk at the bank)
    QuantityItem: what is counted or measured (a litre of milk)
  Characteristic: a property or state that something has (a person of courage)
    Possession: a thing that is owned or carried (the boy with the kite)
    PartPortion: a part that something has (a room with a balcony)
      Stuff: what something is made of (a wall of stone)
    OrgMember: one who belongs to an organization (a team with two goalkeepers)
    QuantityValue: the amount that something comes to (a fine of fifty euros)
      Approximator: a rough or bounded amount (about twenty)
  Ensemble: what something is grouped or served with (rice with beans)
  ComparisonRef: what something is likened to or set against (taller than me)
  SetIteration: the unit of a rate, or each of a set in turn (ten dollars per night)
  SocialRel: a person with whom someone has a tie (her cousin)
"""


def _read_tree() -> dict[str, Supersense]:
    supersenses = {}
    path: list[str] = []
    for line in _TREE.strip().splitlines():
        name, _, gloss = line.strip().partition(": ")
        del path[line.index(name) // 2 :]
        supersenses[name] = Supersense(path[-1] if path else None, gloss)
        path.append(name)
    return supersenses


SUPERSENSES = _read_tree()
"""Each parent comes before its children."""
PARENTS = {name: supersense.parent for name, supersense in SUPERSENSES.items()}

# SNACS 2.6 renamed RateUnit, which corpora in version 2.5 still have.
_NAMES = {name.lower(): name for name in SUPERSENSES} | {"rateunit": "SetIteration"}
_SEPARATOR = re.compile(r"\||~+>|-+>|[↝⤳⇝→/,;]")


def parse_supersense(value: Any) -> str:
    """The label "Role|Function". A single supersense stands for both."""
    parts = [part.strip() for part in _SEPARATOR.split("" if value is None else str(value))]
    if len(parts) > 2 or not all(parts):
        raise InputError(
            f"“{value!s:.60}” is not a supersense; write one, or a role and a function, as in Goal|Locus"
        )
    return f"{_name(parts[0])}|{_name(parts[-1])}"


def _name(written: str) -> str:
    key = re.sub(r"[\s_-]", "", written.lower().removeprefix("p."))
    if key not in _NAMES:
        close = difflib.get_close_matches(key[:60], _NAMES, 1)
        advice = f"; did you mean {_NAMES[close[0]]}?" if close else ""
        raise InputError(f"“{written:.60}” is not a supersense of SNACS 2.6{advice}")
    return _NAMES[key]


def role_and_function(label: str) -> tuple[str, str]:
    role, _, function = label.partition("|")
    return role, function or role


def short_name(label: str | None) -> str:
    """A role and a function that are the same are written once, as SNACS does."""
    return "|".join(dict.fromkeys(role_and_function(label or "")))


def shared_halves(labels: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Two matrices of labels × labels, with 1 where the roles are the same, and where the functions are."""
    roles, functions = np.array([role_and_function(label) for label in labels]).T
    return np.float32(1) * (roles[:, None] == roles), np.float32(1) * (functions[:, None] == functions)


def pair_hierarchy(labels: Iterable[str]) -> dict[str, list[str]]:
    """For `agreement.summarize(level="hierarchy")`: each label under its role in one tree, and under its
    function in another."""
    halves = ("role", "function")
    trees = {
        f"{half} {name}": [f"{half} {parent}"] if parent else []
        for half in halves
        for name, parent in PARENTS.items()
    }
    return trees | {label: list(map("{} {}".format, halves, role_and_function(label))) for label in labels}
