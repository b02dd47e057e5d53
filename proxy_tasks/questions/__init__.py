"""The kinds of question. Each has one widget, validator, agreement measure and way of aggregating."""

from proxy_tasks.questions.base import Question
from proxy_tasks.questions.choice import Choice, Option
from proxy_tasks.questions.duration import Duration
from proxy_tasks.questions.judgement import Judgement
from proxy_tasks.questions.scale import Scale
from proxy_tasks.questions.sets import MultiChoice, Phrases

AnyQuestion = Choice | MultiChoice | Scale | Judgement | Duration | Phrases

__all__ = [
    "AnyQuestion",
    "Choice",
    "Duration",
    "Judgement",
    "MultiChoice",
    "Option",
    "Phrases",
    "Question",
    "Scale",
]
