"""Ways in which a batch could spend money for nothing, or cut a worker off. The workers are simulated."""

import pytest

from annotation_app.domain import guides, payments, studies
from proxy_tasks.errors import InputError
from tests.app.builders import Person, rows
from tests.app.marketplaces import HOUR, Worker, join, on_mturk, on_prolific

LONG = {"items": 20, "minutes": 5, "reward": 100}


def add_guides(files, study, use, count):
    files.load(
        study, "items", "id,text,use_as,label\n" + "".join(f"g{n},g{n},{use},B\n" for n in range(count))
    )


@on_prolific
def test_an_item_that_everyone_skips_does_not_drain_the_budget(files, world):
    study = files.study(2, redundancy=1)
    add_guides(files, study, "practice", 1)
    batch = world.publish(study)
    for number in range(6):
        if worker := world.arrive(number):
            worker.next()
            while worker.text:
                worker.skip() if worker.text == "2" else worker.answer()
            world.service.submit(worker.query)
        world.settle(1)
    assert (batch.state, len(world.service.rewards())) == ("closed", 3)


@on_mturk
def test_each_override_of_a_rejection_needs_room_in_the_budget(files, world):
    batch = world.publish(files.study(3, redundancy=2), approves_finished=False, budget=216)
    for pair in ((1, 2), (3, 4)):
        for number in pair:
            world.work(number)
        world.tend()
        for number in pair:
            if number < 3:
                payments.reject(None, world.assignment(number), "A mistake.")
        payments.approve_finished(None, batch)
        world.settle(3)
    payments.approve(None, world.assignment(1))
    with pytest.raises(InputError, match="Raise the budget"):
        payments.approve(None, world.assignment(2))
    world.settle(2)
    assert world.service.spent() == batch.spent == 216


@on_mturk
@pytest.mark.parametrize(("test_items", "paid_at_once"), [(0, 0), (3, 1)])
def test_assignments_made_short_on_purpose_wait_for_a_lead(files, world, test_items, paid_at_once):
    study = files.study(70)
    if test_items:
        add_guides(files, study, "test", test_items)
    batch = world.publish(study, **LONG)
    tabs = [world.arrive(1) for _ in range(3)]
    for tab in tabs:
        tab.next()
        tab.answer()
    for tab in tabs:
        tab.next()
        while tab.text:
            tab.skip()
        world.service.submit(tab.query)
    world.tend()
    assert (len(world.service.rewards()), payments.to_review(batch).count()) == (
        paid_at_once,
        3 - paid_at_once,
    )


@on_mturk
def test_only_a_few_invented_workers_get_in_beside_a_real_one(files, world):
    batch = world.publish(files.study(30, redundancy=1))
    real = world.service.accept(world.worker_id(1))
    invented = [real | {"workerId": f"AFAKE{n}", "assignmentId": f"FAKE{n}"} for n in range(3)]
    for query in invented[:2]:
        Worker(batch, query).finish()
    assert "Too many" in join(batch, invented[2]).json()["detail"]
    world.settle(1, HOUR)
    assert rows(batch.study, "answers") == []


@on_mturk
def test_someone_who_returns_a_hit_and_accepts_it_again_gets_the_full_time(files, world):
    world.publish(files.study(20, redundancy=2), **LONG)
    first = world.arrive(1)
    first.next()
    world.tend(38 * 60)
    world.service.abandon(first.query)
    again = world.arrive(1)
    world.tend(13 * 60)
    assert again.query == first.query and len(again.finish()) == 20


@on_prolific
def test_work_whose_last_answer_came_after_the_time_out_is_shown_as_unpaid(files, world):
    world.publish(files.study(3, redundancy=1))
    worker = world.arrive(1)
    assert [worker.next(), worker.answer(), worker.answer()] == ["1", "2", "3"]
    world.tend(HOUR)
    worker.answer()
    assert list(payments.stranded(world.batch)) == [world.assignment(1)]


@on_prolific
def test_one_assignment_has_enough_checks_to_stop_a_guesser(files, world):
    study = files.study(40)
    add_guides(files, study, "check", 10)
    world.publish(study, **LONG)
    assert "counts in full" in world.work(1, "A").offer["reason"]
    person = world.assignment(1).annotator
    assert person.stopped and guides.check_scores(study.id, [person.id]) == {person.id: (0, 3)}


@on_prolific
def test_pausing_the_study_lets_those_at_work_finish(files, world):
    study = files.study(6, redundancy=1)
    world.publish(study)
    worker = world.arrive(1)
    worker.next()
    studies.set_state(study, "paused")
    assert worker.finish() == ["1", "2", "3"]


@on_prolific
def test_newcomers_are_turned_back_when_those_at_work_can_do_what_is_left(files, world):
    study = files.study(30, redundancy=1)
    world.publish(study, items=10)
    invited = Person(study)
    invited.next()
    for _ in range(23):
        invited.answer()
    workers = [world.arrive(number) for number in range(3)]
    assert [worker.next() for worker in workers] == ["25", None, None]
    assert "return" in workers[1].offer["exit"]["advice"]
