"""Yes or no with a confidence, which becomes a real-valued score."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from agreement import Ratings, normalize_judgements, ridits
from proxy_tasks.answers import Answers, Gold
from proxy_tasks.corpora.cells import parse_number, parse_yes_no
from proxy_tasks.questions.base import Question, parse_cell
from proxy_tasks.questions.choice import YES_NO
from proxy_tasks.questions.scale import parse_point

CONFIDENCES = [
    "not at all confident",
    "not very confident",
    "somewhat confident",
    "very confident",
    "totally confident",
]


def parse_confidence(value: Any) -> int:
    return parse_point(value, 0, len(CONFIDENCES) - 1)


class Judgement(Question, kw_only=True, tag="judgement"):
    title = "Yes or no, with confidence"

    @property
    def columns(self) -> tuple[str, ...]:
        return self.name, f"{self.name}_confidence"

    @property
    def gold_columns(self) -> tuple[str, ...]:
        return self.name, f"{self.name}_se", f"{self.name}_ridit"

    def widget(self) -> dict[str, Any]:
        return {**super().widget(), "confidences": CONFIDENCES}

    def parse(self, value: Any) -> str:
        return "yes" if parse_yes_no(value) else "no"

    def clean(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        confidence = self.columns[1]
        return {**super().clean(cells), confidence: parse_cell(cells, confidence, parse_confidence)}

    def parse_gold(self, value: Any) -> float:
        return parse_number(value)

    def build_ratings(self, answers: Answers) -> Ratings:
        values = answers.columns[self.name]
        return Ratings.from_columns(answers.items, answers.annotators, values, order=YES_NO)

    def gold(self, answers: Answers) -> Gold:
        yes = np.array([value == "yes" for value in answers.columns[self.name]])
        confidence = np.array(answers.columns[self.columns[1]])
        fit = normalize_judgements(answers.items, answers.annotators, yes, confidence)
        groups = answers.by_item()
        order = np.argsort(fit.items)
        signed_ridits = np.where(yes, 1, -1) * ridits(answers.annotators, confidence)
        scores = fit.scores[order], fit.standard_errors[order], groups.mean(signed_ridits)
        details = {
            "intercept": float(fit.intercept),
            "item_sd": float(fit.item_sd),
            "annotator_sd": float(fit.annotator_sd),
            "annotators": np.asarray(fit.annotators).tolist(),
            "annotator_effects": fit.annotator_effects.tolist(),
        }
        columns = dict(zip(self.gold_columns, scores, strict=True))
        method = "mixed-effects logistic model with ridit weights"
        return Gold(groups.items, columns, groups.all_alike(yes), method, details)
