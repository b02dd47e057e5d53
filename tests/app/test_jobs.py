import threading
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.db import OperationalError, connections
from django.utils import timezone

from annotation_app.domain import background, drawn_pages, results, studies
from annotation_app.models import Job, Results
from tests.app.builders import Person


def age(job, **fields):
    Job.objects.filter(id=job.id).update(touched=timezone.now() - timedelta(hours=1), **fields)


def test_many_answers_cause_one_refresh_and_none_once_fresh(files):
    study = files.study(5)
    Person(study).finish()
    refreshes = study.jobs.filter(kind="refresh")
    results.refresh_changed()
    results.refresh_changed()
    assert refreshes.count() == 1
    background.drain(study.id, "results")
    results.refresh_changed()
    assert (refreshes.get().state, Results.objects.get().report["answers"]) == ("done", 5)


def test_a_job_whose_process_died_runs_again(files):
    study = files.study()
    job = background.enqueue(study, background.REFRESH)
    age(job, state="running", attempt=1)
    assert results.up_to_date(study).report["items"] == 3
    job.refresh_from_db()
    assert (job.state, job.attempt) == ("done", 2)


def test_an_import_whose_command_was_killed_is_not_finished_behind_its_back(files):
    study = files.study(0)
    arguments = {"what": "items", "paths": [str(files.write("id,text\nwrong,wrong\n", "wrong.csv"))]}
    age(background.enqueue(study, background.IMPORT, "", arguments), state="running", attended=True)
    files.load(study, "items", "id,text\nright,right\n")
    assert Person(study).finish() == ["right"]


def test_a_job_that_a_command_was_helping_with_waits_again_after_ctrl_c(files, monkeypatch):
    job = background.enqueue(files.study(), background.RECOUNT)
    monkeypatch.setattr("annotation_app.domain.slots.recount", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        background.finish_lane(job.study_id, job.lane)
    job.refresh_from_db()
    assert job.state == "waiting"


def test_a_command_first_runs_the_imports_that_no_worker_has(files):
    arguments = {"what": "items", "paths": [str(files.write("id,text\n1,x\n"))]}
    background.enqueue(files.study(0), background.IMPORT, "", arguments)
    assert studies.find_settled_study("study").queue.item_count == 1


def test_a_process_taken_for_dead_can_no_longer_write(files):
    job = background.enqueue(files.study(), background.REFRESH)
    job.attempt = 1
    age(job, state="running", attempt=2)
    with pytest.raises(background.Superseded):
        results.refresh(background.Run(job))
    assert not Results.objects.exists()


def test_a_job_that_keeps_killing_its_process_fails(files):
    job = background.enqueue(files.study(), background.REFRESH)
    age(job, state="running", attempt=background.MOST_ATTEMPTS)
    background.revive_stalled()
    job.refresh_from_db()
    assert job.state == "failed"


def test_a_lane_runs_one_job_at_a_time(files):
    study = files.study()
    first, second = (background.enqueue(study, background.RECOUNT) for _ in range(2))
    Job.objects.filter(id=first.id).update(state="running")
    assert not background.drain(study.id, "items")
    second.refresh_from_db()
    assert second.state == "waiting"


def test_a_lost_message_is_sent_again(files, monkeypatch):
    study, sent = files.study(), []
    monkeypatch.setattr("annotation_app.broker.wake", lambda *message: sent.append(message))
    age(background.enqueue(study, background.RECOUNT))
    background.wake_waiting()
    background.wake_waiting()
    assert sent == [(study.id, "items", "long")] * 2


def test_a_failed_refresh_shows_its_cause_and_can_be_retried(files, signed_in, monkeypatch):
    lead = signed_in("lead")
    study = files.study(leads=[lead.user])
    monkeypatch.setattr("proxy_tasks.scoring.score", lambda *_, **__: 1 / 0)
    results.refresh_changed()
    background.drain(study.id, "results")
    monkeypatch.undo()
    assert "ZeroDivisionError" in lead.get("/studies/study/").text
    lead.post(f"/studies/study/jobs/{study.jobs.get(state='failed').id}/retry")
    background.drain(study.id, "results")
    assert "Up to date" in lead.get("/studies/study/").text


def test_a_large_studys_refresh_does_not_hold_up_a_small_ones(files, monkeypatch):
    from annotation_app import jobs

    large, small = files.study(slug="large"), files.study(slug="small")
    files.load(large, "answers", "item,annotator,label\n1,ann,A\n1,bo,A\n")
    monkeypatch.setattr(drawn_pages, "LARGE_FROM_ANSWERS", 1)
    may_end, score = threading.Event(), results.score_study

    def slow_for_large(study, *rest):
        assert study == small or may_end.wait(20)
        return score(study, *rest)

    monkeypatch.setattr(results, "score_study", slow_for_large)
    results.refresh_changed()
    for study in (large, small):
        jobs.work(study.id, "results")
    assert [one.study for one in Results.objects.all()] == [small]
    may_end.set()
    jobs._beside.submit(connections.close_all).result()
    assert Results.objects.get(study=large).report["answers"] == 2


def test_a_request_keeps_waiting_while_a_worker_is_scoring(files, monkeypatch):
    study = files.study()
    job, pauses = background.enqueue(study, background.REFRESH), []
    Job.objects.filter(id=job.id).update(state="running", attempt=1)

    def pause(seconds):
        pauses.append(seconds)
        if len(pauses) == 50:
            results.refresh(background.Run(Job.objects.get(id=job.id)))

    monkeypatch.setattr(results, "time", Mock(sleep=pause, monotonic=lambda: sum(pauses)))
    monkeypatch.setattr(background, "run_here", Mock(side_effect=AssertionError))
    assert results.up_to_date(study, wait_for_worker=1).report["items"] == 3


def test_a_job_that_loses_the_database_runs_again(files, monkeypatch):
    study = files.study()
    job = background.enqueue(study, background.RECOUNT)
    monkeypatch.setattr(
        "annotation_app.domain.slots.recount_study", Mock(side_effect=[OperationalError, None])
    )
    background.drain(study.id, job.lane)
    age(job)
    background.finish_lane(study.id, job.lane)
    job.refresh_from_db()
    assert (job.state, job.attempt) == ("done", 2)
