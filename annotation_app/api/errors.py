from typing import Any

from django.core.exceptions import ObjectDoesNotExist, SuspiciousOperation
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotation_app.domain.adjudication import Conflict
from annotation_app.domain.annotating import TooLate
from annotation_app.domain.leasing import UnknownLease
from annotation_app.domain.meaning import WouldChangeMeaning
from annotation_app.domain.people import LinkRefused
from annotation_app.recruiters.base import Busy, Unclear
from proxy_tasks.errors import AnswerError, InputError

STATUS: dict[type, int] = {
    LinkRefused: 401,
    UnknownLease: 404,
    TooLate: 409,
    Conflict: 409,
    WouldChangeMeaning: 409,
    Busy: 503,
    Unclear: 503,
}


def refusal(error: InputError) -> tuple[dict[str, Any], int]:
    body = {"detail": str(error), "field": error.field if isinstance(error, AnswerError) else None}
    return body, next((code for kind, code in STATUS.items() if isinstance(error, kind)), 400)


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    """Turn the domain's refusals into responses."""
    if isinstance(error, ObjectDoesNotExist):
        return Response({"detail": "Not found."}, 404)
    if isinstance(error, SuspiciousOperation):
        return Response({"detail": f"The request is too large or malformed: {error}"}, 400)
    if not isinstance(error, InputError):
        return exception_handler(error, context)
    body, status = refusal(error)
    return Response(body, status, headers={"WWW-Authenticate": "Bearer"} if status == 401 else None)


@csrf_exempt
def unknown_call(request: HttpRequest) -> JsonResponse:
    """So that a script gets JSON for a mistyped address too."""
    return JsonResponse({"detail": "There is no such call. The page /api/ lists them."}, status=404)


unknown_call.access = "nobody"  # type: ignore[attr-defined]
