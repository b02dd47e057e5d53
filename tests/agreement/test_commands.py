import gzip
import json
import os
import subprocess
import sys

import pytest

from agreement import alpha
from tests.agreement.samples import TEXTBOOK, ratings_of, records, shuffled, simulate
from tests.needs import ROOT

ANSWERS = [(item, f"coder{who}", int(value)) for item, who, value in records(TEXTBOOK) if value == value]


@pytest.fixture
def agree(sluice):
    def run(*arguments):
        code, output, problem = sluice("agree", *arguments, "--json")
        assert code == 0, problem
        return json.loads(output)

    return run


@pytest.mark.parametrize(
    ("level", "expected"),
    [("nominal", 0.743421), ("ordinal", 0.815388), ("interval", 0.849107), ("ratio", 0.797403)],
)
def test_agree_gives_the_textbook_values(agree, table, level, expected):
    found = agree(table(ANSWERS), "--level", level)
    assert found["alpha"]["value"] == pytest.approx(expected, abs=5e-7)
    assert (
        set(found["cohen_kappa"]) == set(found["per_label"]["3"]["fleiss_kappa"]) == {"value", "low", "high"}
    )


def test_names_that_differ_in_case_are_one_person_unless_they_share_an_item(agree, table):
    expected = agree(table(ANSWERS))
    mixed = [(item, who.upper() if item in (3, 4) else who, n) for item, who, n in ANSWERS]
    assert agree(table(mixed)) == expected
    two = agree(table([(item, who.replace("coder1", "CODER0"), n) for item, who, n in ANSWERS]))
    assert two["alpha"] == expected["alpha"]


def test_a_wide_table_and_gzipped_json_lines_give_the_same(agree, table, tmp_path):
    columns = [["" if v != v else f"{v:.{who % 2}f}" for v in row] for who, row in enumerate(TEXTBOOK)]
    wide = table(
        zip(range(12), *columns, strict=True), ["item", *(f"coder{n}" for n in range(4))], "wide.csv"
    )
    lines = (
        json.dumps({"item": item, "worker": who, "label": label}) for item, who, label in shuffled(ANSWERS)
    )
    (tmp_path / "long.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    expected = agree(table(ANSWERS))
    assert agree("long.jsonl.gz") == expected
    assert agree(wide)["alpha"] == pytest.approx(expected["alpha"])


def test_case_and_spaces_do_not_make_a_new_label_and_words_for_missing_do(agree, table):
    labels = ["Not sure", " not  SURE ", "Not sure", "NA", "None", "nan", " "]
    found = agree(table((0, who, label) for who, label in enumerate(labels)))
    counts = {label: entry["count"] for label, entry in found["per_label"].items()}
    assert counts == {"Not sure": 3, "NA": 1, "None": 1, "nan": 1}


def test_decimal_commas(agree, table):
    name = table((item, who, f"{label / 2}".replace(".", ",")) for item, who, label in ANSWERS)
    assert agree(name, "--level", "ratio")["alpha"]["value"] == pytest.approx(0.797403, abs=5e-7)


def test_words_take_their_order_from_the_option(agree, table):
    words = ["never", "rarely", "sometimes", "often", "always", "unused"]
    name = table((item, who, words[label - 1].upper()) for item, who, label in ANSWERS)
    found = agree(name, "--level", "ordinal", "--order", ", ".join(words))
    assert found["alpha"]["value"] == pytest.approx(0.815388, abs=5e-7)
    assert list(found["per_label"]) == words


def test_label_sets(agree, table):
    name = table([(1, "a", "x|y"), (1, "b", '["Y", "x"]'), (2, "a", "x"), (2, "b", "y; x"), (3, "a", "[]")])
    expected = alpha(ratings_of([[{"x", "y"}, {"x"}], [{"x", "y"}, {"x", "y"}]]), "masi").value
    found = agree(name, "--level", "masi")
    assert (found["alpha"]["value"], found["answers"]) == (pytest.approx(expected), 5)
    assert {label: entry["count"] for label, entry in found["per_label"].items()} == {"x": 4, "y": 3}


def test_a_hierarchy_forgives_near_misses(agree, table):
    tree = table([("Cat", "pet"), ("dog", "pet"), ("pet", ""), ("oak", "")], ["label", "parent"], "tree.csv")
    name = table([(1, "a", "cat"), (1, "b", "dog"), (2, "a", "oak"), (2, "b", "oak")])
    assert agree(name, "--hierarchy", tree)["alpha"]["value"] == pytest.approx(1 - 3 * 4 / 28)


def test_a_repeat_counts_its_last_row_and_is_reported(sluice, table):
    _, output, notice = sluice("agree", table([(1, "a", "x"), (1, "b", "y"), (1, "a", "y")]), "--json")
    assert json.loads(output)["observed"]["value"] == 1
    assert "1 row repeats" in notice


def test_the_table_shows_figures_reasons_and_cautions(sluice, table):
    output = " ".join(sluice("agree", table(ANSWERS))[1].split())
    for part in (
        "41 answers, 12 items",
        "α 0.743",
        "substantial",
        "1 / 2 4",
        "coder2 0.868",
        "Small sample",
    ):
        assert part in output
    assert "only one annotator" in sluice("agree", table([(1, "a", "x")]))[1]


@pytest.mark.parametrize(
    ("rows", "arguments", "message"),
    [
        ([(1, "a", "2"), (1, "b", "NA")], ["agree", "--level", "interval"], "row 3: 'NA' is not a number"),
        ([(1, "a", "low")], ["agree", "--level", "ordinal"], "--order"),
        ([(1, "a", "mid")], ["agree", "--order", "low,high"], "row 2: 'mid' is not one of low, high"),
        ([(1, "a", "x")], ["agree", "--order", "x,X"], "twice"),
        ([(1, "a", "-1"), (1, "b", "1")], ["agree", "--level", "ratio"], "negative"),
        ([(1, "", "x")], ["agree"], "row 2: the annotator is missing"),
        ([], ["agree"], "no answers"),
        (ANSWERS, ["agree", "--level", "hierarchy"], "go together"),
        (ANSWERS, ["agree", "--seed", "-1"], "--seed"),
        (ANSWERS, ["aggregate", "-o", "answers.csv"], "would replace"),
        (ANSWERS, ["aggregate", "-o", "labels.pdf"], "should end in"),
        (ANSWERS, ["aggregate", "-o", "labels.csv", "--gold", "answers.csv"], "already has the label"),
    ],
)
def test_a_mistake_gives_one_clear_message(sluice, table, rows, arguments, message):
    code, output, problem = sluice(*arguments, table(rows), "--json")
    assert (code, output, problem.count("\n")) == (1, "", 1)
    assert message in problem


def test_aggregate_writes_labels_and_leaves_ties_open(sluice, table, tmp_path):
    name = table([(10, "a", "Yes"), (10, "b", "yes"), (9, "a", "Yes"), (9, "b", "no")])
    _, output, _ = sluice("aggregate", name, "--method", "majority", "-o", "labels.csv")
    assert (tmp_path / "labels.csv").read_text() == "item,label,confidence\n9,,0.5\n10,Yes,1.0\n"
    assert "Tied, so left without a label: 1 (9)" in output


def test_aggregate_ignores_row_order_and_ranks_annotators(sluice, table, tmp_path):
    rows = records(simulate(0, [0.9, 0.8, 0.7, 0.0], 100, 3)[0])
    sluice("aggregate", table(rows), "-o", "first.jsonl")
    _, output, _ = sluice("aggregate", table(shuffled(rows)), "-o", "second.jsonl", "--json")
    assert (tmp_path / "first.jsonl").read_text() == (tmp_path / "second.jsonl").read_text()
    reliability = json.loads(output)["reliability"]
    assert min(reliability, key=reliability.get) == "3"


def test_aggregate_holds_gold_and_says_what_it_overruled(sluice, table, tmp_path):
    gold = table([(1, " NO")], ["item", "label"], "gold.csv")
    name = table([(1, "a", "yes"), (1, "b", "yes"), (2, "a", "no")], ["item", "worker", "sense"])
    _, output, _ = sluice("aggregate", name, "--column", "sense", "--gold", gold, "-o", "labels.csv")
    assert "1,no,1.0" in (tmp_path / "labels.csv").read_text()
    assert "overruled: 1 (1)" in output


def test_the_commands_create_no_data_folder(table, tmp_path):
    environment = {**os.environ, "SLUICE_HOME": str(tmp_path / "home")}
    environment.pop("DJANGO_SETTINGS_MODULE", None)
    for arguments in (["agree"], ["aggregate", "-o", "labels.csv"]):
        command = [sys.executable, ROOT / "manage.py", *arguments, table(ANSWERS)]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["answers.csv", "labels.csv"]


def test_an_accent_is_the_same_however_it_is_encoded(agree, table):
    found = agree(table([(1, "a", "tr\u00e8s"), (1, "b", "tre\u0300s"), (2, "a", "peu"), (2, "b", "peu")]))
    assert found["alpha"]["value"] == 1


def test_a_mark_for_not_rated_is_pointed_out_and_can_be_left_out(sluice, table, tmp_path):
    name = table(
        [(1, 1, 1, "NA"), (2, 1, 1, 1), (3, 2, "-", 2), (4, "na", "NA", "")], ["item", "a", "b", "c"]
    )
    for command in (["agree"], ["aggregate", "-o", "labels.csv"]):
        assert "'NA' counts as a label. If it means no answer, add --missing NA" in sluice(*command, name)[2]
    missing = ["--missing", "NA", "--missing", "-"]
    _, output, notice = sluice("agree", name, *missing, "--json")
    assert (json.loads(output)["alpha"]["value"], notice) == (1, "")
    gold = table([(1, "NA"), (2, 1)], ["item", "label"], "gold.csv")
    sluice("aggregate", name, *missing, "--method", "majority", "--gold", gold, "-o", "labels.csv")
    assert (tmp_path / "labels.csv").read_text().split()[1:] == ["1,1,1.0", "2,1,1.0", "3,2,1.0"]
    assert sluice("agree", name, "--order", "1,2,NA,-")[2] == ""


def test_aggregate_points_out_gold_that_does_not_meet_the_answers(sluice, table):
    gold = table([(1, "yse"), (7, "no")], ["item", "label"], "gold.csv")
    notice = sluice("aggregate", table([(1, "a", "yes"), (2, "a", "no")]), "--gold", gold, "-o", "out.csv")[2]
    assert "left out 1 item that nobody answered" in notice
    assert "no annotator ever chose 'yse'" in notice
