from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotation_app.domain.annotating import TooLate
from annotation_app.domain.leasing import UnknownLease
from annotation_app.domain.people import LinkRefused
from annotation_app.recruiters.base import Busy, Unclear
from proxy_tasks.errors import AnswerError, InputError

STATUS: dict[type, int] = {LinkRefused: 401, UnknownLease: 404, TooLate: 409, Busy: 503, Unclear: 503}


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    """Turn the domain's refusals into responses."""
    if isinstance(error, ObjectDoesNotExist):
        return Response({"detail": "Not found."}, 404)
    if not isinstance(error, InputError):
        return exception_handler(error, context)
    body = {"detail": str(error), "field": error.field if isinstance(error, AnswerError) else None}
    status = next((code for kind, code in STATUS.items() if isinstance(error, kind)), 400)
    return Response(body, status, headers={"WWW-Authenticate": "Bearer"} if status == 401 else None)
