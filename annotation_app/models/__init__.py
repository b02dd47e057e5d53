"""Fields and constraints. Behaviour is in `annotation_app.domain`."""

from annotation_app.models.accounts import User
from annotation_app.models.background import Job, Results
from annotation_app.models.studies import Item, Queue, StoredFile, Study
from annotation_app.models.work import Annotator, Answer, EarlierAnswer, Lease

__all__ = [
    "Annotator",
    "Answer",
    "EarlierAnswer",
    "Item",
    "Job",
    "Lease",
    "Queue",
    "Results",
    "StoredFile",
    "Study",
    "User",
]
