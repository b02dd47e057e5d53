"""The rules that requester and workers share: time, money and places."""

import secrets
import time
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from xml.etree import ElementTree

from annotation_app.sandbox import qualifications
from annotation_app.sandbox.refusal import Refusal
from annotation_app.sandbox.state import Assignment, Hit, HitType, State, Worker

SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas"
PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
RESERVED_FIELDS = {"assignmentId", "hitId", "turkSubmitTo", "workerId"}
LARGE_HIT = 10


def new_id() -> str:
    return f"3{secrets.token_hex(15).upper()}"[:30]


def dollars(cents: int) -> str:
    return str(Decimal(cents).scaleb(-2))


def with_fee(cents: int, percent: int = 20) -> int:
    return cents + max(1, int((Decimal(cents * percent) / 100).to_integral_value(ROUND_HALF_UP)))


def place_cost(hit_type: HitType, places: int) -> int:
    percent = 20 + 20 * (places >= LARGE_HIT) + 5 * qualifications.needs_masters(hit_type.requirements)
    return with_fee(hit_type.reward, percent)


class Market:
    def __init__(self, state: State, clock: Callable[[], float] = time.time) -> None:
        self.state, self.clock = state, clock
        self.now = clock()

    def catch_up(self) -> None:
        """Do what has fallen due. It follows from the saved times alone, so it needs no saving itself."""
        self.now = self.clock()
        for assignment in list(self.state.assignments.values()):
            if assignment.status == "Accepted" and self.deadline(assignment) <= self.now:
                self.release(assignment)
            elif assignment.status == "Submitted" and self.approval_time(assignment) <= self.now:
                self.pay(assignment, self.approval_time(assignment))

    def hit(self, hit_id: str) -> Hit:
        if hit_id not in self.state.hits:
            raise Refusal(f"Hit {hit_id} does not exist.", "HITDoesNotExist")
        return self.state.hits[hit_id]

    def type_of(self, assignment: Assignment) -> HitType:
        return self.state.types[self.state.hits[assignment.hit].type]

    def assignments(self, hit: Hit) -> list[Assignment]:
        return [self.state.assignments[one] for one in hit.taken]

    def deadline(self, assignment: Assignment) -> float:
        return assignment.accepted + self.type_of(assignment).seconds_allowed

    def approval_time(self, assignment: Assignment) -> float:
        return assignment.submitted + self.type_of(assignment).approval_delay

    def places_on_offer(self, hit: Hit) -> int:
        return hit.places - len(hit.taken) if hit.expires > self.now else 0

    def cost(self, hit: Hit) -> int:
        return place_cost(self.state.types[hit.type], hit.places)

    def held(self) -> int:
        """What places on offer and undecided work may yet cost."""
        hits = self.state.hits
        undecided = (a for a in self.state.assignments.values() if a.status in ("Accepted", "Submitted"))
        on_offer = sum(self.cost(hit) * free for hit in hits.values() if (free := self.places_on_offer(hit)))
        return on_offer + sum(self.cost(hits[assignment.hit]) for assignment in undecided)

    def available(self) -> int:
        return self.state.funds - self.state.spent - self.held()

    def need_funds(self, cents: int) -> None:
        if cents > self.available():
            raise Refusal("This Requester has insufficient funds for this transaction.", "InsufficientFunds")

    def pay(self, assignment: Assignment, when: float) -> None:
        assignment.status, assignment.decided = "Approved", when
        self.state.spent += self.cost(self.state.hits[assignment.hit])

    def profile(self, worker: str) -> Worker:
        return self.state.workers.get(worker) or Worker()

    def assignment_of(self, worker: str, hit: Hit) -> Assignment | None:
        return next((one for one in self.assignments(hit) if one.worker == worker), None)

    def obstacle(self, worker: str, hit: Hit) -> str:
        """Why this worker cannot accept this HIT, or nothing."""
        if worker in self.state.blocks:
            return "The requester has blocked you."
        if unmet := qualifications.unmet(self.state.types[hit.type].requirements, self.profile(worker)):
            return f"You do not meet its requirements: {', '.join(unmet)}."
        if self.assignment_of(worker, hit):
            return "You have taken this HIT already."
        if hit.expires <= self.now:
            return "This HIT has expired."
        return "" if self.places_on_offer(hit) else "All places on this HIT are taken."

    def accept(self, worker: str, hit: Hit) -> Assignment:
        if obstacle := self.obstacle(worker, hit):
            raise Refusal(obstacle)
        assignment = Assignment(hit.freed.pop(0) if hit.freed else new_id(), hit.id, worker, self.now)
        self.state.assignments[assignment.id] = assignment
        hit.taken.append(assignment.id)
        return assignment

    def in_progress(self, assignment_id: str) -> Assignment:
        if assignment_id == PREVIEW:
            raise Refusal("This is a preview. Accept the HIT before you submit it.")
        assignment = self.state.assignments.get(assignment_id)
        if not assignment:
            raise Refusal("Nobody holds this assignment. It may have been returned, or have run out of time.")
        if assignment.status != "Accepted":
            raise Refusal("This assignment has been submitted already.")
        return assignment

    def release(self, assignment: Assignment) -> None:
        hit = self.state.hits[assignment.hit]
        del self.state.assignments[assignment.id]
        hit.taken.remove(assignment.id)
        hit.freed.append(assignment.id)

    def submit(self, assignment: Assignment, form: dict[str, list[str]]) -> None:
        if not form.keys() - RESERVED_FIELDS:
            raise Refusal("The form needs at least one field besides assignmentId.")
        answers = ElementTree.Element(
            "QuestionFormAnswers", xmlns=f"{SCHEMAS}/2005-10-01/QuestionFormAnswers.xsd"
        )
        for name, values in form.items():
            if name not in RESERVED_FIELDS:
                answer = ElementTree.SubElement(answers, "Answer")
                ElementTree.SubElement(answer, "QuestionIdentifier").text = name
                ElementTree.SubElement(answer, "FreeText").text = "|".join(values)
        assignment.answer = ElementTree.tostring(answers, encoding="ASCII", xml_declaration=True).decode()
        assignment.status, assignment.submitted = "Submitted", self.now


def frame_query(hit: Hit, assignment: Assignment | None, site: str) -> dict[str, str]:
    if not assignment:
        return {"assignmentId": PREVIEW, "hitId": hit.id}
    return {
        "assignmentId": assignment.id,
        "hitId": hit.id,
        "workerId": assignment.worker,
        "turkSubmitTo": site,
    }
