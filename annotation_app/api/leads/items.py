"""Finding, reading, fixing and withdrawing items, and reviewing candidates."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Struct

from annotation_app import models
from annotation_app.api.leads.people import Answer
from annotation_app.api.routing import Topic
from annotation_app.api.shapes import (
    Count,
    Given,
    Id,
    Ids,
    Object,
    Page,
    Paging,
    Rows,
    about,
    extended,
    one_of,
    page_of,
)
from annotation_app.domain import annotating, cases, item_changes, item_history, item_search, proposals
from annotation_app.domain.analysis_files import File
from annotation_app.domain.tasks import task_of

call = Topic("Items")
ITEM = "/items/<int:item_id>"
Version = Annotated[
    int, about("The item's `version` when you read it. If that has changed, the reply is 409.")
]


class ItemText(Struct):
    id: int
    key: Annotated[str, about("The id that it was imported under.")]
    text: str
    fields: Annotated[Object, about("The columns that its task declares.")]
    status: str


class FoundItem(ItemText):
    gold: Annotated[Object, about("Its gold columns, from the latest results.")]
    disagreement: float | None


class FoundItems(Page[FoundItem]):
    total: int
    is_cut: Annotated[bool, about(f"Only the first {item_search.MOST_MATCHES:,} matches were looked at.")]


class SkippedItem(ItemText):
    skips: int
    reasons: dict[str, int]
    fixed_since: bool


class Decision(Struct):
    id: int
    by: str
    note: str
    created: datetime


class Label(Struct):
    name: str
    value: Any
    source: str
    in_doubt: bool
    votes: Annotated[dict[str, list[str]], about("Who gave each answer.")]
    question: Annotated[Object, about("What a decision answers.")]
    suggested_reply: Annotated[Object | None, about("The decision that the model suggests.")]
    decision: Decision | None


class Event(Struct):
    when: datetime
    who: str
    deed: str
    note: str


class Item(ItemText):
    extra: Annotated[Object, about("Its other columns.")]
    offer: Annotated[Object, about("What an annotator's browser gets.")]
    version: int
    labels: list[Label]
    answers: list[Answer]
    history: list[Event]


class Position(Given):
    after: Annotated[Id, about("As the `next` of the page before has it.")] = 0


class ItemSearch(Position):
    words: Annotated[str, about("Part of the text, or a whole key.")] = ""
    show: Annotated[str, one_of(item_search.SHOW)] = ""
    label: str = ""
    sort: Annotated[str, one_of(item_search.SORT)] = ""


class Note(Given):
    note: str = ""


class Fix(Given):
    text: str
    version: Version
    fresh_answers: Annotated[bool, about("Its answers no longer hold, so a fixed copy collects new ones.")]
    fields: Annotated[dict[str, str | int], about("Highlighted words and other columns to change.")] = {}
    note: str = ""


class Review(Given):
    accept: Ids = []
    drop: Ids = []


def _label(label: cases.Label) -> Object:
    return extended(
        label,
        name=label.spec.name,
        votes=dict(label.votes),
        question=label.ruling.question.widget(),
        suggested_reply=label.ruling.reply_for(label.suggestion),
        decision=label.decision and extended(label.decision, by=label.decision.by.username),
    )


@call("GET", "/items", FoundItems)
def find_items(study: models.Study, query: ItemSearch) -> Rows:
    """Search, filter and sort the items, 50 at a time. An export is the quick way to read them all."""
    found = item_search.find(
        study, item_search.Search(query.words, query.show, query.label, query.sort, query.after)
    )
    rows = [extended(row.item, **row._asdict()) for row in found.rows]
    return Rows(rows, found.following, found._asdict())


@call("GET", "/items/skipped", Page[SkippedItem])
def list_skipped_items(study: models.Study, query: Position) -> Rows:
    """The items that annotators skipped, most often first."""
    page, following = item_search.skipped(study, query.after)
    return Rows(
        [extended(row.item, **row._asdict() | {"reasons": dict(row.reasons)}) for row in page], following
    )


@call("GET", ITEM, Item)
def get_item(study: models.Study, item_id: int) -> Object:
    """An item, with its labels, answers and history."""
    case = cases.case(study, item_id)
    return extended(
        case.item,
        offer=task_of(study).offer(case.item.text, case.item.fields),
        version=case.version,
        labels=[*map(_label, case.labels)],
        answers=case.answers,
        history=[entry._asdict() for entry in item_history.history(study, case)],
    )


@call("GET", f"{ITEM}/image", File)
def get_item_image(item: models.Item) -> File:
    """An item's picture, if it has one."""
    return File(f"{item.id}.webp", "image/webp", annotating.open_image(item))


@call("POST", f"{ITEM}/fix", Item)
def fix_item(by: models.User, study: models.Study, item_id: int, body: Fix) -> Object:
    """Change an item's text or highlights. With `fresh_answers`, the reply is the copy."""
    options: Object = {"fresh_answers": body.fresh_answers, "version": body.version}
    return get_item(
        study, item_changes.fix(study, by, item_id, body.text, body.fields, body.note, **options).id
    )


@call("POST", f"{ITEM}/withdraw", Item)
def withdraw_item(by: models.User, study: models.Study, item_id: int, body: Note) -> Object:
    """Take an item out of the work, the results and the exports."""
    item_changes.withdraw(study, by, item_id, body.note)
    return get_item(study, item_id)


@call("POST", f"{ITEM}/restore", Item)
def restore_item(by: models.User, study: models.Study, item_id: int) -> Object:
    """Undo a withdrawal."""
    item_changes.restore(study, by, item_id)
    return get_item(study, item_id)


@call("GET", "/candidates", Page[ItemText])
def list_candidates(study: models.Study, query: Paging) -> Rows:
    """The items that reach annotators only once you accept them."""
    return page_of(proposals.waiting(study), query)


@call("POST", "/candidates/review", Count)
def review_candidates(study: models.Study, body: Review) -> Count:
    """Accept and drop candidates. The reply counts those accepted."""
    return Count(proposals.decide(study, body.accept, body.drop))


@call("POST", "/candidates/accept-all", Count)
def accept_all_candidates(study: models.Study) -> Count:
    """Accept every candidate."""
    return Count(proposals.accept_all(study))
