from django.urls import path

from annotation_app.domain.analysis import AGREEMENT
from annotation_app.views.analysis import analysis

routes = [
    path("agreement/", analysis, {"name": AGREEMENT}, name="agreement"),
]
