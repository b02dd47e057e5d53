from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Annotated, Any

from msgspec import Meta

from proxy_tasks.analysis import Analysis
from proxy_tasks.corpora.parses import Sentence
from proxy_tasks.errors import InputError
from proxy_tasks.highlights import locate, occurrences
from proxy_tasks.learning.model import Model
from proxy_tasks.possession.breakdown_page import breakdown_page
from proxy_tasks.possession.durations_page import durations_page
from proxy_tasks.possession.overlap_page import overlap_page
from proxy_tasks.questions import Choice, Duration, Option, Question
from proxy_tasks.questions.base import Prompt, is_blank
from proxy_tasks.questions.choice import Label, fold
from proxy_tasks.questions.duration import CLASSES, LongFrom, MediumFrom
from proxy_tasks.task import Record, Task

PLACEHOLDERS = "{possessor} and {possessee} stand for the marked words."


class Possession(Task, kw_only=True):
    name = "possession"
    title = "Possession"
    summary = (
        "How long does someone have something, and does anyone share it? Reword it to time any relation."
    )
    item_help = (
        "Add `possessee` and `possessor` as words of the text, leaving `possessor` empty for the author. "
        "`image` may name a picture."
    )
    item_columns = ("possessee", "start", "end", "possessor", "possessor_start", "possessor_end", "image")
    adjustable = ("duration_prompt", "co_possession_prompt", "author", "medium_from", "long_from")

    duration_prompt: Annotated[Prompt, Meta(title="Duration question", description=PLACEHOLDERS)] = (
        "Who: {possessor}. What: {possessee}. For how long do they have it?"
    )
    ask_co_possession: Annotated[bool, Meta(title="Ask about co-possession")] = True
    co_possession_prompt: Annotated[Prompt, Meta(title="Co-possession question")] = (
        "Does anyone else have it at the same time?"
    )
    author: Annotated[Label, Meta(title="Name for a possessor who is not in the text")] = "the author"
    medium_from: MediumFrom = "6 hours"
    long_from: LongFrom = "10 months"

    @property
    def duration(self) -> Duration:
        return Duration(
            name="duration",
            prompt=self.duration_prompt,
            hint="Give a range that would cover most cases like this one.",
            medium_from=self.medium_from,
            long_from=self.long_from,
            bound_columns=("lower", "upper"),
        )

    def questions(self) -> Sequence[Question]:
        options: list[str | Option] = [Option("yes", "Yes"), Option("no", "No")]
        shared = Choice(name="co_possession", prompt=self.co_possession_prompt, options=options)
        return [self.duration, shared] if self.ask_co_possession else [self.duration]

    def read_fields(self, text: str, cells: Mapping[str, Any]) -> dict[str, Any]:
        fields = locate(text, cells, "possessee", "start", "end")
        if not fields:
            raise InputError("possessee is empty; give the words that name the thing possessed")
        if not self._names_author(text, cells.get("possessor")):
            fields |= locate(text, cells, "possessor", "possessor_start", "possessor_end")
        if not is_blank(cells.get("image")):
            fields["image"] = str(cells["image"]).strip()
        return {"possessor": "", **fields}

    def _names_author(self, text: str, possessor: Any) -> bool:
        words = fold(str(possessor))
        return words in ("author", "the author", fold(self.author)) and not occurrences(text, words)

    def present(self, text: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        marks = [{"start": fields["start"], "end": fields["end"], "role": "possessee"}]
        if fields["possessor"]:
            start, end = fields["possessor_start"], fields["possessor_end"]
            marks.append({"start": start, "end": end, "role": "possessor"})
        names = {"possessor": fields["possessor"] or self.author, "possessee": fields["possessee"]}
        return {"text": text, "marks": marks, "names": names, "image": "image" in fields}

    def read_sentences(self, sentences: Iterable[Sentence]) -> Iterator[Record]:
        from proxy_tasks.possession.candidates import candidate_rows

        return (("proposal", row) for row in candidate_rows(sentences))

    def models(self) -> list[Model]:
        from proxy_tasks.possession.models import possession_models

        return possession_models()

    def analyses(self) -> dict[str, Analysis]:
        labels = {one.name: one.values if isinstance(one, Choice) else CLASSES for one in self.questions()}
        return {
            "durations": Analysis("Durations", partial(durations_page, self.duration)),
            "overlap": Analysis("Overlap", partial(overlap_page, self.duration)),
            "breakdown": Analysis("Breakdown", partial(breakdown_page, labels)),
        }
