"""The annotator's API as its description shows it. None of this runs when someone answers."""

from typing import Annotated, Any

from msgspec import Struct

from annotation_app.api import annotate, bodies
from annotation_app.api.shapes import Object, about, one_of
from annotation_app.domain.analysis_files import File
from annotation_app.domain.leasing import NO_WORK

Saved = Annotated[str, one_of(["counted", "surplus", "repeat", "conflict"])]


class Lease(Struct):
    lease: Annotated[str | None, about("None if there is no work now.")]
    item: Annotated[Object, about("Its `text` and `marks`, and any `questions` of its own.")] = {}
    status: Annotated[str, about(f"Why there is no work: {', '.join(NO_WORK)}.")] = ""
    reason: str = ""


class SavedAndNext(Lease, kw_only=True):
    saved: Saved


class Correction(Struct):
    saved: Saved


class Welcome(Struct):
    title: str
    annotator: str
    instructions: Annotated[str, about("As HTML.")]
    questions: list[Object]
    progress: Object


class RecentAnswer(Struct):
    lease: str
    item: Object
    answer: Object


class RecentAnswers(Struct):
    answers: list[RecentAnswer]


class Arrival(Struct):
    token: str = ""
    preview: Annotated[Object, about("In place of a token, for someone who has not accepted yet.")] = {}


CALLS: dict[type, tuple[str, Any, Any]] = {
    annotate.NextView: ("Take a lease. It is the one already held, if any.", None, Lease),
    annotate.AnswerView: (
        "Answer, and take the next lease. It is safe to repeat.",
        bodies.Submission,
        SavedAndNext,
    ),
    annotate.SkipView: ("Skip, and take the next lease.", bodies.Skip, Lease),
    annotate.StudyView: ("The study's instructions and questions.", None, Welcome),
    annotate.ConsentView: ("Agree to the consent form, or decline.", bodies.Consent, Lease),
    annotate.JoinView: (
        "Trade the address that a batch's worker arrived at for a token.",
        bodies.Join,
        Arrival,
    ),
    annotate.RecentView: ("The last answers, newest first.", None, RecentAnswers),
    annotate.CorrectView: ("Change one of the last answers.", bodies.Submission, Correction),
    annotate.ImageView: ("The leased item's picture.", None, File),
}
"""Each view's summary, body and reply."""
