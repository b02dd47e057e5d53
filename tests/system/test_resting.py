import fcntl
import time

import httpx

from tests import faults
from tests.live import Site
from tests.services import wait_until

SECONDS_BEFORE_REST = 1


def test_a_worker_rests_only_after_the_training_that_it_started_has_ended(tmp_path):
    site = Site(tmp_path, SLUICE_REST_AFTER=str(SECONDS_BEFORE_REST))
    items = [{"id": n, "text": f"{['apple', 'birch'][n % 2]} n{n}"} for n in range(20)]
    site.study("learner", "choice", items, "--labels", "A,B")
    table = "item,annotator,label\n" + "".join(f"{n},ann,{'AB'[n % 2]}\n" for n in range(20))
    site.run("import_answers", "learner", site.write("learner.csv", table))
    site.run("account", "lead", "--create", "admin")
    headers = {"Authorization": f"Bearer {site.run('token', 'lead', '--create', 'test')['token']}"}
    address = f"{site.url}/api/v1/studies/learner/models"
    with site.serving():
        with (site.home / "models.lock").open("w") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)  # The training lasts for as long as this is held.
            httpx.post(
                address, json={"model": "baseline"}, headers=headers, trust_env=False
            ).raise_for_status()
            wait_until(lambda: len(faults.processes(site, "long")) == 2, "the training's process")
            worker, training = faults.processes(site, "long")
            time.sleep(6 * SECONDS_BEFORE_REST)
            assert worker.is_running() and training.is_running()
        trainings = "SELECT state, attempt FROM job WHERE kind = 'train'"
        wait_until(lambda: faults.query(site, trainings) == [("done", 1)], "the training to finish")
        wait_until(lambda: not worker.is_running(), "the worker to rest")
