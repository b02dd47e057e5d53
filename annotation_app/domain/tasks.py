"""A study's task, configured with its settings."""

import json
from functools import lru_cache

from annotation_app.models import Study
from proxy_tasks.registry import configure
from proxy_tasks.task import Task


@lru_cache(maxsize=256)
def stored_task(name: str, settings_json: str) -> Task:
    return configure(name, json.loads(settings_json))


def task_of(study: Study) -> Task:
    return stored_task(study.task, json.dumps(study.settings))
