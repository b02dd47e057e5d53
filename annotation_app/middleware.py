from collections.abc import Callable, Sequence

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse

Handler = Callable[[HttpRequest], HttpResponse]


def policy(marketplace_origins: Sequence[str] = ()) -> str:
    """Only a worker's page names a marketplace, which may then frame it and receive its form."""
    origins = " ".join(marketplace_origins)
    targets, parents = origins or "'self'", origins or "'none'"
    return (
        f"default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action {targets}; "
        f"frame-ancestors {parents}"
    )


POLICY = policy()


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
