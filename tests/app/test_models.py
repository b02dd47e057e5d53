"""Training models on a study's gold, and putting them to work."""

import html
import io
import json
import re

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from annotation_app.domain import background, demo, results
from annotation_app.domain.learning import predicting, stored, training
from annotation_app.models import Answer
from proxy_tasks.errors import InputError
from proxy_tasks.learning import encoder
from proxy_tasks.registry import task_type
from tests.app.builders import Person, rows

WORDS = {"A": "apple", "B": "<b>birch</b>"}


@pytest.fixture(autouse=True)
def _base_install(monkeypatch):
    monkeypatch.setattr(encoder, "is_available", lambda: False)


def command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return json.loads(output.getvalue()) if "--json" in arguments else output.getvalue()


def taught(files, slug="taught", splits=("",), wrong=(), count=60, **options):
    """A study in which one word gives the label away, except for the items that were answered `wrong`."""
    study, labels = files.study(0, slug, **options), ["AB"[n % 2] for n in range(count)]
    items = [f"{n},{WORDS[label]} n{n},{splits[n // 2 % len(splits)]}\n" for n, label in enumerate(labels)]
    files.load(study, "items", "id,text,split\n" + "".join(items))
    answers = [f"{n},ann,{'AB'[(n + (n in wrong)) % 2]}\n" for n in range(count)]
    files.load(study, "answers", "item,annotator,label\n" + "".join(answers))
    return study


def fresh(files, *texts, **options):
    study = files.study(0, "fresh", **options)
    files.load(
        study, "items", "id,text,note\n" + "".join(f"{n},{text},kept\n" for n, text in enumerate(texts))
    )
    return study


def test_the_test_split_is_scored_and_never_learned_from(files):
    splits = ("train", "Train", "validation", "TEST")
    taught(files, splits=splits, wrong=[n for n in range(60) if n // 2 % 4 == 3])
    report = command("train", "taught", "--json")
    assert (report["model"], report["scored_on"]) == ("words", "test split")
    assert report["items"] == {"train": 32, "dev": 14, "test": 14}
    label = report["test"]["label"]
    assert (label["accuracy"], label["macro_f1"], report["baseline"]["label"]["accuracy"]) == (0, 0, 0.5)
    assert label["confusion"] == {"A": {"B": 7}, "B": {"A": 7}}
    assert [point["items"] for point in report["learning_curve"]] == [4, 8, 16, 32]
    assert report["doubts"] is None


@pytest.mark.parametrize(("splits", "options"), [([""], []), (["train", "test"], ["--doubts"])])
def test_cross_validation_doubts_the_gold_that_is_wrong(files, splits, options):
    taught(files, splits=splits, wrong=[7])
    (doubt,) = command("train", "taught", "--quick", "--json", *options)["doubts"]
    assert (doubt["id"], doubt["gold"], doubt["predicted"]) == ("7", "A", "B")
    assert "Gold that the model doubts" in command("train", "taught", *options)


def test_predictions_have_the_golds_columns_and_change_nothing(files, tmp_path):
    taught(files)
    study = fresh(files, "an apple", "a <b>birch</b>")
    files.load(study, "answers", "item,annotator,label\n0,ann,B\n")
    gold, report = rows(study, "gold"), results.up_to_date(study).report
    command("predict", "fresh", "--from", "taught", "-o", tmp_path / "out.jsonl")
    predicted = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [list(row) for row in predicted] == [list(row) for row in gold]
    assert [
        (row["label"], row["source"], row["answers"], row["label_support"], row["note"]) for row in predicted
    ] == [
        ("A", "model-labelled", 0, None, "kept"),
        ("B", "model-labelled", 0, None, "kept"),
    ]
    assert (rows(study, "gold"), results.up_to_date(study).report) == (gold, report)
    assert Answer.objects.filter(study=study).count() == 1


def test_a_models_supersense_cannot_be_imported_as_gold(files):
    table = "id,text,target,supersense,source\n1,Go to bed,to,Goal|Goal,model-labelled\n"
    with pytest.raises(InputError, match="would become gold"):
        files.load(files.study(0, task="supersense"), "items", table)


def test_a_baseline_trained_for_comparison_does_not_take_over(files, tmp_path):
    study = taught(files)
    for model in ("words", "words", "baseline"):
        command("train", "taught", "--model", model, "--quick")
    for _ in range(2):
        done = command("predict", "taught", "--from", "taught", "-o", tmp_path / "out.csv", "--json")
    assert done["model"] == "words"
    assert len(default_storage.listdir(f"models/{study.id}")[1]) == 3


def test_the_least_certain_come_first_and_everyone_still_gets_every_item(files):
    taught(files)
    study = fresh(files, "apple", "pear", "apple pie", "<b>birch</b>", redundancy=2)
    early = Person(study)
    assert [early.next(), early.answer()] == ["apple", "pear"]
    assert command("prioritize", "fresh", "--from", "taught", "--json")["items"] == 4
    order = Person(study).finish()
    assert order[0] == "pear" and order.index("apple pie") < order.index("apple")
    assert sorted(early.finish()) == ["<b>birch</b>", "apple pie", "pear"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train fresh", "at least 5 items with gold"),
        ("train taught --model nothing", "It has: encoder, words, baseline"),
        ("train taught --model encoder", "sluice-annotation[models]"),
        ("train taught --file lexicon=absent.csv", "absent.csv cannot be read"),
        (f"train taught --file lexicon={__file__}", "takes no file “lexicon”"),
        ("train tested", "none of the train split"),
        ("predict fresh --from taught -o out.jsonl", "it has no label “B”"),
        ("predict demo --from taught -o out.jsonl", "its task is situations"),
        ("predict fresh --from taught -o out.doc", "should end in .jsonl"),
    ],
)
def test_a_mistake_is_named(files, arguments, message):
    taught(files, count=10), taught(files, "tested", ["test"], count=10)
    fresh(files, "apple", labels=["A", "C"]), files.study(1, "demo", "situations")
    with pytest.raises(CommandError, match=re.escape(message)):
        command(*arguments.split(maxsplit=3) if "--file" in arguments else arguments.split())


def test_a_damaged_model_is_refused(files):
    study = taught(files)
    model = training.train_now(study, training.Plan(quick=True))
    with default_storage.open(model.weights, "wb") as file:
        file.write(b"cos\ngetpid\n(tR.")  # A pickle.
    with pytest.raises(InputError, match="damaged"):
        predicting.run_now(study, background.PREDICT, model)


@pytest.mark.parametrize("task", ["custom", "genericity-arguments", "possession", "situations", "supersense"])
def test_every_installed_model_of_a_task_trains_and_predicts(task, monkeypatch):
    monkeypatch.setenv("SLUICE_SPACY_MODEL", "none")
    study = demo.load_study(task_type(task)).study
    for name, model in stored.offered(study).items():
        if stored.is_installed(model):
            trained = training.train_now(study, training.Plan(name, quick=True))
            predicting.run_now(study, background.PREDICT, trained)
            found = [
                json.loads(line)
                for line in b"".join(predicting.export_file(None, study, ".jsonl")).splitlines()
            ]
            assert len(found) == len(rows(study, "gold"))
            assert all(row[target] is not None for row in found for target in stored.report(trained)["test"])


def test_a_report_is_drawn_and_downloads(files, signed_in):
    lead = signed_in("lead")
    study = taught(files, wrong=[7], leads=[lead.user])
    lead.post("/studies/taught/models/", {"model": "words", "thorough": "on"})
    background.finish_lane(study.id, background.TRAIN.lane)
    address = "/studies/taught/models/report/"
    page = lead.get(address, {"model": "words"}).text
    assert "98.3% right" in page and "&lt;b&gt;birch" in page
    (chart,) = re.findall(r'<img src="(\?[^"]+)"', page)
    assert b"Items learned from" in lead.get(address + html.unescape(chart)).content
    matrix = lead.get(address, {"model": "words", "csv": "Confusion matrix"}).getvalue().decode("utf-8-sig")
    assert matrix.split() == ["Gold,A,B", "A,30,1", "B,0,29"]
    (item,) = re.findall(r'href="(\?item=\d+)"', page)
    assert "n7" in lead.get(address + item, follow=True).text


def test_another_leads_model_is_out_of_reach(files, signed_in):
    lead = signed_in("lead")
    model = training.train_now(taught(files), training.Plan(quick=True))
    study, asked = fresh(files, "apple", leads=[lead.user]), {"use": "predict", "trained": model.id}
    assert "Put a model to work" not in lead.get("/studies/fresh/models/").text
    assert lead.post("/studies/fresh/models/", asked).status_code == 404
    model.study.leads.add(lead.user)
    lead.post("/studies/fresh/models/", asked)
    background.finish_lane(study.id, background.TRAIN.lane)
    assert b"0,apple,A,model-labelled" in lead.get("/studies/fresh/models/predictions.csv").getvalue()
