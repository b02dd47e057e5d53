"""The annotator's API. Each call carries their token, and none needs a cookie."""

from typing import Any

from django.http import FileResponse, HttpResponseBase
from rest_framework.exceptions import NotAuthenticated
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation_app.api.bodies import AboutLease, Consent, Join, Skip, Submission, discard, read
from annotation_app.api.throttles import JoinRate
from annotation_app.domain import annotating, arrivals, leasing, people


class AnnotatorView(APIView):
    access = "an annotator's token"
    permission_classes = ()
    credential: people.Credential

    def perform_authentication(self, request: Request) -> None:
        """Check the signature. Whether the link was revoked is checked with the work, in one query."""
        scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            raise NotAuthenticated("Send the header “Authorization: Bearer TOKEN”.")
        self.credential = people.read_token(token.strip())

    def perform_content_negotiation(self, request: Request, force: bool = False) -> tuple[JSONRenderer, str]:
        """There is one format, so the hot path is spared the negotiation."""
        return JSONRenderer(), JSONRenderer.media_type

    def get_authenticate_header(self, request: Request) -> str:
        return "Bearer"

    @property
    def default_response_headers(self) -> dict[str, Any]:
        return {"Cache-Control": "no-store"}


class StudyView(AnnotatorView):
    def get(self, request: Request) -> Response:
        return Response(annotating.welcome(self.credential))


class NextView(AnnotatorView):
    def post(self, request: Request) -> Response:
        discard(request)
        return Response(leasing.next_item(self.credential))


class AnswerView(AnnotatorView):
    def post(self, request: Request) -> Response:
        body = read(request, Submission)
        return Response(leasing.submit(self.credential, body.lease_id, body.answer))


class SkipView(AnnotatorView):
    def post(self, request: Request) -> Response:
        body = read(request, Skip)
        return Response(leasing.skip(self.credential, body.lease_id, body.reason))


class ConsentView(AnnotatorView):
    def post(self, request: Request) -> Response:
        return Response(annotating.consent(self.credential, read(request, Consent).agree))


class JoinView(AnnotatorView):
    access = "anyone"
    throttle_classes = (JoinRate,)

    def perform_authentication(self, request: Request) -> None:
        """The reply is what gives them a token."""

    def post(self, request: Request) -> Response:
        body = read(request, Join)
        return Response(arrivals.join(body.batch, body.query))


class RecentView(AnnotatorView):
    def get(self, request: Request) -> Response:
        return Response({"answers": annotating.recent(self.credential)})


class CorrectView(AnnotatorView):
    def post(self, request: Request) -> Response:
        body = read(request, Submission)
        return Response(annotating.correct(self.credential, body.lease_id, body.answer))


class ImageView(AnnotatorView):
    def get(self, request: Request, lease: str) -> HttpResponseBase:
        item = annotating.leased_item(self.credential, AboutLease(lease).lease_id)
        return FileResponse(annotating.open_image(item), content_type="image/webp")
