"""A release's files, and the archive that holds them."""

import hashlib
import json
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow.compute as pc
import pyarrow.parquet as pq

from annotation_app.domain.releasing.card import dataset_card
from annotation_app.domain.releasing.progress import Progress
from annotation_app.domain.releasing.snapshot import Kept, Snapshot
from annotation_app.domain.tasks import task_of
from proxy_tasks.corpora.parquet_files import write_batches
from proxy_tasks.corpora.workbook_writing import TooLargeForExcel
from proxy_tasks.corpora.writing import write_file, write_table

QUICK_FORMATS = (".jsonl", ".csv", ".parquet")
PACKED_ALREADY = (".parquet", ".xlsx")


def write_bundle(
    snapshot: Snapshot, summary: dict[str, Any], folder: Path, progress: Progress
) -> tuple[Path, list[dict[str, Any]]]:
    """Fill the folder and pack it. Returns the archive, and the checksums of that and of all in it."""
    folder.mkdir()
    study, task = snapshot.study, task_of(snapshot.study)
    described = _write_tables(snapshot, folder, summary["omitted"], progress)
    configs = {"gold": _write_splits(folder, [name for name, _ in summary["splits"]])}
    configs |= {
        name: {name: f"{name}.parquet"} for name in ("answers", "unresolved") if f"{name}.*" in described
    }
    described["splits/"] = "The gold again, a Parquet file for each split."
    for name, table in snapshot.layouts.items():
        write_table(folder / f"{name}.tsv", *table)
        described[f"{name}.tsv"] = f"{task.layouts()[name].title}."
    if snapshot.treebank is not None:
        write_file(folder / f"gold{task.treebank_extension}", snapshot.treebank)
        described[f"gold{task.treebank_extension}"] = "The imported treebanks, with the gold written in."
    texts = {
        "instructions.md": (study.instructions, "The instructions, as they stood at this release."),
        "consent.md": (study.consent, "The consent form."),
        "settings.json": (_json(study.settings), "The task's settings."),
        "release.json": (_json(summary), "The figures on this card."),
    }
    described |= {name: about for name, (text, about) in texts.items() if text}
    written = {name: text for name, (text, _) in texts.items() if text}
    written["README.md"] = dataset_card(summary, folder.name, configs, described)
    for name, text in written.items():
        (folder / name).write_bytes(text.encode())
    return _pack(folder)


def _write_tables(snapshot: Snapshot, folder: Path, omitted: list[str], progress: Progress) -> dict[str, str]:
    """Returns what each table is. A format that cannot hold one is added to `omitted`."""
    planned: list[tuple[str, Kept, Iterable[str], str]] = [
        ("gold", snapshot.gold, [*QUICK_FORMATS, ".xlsx"], "The items that have gold."),
        ("unresolved", snapshot.unresolved, QUICK_FORMATS, "The other items. They are not gold."),
        ("answers", snapshot.answers, QUICK_FORMATS, "Every answer that counts, as it was given."),
        ("items", snapshot.items, [".jsonl"], "The items as imported. Sluice can import them again."),
    ]
    tables = [
        (name + suffix, table) for name, table, suffixes, _ in planned if table.rows for suffix in suffixes
    ]
    done, total = 0, sum(len(table.rows) for _, table in tables)
    for name, (columns, rows) in tables:
        try:
            write_table(
                folder / name, columns, progress.through(rows, "writing", total, done), may_round=True
            )
        except TooLargeForExcel as error:
            omitted.append(f"There is no {name}. {error.problem}")
        done += len(rows)
    return {f"{name}.*": about for name, table, _, about in planned if table.rows}


def _write_splits(folder: Path, splits: Iterable[str]) -> dict[str, str]:
    """Cut from the one Parquet file, so that every split has the same types. Returns each one's path."""
    (folder / "splits").mkdir()
    paths: dict[str, str] = {}
    with pq.ParquetFile(folder / "gold.parquet") as gold:
        for split in splits:
            name = re.sub("[^a-z0-9]+", "_", split)[:40]  # An imported split may have any name.
            while name in ("all", *paths):  # `datasets` keeps "all" for itself.
                name += "_"
            paths[name] = f"splits/{name}.parquet"
            batches = gold.iter_batches(2000, use_threads=False)
            with (folder / paths[name]).open("wb") as out:
                write_batches(
                    out, gold.schema_arrow, (b.filter(pc.equal(b["split"], split)) for b in batches)
                )
    return paths


def _pack(folder: Path) -> tuple[Path, list[dict[str, Any]]]:
    files = [_measure(path, folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    (folder / "SHA256SUMS").write_bytes(
        "".join(f"{one['sha256']}  {one['name']}\n" for one in files).encode()
    )
    files.append(_measure(folder / "SHA256SUMS", folder))
    archive = folder.with_name(f"{folder.name}.zip")
    with zipfile.ZipFile(archive, "w") as packed:
        for one in files:
            method = zipfile.ZIP_STORED if one["name"].endswith(PACKED_ALREADY) else zipfile.ZIP_DEFLATED
            packed.write(folder / one["name"], f"{folder.name}/{one['name']}", method)
    return archive, [_measure(archive, folder.parent), *files]


def _measure(path: Path, folder: Path) -> dict[str, Any]:
    with path.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    return {"name": path.relative_to(folder).as_posix(), "bytes": path.stat().st_size, "sha256": digest}


def _json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"
