"""FrameNet's frames: their definitions, the words that evoke them, and what their elements inherit."""

import html
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from proxy_tasks.compounds import release
from proxy_tasks.compounds.inventory import Element, Frame
from proxy_tasks.compounds.release import NS
from proxy_tasks.errors import InputError

LONGEST_GLOSS = 160
_EXAMPLE = re.compile(r"<ex>(.*?)</ex>", re.DOTALL)
_FILLER = re.compile(r"""<fex name=["']([^"']*)["']>(.*?)</fex>""", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+(?=[A-Z])")
_PREAMBLE = re.compile(r"^Th(is|e) (FE|frame element) (identifies|describes|denotes|indicates) ", re.I)


class Description(NamedTuple):
    definition: str
    examples: list[str]
    """Sentences with the element's words in square brackets."""


class FrameNet:
    def __init__(self, path: Path) -> None:
        self._files = dict(release.read_files(path, "luIndex", "frRelation", "frame/"))
        if missing := [name for name in ("luIndex.xml", "frRelation.xml") if name not in self._files]:
            raise InputError(f"{path.name}: this is not a FrameNet release, as it lacks {missing[0]}.")
        self._evoked: dict[str, set[str]] = defaultdict(set)
        for unit in self._parse("luIndex.xml").iter(f"{NS}lu"):
            self._evoked[unit.get("name", "").lower()].add(unit.get("frameName", ""))
        self._parents: dict[str, set[str]] = defaultdict(set)
        inheritance = f"{NS}frameRelationType[@name='Inheritance']/{NS}frameRelation"
        for relation in self._parse("frRelation.xml").iterfind(inheritance):
            for link in relation:
                child, parent = (
                    f"{relation.get(f'{side}FrameName')}.{link.get(f'{side}FEName')}"
                    for side in ("sub", "super")
                )
                self._parents[child].add(parent)
        self._frames: dict[str, Frame] = {}
        self._descriptions: dict[str, Description] = {}

    def evoked_by(self, unit: str) -> set[str]:
        """The frames of a lexical unit, such as march.v."""
        return {name for name in self._evoked.get(unit, ()) if f"frame/{name}.xml" in self._files}

    def frame(self, name: str) -> Frame:
        if name not in self._frames:
            root = self._parse(f"frame/{name}.xml")
            # Core elements come first, since they are the likeliest answers.
            nodes = sorted(root.iterfind(f"{NS}FE"), key=lambda node: node.get("coreType") != "Core")
            elements = [self._element(name, node) for node in nodes]
            self._frames[name] = Frame(name, _id(name, root), elements, _gloss(_definition(root)))
        return self._frames[name]

    def describe(self, label: str) -> Description | None:
        """None unless there is such an element."""
        frame = label.partition(".")[0]
        if f"frame/{frame}.xml" in self._files:
            self.frame(frame)
        return self._descriptions.get(label)

    def inherits(self, label: str) -> list[list[str]]:
        """An element's parents, then theirs, and so on. Each stands once, where it is nearest."""
        levels: list[list[str]] = []
        level, seen = {label}, {label}
        while level := {parent for one in level for parent in self._parents.get(one, ())} - seen:
            levels.append(sorted(level))
            seen |= level
        return levels

    def _element(self, frame: str, node: ElementTree.Element) -> Element:
        name, definition = node.get("name", ""), _definition(node)
        own = {name.lower(), node.get("abbrev", "").lower()}
        examples = [
            _plain(_FILLER.sub(lambda m: f"\0{m[2]}\1" if m[1].lower() in own else m[2], example))
            for example in _EXAMPLE.findall(node.findtext(f"{NS}definition", ""))
        ]
        marked = [one.translate({0: "[", 1: "]", 91: "(", 93: ")"}) for one in examples if "\0" in one]
        self._descriptions[f"{frame}.{name}"] = Description(definition, marked)
        return Element(name, _id(frame, node), _gloss(definition), self.inherits(f"{frame}.{name}"))

    def _parse(self, name: str) -> ElementTree.Element:
        return release.parse(name, self._files[name])


def _id(frame: str, node: ElementTree.Element) -> int:
    if not re.fullmatch("[0-9]{1,9}", number := node.get("ID", "")):
        raise InputError(f"frame/{frame}.xml: “{node.get('name')}” has no ID.")
    return int(number)


def _plain(markup: str) -> str:
    return " ".join(html.unescape(re.sub(r"<[^<>]*>", "", markup)).split())


def _definition(node: ElementTree.Element) -> str:
    markup = node.findtext(f"{NS}definition", "")
    text = _plain(markup.partition("<ex>")[0]) or _plain(_EXAMPLE.sub(" ", markup))
    text = re.sub(r"\bFE(s?)\b", r"element\1", _PREAMBLE.sub("", text))  # Annotators don't know "FE".
    return text[:1].upper() + text[1:]


def _gloss(definition: str) -> str:
    """The first sentence, cut short if need be."""
    first = _SENTENCE_END.split(definition, 1)[0]
    return first if len(first) <= LONGEST_GLOSS else first[:LONGEST_GLOSS].rpartition(" ")[0] + "…"
