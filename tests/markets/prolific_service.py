"""What the Prolific stand-in remembers and does. Each API method is named after its OpenAPI operation."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal

PROJECT, WORKSPACE = "a" * 24, "b" * 24
BONUS_DELAY = 180
AUTO_APPROVAL = 21 * 24 * 3600
WORKING = ("RESERVED", "ACTIVE")
VACATED = ("RETURNED", "TIMED-OUT", "REJECTED", "SCREENED OUT")
PARTICIPANT_IP = "203.0.113.7"
STARTED = "2027-01-01T00:00:00Z"
CHOICES = {
    "current-country-of-residence": {"0": "United Kingdom", "1": "United States", "7": "Ireland"},
    "first-language": {"18": "English", "31": "Welsh"},
}
# For each action, the statuses that it applies to and the one that it leads to.
TRANSITIONS = {
    "PUBLISH": (("UNPUBLISHED",), "ACTIVE"),
    "CANCEL_PUBLISH": (("SCHEDULED",), "UNPUBLISHED"),
    "PAUSE": (("ACTIVE",), "PAUSED"),
    "START": (("PAUSED",), "ACTIVE"),
    "STOP": (("ACTIVE", "PAUSED"), "STOPPED"),
}


class Failure(Exception):
    def __init__(self, detail, status=400):
        self.detail, self.status = detail, status


def with_fee(cents):
    return cents + math.ceil(cents / 3)


@dataclass
class Submission:
    id: str
    study: "Study" = field(repr=False)
    worker: str
    since: float
    status: str = "ACTIVE"
    code: str | None = None
    return_requested: bool = False


@dataclass
class Study:
    id: str
    fields: dict
    state: str = "UNPUBLISHED"
    submissions: list = field(default_factory=list)

    @property
    def places(self):
        return self.fields["total_available_places"]

    @property
    def free(self):
        return self.places - sum(one.status not in VACATED for one in self.submissions)

    @property
    def status(self):
        """A full study looks like a stopped one, but opens again when a place is vacated."""
        statuses = {one.status for one in self.submissions}
        is_full = self.state == "ACTIVE" and self.free <= 0 and statuses.isdisjoint(WORKING)
        if self.state == "STOPPED" or is_full:
            return "AWAITING REVIEW" if "AWAITING REVIEW" in statuses else "COMPLETED"
        return self.state

    @property
    def is_open(self):
        return self.state == "ACTIVE" and self.free > 0

    def admits(self, worker):
        most = self.fields.get("submissions_config", {}).get("max_submissions_per_participant", 1)
        own = [one.status for one in self.submissions if one.worker == worker]
        return self.is_open and not set(own) & set(WORKING) and (most == -1 or len(own) < most)


def _look_up(records, key):
    if key not in records:
        raise Failure("Not found.", 404)
    return records[key]


def _page(records, query, show):
    number, size = int(query.get("page", 1)), int(query.get("page_size", 20))
    start = (number - 1) * size
    if number > 1 and start >= len(records):
        raise Failure("Invalid page.", 404)
    # Nothing listens there, so a client that follows the link fails.
    following = f"http://127.0.0.1:9/?page={number + 1}" if start + size < len(records) else None
    return {
        "results": [show(record) for record in records[start : start + size]],
        "_links": {"next": {"href": following}},
        "meta": {"count": len(records)},
    }


class Service:
    def __init__(self):
        self.now = 0
        self.funds = 10_000_000
        self.studies, self.submissions, self.bulk_bonuses = {}, {}, {}
        self.rewards, self.bonuses = [], []
        self._numbers = itertools.count(1)

    def _new_id(self):
        return f"{next(self._numbers):024x}"

    def spent(self):
        return sum(with_fee(paid[-1]) for paid in self.rewards + self.bonuses)

    def available(self):
        held = 0
        for study in self.studies.values():
            unpaid = sum(one.status not in (*VACATED, "APPROVED") for one in study.submissions)
            offered = study.free if study.state in ("ACTIVE", "PAUSED") else 0
            held += (unpaid + offered) * with_fee(study.fields["reward"])
        return self.funds - self.spent() - held

    def _afford(self, cents):
        if cents > self.available():
            raise Failure("Insufficient funds in the workspace.")

    def start(self, study, worker):
        submission = Submission(self._new_id(), study, worker, self.now)
        self.submissions[submission.id] = submission
        study.submissions.append(submission)
        return submission

    def complete(self, submission, code):
        if submission.status not in WORKING:
            return False
        codes = {one["code"]: one["actions"] for one in submission.study.fields["completion_codes"]}
        actions = [one["action"] for one in codes.get(code, [])]
        submission.status, submission.code, submission.since = "AWAITING REVIEW", code, self.now
        submission.return_requested = "REQUEST_RETURN" in actions
        if "AUTOMATICALLY_APPROVE" in actions:
            self._approve(submission)
        return True

    def _approve(self, submission):
        submission.status = "APPROVED"
        self.rewards.append((submission.id, submission.worker, submission.study.fields["reward"]))

    def advance(self, seconds):
        self.now += seconds
        for submission in self.submissions.values():
            waited = self.now - submission.since
            if submission.status in WORKING and waited > 60 * submission.study.fields["maximum_allowed_time"]:
                submission.status = "TIMED-OUT"
            elif submission.status == "AWAITING REVIEW" and waited >= AUTO_APPROVAL:
                self._approve(submission)

    def get_project(self, project):
        return _look_up({PROJECT: {"id": PROJECT, "title": "Tests", "type": "PRIVATE"}}, project) | {
            "workspace": WORKSPACE
        }

    def get_workspace_balance(self, workspace):
        return _look_up(
            {WORKSPACE: {"currency_code": "USD", "available_balance": self.available()}}, workspace
        )

    def calculate_study_cost(self, body):
        return {"total_cost": float(with_fee(body["reward"]) * body["total_available_places"])}

    def get_filters(self):
        selects = [{"filter_id": name, "type": "select", "choices": c} for name, c in CHOICES.items()]
        return {"results": [*selects, {"filter_id": "approval_rate", "type": "range"}]}

    def create_study(self, body):
        self.get_project(body.get("project"))
        minutes = body["estimated_completion_time"]
        least = 2 + 2 * minutes + 2 * math.sqrt(minutes)
        if body.setdefault("maximum_allowed_time", least) < least:
            raise Failure({"maximum_allowed_time": ["Too short."]})
        if body["reward"] * 60 < 800 * minutes:
            raise Failure({"reward": ["Below the minimum of $8.00 an hour."]})
        codes = [one["code"] for one in body.get("completion_codes", [])]
        if not codes or len(set(codes)) < len(codes):
            raise Failure({"completion_codes": ["Give one or more, all different."]})
        for chosen in body.get("filters") or []:
            offered = (CHOICES | {"approval_rate": {}}).get(chosen["filter_id"])
            if offered is None or not set(chosen.get("selected_values", [])) <= set(offered):
                raise Failure({"filters": ["No such filter or choice."]})
        study = Study(self._new_id(), body)
        self.studies[study.id] = study
        return self.get_study(study.id)

    def get_study(self, study_id):
        study = _look_up(self.studies, study_id)
        return study.fields | {"id": study.id, "status": study.status}

    def get_project_studies(self, project, query):
        self.get_project(project)
        step = -1 if query.get("ordering") == "-date_created" else 1
        return _page(list(self.studies)[::step], query, self.get_study)

    def update_study(self, study_id, body):
        study = _look_up(self.studies, study_id)
        added = body.get("total_available_places", study.places) - study.places
        if study.state != "UNPUBLISHED":
            if added < 0 or set(body) - {"internal_name", "submissions_config", "total_available_places"}:
                raise Failure("A published study cannot be changed in that way.")
            self._afford(added * with_fee(study.fields["reward"]))
        study.fields |= body
        if added and study.state == "STOPPED":
            study.state = "ACTIVE"
        return self.get_study(study_id)

    def publish_study(self, study_id, body):
        study = _look_up(self.studies, study_id)
        sources, target = TRANSITIONS[body["action"]]
        if study.status not in sources:
            raise Failure(f"Cannot {body['action']} a study that is {study.status}.")
        if body["action"] == "PUBLISH":
            self._afford(study.places * with_fee(study.fields["reward"]))
        study.state = target
        return self.get_study(study_id)

    def count_study_submissions_by_status(self, study_id):
        submissions = _look_up(self.studies, study_id).submissions
        return {**Counter(one.status for one in submissions), "TOTAL": len(submissions)}

    def get_submissions(self, query):
        def show(one):
            listed = {
                "id": one.id,
                "participant_id": one.worker,
                "status": one.status,
                "study_code": one.code,
            }
            return listed | {"started_at": STARTED, "has_siblings": False, "ip": PARTICIPANT_IP}

        return _page(_look_up(self.studies, query["study"]).submissions, query, show)

    def get_submission(self, submission_id):
        one = _look_up(self.submissions, submission_id)
        shown = [cents for due, paid, cents in self.bonuses if paid is one and due <= self.now]
        return {
            "id": one.id,
            "study_id": one.study.id,
            "participant": one.worker,
            "status": one.status,
            "started_at": STARTED,
            "entered_code": one.code,
            "return_requested": STARTED if one.return_requested else None,
            "bonus_payments": shown,
        }

    def transition_submission(self, submission_id, body):
        submission = _look_up(self.submissions, submission_id)
        target = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}[body["action"]]
        if target == "REJECTED" and (len(body.get("message", "")) < 100 or "rejection_category" not in body):
            raise Failure("A rejection needs a category, and a message of 100 characters.")
        if submission.status not in ("AWAITING REVIEW", target):
            raise Failure(f"Cannot {body['action']} a submission that is {submission.status}.")
        if submission.status != target == "APPROVED":
            self._approve(submission)
        submission.status = target
        return self.get_submission(submission_id)

    def create_bonus_payments(self, body):
        study = _look_up(self.studies, body["study_id"])
        known = {name: one for one in study.submissions for name in (one.id, one.worker)}
        lines = [line.split(",") for line in body["csv_bonuses"].splitlines()]
        if strangers := [name for name, _ in lines if name not in known]:
            raise Failure({"csv_bonuses": [f"Not in this study: {', '.join(strangers)}"]})
        bulk = self._new_id()
        self.bulk_bonuses[bulk] = [(known[name], int(Decimal(amount) * 100)) for name, amount in lines]
        amount = sum(cents for _, cents in self.bulk_bonuses[bulk])
        total = sum(with_fee(cents) for _, cents in self.bulk_bonuses[bulk])
        return {"id": bulk, "amount": amount, "fees": total - amount, "vat": 0, "total_amount": total}

    def pay_bonus_payments(self, bulk):
        lines = _look_up(self.bulk_bonuses, bulk)
        self._afford(sum(with_fee(cents) for _, cents in lines))
        self.bonuses += [(self.now + BONUS_DELAY, submission, cents) for submission, cents in lines]
        return "The bonuses will be paid shortly."
