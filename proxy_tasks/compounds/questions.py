"""What is asked about a compound. One that is dropped has no type and no paraphrase."""

import re
from collections.abc import Mapping
from typing import Any

from proxy_tasks.answers import Answers
from proxy_tasks.compounds.inventory import Frame, by_label
from proxy_tasks.errors import InputError
from proxy_tasks.questions import Choice, Question
from proxy_tasks.questions.choice import Labelled, fold

FRAME_ELEMENT, TYPE = "frame_element", "type"
DROP, NO_ELEMENT = "drop", "none"
"""The answers that name no element: it is no compound worth keeping, or it is one that no element fits."""
LONGEST_PARAPHRASE = 300
FLATTERS = (
    "Each compound has its own few elements to choose from, so chance agreement is underrated and these "
    "figures flatter. The Statistics page gives α on accepting, changing or dropping."
)


def is_element(label: Any) -> bool:
    return label not in (None, DROP, NO_ELEMENT)


def _is_dropped(cells: Mapping[str, Any]) -> bool:
    return fold(str(cells.get(FRAME_ELEMENT))) == DROP


class FrameElement(Labelled, kw_only=True, tag="frame_element"):
    """One of the elements of the frames that the head can evoke, as Frame.Element."""

    title = "Frame element"

    frames: list[Frame] | None = None
    """None for the question apart from any item."""

    def widget(self) -> dict[str, Any]:
        frames = [
            {
                "name": frame.name,
                "gloss": frame.gloss,
                "elements": [(e.name, e.gloss) for e in frame.elements],
            }
            for frame in self.frames or ()
        ]
        return {**super().widget(), "frames": frames}

    def agreement(self, answers: Answers) -> dict[str, Any]:
        found = super().agreement(answers)
        return {**found, "notes": [FLATTERS, *found["notes"]]} if len(answers) else found

    def parse(self, value: Any) -> str:
        text = str(value).strip()
        if fold(text) in (DROP, NO_ELEMENT):
            return fold(text)
        if self.frames is None and re.fullmatch(r"[\w'-]+\.[\w'-]+", text):
            return text
        for label in by_label(self.frames or ()):
            if label.lower() == text.lower().replace(":", "."):
                return label
        names = ", ".join(frame.name for frame in self.frames or ())
        raise InputError(
            f"“{text:.80}” is not {DROP}, {NO_ELEMENT} or a Frame.Element" + f" of {names}" * bool(names)
        )


class CompoundType(Choice, kw_only=True, tag="compound_type"):
    """How the compound was formed, after Levi (1978)."""

    def clean(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        return {} if _is_dropped(cells) else super().clean(cells)


class Paraphrase(Question, kw_only=True, tag="paraphrase"):
    title = "Paraphrase"

    most: int = LONGEST_PARAPHRASE

    def parse(self, value: Any) -> str:
        if not isinstance(value, str) or "\0" in value or len(value) > self.most:
            raise InputError(f"a paraphrase is text of at most {self.most} characters")
        return value.strip()

    def clean(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        return {} if _is_dropped(cells) else super().clean(cells)
