import csv
import sys

import pytest

from annotation_app.cli import main


@pytest.fixture
def sluice(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder, and gives (exit code, standard output, standard error)."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["sluice", *arguments])
        try:
            main()
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run


@pytest.fixture
def table(tmp_path):
    def write(rows, header=("item", "annotator", "label"), name="answers.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return name

    return write
