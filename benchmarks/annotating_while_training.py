"""How long an annotator waits for the next item, before and while the site trains the SitEnt encoder model.

    python -m benchmarks.annotating_while_training [--keep FOLDER]

Needs the `test` and `models` extras, and the reference data, in SLUICE_REFERENCE_DIR or beside the repository
in `shared`. The answers are simulated.
"""

import time
import uuid
from collections.abc import Callable

import httpx
import numpy as np

from benchmarks import situation_models
from benchmarks.private_site import private_site
from tests.live import Site

ITEMS, SECONDS_BETWEEN_ANSWERS, ANSWERS_BEFORE = 10_000, 0.2, 150


def print_waits(title: str, annotator: httpx.Client, goes_on: Callable[[int], bool]) -> None:
    lease, waits = annotator.post("next").json()["lease"], []
    while lease and goes_on(len(waits)):
        time.sleep(SECONDS_BETWEEN_ANSWERS)
        reply = annotator.post("answer", json={"lease": lease, "answer": {"label": "A"}}).raise_for_status()
        lease = reply.json()["lease"]
        waits.append(1000 * reply.elapsed.total_seconds())
    median, slow = np.percentile(waits, [50, 99])
    print(f"{title}: {len(waits):,} answers, median {median:.0f} ms, 99th percentile {slow:.0f} ms")


def measure(site: Site) -> None:
    situation_models.import_corpus(site)
    name, items = uuid.uuid4().hex, [{"id": n, "text": f"Item {n}"} for n in range(ITEMS)]
    (invitation,) = site.study(name, "choice", items, "--labels", "A,B")
    site.run("account", name, "--create", "admin")
    headers = {"Authorization": f"Bearer {site.run('token', name, '--create', 'benchmark')['token']}"}
    address = f"{site.url}/api/v1/studies/{situation_models.SLUG}/"
    with site.serving(), httpx.Client(base_url=address, headers=headers, timeout=60, trust_env=False) as lead:
        print_waits("Before", site.annotator(invitation), lambda count: count < ANSWERS_BEFORE)
        job = f"jobs/{lead.post('models', json={'model': 'encoder'}).raise_for_status().json()['id']}"

        def is_training(count: int) -> bool:
            return bool(count % 10) or lead.get(job).json()["state"] in ("waiting", "running")

        began = time.monotonic()
        print_waits("While training", site.annotator(invitation), is_training)
        print(f"The training is {lead.get(job).json()['state']}, after {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    with private_site(__doc__) as site:
        measure(site)
