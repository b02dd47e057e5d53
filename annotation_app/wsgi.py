import gc
import os
from contextlib import ExitStack
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from annotation_app.giving_way import giving_way

os.environ["DJANGO_SETTINGS_MODULE"] = "annotation_app.settings"
site = get_wsgi_application()
get_resolver().check()  # Imports every view now, rather than during the first annotator's request.
gc.freeze()  # Otherwise each full search for cycles goes through all that, while every request waits.


def application(environ: dict[str, Any], start_response: Any) -> Any:
    """A lead's request may compute for long, as an export does until its last row is sent."""
    if "/studies/" not in environ["PATH_INFO"]:
        return site(environ, start_response)
    with ExitStack() as until_sent:
        until_sent.enter_context(giving_way())
        response: Any = site(environ, start_response)
        until_sent.callback(response.close)
        response.close = until_sent.pop_all().close
    return response
