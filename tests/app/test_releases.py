import hashlib
import io
import json
import threading
from collections import Counter
from datetime import timedelta

import openpyxl
import pandas as pd
import pytest
import yaml
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone
from markdown_it import MarkdownIt

from annotation_app.domain import background, demo, importing, releasing
from annotation_app.domain.releasing import making
from annotation_app.domain.tasks import task_of
from annotation_app.models import Assignment, Batch, Decision, Job, LedgerEntry
from proxy_tasks.corpora.writing import write_table
from proxy_tasks.errors import InputError
from proxy_tasks.registry import task_type, task_types
from tests.app.builders import Person, rows
from tests.app.bundles import archive, content, lines, release, unpacked

HOSTILE = ["=1+1", "<script>alert(1)</script>", "\\input{x}", "a | b\n# c"]


@pytest.fixture
def answered(files):
    """Sixty items in twenty documents. 59 is tied, and 60 has no answer."""
    study = files.study(0)
    items = "".join(f"{n},Text {n},d{(n - 1) // 3}\n" for n in range(1, 61))
    files.load(study, "items", f"id,text,document\n{items}")
    table = "".join(f"{n},{'AB'[n % 2]},{'AB'[n % 2]},{'AB'[(n + (n < 4)) % 2]},,\n" for n in range(1, 59))
    files.load(study, "answers", f"item,Ann Real,q,r,s,t\n{table}59,,,,A,B\n")
    return study


@pytest.fixture
def datasets(tmp_path, monkeypatch):
    import datasets

    # Not by the environment, which is read once on import and would keep later tests offline too.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    return datasets


def stored_bundles(study):
    return default_storage.listdir(f"releases/{study.id}")[1]


def test_every_item_is_accounted_for_and_unresolved_ones_are_not_gold(answered, signed_in):
    items = {item.key: item for item in answered.item_set.all()}
    answered.item_set.filter(key="5").update(gold={"label": "A"})
    by = signed_in("lead").user
    Decision.objects.create(study=answered, item=items["3"], question="label", value="A", by=by)
    made = release(answered, credit="The Treebank Team")
    gold, unresolved = lines(made, "gold"), lines(made, "unresolved")
    sources = {"unanimous": 54, "aggregated": 2, "adjudicated": 1, "imported": 1, "unresolved": 2}
    assert made.summary["sources"] == sources == Counter(row["source"] for row in gold + unresolved)
    shown = ("id", "label", "source", "answers", "label_votes")
    assert [tuple(row[name] for name in shown) for row in [gold[0], gold[2], gold[3], *unresolved]] == [
        ("1", "B", "aggregated", 3, {"B": 2, "A": 1}),
        ("3", "A", "adjudicated", 3, {"B": 2, "A": 1}),
        ("4", "A", "unanimous", 3, {"A": 3}),
        ("59", None, "unresolved", 2, {"A": 1, "B": 1}),
        ("60", None, "unresolved", 0, {}),
    ]
    assert len({(row["document"], row["split"]) for row in gold}) == 20
    assert {row["split"] for row in gold} == {"train", "dev", "test"} and unresolved[0]["split"] is None
    bundle = archive(made)
    assert not any(b"Ann Real" in bundle.read(name) for name in bundle.namelist())


def test_a_release_loads_with_pandas_and_datasets_and_survives_further_answers(answered, tmp_path, datasets):
    made = release(answered)
    folder, gold = unpacked(made, tmp_path), lines(made, "gold")
    expected = [[row[name] for name in ("text", "label", "split", "answers")] for row in gold]
    for frame in (
        pd.read_csv(folder / "gold.csv"),
        pd.read_json(folder / "gold.jsonl", lines=True),
        pd.read_parquet(folder / "gold.parquet"),
        pd.read_excel(folder / "gold.xlsx", engine="openpyxl"),
    ):
        assert frame[["text", "label", "split", "answers"]].to_numpy().tolist() == expected
    loaded = datasets.load_dataset(str(folder))
    assert {split: list(table["id"]) for split, table in loaded.items()} == {
        split: [row["id"] for row in gold if row["split"] == split] for split in ("train", "dev", "test")
    }
    assert json.loads(loaded["test"][0]["label_votes"]) in [row["label_votes"] for row in gold]
    assert len(datasets.load_dataset(str(folder), "answers")["answers"]) == 176
    assert list(datasets.load_dataset(str(folder), "unresolved")["unresolved"]["id"]) == ["59", "60"]

    listed = [line.split("  ")[::-1] for line in (folder / "SHA256SUMS").read_text().splitlines()]
    assert Person(answered).finish("A") == ["Text 59", "Text 60"]
    assert release(answered).summary["answers"] == 178
    made.refresh_from_db()
    now = {one["name"]: hashlib.sha256(content(made, one["name"])).hexdigest() for one in made.files}
    assert now == {one["name"]: one["sha256"] for one in made.files}
    assert len(listed) == len(now) - 2 and all(now[name] == digest for name, digest in listed)


def test_a_release_is_one_moment_although_answers_arrive_throughout(files):
    study = files.study(40, redundancy=1)
    person, arrived = Person(study), []
    person.next()
    person.answer("A")

    def answer_elsewhere(_):
        thread = threading.Thread(target=lambda: (arrived.append(person.answer("B")), connection.close()))
        thread.start()
        thread.join()

    made = release(study, answer_elsewhere)
    assert len(arrived) > 5 and study.answer_set.count() == len(arrived) + 1
    assert [(row["id"], row["label_votes"]) for row in lines(made, "gold")] == [("1", {"A": 1})]
    assert len(lines(made, "answers")) == made.summary["answers"] == 1


def test_the_same_data_and_seed_give_the_same_gold_files(answered):
    made = [release(answered, seed=seed) for seed in (1, 2, 1)]
    first, other, again = ([one for one in each.files if one["name"][:4] == "gold"] for each in made)
    assert first == again != other and len(first) == 4


def test_imported_splits_are_kept_and_later_releases_move_no_item(answered, files, tmp_path, datasets):
    files.load(answered, "items", "id,text,split\n1,Text 1,../Held out\n4,Text 4,all\n7,Text 7,validation\n")
    first = release(answered)
    before = {row["id"]: row["split"] for row in lines(first, "gold")}
    assert list(before.values())[:9] == ["../held out"] * 3 + ["all"] * 3 + ["dev"] * 3
    assert sum(map(len, datasets.load_dataset(str(unpacked(first, tmp_path))).values())) == 58
    files.load(answered, "items", "id,text\n" + "".join(f"n{n},New {n}\n" for n in range(40)))
    files.load(answered, "answers", "item,q\n" + "".join(f"n{n},A\n" for n in range(40)))
    second = release(answered)
    after = {row["id"]: row["split"] for row in lines(second, "gold")}
    assert len(after) >= 98 and before.items() <= after.items()
    assert "in release 1 keep the split" in second.summary["methods"]


def test_the_card_states_agreement_pay_and_credit_and_declares_what_no_person_made(answered, files):
    files.load(answered, "answers", "item,annotator,label,simulated\n4,bot,A,true\n")
    answered.item_set.filter(key="5").update(gold={"label": "A"})
    batch = Batch.objects.create(
        study=answered, recruiter="mturk", items=1, minutes=1, currency="USD", reward=150
    )
    now = timezone.now()
    worked = {"started": now, "finished": now + timedelta(minutes=6), "answered": 1}
    Assignment.objects.create(batch=batch, worker="A1WORKER", state="approved", **worked)
    LedgerEntry.objects.create(batch=batch, kind="reward", paid=150, worker="A1WORKER")
    with pytest.raises(InputError, match="Give a credit"):
        release(answered)
    made = release(answered, credit="The Treebank Team", model_made=True)
    card = MarkdownIt().render(content(made, "README.md").decode())
    for claim in (
        "177 answers from 6 annotators (1 simulated)",
        "paid $1.50 for 1 assignment, at a measured median of $15.00 an hour",
        "Krippendorff's α was 0.91 for label (nominal; 95% CI",
        "Simulated or model-made answers, which no person gave, make up 1 of the 177",
        "were made by a model",
        "Gold was imported for 1 item",
        "Credit for the imported material: The Treebank Team.",
    ):
        assert claim in made.summary["methods"] and claim in card
    assert "consent" not in card and "A1WORKER" not in card
    assert release(answered).options == made.options


def test_hostile_text_stays_text_in_the_card_the_spreadsheets_and_the_pages(files, signed_in):
    lead, everything = signed_in("lead"), " ".join(HOSTILE)
    study, copy = (files.study(0, s, leads=[lead.user], labels=HOSTILE, title=everything) for s in "ab")
    path = files.folder / "in.jsonl"
    write_table(path, ["id", "text", "=c"], [{"id": text, "text": text, "=c": text} for text in HOSTILE])
    importing.import_files(study, "items", [path])
    write_table(
        path, ["item", "annotator", "label"], [{"item": t, "annotator": t, "label": t} for t in HOSTILE]
    )
    importing.import_files(study, "answers", [path])
    made = release(study, credit=everything, licence=everything)
    sheet = openpyxl.load_workbook(io.BytesIO(content(made, "gold.xlsx"))).active
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    assert [row[:2] for row in sheet.values][1:] == [(text, text) for text in HOSTILE]
    assert content(made, "gold.csv").splitlines()[1].startswith(b"'=1+1,'=1+1,")
    _, header, body = content(made, "README.md").decode().split("---\n", 2)
    assert yaml.safe_load(header)["pretty_name"].startswith("=1+1 ")
    html = MarkdownIt().enable("table").render(body)
    assert "<td>&lt;script&gt;alert(1)&lt;/script&gt;</td>" in html and "<td>a | b # c</td>" in html
    pages = [lead.get(f"/studies/a/{page}").text for page in ("releases/", "releases/1/", "audit/")]
    assert all("<script>alert" not in page and "&lt;script&gt;alert" in page for page in [html, *pages])
    folder = unpacked(made, files.folder)
    importing.import_files(copy, "items", [folder / "items.jsonl"])
    importing.import_files(copy, "answers", [folder / "answers.parquet"])
    assert rows(copy, "gold") == rows(study, "gold")


def test_an_open_vote_keeps_an_item_from_the_gold_only_if_its_question_is_required(files):
    study = files.study(2, task="situations")
    votes = "1,p,STATE,STATIVE\n1,q,STATE,DYNAMIC\n2,p,STATE,STATIVE\n2,q,EVENT,STATIVE\n"
    files.load(study, "answers", f"item,annotator,situation_type,aspectual_class\n{votes}")
    made = release(study)
    found = [(row["situation_type"], row["aspectual_class"], row["source"]) for row in lines(made, "gold")]
    assert found == [("STATE", None, "unanimous")] and lines(made, "unresolved")[0]["situation_type"] is None


def test_an_imported_treebank_is_released_with_its_gold(files):
    study = files.study(0, task="supersense")
    words = ["1 Sit sit VERB _ _ 0 root _ _", "2 on on ADP _ _ 3 case _ _", "3 it it PRON _ _ 1 obl _ _"]
    files.load(study, "items", "# sent_id = s\n" + "\n".join(words).replace(" ", "\t") + "\n\n", "a.conllu")
    files.load(study, "answers", "item,annotator,supersense\ns:2,p,Locus\n")
    assert b"p.Locus" in content(release(study), "gold.conllulex").splitlines()[-3]


def test_a_table_too_large_for_excel_is_left_out_and_the_card_says_so(files):
    study = files.study(0)
    files.load(study, "items", f"id,text\n1,{'x' * 40_000}\n")
    Person(study).finish()
    made = release(study)
    assert "gold.xlsx" not in str(made.files) and len(lines(made, "gold")[0]["text"]) == 40_000
    assert "There is no gold.xlsx. An Excel cell holds at most" in content(made, "README.md").decode()


@pytest.mark.parametrize(
    "name", [n for n, task in task_types().items() if (task.folder() / "demo.toml").exists()]
)
def test_every_task_can_be_released_with_its_own_formats(name, tmp_path, datasets):
    study = demo.load_study(task_type(name)).study
    made, exported = release(study, credit="The demo's model-labelled items"), rows(study, "gold")
    folder, gold = unpacked(made, tmp_path), lines(made, "gold")
    assert made.summary["items"] == len(exported) and "Simulated" in made.summary["methods"]
    assert sum(map(len, datasets.load_dataset(str(folder)).values())) == len(gold)
    by_id, task = {row["id"]: row for row in exported}, task_of(study)
    for spec in task.gold_specs():
        assert [row[spec.name] for row in gold] == [by_id[row["id"]][spec.name] for row in gold]
        assert not spec.required or all(row[spec.name] not in (None, "undecided") for row in gold)
    assert all(len((folder / f"{layout}.tsv").read_text().splitlines()) > 1 for layout in task.layouts())


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({}, "No item has a label yet"),
        ({"shares": [80, 10, 5]}, "add up to 100"),
        ({"group_by": "genre"}, "no column “genre”"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_refused_release_takes_no_number(files, chosen, message):
    study = files.study()
    with pytest.raises(InputError, match=message):
        release(study, **chosen)
    assert not study.releases.exists()


def test_a_job_that_dies_or_runs_again_leaves_one_release_and_one_file(answered, monkeypatch):
    job = releasing.start_release(None, answered, {})
    assert releasing.start_release(None, answered, {}) == job
    default_storage.save(f"releases/{answered.id}/{job.id}-0-left.zip", io.BytesIO(b"by a dead attempt"))
    with monkeypatch.context() as patch:
        patch.setattr(making.audit, "record", lambda *_: 1 / 0)
        background.drain(answered.id, job.lane)
    assert not answered.releases.exists() and not stored_bundles(answered)
    for _ in range(2):
        Job.objects.filter(id=job.id).update(state=Job.State.WAITING)
        background.drain(answered.id, job.lane)
    assert (answered.releases.get().number, len(stored_bundles(answered))) == (1, 1)


def test_a_lead_makes_downloads_and_withdraws_a_release_and_the_log_says_who(answered, signed_in):
    lead, page = signed_in("lead"), "/studies/study/releases/"
    answered.leads.add(lead.user)
    form = {"train": 50, "dev": 0, "test": 40, "seed": 3, "group_by": "id"}
    assert "add up to 100" in lead.post(page, form).text
    assert "waiting to start" in lead.post(page, form | {"test": 50}, follow=True).text
    background.drain(answered.id, background.RELEASE.lane)
    response = lead.get(f"{page}1/splits/test.parquet")
    assert len(pd.read_parquet(io.BytesIO(response.getvalue()))) == 29
    assert lead.get(f"{page}1/../../../secret_key").status_code == lead.get(f"{page}2/").status_code == 404
    lead.get("/studies/study/export/answers.xlsx").getvalue()
    lead.post(f"{page}1/", {"reason": "Wrong labels"})
    assert (
        not stored_bundles(answered) and "files are gone" in lead.get(f"{page}1/gold.csv", follow=True).text
    )
    shown = lead.get("/studies/study/audit/").context["page"]
    actions = ["withdrew release", "exported", "exported", "released"]
    assert [(entry.actor, entry.action) for entry in shown] == [("lead", action) for action in actions]
    assert len(signed_in("admin", True).get("/audit/?action=exported").context["page"]) == 2


def test_the_command_makes_lists_and_saves_releases(answered, tmp_path):
    def run(*arguments):
        printed = io.StringIO()
        call_command("release", "study", *map(str, arguments), stdout=printed)
        return printed.getvalue()

    made = json.loads(run("--shares", "60,20,20", "--json"))
    assert (made["number"], made["options"]["shares"]) == (1, [60, 20, 20])
    assert made["methods"] in run("--number", 1, "-o", tmp_path / "a.zip")
    assert hashlib.sha256((tmp_path / "a.zip").read_bytes()).hexdigest() == made["files"][0]["sha256"]
    for arguments in (["-o", tmp_path / "a.csv"], ["--number", 2], ["--number", 1, "--seed", 1]):
        with pytest.raises(CommandError):
            run(*arguments)
    assert (
        run("--list").endswith("55 unanimous, 3 aggregated, 2 unresolved.\n")
        and answered.releases.count() == 1
    )


def test_a_study_that_is_one_document_still_gets_three_splits(files):
    study, numbers = files.study(0), range(10)
    files.load(study, "items", "id,text,document\n" + "".join(f"{n},Text {n},only\n" for n in numbers))
    files.load(study, "answers", "item,annotator,label\n" + "".join(f"{n},p,A\n" for n in numbers))
    assert {row["split"] for row in lines(release(study), "gold")} == {"train", "dev", "test"}
    first = {row["id"]: row["split"] for row in lines(study.releases.get(), "gold")}
    files.load(study, "items", "id,text,document\nlate,Late,another\n")
    assert {row["id"]: row["split"] for row in lines(release(study), "gold")} == first
