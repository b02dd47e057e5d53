"""The record of who published, paid, excluded, decided and exported."""

from annotation_app.domain.database import writing
from annotation_app.models import AuditEntry, Study, User

COMMAND_LINE = "(command line)"


def record(by: User | None, study: Study | None, action: str, detail: str) -> None:
    """Call it inside the transaction that does the deed. Without `by`, a command did it."""
    with writing():
        AuditEntry.objects.create(
            study=study, actor=by.username if by else COMMAND_LINE, action=action, detail=detail
        )
