import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ["DJANGO_SETTINGS_MODULE"] = "annotation_app.settings"
application = get_wsgi_application()
get_resolver().check()  # Imports every view now, rather than during the first annotator's request.
