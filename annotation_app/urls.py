from django.urls import URLPattern, URLResolver, include, path

from annotation_app.api import annotate, preview
from annotation_app.views import (
    accounts,
    actions,
    adjudication,
    agreement,
    analysis,
    audit,
    batches,
    erasure,
    exports,
    importing,
    items,
    learning,
    overview,
    payments,
    people,
    public,
    quality,
    releases,
    studies,
)

annotate_api = [
    path("answer", annotate.AnswerView.as_view()),
    path("next", annotate.NextView.as_view(), name="annotate-next"),
    path("skip", annotate.SkipView.as_view()),
    path("study", annotate.StudyView.as_view()),
    path("consent", annotate.ConsentView.as_view()),
    path("join", annotate.JoinView.as_view()),
    path("recent", annotate.RecentView.as_view()),
    path("correct", annotate.CorrectView.as_view()),
    path("image/<lease>", annotate.ImageView.as_view()),
]

preview_pages = [
    path("", studies.preview, name="preview"),
    path("answer", preview.AnswerView.as_view()),
    path("next", preview.NextView.as_view()),
    path("skip", preview.SkipView.as_view()),
    path("study", preview.StudyView.as_view()),
    path("recent", preview.RecentView.as_view()),
    path("image/<lease>", preview.ImageView.as_view()),
]

study_pages: list[URLPattern | URLResolver] = [
    path("", overview.overview, name="study"),
    path("jobs/<int:job_id>/retry", overview.retry, name="retry"),
    *items.routes,
    *importing.routes,
    *adjudication.routes,
    *agreement.routes,
    *releases.routes,
    *audit.routes,
    *people.routes,
    *quality.routes,
    *batches.routes,
    *payments.routes,
    *analysis.routes,
    *learning.routes,
    path("actions/", actions.actions_page, name="actions"),
    *exports.routes,
    path("settings/", studies.settings, name="settings"),
    path("settings/leads", studies.set_leads, name="set-leads"),
    path("settings/copy", studies.copy, name="copy-study"),
    path("state", studies.set_state, name="set-state"),
    path("preview/", include(preview_pages)),
]

urlpatterns = [
    path("api/v1/annotate/", include(annotate_api)),
    path("annotate/", public.annotate, name="annotate"),
    path("join/<slug:key>/", public.join, name="join"),
    path("healthz", public.health),
    path("", studies.index, name="studies"),
    path("new-study/", studies.create, name="new-study"),
    path("studies/<slug:slug>/", include(study_pages)),
    path("sign-in/", accounts.sign_in, name="sign-in"),
    path("sign-out/", accounts.sign_out, name="sign-out"),
    path("password/", accounts.change_password, name="change-password"),
    path("password/<uidb64>/<token>/", accounts.choose_password, name="choose-password"),
    path("accounts/", accounts.manage, name="accounts"),
    *audit.site_routes,
    *erasure.site_routes,
]
