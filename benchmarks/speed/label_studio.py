"""Label Studio Community as `label-studio start` serves it: Django's threaded server, on SQLite."""

from pathlib import Path

from benchmarks.speed.client import HOST, Client
from benchmarks.speed.corpus import CONFIDENCES, LABELS, QUESTION, REDUNDANCY
from benchmarks.speed.driver import Given
from benchmarks.speed.peer import PASSWORD, Peer

CHOICES = "".join(f'<Choice value="{label}"/>' for label in LABELS)
FORM = f"""<View><Text name="text" value="$text"/><Header value="{QUESTION}"/>
<Choices name="label" toName="text" required="true">{CHOICES}</Choices>
<Rating name="confidence" toName="text" maxRating="{len(CONFIDENCES)}" required="true"/></View>"""
NO_TELEMETRY = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}


class LabelStudio(Peer):
    name, requirements = "labelstudio", ["label-studio==1.23.2"]

    def __init__(self, installed: Path, work: Path) -> None:
        super().__init__(installed, work)
        self.environment |= NO_TELEMETRY | {"LABEL_STUDIO_BASE_DATA_DIR": str(self.work / "data")}

    def set_up(self) -> None:
        """It migrates as it starts."""
        address = "--internal-host", HOST, "-p", self.port
        self.spawn("label-studio", "start", "--no-browser", *address, ready="/health")

    def start(self) -> None:
        self.set_up()
        self.admin = self.sign_up("admin")

    def load(self, items: list[tuple[str, str]], patience: float) -> None:
        project = {"title": "Clauses", "label_config": FORM, "maximum_annotations": REDUNDANCY}
        number = self.admin.post("/api/projects/", project).json()["id"]
        self.admin.wait_up_to(patience)
        self.admin.post(f"/api/projects/{number}/import", [{"key": key, "text": text} for key, text in items])

    def sign_up(self, name: str) -> Client:
        client, survey = Client(self.port, name), {"how_find_us": "Other", "elaborate": "-"}
        client.get("/user/signup/")
        client.post_form("/user/signup/", email=f"{name}@example.org", password=PASSWORD, **survey)
        return client

    def resume(self, client: Client) -> None:
        client.item = str(
            client.post("/api/dm/actions?id=next_task&project=1", {"project": "1"}).json()["id"]
        )

    def submit(self, client: Client, label: str, confidence: int) -> None:
        result = [
            {"from_name": "label", "to_name": "text", "type": "choices", "value": {"choices": [label]}},
            {"from_name": "confidence", "to_name": "text", "type": "rating", "value": {"rating": confidence}},
        ]
        client.post(f"/api/tasks/{client.item}/annotations?project=1", {"lead_time": 1, "result": result})

    def export(self) -> list[Given]:
        tasks = self.admin.get("/api/projects/1/export?exportType=JSON").json()
        results = [(str(task["id"]), *one["result"]) for task in tasks for one in task["annotations"]]
        return [
            (item, label["value"]["choices"][0], sure["value"]["rating"]) for item, label, sure in results
        ]
