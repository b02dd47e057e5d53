"""The package that docs/adding-a-task.md spells out, found through its entry point."""

import re
import sys
import tomllib

import pytest

from annotation_app.domain import demo
from proxy_tasks.registry import task_type, task_types
from tests.app import test_task_contract as contract
from tests.needs import ROOT

FILES = dict(
    re.findall(
        r"^`([\w/]+\.\w+)`.*?^```\w+\n(.*?)^```",
        (ROOT / "docs" / "adding-a-task.md").read_text("utf-8"),
        re.DOTALL | re.MULTILINE,
    )
)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    groups = tomllib.loads(FILES["pyproject.toml"])["project"]["entry-points"]
    ((name, target),) = groups["sluice.tasks"].items()
    record = {
        "added-1.dist-info/METADATA": "Name: added\nVersion: 1\n",
        "added-1.dist-info/entry_points.txt": f"[sluice.tasks]\n{name} = {target}\n",
    }
    for path, content in (FILES | record).items():
        (tmp_path / "site" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "site" / path).write_text(content, "utf-8")
    monkeypatch.syspath_prepend(tmp_path / "site")
    task_types.cache_clear()
    yield task_type(name)
    task_types.cache_clear()
    del sys.modules[target.partition(":")[0]]


def test_the_example_is_short_and_meets_the_contract(installed, signed_in, tmp_path):
    assert len(FILES) == 6 and sum(content.count("\n") for content in FILES.values()) < 80
    study = demo.load_study(installed).study
    contract.test_the_demo_is_marked_simulated_and_has_gold_and_agreement(study)
    contract.test_its_exports_rebuild_it(study, tmp_path)
    contract.test_its_pages_open_with_and_without_data(study, signed_in)
    contract.test_it_takes_a_valid_answer_and_refuses_an_empty_one(study)
