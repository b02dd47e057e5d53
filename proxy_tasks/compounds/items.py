"""A compound's row of an item table."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import msgspec

from proxy_tasks.compounds.inventory import candidates, unpack
from proxy_tasks.errors import InputError
from proxy_tasks.highlights import occurrences, parse_ranges
from proxy_tasks.questions.base import is_blank, parse_cell
from proxy_tasks.questions.sets import parse_list

CARRIED = ("frames", "inventory", "definition", "examples")
"""The columns that come from FrameNet."""
COLUMNS = ("modifier", "head", "proposed", "sentence", "highlights", *CARRIED)


def read_fields(text: str, cells: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: cells[name] for name in COLUMNS if not is_blank(cells.get(name))}
    fields: dict[str, Any] = _words(text, given)
    if "proposed" in given:
        fields["proposed"] = str(given["proposed"]).strip()
    if "sentence" in given:
        fields["sentence"] = sentence = str(given["sentence"])
        if "highlights" in given:
            ranges = parse_cell(given, "highlights", partial(parse_ranges, text=sentence))
            fields["highlights"] = ",".join(f"{start}-{end}" for start, end in ranges)
    if "inventory" not in given:
        return fields
    if not isinstance(given["inventory"], str):
        given["inventory"] = msgspec.json.encode(given["inventory"]).decode()
    frames = parse_cell(given, "inventory", unpack)
    fields |= {"frames": [frame.name for frame in frames], "inventory": given["inventory"]}
    if "proposed" in fields:
        if fields["proposed"] not in candidates(fields):
            raise InputError(f"the proposed element “{fields['proposed']:.80}” is not in the inventory")
        fields["definition"] = str(given.get("definition", ""))
        fields["examples"] = [str(example) for example in parse_list(given.get("examples", []), "|")]
    return fields


def _words(text: str, given: Mapping[str, Any]) -> dict[str, str]:
    if "modifier" in given and "head" in given:
        return {name: str(given[name]).strip() for name in ("modifier", "head")}
    words = text.split()
    if len(words) != 2:
        raise InputError(
            f"“{text:.60}” is not two words. The text is the compound; if a part of it has several words, "
            "give modifier and head as well"
        )
    return {"modifier": words[0], "head": words[1]}


def present(text: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    shown = {"text": text, "marks": [], "names": {name: fields[name] for name in ("modifier", "head")}}
    if "sentence" in fields:
        sentence = fields["sentence"]
        known = fields.get("highlights")
        ranges = parse_ranges(known, sentence) if known else occurrences(sentence, text)
        marks = [{"start": start, "end": end, "role": "target"} for start, end in ranges]
        shown["source"] = {"text": sentence, "marks": marks}
    if "proposed" in fields:
        definition = fields["definition"] or candidates(fields)[fields["proposed"]][1].gloss
        shown["proposal"] = {
            "label": fields["proposed"],
            "definition": definition,
            "examples": fields["examples"],
        }
    return shown
