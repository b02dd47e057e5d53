"""The figures that a release states about itself, as JSON."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import Count

from annotation_app.domain import answers, wages
from annotation_app.domain.database import published
from annotation_app.domain.gold import Cells
from annotation_app.domain.reporting import coefficients
from annotation_app.domain.tasks import task_of
from annotation_app.models import Annotator, Answer, Item, Study
from proxy_tasks.answers import AGGREGATED, IMPORTED, SOURCES, UNANIMOUS, UNRESOLVED
from proxy_tasks.learning.splits import SPLITS
from proxy_tasks.scoring import Scored

MOST_LABELS = 100


def of_study(study: Study, scored: Scored, annotators: Mapping[int, str]) -> dict[str, Any]:
    everyone, counted = published(Annotator, study.id), answers.stored(study)
    simulated = set(everyone.filter(simulated=True).values_list("id", flat=True)) & annotators.keys()
    collected = counted.filter(epoch=0)
    left_out = published(Answer, study.id).exclude(aside="", surplus=False)
    inactive = published(Item, study.id).exclude(status=Item.Status.ACTIVE)
    has_consent = (
        study.consent and collected.exists() and not collected.filter(annotator__consented=None).exists()
    )
    return {
        "study": study.slug,
        "title": study.title,
        "task": task_of(study).title,
        "reference": study.reference.title if study.reference else None,
        "answers": counted.count(),
        "collected_answers": collected.count(),
        "simulated_answers": scored.simulated_answers,
        "annotators": len(annotators),
        "simulated_annotators": len(simulated),
        "excluded_annotators": everyone.filter(excluded=True).count(),
        "answers_left_out": {
            Answer.Aside(reason).label if reason else "surplus": count
            for reason, count in left_out.values_list("aside").annotate(Count("id")).order_by("aside")
        },
        "items_left_out": dict(inactive.values_list("status").annotate(Count("id")).order_by("status")),
        "redundancy": study.redundancy,
        "most_answers": study.most_answers,
        "pass_mark": study.pass_mark,
        "check_every": study.check_every,
        "consented": bool(has_consent),
        "pay": [pay._asdict() for pay in wages.study_pay(study)],
        "questions": _questions(study, scored),
    }


def _questions(study: Study, scored: Scored) -> list[dict[str, Any]]:
    task = task_of(study)
    prompts = {question.name: question.prompt for question in task.asked}
    found = []
    for spec in task.gold_specs():
        report = scored.questions.get(spec.name) or scored.inferred.get(spec.name, {})
        found.append(
            {
                "name": spec.name,
                "required": spec.required,
                "prompt": prompts.get(spec.name),
                "method": report.get("method"),
                "by_model": spec.name in scored.inferred,
                "level": report.get("level"),
                "shared_items": report.get("shared_items", 0),
                "alpha": report.get("alpha"),
                "coefficients": coefficients(report),
                "notes": report.get("notes", []),
            }
        )
    return found


def of_rows(study: Study, gold: Iterable[Cells], unresolved: Iterable[Cells]) -> dict[str, Any]:
    names = [spec.name for spec in task_of(study).gold_specs()]
    labels: dict[str, Counter[str]] = {name: Counter() for name in names}
    sources, splits = Counter(dict.fromkeys(SOURCES, 0)), Counter(dict.fromkeys(SPLITS, 0))
    counts = Counter(
        dict.fromkeys(["one_answer_items", "short_items", "simulated_items", "imported_items"], 0)
    )
    for row in gold:
        sources[row["source"]] += 1
        splits[row["split"]] += 1
        origins = {row[f"{name}_source"] for name in names}
        counts["imported_items"] += IMPORTED in origins
        if origins & {UNANIMOUS, AGGREGATED}:
            counts["one_answer_items"] += row["answers"] == 1
            counts["short_items"] += row["answers"] < study.redundancy
            counts["simulated_items"] += row["simulated"] > 0
        for name in names:
            if isinstance(row.get(name), str):
                labels[name][row[name]] += 1
    sources[UNRESOLVED] = sum(1 for _ in unresolved)
    return {
        "items": sources.total(),
        "gold": splits.total(),
        "sources": dict(sources),
        "splits": [[name, count] for name, count in splits.items() if count],
        "labels": {name: found.most_common(MOST_LABELS) for name, found in labels.items() if found},
        **counts,
    }
