from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)


def content_security_policy(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return respond


def limit_request_size(get_response: Handler) -> Handler:
    """Refuse a large body before it is read. Only someone signed in may send files."""

    def respond(request: HttpRequest) -> HttpResponse:
        length = str(request.META.get("CONTENT_LENGTH", ""))
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if length.isdecimal() and int(length) > limit:
            limit = settings.LARGEST_UPLOAD if request.user.is_authenticated else limit
            if int(length) > limit:
                return JsonResponse({"detail": f"A request holds at most {limit / 2**20:g} MB."}, status=413)
        return get_response(request)

    return respond
