"""The adjudication page, and the steps that its script takes."""

from typing import Annotated, Any, Literal

import msgspec
from django.core.exceptions import ObjectDoesNotExist
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from annotation_app.api.errors import refusal
from annotation_app.api.shapes import Id
from annotation_app.domain import adjudication, cases
from annotation_app.domain.ranking import Ranking
from annotation_app.domain.tasks import task_of
from annotation_app.models import Lease, Results, Study
from annotation_app.views.access import SignedIn, study_leads
from proxy_tasks.errors import InputError


class Step(msgspec.Struct):
    """Every step is answered with an item: the one that was opened or undone, or else the next."""

    do: Literal["next", "open", "decide", "undo"] = "next"
    item: Id = 0
    version: int = 0
    reply: dict[str, Any] = {}
    note: str = ""
    decisions: Annotated[list[Id], msgspec.Meta(max_length=100)] = []
    passed: list[Id] = []


@study_leads
def adjudicate(request: SignedIn, study: Study) -> HttpResponse:
    return render(request, "studies/adjudicate.html", {"study": study})


@study_leads
@require_POST
def step(request: SignedIn, study: Study) -> HttpResponse:
    try:
        return JsonResponse(_take(request, study, msgspec.json.decode(request.body, type=Step)))
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        return JsonResponse({"detail": f"The request is not as expected: {error}"}, status=400)
    except ObjectDoesNotExist:
        return JsonResponse({"detail": "The study has no such item."}, status=404)
    except InputError as error:
        body, status = refusal(error)
        return JsonResponse(body, status=status)


def _take(request: SignedIn, study: Study, asked: Step) -> dict[str, Any]:
    by, made, holder = request.user, [], None
    if asked.do == "decide":
        made = adjudication.decide(study, by, asked.item, asked.reply, asked.note, version=asked.version)
    elif asked.do == "undo":
        adjudication.undo(study, by, asked.item, asked.decisions)
    ranking = Ranking(study)
    if asked.do in ("open", "undo"):
        item_id: int | None = asked.item
        holder = adjudication.claim(study, by, asked.item)
    else:
        item_id = adjudication.claim_next(study, by, asked.passed, ranking)
    return {
        "decisions": [decision.id for decision in made],
        "backlog": adjudication.backlog(study, ranking)._asdict(),
        "answered": len(ranking.items),
        "stale": not Results.objects.filter(study=study, revision__gte=study.queue.revision).exists(),
        "holder": holder and holder.username,
        "case": item_id and _described(study, cases.case(study, item_id, ranking)),
    }


def _described(study: Study, case: cases.Case) -> dict[str, Any]:
    item = case.item
    shown = task_of(study).offer(item.text, item.fields)
    shown.pop("questions", None)
    return {
        "id": item.id,
        "key": item.key,
        "url": reverse("item", args=[study.slug, item.id]),
        "version": case.version,
        "item": shown,
        "wanted": item.free + item.lease_set.filter(state=Lease.State.HELD).count(),
        "labels": [_label(label) for label in case.labels],
    }


def _label(label: cases.Label) -> dict[str, Any]:
    # A lead may rule on a follow-up question without ruling on the one that it follows.
    widget = {**label.ruling.question.widget(), "only_if": None}
    return {
        "question": widget | {"required": label.in_doubt and label.spec.required},
        "in_doubt": label.in_doubt,
        "source": label.source,
        "wording": label.wording,
        "votes": [vote._asdict() for vote in label.votes],
        "suggestion": label.suggestion_wording,
        "suggested_reply": label.ruling.reply_for(label.suggestion),
        "decision": label.decision and {"by": label.decision.by.username, "note": label.decision.note},
    }


routes = [
    path("adjudicate/", adjudicate, name="adjudicate"),
    path("adjudicate/step", step, name="adjudication-step"),
]
