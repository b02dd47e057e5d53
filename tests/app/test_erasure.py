import io
import json
import threading
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from annotation_app.domain import audit, background, erasure, people, results, slots, standing
from annotation_app.models import Assignment, Batch, Bonus, LedgerEntry, Listing
from proxy_tasks.errors import InputError
from tests.app.builders import Person, rows
from tests.app.bundles import lines, release
from tests.conftest import ON_POSTGRES

WORKER = "A1ERASEME"


def tables_holding(text):
    models = apps.get_app_config("annotation_app").get_models()
    return {model._meta.db_table for model in models if text in str(list(model.objects.values_list()))}


@pytest.fixture
def paid(files):
    """An approved assignment, with a paid bonus, of one of a study's two annotators."""
    study = files.study(redundancy=2)
    worker = Person(study, f"mturk:{WORKER}")
    worker.finish("A")
    Person(study, "stays").finish("A")
    batch = Batch.objects.create(study=study, recruiter="mturk", items=3, minutes=1, reward=50)
    listing = Listing.objects.create(batch=batch, places=1, ended=True, polled=timezone.now())
    who = {"annotator": worker.row, "worker": WORKER, "external_id": f"3-{WORKER}", "listing": listing}
    assignment = Assignment.objects.create(
        batch=batch, state="approved", answered=3, started=timezone.now(), finished=timezone.now(), **who
    )
    worker.row.answer_set.update(assignment=assignment)
    Bonus.objects.create(batch=batch, assignment=assignment, amount=1, cost=2, state="paid", reason=WORKER)
    LedgerEntry.objects.create(batch=batch, kind="reward", paid=50, worker=WORKER)
    audit.record(None, study, "approve", f"Assignment by {worker.row.pseudonym}")
    assignment.person = worker
    return assignment


@pytest.mark.parametrize("answers", [False, True])
def test_only_the_ledger_still_names_an_erased_worker(paid, files, answers):
    study, imported, tagged = paid.batch.study, files.study(slug="imported"), files.study(0, "tagged")
    files.load(imported, "answers", f"item,{WORKER},other\n1,A,A\n")
    files.load(tagged, "items", f"id,text,WorkerId\n1,x,{WORKER}\n")
    with pytest.raises(InputError, match=WORKER):
        files.load(imported, "answers", f"item,{WORKER}\n1,no such label\n")
    pseudonyms = [paid.annotator.pseudonym, *(people.pseudonym(one, WORKER) for one in (imported, tagged))]
    results.up_to_date(study)
    outcomes = erasure.erase(None, pseudonyms[0], answers=answers)
    assert [outcome.study for outcome in outcomes] == [study, imported, tagged]
    assert tables_holding(WORKER) == {"ledger"} and not any(map(tables_holding, pseudonyms))
    assert not study.answer_set.exclude(assignment=None).exists() and not Assignment.objects.get().annotator
    assert (len(rows(study, "answers")), len(rows(imported, "answers"))) == ((3, 1) if answers else (6, 2))
    assert paid.person.post("next").status_code == 401 and erasure.find(WORKER) == []
    assert Person(study).finish() == (["1", "2", "3"] if answers else [])


def test_erasing_answers_withdraws_just_the_releases_that_hold_them(files, signed_in):
    admin, study = signed_in("admin", True), files.study()
    Person(study, "stays").finish("A")
    without = release(study)
    Person(study, "Lee").finish("A")
    holding = release(study)
    namesake = Person(files.study(slug="other"), "Lee")
    assert len(admin.post("/erase/", {"who": "Lee"}).context["traces"]) == 2
    asked = {"who": "Lee", "erase": "", "scope": "answers", "study": "study"}
    assert "tick that it cannot be undone" in admin.post("/erase/", asked).text
    done = admin.post("/erase/", asked | {"understood": "on"}).text
    assert "Withdrew release 2." in done and "Make a new release" in done and namesake.next() == "1"
    assert [default_storage.exists(made.bundle) for made in (without, holding)] == [True, False]
    assert results.up_to_date(study).report["answers"] == 3
    admin.post("/studies/study/releases/", {"again": ""})
    background.drain(study.id, background.RELEASE.lane)
    assert len(lines(study.releases.get(number=3), "answers")) == 3
    entry = study.audit.get(action="erased")
    assert (entry.actor, entry.detail) == ("admin", "One person's identity and 3 answers")


@pytest.mark.parametrize("answers", [False, True])
def test_a_release_on_its_way_never_holds_someone_erased_meanwhile(paid, answers):
    study, erased = paid.batch.study, []

    def erase_elsewhere(progress):
        if progress > 0.5 and not erased:
            thread = threading.Thread(
                target=lambda: (
                    erased.extend(erasure.erase(None, WORKER, answers=answers)),
                    connection.close(),
                )
            )
            thread.start()
            thread.join()

    held = lines(release(study, erase_elsewhere), "answers")
    assert erased and len(held) == (3 if answers else 6) and paid.annotator.pseudonym not in str(held)
    assert len(default_storage.listdir(f"releases/{study.id}")[1]) == 1


@pytest.mark.parametrize(
    ("model", "state"),
    [*((Assignment, state) for state in ("working", "finished", "submitted", "lapsed")), (Bonus, "unknown")],
)
def test_nobody_is_erased_anywhere_while_they_are_owed_money(paid, files, model, state):
    other = Person(files.study(slug="other"), WORKER)
    model.objects.update(state=state)
    with pytest.raises(InputError, match="Settle it first"):
        erasure.erase(None, WORKER, answers=True)
    assert paid.batch.study.answer_set.count() == 6 and other.next() == "1"


def test_a_paid_assignment_keeps_its_id_while_a_poll_could_record_it_again(paid):
    Listing.objects.update(ended=False)
    (outcome,) = erasure.erase(None, WORKER, answers=False)
    assert "stays on 1 paid assignment" in outcome.message()
    assert list(Assignment.objects.values_list("worker", "annotator")) == [(WORKER, None)]
    Listing.objects.update(ended=True)
    erasure.erase(None, WORKER, answers=False)
    assert tables_holding(WORKER) == {"ledger"}


def test_rejected_answers_do_not_start_to_count_once_their_author_is_erased(paid):
    study = paid.batch.study
    Assignment.objects.update(state="rejected")
    erasure.erase(None, WORKER, answers=False)
    with slots.locked(study.id) as queue:
        standing.review(queue, study.answer_set.all())
    assert len(rows(study, "answers")) == 3 and tables_holding(WORKER) == {"ledger"}


def test_the_command_erases_nothing_without_yes(paid):
    def run(*arguments):
        printed = io.StringIO()
        call_command("erase", WORKER, "--answers", "--json", *arguments, stdout=printed)
        return json.loads(printed.getvalue())["studies"][0]

    assert run()["answers"] == 3 and paid.batch.study.answer_set.count() == 6
    assert run("--yes")["answers_erased"] == 3 and paid.batch.study.answer_set.count() == 3


def test_inviting_an_erased_name_again_does_not_reveal_its_former_pseudonym(files):
    study = files.study()
    former = Person(study, "Reader").row.pseudonym
    erasure.erase(None, "Reader", answers=False)
    study.refresh_from_db()
    assert Person(study, "Reader").row.pseudonym != former


@pytest.mark.skipif(ON_POSTGRES, reason="PostgreSQL's files are its own")
def test_the_database_files_no_longer_hold_the_name(files):
    Person(files.study(), "Someone Erased").finish()

    def files_holding_it():
        database = Path(connection.settings_dict["NAME"])
        return [
            one for one in database.parent.glob(f"{database.name}*") if b"Someone Erased" in one.read_bytes()
        ]

    assert files_holding_it()
    erasure.erase(None, "Someone Erased", answers=True)
    assert not files_holding_it()
