"""The dataset card: Markdown, under a header that tells Hugging Face `datasets` which files to load."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from annotation_app.domain.releasing import methods
from annotation_app.domain.releasing.methods import Summary
from proxy_tasks.analysis import decimal

MEANINGS = {
    "unanimous": "Every answer agrees with the label.",
    "aggregated": "Worked out from the answers, by the method below.",
    "adjudicated": "Decided by a lead or an expert.",
    "imported": "It came with the item.",
    "unresolved": "No gold: too few answers, or an open disagreement.",
}
COLUMNS = """\
Each row of the gold has the item's `id`, `text` and `split`, and then:

- each label or score, under its question's name;
- `source`: where the gold came from. With several questions, each also has its own `NAME_source`;
- `answers`: how many answers the item has, and `simulated`, if any were, how many of those;
- `NAME_votes`: a JSON object that counts the answers given. A set counts for each of its members;
- other `NAME_…` columns, which qualify the label and are not gold themselves;
- the item's own columns. Offsets count Unicode code points.

JSON Lines and Parquet carry text exactly. In CSV, an apostrophe stands before any text that a spreadsheet
would run as a formula. Annotators appear under pseudonyms."""
USAGE = """\
```python
import datasets, pandas

gold = pandas.read_parquet("{folder}/gold.parquet")
splits = datasets.load_dataset("{folder}")
answers = datasets.load_dataset("{folder}", "answers")
```

To check the files, run `sha256sum -c SHA256SUMS` in their folder."""
# An underscore inside a word, as in a column's name, means nothing in Markdown.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])")


def dataset_card(
    summary: Summary, folder: str, configs: Mapping[str, Mapping[str, str]], files: Mapping[str, str]
) -> str:
    """`configs` gives each loadable table's file for each split, and `files` says what each file holds."""
    licence = summary["options"]["licence"] or "None is stated. Ask the dataset's makers before you use it."
    sections = {
        "Declarations": _bullets(methods.declarations(summary)),
        "Items": _items(summary),
        "Methods": _plain(summary["methods"]),
        "Questions and agreement": "\n\n".join(_question(summary, one) for one in summary["questions"]),
        "Pay": _plain(" ".join(methods.pay(summary)) or "No payment was recorded in Sluice."),
        "Cautions": _bullets([*methods.cautions(summary), *summary["omitted"]]),
        "Left out": _left_out(summary),
        "Files": _table(["File", "Holds"], files.items()) + "\n\n" + COLUMNS,
        "Loading": USAGE.format(folder=folder),
        "Licence": _plain(licence),
    }
    parts = [
        "\n".join(_header(summary, configs)),
        f"# {_plain(summary['title'])}, release {summary['number']}",
        f"Frozen on {summary['created'][:10]}. Task: {_plain(summary['task'])}.",
        *(f"## {title}\n\n{text}" for title, text in sections.items() if text),
    ]
    return "\n\n".join(parts) + "\n"


def _header(summary: Summary, configs: Mapping[str, Mapping[str, str]]) -> Iterator[str]:
    yield "---"
    # Only the Basic Multilingual Plane has the same escapes in JSON and in YAML.
    name = re.sub("[^\\x20-\\uffff]|[<>]", "", f"{summary['title']}, release {summary['number']}")
    yield f"pretty_name: {json.dumps(name)}"
    if summary["simulated_answers"] or summary["options"]["model_made"]:
        yield "annotations_creators:\n- machine-generated"
    yield "configs:"
    for config, by_split in configs.items():
        yield f"- config_name: {config}"
        if config == "gold":
            yield "  default: true"
        yield "  data_files:"
        for split, path in by_split.items():
            yield f"  - split: {json.dumps(split)}\n    path: {path}"
    yield "---"


def _items(summary: Summary) -> str:
    sources = [(name, summary["sources"][name], MEANINGS[name]) for name in MEANINGS]
    splits = _table(["Split", "Items"], summary["splits"])
    return f"{_table(['Source', 'Items', 'Meaning'], sources)}\n\n{splits}"


def _question(summary: Summary, question: Mapping[str, Any]) -> str:
    parts = [f"### {question['name']}"]
    if question["prompt"]:
        parts.append(f"Question: “{_plain(question['prompt'])}”")
    if question["method"]:
        parts.append(f"Method: {_plain(question['method'])}.")
    defined = [(title, found) for title, found in question["coefficients"] if found["value"] is not None]
    if defined:
        if summary["most_answers"]:
            parts.append(f"Agreement covers the first {summary['redundancy']} answers to each item.")
        rows = [(title, *(found.get(key) for key in ("value", "low", "high"))) for title, found in defined]
        parts.append(_table(["Coefficient", "Value", "95% interval, from", "to"], rows))
    elif question["alpha"]:
        parts.append(f"Agreement is undefined. {_plain(question['alpha']['reason'])}")
    parts.append(_bullets(question["notes"]))
    if labels := summary["labels"].get(question["name"]):
        parts.append(_table(["Gold label", "Items"], labels))
    return "\n\n".join(filter(None, parts))


def _left_out(summary: Summary) -> str:
    return _bullets(
        f"{kind.capitalize()}: {', '.join(f'{count:,} ({why})' for why, count in counts.items())}."
        for kind in ("items", "answers")
        if (counts := summary[f"{kind}_left_out"])
    )


def _plain(value: Any) -> str:
    """Text that Markdown shows as it is, on one line."""
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else decimal(value)
    return _MARKUP.sub(r"\\\g<0>", " ".join((value or "").split()))


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {_plain(line)}" for line in lines)


def _table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [header, ["---"] * len(header), *([_plain(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
