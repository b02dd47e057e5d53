from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotation_app.domain import actions, background
from annotation_app.domain.tasks import task_of
from annotation_app.forms.settings import StructForm
from annotation_app.models import Study
from annotation_app.views.access import SignedIn, study_leads
from annotation_app.views.feedback import showing_refusal


@study_leads
def actions_page(request: SignedIn, study: Study) -> HttpResponse:
    forms = []
    for action in task_of(study).actions():
        pressed = request.POST.get("action") == action.name
        form = StructForm(action, request.POST if pressed else None, prefix=action.name)
        with showing_refusal(request):
            if form.is_valid():
                actions.start(study, action.name, form.settings())
                return redirect("actions", study.slug)
        forms.append((form, action.summary))
    job = study.jobs.filter(kind=background.ACT.name).order_by("id").last()
    return render(request, "studies/actions.html", {"study": study, "forms": forms, "job": job})
