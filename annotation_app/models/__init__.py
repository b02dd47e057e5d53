"""Fields and constraints. Behaviour is in `annotation_app.domain`."""

from annotation_app.models.accounts import User
from annotation_app.models.background import Job, Results
from annotation_app.models.studies import Image, Item, Queue, Study
from annotation_app.models.work import Annotator, Answer, EarlierAnswer, Lease

__all__ = [
    "Annotator",
    "Answer",
    "EarlierAnswer",
    "Image",
    "Item",
    "Job",
    "Lease",
    "Queue",
    "Results",
    "Study",
    "User",
]
