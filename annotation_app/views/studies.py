"""Listing, creating and changing studies."""

from typing import Any

from django.contrib import messages
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation_app.domain import copying, demo, studies
from annotation_app.domain.meaning import WouldChangeMeaning
from annotation_app.forms.copying import CopyForm
from annotation_app.forms.settings import StructForm
from annotation_app.forms.studies import ConfigForm, LeadsForm, StudyForm
from annotation_app.models import Study
from annotation_app.views.access import SignedIn, leads_and_admins, study_leads
from annotation_app.views.feedback import showing_refusal
from proxy_tasks.registry import task_type, task_types
from proxy_tasks.task import Task


@leads_and_admins
def index(request: SignedIn) -> HttpResponse:
    mine = studies.visible_to(request.user).select_related("queue").annotate(report=F("results__report"))
    guests = demo.guest_links() if request.user.is_superuser else []
    return render(request, "studies/index.html", {"studies": mine.order_by("-id"), "guests": guests})


class SettingsPage:
    """The forms that make up a study's configuration."""

    def __init__(self, request: SignedIn, task: type[Task], study: Study | None = None) -> None:
        data = request.POST if request.method == "POST" else None
        initial = {"instructions": task.default_instructions()}
        self.general = StudyForm(data, study=study, initial=initial)
        self.reference_task = task.reference_task
        self.references = studies.visible_to(request.user).filter(task=task.reference_task)
        if task.reference_task and not study:
            self.general.offer_references(self.references, required=task.needs_reference)
        self.file = ConfigForm(data, request.FILES or None)
        # With a settings file, the task's own fields may be left empty.
        self.own = StructForm(task, None if request.FILES else data, study.settings if study else None)

    def config(self) -> dict[str, Any] | None:
        """None until the forms have been sent without mistakes."""
        if not all(
            [self.general.is_valid(), self.file.is_valid(), not self.own.is_bound or self.own.is_valid()]
        ):
            return None
        config = {
            **self.general.cleaned_data,
            **(self.own.settings() if self.own.is_bound else self.file.settings()),
        }
        # A settings file could name any study, so only the one chosen on the page counts.
        config.pop("reference", None)
        chosen = self.general.cleaned_data.get("reference")
        return config | {"reference": chosen} if chosen else config


@leads_and_admins
def create(request: SignedIn) -> HttpResponse:
    task = task_types().get(request.GET.get("task", ""))
    if not task:
        tasks = [{"name": t.name, "title": t.title, "summary": t.summary} for t in task_types().values()]
        return render(request, "studies/choose_task.html", {"tasks": tasks})
    page = SettingsPage(request, task)
    with showing_refusal(request):
        if config := page.config():
            study = studies.create_study(config.pop("slug"), task.name, config, [request.user])
            return redirect("import", study.slug)
    return render(
        request, "studies/create.html", {"page": page, "title": task.title, "summary": task.summary}
    )


@study_leads
def settings(request: SignedIn, study: Study) -> HttpResponse:
    page = SettingsPage(request, task_type(study.task), study)
    offer: dict[str, Any] = {"copy_slug": studies.free_slug(study.slug)}
    refusal = ""
    with showing_refusal(request):
        if config := page.config():
            try:
                studies.update_study(study, config, by=request.user)
            except WouldChangeMeaning as error:
                offer["changes"], refusal = config, str(error)
            else:
                messages.success(request, "Saved.")
                return redirect("settings", study.slug)
    context = {
        "study": study,
        "page": page,
        "leads": LeadsForm(initial={"leads": study.leads.all()}),
        "copy": CopyForm(initial=offer),
        "refusal": refusal,
    }
    return render(request, "studies/settings.html", context)


@study_leads
@require_POST
def copy(request: SignedIn, study: Study) -> HttpResponse:
    form = CopyForm(request.POST)
    if form.is_valid():
        with showing_refusal(request):
            given = form.cleaned_data
            return redirect(copying.start(request.user, study, given["copy_slug"], given["changes"]).study)
    return render(request, "studies/copy.html", {"study": study, "copy": form})


@study_leads
@require_POST
def set_leads(request: SignedIn, study: Study) -> HttpResponse:
    form = LeadsForm(request.POST)
    if form.is_valid():
        studies.set_leads(request.user, study, form.cleaned_data["leads"])
        messages.success(request, "Saved.")
    return redirect("settings", study.slug)


@study_leads
@require_POST
def set_state(request: SignedIn, study: Study) -> HttpResponse:
    with showing_refusal(request):
        studies.set_state(study, request.POST.get("state", ""), by=request.user)
    return redirect(study)


@study_leads
def preview(request: SignedIn, study: Study) -> HttpResponse:
    context = {"api": reverse("preview", args=[study.slug]), "preview": study.get_absolute_url()}
    return render(request, "annotate.html", context)
