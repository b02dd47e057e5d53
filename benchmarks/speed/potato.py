"""Potato as `potato start` serves it: one threaded Flask process, with its state in files."""

import json
import re
import shutil

from benchmarks.speed.client import HOST, Client, Failed
from benchmarks.speed.corpus import CONFIDENCES, LABELS, QUESTION, REDUNDANCY
from benchmarks.speed.driver import Given, NoWork
from benchmarks.speed.peer import PASSWORD, Peer

SHOWN_ITEM = re.compile(r'id="instance_id"[^>]*value="([^"]+)"')
REQUIRED = {"label_requirement": {"required": True}}
CONFIG = {
    "annotation_task_name": "Clauses",
    "task_dir": ".",
    "output_annotation_dir": "out",
    "data_files": ["data.jsonl"],
    "item_properties": {"id_key": "id", "text_key": "text"},
    "num_annotators_per_item": REDUNDANCY,
    "admin_api_key": PASSWORD,
    "user_config": {"allow_all_users": True},
    "annotation_schemes": [
        {"annotation_type": "radio", "name": "label", "description": QUESTION, "labels": LABELS, **REQUIRED},
        {"annotation_type": "likert", "name": "confidence", "description": "How sure are you?", **REQUIRED}
        | {"size": len(CONFIDENCES), "min_label": "Guess", "max_label": "Certain"},
    ],
}


class Potato(Peer):
    name, requirements = "potato", ["potato-annotation==2.12.1"]

    def load(self, items: list[tuple[str, str]], patience: float) -> None:
        """It has no import step: it reads its data file at every start."""
        self.stop()
        shutil.rmtree(self.work / "out", ignore_errors=True)
        lines = (json.dumps({"id": key, "text": text}) + "\n" for key, text in items)
        (self.work / "data.jsonl").write_text("".join(lines))
        (self.work / "config.yaml").write_text(json.dumps(CONFIG))
        address = "--host", HOST, "-p", self.port
        self.spawn("potato", "start", "config.yaml", *address, ready="/health", patience=patience)

    def sign_up(self, name: str) -> Client:
        client = Client(self.port, name, **{"X-Potato-Navigation": "1"})
        client.post_form("/register", **{"email": name, "pass": PASSWORD})
        return client

    def resume(self, client: Client) -> None:
        if not (found := SHOWN_ITEM.search(client.get("/annotate").text)):
            raise NoWork
        client.item = found[1]

    def submit(self, client: Client, label: str, confidence: int) -> None:
        given = {f"label:{label}": label, f"confidence:{confidence}": str(confidence)}
        body = {"instance_id": client.item, "span_annotations": [], "annotations": given}
        if (reply := client.post("/updateinstance", body).json()).get("status") == "error":
            raise Failed(reply.get("message"))

    def advance(self, client: Client) -> None:
        client.post("/annotate", {"action": "next_instance", "instance_id": client.item})
        self.resume(client)

    def export(self) -> list[Given]:
        admin = Client(self.port, **{"X-API-Key": PASSWORD})
        file = self.work / admin.post("/admin/api/export", {"format": "jsonl"}).json()["files_written"][0]
        rows = [(row["instance_id"], row["labels"]) for row in map(json.loads, file.read_text().splitlines())]
        return [(item, min(given["label"]), int(min(given["confidence"]))) for item, given in rows if given]
