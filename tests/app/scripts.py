"""A lead's script, calling the API with a token."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from annotation_app.domain import background, tokens
from annotation_app.models import Job


class Script:
    """Each call checks its status: any success, unless another is given."""

    def __init__(self, user, name="script"):
        self.user, self.token = user, tokens.create(None, user, name)
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})

    @staticmethod
    def _read(response, status):
        assert response.status_code in ([status] if status else range(200, 205)), response.content
        if response.streaming:
            return b"".join(response.streaming_content)
        return response.json() if response.content else None

    def get(self, path, status=None, /, **query):
        return self._read(self.client.get(f"/api/v1/{path}", query), status)

    def send(self, method, path, status=None, /, **body):
        response = self.client.generic(method, f"/api/v1/{path}", json.dumps(body), "application/json")
        return self._read(response, status)

    def post(self, path, status=None, /, **body):
        return self.send("POST", path, status, **body)

    def upload(self, path, content, status=None, /, name="table.csv", **form):
        form["files"] = SimpleUploadedFile(name, content.encode())
        return self._read(self.client.post(f"/api/v1/{path}", form), status)

    def pages(self, path, **query):
        page = self.get(path, **query)
        yield page["results"]
        while page["next"]:
            page = self._read(self.client.get(page["next"]), 200)
            yield page["results"]

    def rows(self, path, **query):
        return [row for page in self.pages(path, **query) for row in page]

    def finish(self, job):
        """Do a worker's part, and return the job as it ends."""
        row = Job.objects.get(id=job["id"])
        background.finish_lane(row.study_id, row.lane)
        return self.get(f"studies/{row.study.slug}/jobs/{row.id}")
