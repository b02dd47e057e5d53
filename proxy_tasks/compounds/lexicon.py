"""FrameNet and WordNet together: which frames a compound's head can evoke."""

from functools import cache
from pathlib import Path
from typing import Any

from proxy_tasks.compounds import inventory, release
from proxy_tasks.compounds.framenet import FrameNet
from proxy_tasks.compounds.word_forms import WordForms
from proxy_tasks.corpora import wordnet
from proxy_tasks.errors import InputError
from proxy_tasks.questions.choice import fold

MOST_EXAMPLES = 2


class Lexicon:
    def __init__(self, framenet: Path | None = None, wordnet_folder: Path | None = None) -> None:
        """Whichever is not named is looked for where NLTK installs it."""
        self.release = framenet or release.installed()
        reader = wordnet.load_folder(wordnet_folder) if wordnet_folder else wordnet.load(look_again=True)
        if reader is None:
            raise InputError(
                f"WordNet is not installed. Run this in Sluice's environment: {wordnet.INSTALL_COMMAND}"
            )
        self.framenet, self.forms = FrameNet(self.release), WordForms(reader)
        self.frames, self._packed = cache(self._frames), cache(self._pack)

    def columns(self, head: str, proposed: str = "") -> dict[str, Any]:
        """What an item carries so that its page needs no FrameNet."""
        frames, described = self.frames(fold(head)), {}
        if proposed:
            description = self.framenet.describe(proposed)
            if description is None:
                raise InputError(
                    f"FrameNet has no element “{proposed:.80}”. Write it like Protest.Protester."
                )
            frames = frames | {proposed.partition(".")[0]}
            described = {
                "definition": description.definition,
                "examples": description.examples[:MOST_EXAMPLES],
            }
        return {"frames": sorted(frames), "inventory": self._packed(frames), **described}

    def _frames(self, head: str) -> frozenset[str]:
        """A head that evokes nothing as it is written may be a plural, or may end in a word that does."""
        for word in (head, self.forms.singular(head), self.forms.singular(head.rpartition(" ")[2])):
            if found := {frame for unit in self.forms.units(word) for frame in self.framenet.evoked_by(unit)}:
                return frozenset(found)
        return frozenset()

    def _pack(self, frames: frozenset[str]) -> str:
        return inventory.pack([self.framenet.frame(name) for name in sorted(frames)])
