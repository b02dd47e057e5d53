"""Erasing a person on their request. Both calls are POSTs, which keeps the name out of addresses and logs."""

from typing import Annotated

from msgspec import Meta, Struct

from annotation_app import models
from annotation_app.api.routing import ADMINS, Topic
from annotation_app.api.shapes import Given, Object, about, extended
from annotation_app.domain import erasure

call = Topic("Erasure", prefix="")


class Someone(Given):
    person: Annotated[str, about("A name, a marketplace ID or a pseudonym.")]


class Erasure(Someone):
    studies: Annotated[
        list[str], Meta(max_length=1000, description="Short names. Two people can have one name, so check.")
    ]
    answers: Annotated[bool, about("Erase their answers too, and withdraw the releases that hold them.")]


class Trace(Struct):
    study: str
    names: Annotated[list[str], about("What they are called among its annotators.")]
    answers: int
    assignments: int
    items: Annotated[int, about("How many name them in an imported column.")]
    releases: Annotated[list[int], about("The standing releases that hold their answers.")]
    obstacle: Annotated[str, about("Why they cannot be erased there yet, if anything.")]


class Erased(Struct):
    study: str
    answers_erased: int
    withdrawn: Annotated[list[int], about("The releases that were withdrawn.")]
    keeping_pseudonym: Annotated[list[int], about("The releases that still have their former pseudonym.")]
    assignments_kept: Annotated[int, about("Paid assignments that must keep their marketplace ID for now.")]
    message: str


@call("POST", "erasure/find", list[Trace], access=ADMINS)
def find_person(body: Someone) -> list[Trace]:
    """What each study holds of a person, for admins. It changes nothing."""
    return [
        Trace(
            study=found.study.slug,
            names=[annotator.name for annotator in found.annotators],
            answers=found.answers,
            assignments=len(found.assignments),
            items=len(found.items),
            releases=[release.number for release in found.releases],
            obstacle=found.obstacle,
        )
        for found in erasure.find(body.person)
    ]


@call("POST", "erasure", list[Erased], access=ADMINS)
def erase_person(by: models.User, body: Erasure) -> list[Object]:
    """Erase a person in all of these studies, or in none. It cannot be undone."""
    outcomes = erasure.erase(by, body.person, answers=body.answers, slugs=body.studies)
    return [extended(one, study=one.study.slug, message=one.message()) for one in outcomes]
