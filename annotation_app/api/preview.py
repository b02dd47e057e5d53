"""The annotator's API for a lead's preview. It stores nothing, and uses item ids as leases."""

from typing import Any, cast

from django.http import FileResponse, HttpResponseBase
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation_app.api.bodies import AboutLease, Submission, read
from annotation_app.domain import annotating, studies
from annotation_app.domain.gold import active_items
from annotation_app.domain.tasks import task_of
from annotation_app.models import Study, User


class PreviewView(APIView):
    access = "the study's leads"
    authentication_classes = (SessionAuthentication,)
    study: Study

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.study = studies.visible_to(cast(User, request.user)).get(slug=kwargs["slug"])

    def item_after(self, item_id: int) -> dict[str, Any]:
        item = active_items(self.study).filter(id__gt=item_id).order_by("id").first()
        if item:
            return {"lease": str(item.id), "item": task_of(self.study).offer(item.text, item.fields)}
        reason = "That was the last item." if item_id else "Import some items to see them here."
        return {"lease": None, "status": "done", "reason": reason}


class StudyView(PreviewView):
    def get(self, request: Request, slug: str) -> Response:
        return Response(annotating.describe_study(self.study, "Preview", 0, self.study.queue.item_count))


class NextView(PreviewView):
    def post(self, request: Request, slug: str) -> Response:
        return Response(self.item_after(0))


class AnswerView(PreviewView):
    def post(self, request: Request, slug: str) -> Response:
        body = read(request, Submission)
        task_of(self.study).clean_submitted(body.answer, self.study.item_set.get(id=body.lease_id).fields)
        return Response({**self.item_after(body.lease_id), "saved": "counted"})


class SkipView(PreviewView):
    def post(self, request: Request, slug: str) -> Response:
        return Response(self.item_after(read(request, AboutLease).lease_id))


class RecentView(PreviewView):
    def get(self, request: Request, slug: str) -> Response:
        return Response({"answers": []})


class ImageView(PreviewView):
    def get(self, request: Request, slug: str, lease: str) -> HttpResponseBase:
        item = self.study.item_set.get(id=AboutLease(lease).lease_id)
        return FileResponse(annotating.open_image(item), content_type="image/webp")
