"""FrameNet's annotated sentences, from its lexical units and its full texts."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from proxy_tasks.compounds import release
from proxy_tasks.compounds.chunk_heads import Token, word_class
from proxy_tasks.compounds.release import NS

Span = tuple[int, int]


class Chunk(NamedTuple):
    element: str
    span: Span
    phrase_type: str


class Annotation(NamedTuple):
    text: str
    tokens: list[Token]
    unit: str
    """Such as march.v."""
    frame: str
    target: Span
    chunks: list[Chunk]


def read_annotations(path: Path) -> Iterator[Annotation]:
    seen = set()  # A full text's annotations stand in their lexical units' files too.
    for name, content in release.read_files(path, "lu/", "fulltext/"):
        root = release.parse(name, content)
        for sentence in root.iter(f"{NS}sentence"):
            text, sets = sentence.findtext(f"{NS}text", ""), sentence.findall(f"{NS}annotationSet")
            tokens = _tokens(text, sets[0]) if sets else []
            for one in sets:
                targets, elements = _layer(one, "Target", text), _layer(one, "FE", text)
                if not targets or not elements or one.get("ID") in seen:
                    continue
                seen.add(one.get("ID"))
                types = dict(_layer(one, "PT", text))
                chunks = [Chunk(element, span, types.get(span, "")) for span, element in elements]
                unit = one.get("luName") or root.get("name", "")
                frame = one.get("frameName") or root.get("frame", "")
                yield Annotation(text, tokens, unit.lower(), frame, min(targets)[0], chunks)


def _tokens(text: str, tagged: Element) -> list[Token]:
    return sorted(
        Token(start, end, text[start:end], word_class(tagset, tag))
        for tagset in ("BNC", "PENN")
        for (start, end), tag in _layer(tagged, tagset, text)
    )


def _layer(annotation: Element, name: str, text: str) -> list[tuple[Span, str]]:
    """The labels of the first rank. Those with no place in the text stand for what was left unsaid."""
    labels = []
    for layer in annotation:
        if layer.get("name") == name and layer.get("rank", "1") == "1":
            for label in layer:
                try:
                    start, end = int(label.attrib["start"]), int(label.attrib["end"]) + 1
                except (KeyError, ValueError):
                    continue
                if 0 <= start < end <= len(text):
                    labels.append(((start, end), label.get("name", "")))
    return labels
