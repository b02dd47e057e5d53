import errno
import ipaddress
import logging
from collections.abc import Callable, Sequence

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from annotation_app import logs
from annotation_app.domain import health

log = logging.getLogger(__name__)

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


class ExplainOutages(MiddlewareMixin):
    """A database that is away, or a full disk, gets 503. The annotation page then keeps its answer."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, OperationalError | InterfaceError):
            health.note_database_failure(error)
        elif isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            logs.now_and_then(log, f"A file cannot be written: {error.strerror}")
        else:
            return None
        headers = {"Retry-After": "5"}
        if request.path.startswith("/api/"):
            body = {"detail": "The site cannot store anything just now. Try again."}
            return JsonResponse(body, status=503, headers=headers)
        return HttpResponse(render_to_string("503.html"), status=503, headers=headers)


def client_address(request: HttpRequest) -> str:
    """Each proxy appends who called it to X-Forwarded-For. What comes before that is anyone's to invent."""
    peer = request.META.get("REMOTE_ADDR", "")
    hops = [*request.META.get("HTTP_X_FORWARDED_FOR", "").split(","), peer]
    claimed = hops[-min(settings.PROXIES + 1, len(hops))].strip()
    try:
        address = ipaddress.ip_address(claimed.rpartition(":")[0] if claimed.count(":") == 1 else claimed)
    except ValueError:
        return str(peer)
    if isinstance(address, ipaddress.IPv6Address):  # One household has a whole /64.
        return str(address.ipv4_mapped or ipaddress.IPv6Address(int(address) >> 64 << 64))
    return str(address)
