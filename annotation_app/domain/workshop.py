"""A study as its task sees it from inside a job. `proxy_tasks.workshop` describes each method."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotation_app.domain import answers, importing, results, slots, studies
from annotation_app.domain.background import Run
from annotation_app.domain.gold import gold_cells, item_cells
from annotation_app.domain.tasks import task_of
from annotation_app.models import StoredFile, Study, User
from proxy_tasks.analysis import GoldRow
from proxy_tasks.answers import Answers
from proxy_tasks.registry import task_type


def current_gold(study: Study) -> Iterator[GoldRow]:
    scores = results.score_table(results.up_to_date(study))
    return map(GoldRow._make, gold_cells(study, scores))


class StudyWorkshop:
    def __init__(self, study: Study, run: Run) -> None:
        self.study, self._run = study, run
        self.task, self.redundancy = task_of(study), study.redundancy

    def items(self) -> Iterator[tuple[int, dict[str, Any]]]:
        return ((item_id, cells) for item_id, cells, _ in item_cells(self.study))

    def answers(self) -> Answers:
        return answers.counted(self.study)

    def gold(self) -> Iterator[GoldRow]:
        return current_gold(self.study)

    def decided(self) -> set[int]:
        return set(self.study.decision_set.filter(undone=None).values_list("item_id", flat=True))

    def reference(self) -> "StudyWorkshop | None":
        return self._beside(self.study.reference)

    def derived(self, task: str) -> "StudyWorkshop | None":
        return self._beside(self.study.derived.filter(task=task).first())

    def derive(self, task: str, purpose: str, config: Mapping[str, Any]) -> "StudyWorkshop":
        if existing := self.derived(task):
            return existing
        source, stem = self.study, f"{self.study.slug[:40]}-{purpose}"
        slug = studies.free_slug(stem)
        config = {"title": f"{source.title[:150]}: {purpose}", **config}
        if source.reference and task_type(task).reference_task:
            config["reference"] = source.reference.slug
        return StudyWorkshop(
            studies.create_study(slug, task, config, list(source.leads.all()), source), self._run
        )

    def configure(self, config: Mapping[str, Any]) -> None:
        by = User.objects.filter(id=self._run.job.arguments.get("by")).first()
        studies.update_study(self.study, config, by=by)

    def add_items(self, rows: Iterable[Mapping[str, Any]]) -> int:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "generated-items.jsonl")
            with path.open("wb") as lines:
                lines.writelines(msgspec.json.encode(row) + b"\n" for row in rows)
            if not path.stat().st_size:
                return 0
            return int(importing.import_files(self.study, "items", [path], self.progress)["items"])

    def keep(self, name: str, fingerprint: str, build: Callable[[], bytes]) -> bytes:
        which = {"study": self.study, "kind": StoredFile.Kind.MODEL, "name": name}
        if kept := StoredFile.objects.filter(**which, digest=fingerprint).first():
            with kept.file.open("rb") as file:
                return bytes(file.read())
        content = build()
        path = default_storage.save(f"models/{self.study.id}/{fingerprint}", ContentFile(content))
        with slots.locked(self.study.id):
            outdated = list(StoredFile.objects.filter(**which))
            StoredFile.objects.filter(**which).delete()
            StoredFile.objects.create(**which, digest=fingerprint, file=path)
        for stored in outdated:
            stored.file.delete(save=False)
        return content

    def progress(self, share: float) -> None:
        self._run.report(share)

    def _beside(self, study: Study | None) -> "StudyWorkshop | None":
        return StudyWorkshop(study, self._run) if study else None
