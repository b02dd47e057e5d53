import os
import runpy
from unittest import mock

from annotation_app import settings


def settings_with(**environment):
    """The product's settings, as this environment would make them."""
    with mock.patch.dict(os.environ, environment):
        return runpy.run_path(settings.__file__)
