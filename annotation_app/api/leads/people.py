"""Annotators, their answers, and the guides that teach and test them."""

from datetime import datetime
from typing import Annotated

from msgspec import Struct, field

from annotation_app import models
from annotation_app.api.routing import Topic
from annotation_app.api.shapes import Given, Object, Page, Paging, Rows, about, extended, one_of, page_of
from annotation_app.domain import guides, people, quality
from annotation_app.domain.database import published

call = Topic("People and quality")
PERSON = "/annotators/<int:annotator_id>"


class Annotator(Struct):
    id: int
    name: Annotated[str, about("It may be a marketplace's id. Exports use the pseudonym.")]
    pseudonym: str
    link: Annotated[str, about("Their personal link, if they have one. Their token follows the `#`.")]
    simulated: bool
    excluded: bool
    stopped: Annotated[str, one_of(["", *models.Annotator.Stop.values])]
    consented: datetime | None
    checks_passed: int
    checks_answered: int
    answers: int = 0
    agreement: float | None = None
    reliability: float | None = None
    seconds: float | None = None
    signs: Annotated[list[str], about("Why their work needs a look.")] = field(default_factory=list)


class Answer(Struct):
    id: int
    item_id: int
    annotator_id: int
    value: Object
    surplus: Annotated[bool, about("The item had no slot for it, so it does not count.")]
    aside: Annotated[str, about("Any other reason why it does not count.")]
    passed: Annotated[bool | None, about("For a guide, whether it was the expected answer.")]
    seconds: float | None
    created: datetime


class Guide(Struct):
    id: int
    key: str
    text: str
    status: Annotated[str, one_of(map(str, models.Item.GUIDES))]
    gold: Annotated[Object, about("The answer that is expected.")]
    answered: int
    right: int


class Invitation(Given):
    names: list[str] = []
    count: Annotated[int, about("How many unnamed links to make besides.")] = 0


def _described(study: models.Study, annotators: list[models.Annotator]) -> list[Object]:
    found = []
    for person, figures, checks, link in quality.records(
        study, [one.id for one in annotators], quality.latest(study)
    ):
        passed, answered = checks or (0, 0)
        found.append(extended(person, **figures, link=link, checks_passed=passed, checks_answered=answered))
    return found


@call("GET", "/annotators", Page[Annotator])
def list_annotators(study: models.Study, query: Paging) -> Rows:
    """The annotators, with their figures from the latest results."""
    page = page_of(published(models.Annotator, study.id), query)
    return page._replace(rows=_described(study, [*page.rows]))


@call("POST", "/annotators", list[Annotator], 201)
def invite(study: models.Study, body: Invitation) -> list[Object]:
    """Make a personal link for each person."""
    return _described(study, people.invite(study, body.names, body.count))


@call("GET", PERSON, Annotator)
def get_annotator(study: models.Study, annotator: models.Annotator) -> Object:
    """One annotator."""
    return _described(study, [annotator])[0]


@call("GET", f"{PERSON}/answers", Page[Answer])
def list_annotators_answers(study: models.Study, annotator: models.Annotator, query: Paging) -> Rows:
    """One annotator's answers."""
    return page_of(annotator.answer_set.filter(epoch__lte=study.queue.epoch), query)


@call("POST", f"{PERSON}/exclude")
def exclude(by: models.User, annotator: models.Annotator) -> None:
    """Set someone's answers aside, and offer those items to others. Their pay is untouched."""
    quality.set_excluded(by, annotator, True)


@call("POST", f"{PERSON}/include")
def include(by: models.User, annotator: models.Annotator) -> None:
    """Undo an exclusion."""
    quality.set_excluded(by, annotator, False)


@call("POST", f"{PERSON}/continue")
def let_continue(by: models.User, annotator: models.Annotator) -> None:
    """Overrule the entry test or the checks for one person."""
    quality.let_continue(by, annotator)


@call("POST", f"{PERSON}/link", Annotator)
def renew_link(study: models.Study, annotator: models.Annotator) -> Object:
    """Give someone a new link, which ends any that they had."""
    people.renew_link(annotator)
    return get_annotator(study, annotator)


@call("DELETE", f"{PERSON}/link")
def revoke_link(annotator: models.Annotator) -> None:
    """End someone's link. Their answers stay."""
    people.revoke(annotator)


@call("GET", "/answers", Page[Answer])
def list_answers(study: models.Study, query: Paging) -> Rows:
    """Every answer, those that do not count too."""
    return page_of(published(models.Answer, study.id), query)


@call("GET", "/guides", Page[Guide])
def list_guides(study: models.Study, query: Paging) -> Rows:
    """The practice, test and check items."""
    return page_of(guides.with_scores(study), query)


@call("DELETE", "/guides/<int:guide_id>")
def retire_guide(by: models.User, guide: models.Item) -> None:
    """Stop using a guide, and stop holding it against those who missed it."""
    guides.retire(by, guide)
