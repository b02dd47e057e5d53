"""Studies and annotators for tests that run Django in their own process."""

import io
import json
from datetime import timedelta

from django.test import Client
from django.utils import timezone
from PIL import Image

from annotation_app.domain import exporting, importing, leasing, people, studies
from annotation_app.models import Lease


class Files:
    def __init__(self, folder):
        self.folder = folder

    def write(self, content, name="table.csv"):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def load(self, study, what, content, name="table.csv"):
        outcome = importing.import_files(study, what, [self.write(content, name)])
        study.refresh_from_db()
        return {name: count for name, count in outcome.items() if count}

    def load_with_image(self, study, *sources, name="cup.png"):
        table = self.write(f"id,text,possessee,image\n1,My cup,cup,{name}\n")
        return importing.import_files(study, "items", [table, *(sources or [self.write(picture(), name)])])

    def study(self, items=3, slug="study", task="choice", leads=(), **config):
        """A study whose items are numbered from 1, and have their number as their text."""
        study = studies.create_study(
            slug, task, {"labels": ["A", "B"]} | config if task == "choice" else config, leads
        )
        if items:
            self.load(study, "items", "id,text\n" + "".join(f"{n},{n}\n" for n in range(1, items + 1)))
        return study


class Person:
    """An invited annotator, calling the API."""

    def __init__(self, study, name=None):
        (self.row,) = people.invite(study, [name] if name else [], 0 if name else 1)
        self.client = Client(headers={"Authorization": f"Bearer {people.token(self.row)}"})
        self.offer = None

    def get(self, action):
        return self.client.get(f"/api/v1/annotate/{action}")

    def post(self, action, **body):
        return self.client.post(f"/api/v1/annotate/{action}", json.dumps(body), "application/json")

    def _advance(self, action, **body):
        response = self.post(action, **body)
        assert response.status_code == 200, response.content
        self.offer = response.json()
        return self.text

    @property
    def text(self):
        return self.offer["item"]["text"] if self.offer["lease"] else None

    def next(self):
        return self._advance("next")

    def answer(self, label="A", lease=None):
        answer = label if isinstance(label, dict) else {"label": label}
        return self._advance("answer", lease=lease or self.offer["lease"], answer=answer)

    def skip(self, reason="unclear"):
        return self._advance("skip", lease=self.offer["lease"], reason=reason)

    def finish(self, label="A"):
        """Answer all that is offered, and return the items' texts."""
        seen = []
        self.next()
        while self.text:
            seen.append(self.text)
            self.answer(label)
        return seen

    def run_out_of_time(self, noticed=True):
        Lease.objects.filter(annotator=self.row).update(expires=timezone.now() - timedelta(seconds=1))
        if noticed:
            leasing.expire_overdue()


def rows(study, what, **options):
    study.refresh_from_db()
    columns, found = exporting.export(study, what, **options)
    return [{column: row.get(column) for column in columns} for row in found]


def picture(colour="red", size=(8, 8), format="PNG", **options):
    content = io.BytesIO()
    Image.new("RGB", size, colour).save(content, format, **options)
    return content.getvalue()
