"""The manual's commands work as printed, and it names every command and links only to what exists."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.live import Site
from tests.needs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_examples(page, folder):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    script = "".join(block for block in blocks if not block.startswith("make"))
    environment = Site(folder).environment
    environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_the_tutorial_ends_in_a_release(tmp_path):
    run_examples(ROOT / "docs/tutorial.md", tmp_path)
    with zipfile.ZipFile(tmp_path / "clauses-1.zip") as bundle:
        (gold,) = (name for name in bundle.namelist() if Path(name).name == "gold.jsonl")
        labels = {row["id"]: row["label"] for row in map(json.loads, bundle.read(gold).splitlines())}
    assert labels == {"1": "state", "2": "event", "3": "state", "4": "event", "6": "state"}


def test_the_readmes_example_exports_its_items(tmp_path):
    run_examples(ROOT / "README.md", tmp_path)
    assert len((tmp_path / "gold.jsonl").read_text().splitlines()) == 2


def test_every_command_is_in_the_manual():
    commands = {path.stem for path in (ROOT / "annotation_app/management/commands").glob("[a-z]*.py")}
    assert commands <= set(re.findall(r"`(\w+)", (ROOT / "docs/commands.md").read_text()))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_pages_and_headings_that_exist(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
