"""The queue of items in doubt, and decisions."""

from typing import Annotated

from msgspec import Struct

from annotation_app import models
from annotation_app.api.leads.items import ITEM, Item, Version, get_item
from annotation_app.api.routing import Topic
from annotation_app.api.shapes import Given, Ids, Object, about
from annotation_app.domain import adjudication

call = Topic("Adjudication")


class Backlog(Struct):
    waiting: int
    unresolved: Annotated[int, about("Those waiting that have no gold until someone decides.")]
    unfinished: Annotated[int, about("Those waiting that still await answers.")]
    decided: int


class Passed(Given):
    passed: Annotated[Ids, about("Items not to be offered.")] = []


class NextItem(Struct):
    item: Item | None


class Claim(Struct):
    holder: Annotated[str | None, about("The other lead who has it, and keeps it.")]


class NewDecision(Given):
    reply: Annotated[Object, about('Answers to the labels\' questions, such as `{"label": "A"}`.')]
    version: Version
    note: str = ""


class Undoing(Given):
    decisions: Ids


@call("GET", "/adjudication", Backlog)
def get_backlog(study: models.Study) -> Object:
    """How many items wait for a decision, by the latest results."""
    return adjudication.backlog(study)._asdict()


@call("POST", "/adjudication/next", NextItem)
def claim_next_item(by: models.User, study: models.Study, body: Passed) -> Object:
    """Reserve the most uncertain item that no other lead has."""
    item_id = adjudication.claim_next(study, by, body.passed)
    return {"item": get_item(study, item_id) if item_id else None}


@call("POST", f"{ITEM}/claim", Claim)
def claim_item(by: models.User, study: models.Study, item_id: int) -> Claim:
    """Reserve an item of your own choosing."""
    holder = adjudication.claim(study, by, item_id)
    return Claim(holder.username if holder else None)


@call("POST", f"{ITEM}/decide", Item)
def decide(by: models.User, study: models.Study, item_id: int, body: NewDecision) -> Object:
    """Rule on an item's labels. It need not be reserved, and repeating it is harmless."""
    adjudication.decide(study, by, item_id, body.reply, body.note, version=body.version)
    return get_item(study, item_id)


@call("POST", f"{ITEM}/undo", Item)
def undo_decisions(by: models.User, study: models.Study, item_id: int, body: Undoing) -> Object:
    """Take decisions back. Those that they replaced stand again."""
    adjudication.undo(study, by, item_id, body.decisions)
    return get_item(study, item_id)
