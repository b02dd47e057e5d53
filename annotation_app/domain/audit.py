"""The record of who published, paid, excluded, decided and exported."""

from django.db.models import QuerySet

from annotation_app.domain.database import writing
from annotation_app.models import AuditEntry, Study, User

COMMAND_LINE = "(command line)"


def record(by: User | None, study: Study | None, action: str, detail: str) -> None:
    """Call it inside the transaction that does the deed. Without `by`, a command did it."""
    with writing():
        AuditEntry.objects.create(
            study=study, actor=by.username if by else COMMAND_LINE, action=action, detail=detail
        )


def entries(study: Study | None = None) -> QuerySet[AuditEntry]:
    """Newest first: one study's, or the whole site's."""
    found = study.audit.all() if study else AuditEntry.objects.select_related("study")
    return found.order_by("-id")
