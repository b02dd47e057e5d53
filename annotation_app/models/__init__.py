"""Fields and constraints. Behaviour is in `annotation_app.domain`."""

from annotation_app.models.accounts import User
from annotation_app.models.audit import AuditEntry
from annotation_app.models.background import Job, Results
from annotation_app.models.batches import Assignment, Batch, Bonus, Hold, LedgerEntry, Listing
from annotation_app.models.decisions import Claim, Decision, ItemEvent
from annotation_app.models.learning import TrainedModel
from annotation_app.models.releases import Release
from annotation_app.models.studies import Item, Queue, StoredFile, Study
from annotation_app.models.tokens import ApiToken
from annotation_app.models.work import Annotator, Answer, EarlierAnswer, Lease

__all__ = [
    "Annotator",
    "Answer",
    "ApiToken",
    "Assignment",
    "AuditEntry",
    "Batch",
    "Bonus",
    "Claim",
    "Decision",
    "EarlierAnswer",
    "Hold",
    "Item",
    "ItemEvent",
    "Job",
    "Lease",
    "LedgerEntry",
    "Listing",
    "Queue",
    "Release",
    "Results",
    "StoredFile",
    "Study",
    "TrainedModel",
    "User",
]
