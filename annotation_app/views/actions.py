from django import forms
from django.http import FileResponse, HttpResponseBase
from django.shortcuts import redirect, render

from annotation_app.domain import actions, background
from annotation_app.domain.tasks import task_of
from annotation_app.forms.settings import StructForm
from annotation_app.models import Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.feedback import showing_refusal
from proxy_tasks.workshop import Action, FileAction


def _form(request: SignedIn, action: type[Action]) -> StructForm:
    pressed = request.POST.get("action") == action.name
    form = StructForm(action, request.POST if pressed else None, prefix=action.name)
    if issubclass(action, FileAction):
        form.fields["file"], form.files = forms.FileField(label=action.takes), request.FILES
    return form


def _act(request: SignedIn, study: Study, name: str, form: StructForm) -> HttpResponseBase:
    options = form.settings()
    if upload := options.pop("file", None):
        converted = actions.convert_upload(study, name, options, upload)
        return FileResponse(
            converted.content,
            as_attachment=True,
            filename=converted.name,
            content_type="text/plain; charset=utf-8",
        )
    actions.start(study, name, options, by=request.user)
    return redirect("actions", study.slug)


@study_leads
def actions_page(request: SignedIn, study: Study) -> HttpResponseBase:
    shown = []
    for action in task_of(study).actions():
        form = _form(request, action)
        with showing_refusal(request):
            if form.is_valid():
                return _act(request, study, action.name, form)
        shown.append((form, action.summary))
    job = study.jobs.filter(kind=background.ACT.name).order_by("id").last()
    return render(request, "studies/actions.html", {"study": study, "forms": shown, "job": job})
