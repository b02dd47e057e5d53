"""The Mechanical Turk sandbox in this process, with faults, a clock and simulated workers."""

import json
import threading
import time
from contextlib import contextmanager
from typing import NamedTuple

from annotation_app.recruiters.base import Terms
from annotation_app.recruiters.mturk import MTurkOptions
from annotation_app.sandbox.market import Market, frame_query
from annotation_app.sandbox.refusal import Refusal
from annotation_app.sandbox.reply import api_reply
from annotation_app.sandbox.server import Handler, Server
from annotation_app.sandbox.state import State

DAY = 24 * 3600
TERMS = Terms(
    title="Judge <b>sentences</b> & more",
    description="Ten short questions.",
    reward=50,
    minutes=3,
    minutes_allowed=30,
    entry_url="https://sluice.example.org/work/a&b/",
    completion_code="DONE1234",
    return_code="BACK1234",
    options=MTurkOptions(),
)
FAULTS = ("throttle", "error_before", "error_after", "lost", "empty_page")
SERVICE_FAULT = api_reply({"__type": "ServiceFault", "Message": "Try again."}, 500)
THROTTLED = api_reply({"__type": "ThrottlingException", "message": "Rate exceeded"}, 400)


class Listing(NamedTuple):
    id: str
    places: int
    entry_url: str
    open: bool
    """Not expired, though its places may all be taken."""
    reference: str


class FaultyHandler(Handler):
    def answer_requester(self, target, body):
        stand_in, operation = self.server.stand_in, target.partition(".")[2]
        stand_in.calls.append(operation)
        fault = stand_in.fault(operation) if stand_in.fault else None
        if fault == "throttle":
            return THROTTLED
        if fault == "error_before":
            return SERVICE_FAULT
        reply = super().answer_requester(target, body)
        if fault == "empty_page" and operation.startswith("List") and reply.status == 200:
            rows = {key: [] for key, value in json.loads(reply.body).items() if isinstance(value, list)}
            return api_reply({**rows, "NumResults": 0, "NextToken": json.loads(body).get("NextToken", "0")})
        return {None: reply, "empty_page": reply, "error_after": SERVICE_FAULT, "lost": None}[fault]

    def send(self, reply):
        if reply is None:
            self.close_connection = True
        else:
            super().send(reply)


class StandIn:
    """`fault` maps an operation, such as "SendBonus", to None or one of FAULTS. `calls` lists them all."""

    def __init__(self):
        self.ahead = 0
        self.server = Server(0, Market(State(), lambda: time.time() + self.ahead), None, FaultyHandler)
        self.server.stand_in = self
        self.url = self.server.url
        self.environment = {
            "SLUICE_SANDBOX_URL": self.url,
            "SLUICE_MTURK_ENDPOINT": self.url,
            "AWS_ACCESS_KEY_ID": "dummy-key-id",
            "AWS_SECRET_ACCESS_KEY": "dummy-secret-key",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.reset()

    def reset(self):
        with self.server.lock:
            self.fault, self.calls, self.ahead = None, [], 0
            self.server.market.state = State()

    @property
    def state(self):
        """To set `funds`, or a worker's qualifications."""
        with self.server.using_market() as market:
            return market.state

    def advance(self, seconds):
        self.ahead += seconds

    def listings(self):
        with self.server.using_market() as market:
            hits = market.state.hits.values()
            return [Listing(h.id, h.places, h.url, h.expires > market.now, h.annotation) for h in hits]

    def accept(self, worker):
        """The frame's query for the oldest HIT open to this worker, whose ID is A and capitals or digits."""
        with self.server.using_market() as market:
            for hit in market.state.hits.values():
                if not market.obstacle(worker, hit):
                    return frame_query(hit, market.accept(worker, hit), self.url)
        return None

    def submit(self, query):
        """False if the worker no longer holds the assignment. So is `abandon`."""
        return self._finish(query, lambda market, held: market.submit(held, {"done": ["yes"]}))

    def abandon(self, query):
        return self._finish(query, Market.release)

    def rewards(self):
        with self.server.using_market() as market:
            approved = [one for one in market.state.assignments.values() if one.status == "Approved"]
            return [(one.id, one.worker, market.type_of(one).reward) for one in approved]

    def bonuses(self):
        return [(bonus.assignment, bonus.worker, bonus.amount) for bonus in self.state.bonuses]

    def spent(self):
        return self.state.spent

    def _finish(self, query, action):
        with self.server.using_market() as market:
            try:
                held = market.in_progress(query["assignmentId"])
            except Refusal:
                return False
            if held.worker == query["workerId"]:
                action(market, held)
            return held.worker == query["workerId"]


@contextmanager
def running_mturk():
    stand_in = StandIn()
    with stand_in.server:
        threading.Thread(target=stand_in.server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield stand_in
        finally:
            stand_in.server.shutdown()
