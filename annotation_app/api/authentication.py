"""Who is calling the leads' API. Only a token counts, never a cookie, so no other site can forge a call."""

from collections.abc import Callable

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse
from django.utils.functional import SimpleLazyObject
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from annotation_app.domain import tokens
from annotation_app.models import User

Handler = Callable[[HttpRequest], HttpResponse]


def _caller(request: HttpRequest) -> User | None:
    scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return tokens.owner_of(token.strip()) if scheme.lower() == "bearer" else None


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None]:
        if user := _caller(request):
            return user, None
        raise AuthenticationFailed("Send “Authorization: Bearer TOKEN”, with an API token that still works.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


def identify_uploader(get_response: Handler) -> Handler:
    """Middleware. The limit on a request's size depends on who sends it, and applies before any view."""

    def respond(request: HttpRequest) -> HttpResponse:
        if request.path.startswith("/api/v1/studies/"):
            request.user = SimpleLazyObject(lambda: _caller(request) or AnonymousUser())  # type: ignore[assignment]
        return get_response(request)

    return respond
