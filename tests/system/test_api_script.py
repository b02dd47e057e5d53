import http.client
import json
import re
import subprocess
import sys
import time
import zipfile
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs" / "api.md"


def test_the_documented_script_goes_from_a_new_study_to_a_release(site, tmp_path):
    (script,) = re.findall(r"```python\n(.*?)```", DOCS.read_text(), re.DOTALL)
    site.run("account", "scripter", "--create", "lead")
    token = site.run("token", "scripter", "--create", "docs")["token"]
    done = subprocess.run(
        [sys.executable, "-c", script],
        env={"SLUICE_URL": site.url, "SLUICE_TOKEN": token},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    with zipfile.ZipFile(tmp_path / "events-v1.zip") as bundle:
        gold = map(json.loads, bundle.read("events-v1/gold.jsonl").splitlines())
    assert [(row["id"], row["label"], row["source"]) for row in gold] == [
        ("1", "event", "unanimous"),
        ("2", "state", "unanimous"),
        ("3", "event", "adjudicated"),
    ]


def test_a_needless_body_that_comes_late_does_not_end_the_connection(site):
    (invited,) = site.study("late-body", "choice", [{"id": "1", "text": "One"}], "--labels", "A,B")
    connection = http.client.HTTPConnection("127.0.0.1", site.port, timeout=60)

    def late():
        time.sleep(0.3)
        yield b"{}"

    for _ in range(3):
        headers = {"Authorization": f"Bearer {invited['token']}", "Content-Length": "2"}
        connection.request("POST", "/api/v1/annotate/next", late(), headers)
        assert json.load(connection.getresponse())["lease"]
