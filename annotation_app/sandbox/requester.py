"""The requester's API. Each operation takes a request that fits the service model, and returns the reply."""

import hashlib
import re
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import msgspec
from defusedxml import ElementTree

from annotation_app.sandbox import qualifications
from annotation_app.sandbox.market import LARGE_HIT, SCHEMAS, Market, dollars, new_id, place_cost, with_fee
from annotation_app.sandbox.refusal import Refusal
from annotation_app.sandbox.state import Assignment, Bonus, Hit, HitType

Json = dict[str, Any]

DAY = 24 * 3600
LIMITS = {
    "AssignmentDurationInSeconds": (30, 365 * DAY),
    "AutoApprovalDelayInSeconds": (0, 30 * DAY),
    "Description": (1, 2000),
    "Keywords": (0, 1000),
    "LifetimeInSeconds": (30, 365 * DAY),
    "MaxAssignments": (1, 10**9),
    "NumberOfAdditionalAssignments": (1, 10**9),
    "RequesterAnnotation": (0, 255),
    "RequesterFeedback": (0, 1024),
    "Title": (1, 128),
}
QUESTION = f"{{{SCHEMAS}/2006-07-14/ExternalQuestion.xsd}}"
FRAMEABLE = re.compile(r"(https://[\w.-]+|https?://(localhost|127(\.\d+){3}|\[::1\]))(:\d+)?([/?#]\S*)?")


def carry_out(market: Market, operation: str, request: Json) -> Json:
    if operation not in OPERATIONS:
        raise Refusal(f"This sandbox does not have {operation}.", "UnsupportedOperation")
    for name in request.keys() & LIMITS.keys():
        (least, most), value = LIMITS[name], request[name]
        if not least <= (len(value) if isinstance(value, str) else value) <= most:
            raise Refusal(f"{name} must be between {least} and {most} in size.")
    if re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", request.get("RequesterFeedback", "")):
        raise Refusal("RequesterFeedback cannot hold control characters.")
    if "UniqueRequestToken" not in request:
        return OPERATIONS[operation](market, request)
    creates = operation.startswith("CreateHIT")
    token = f"{'CreateHIT' if creates else operation} {request['UniqueRequestToken']}"
    used, earlier = market.state.tokens.get(token, (0, ""))
    if market.now < used + DAY and creates:
        raise Refusal(f'The HIT with ID "{earlier}" already exists.', "HitAlreadyExists")
    if market.now < used + DAY:
        raise Refusal(f"This token was used by request {earlier}.", "DuplicateCall")
    reply = OPERATIONS[operation](market, request)
    market.state.tokens[token] = (market.now, reply["HIT"]["HITId"] if creates else str(uuid.uuid4()))
    return reply


def get_account_balance(market: Market, request: Json) -> Json:
    return {"AvailableBalance": dollars(max(0, market.available())), "OnHoldBalance": dollars(market.held())}


def create_hit_type(market: Market, request: Json) -> Json:
    hit_type = HitType(
        request["Title"],
        request["Description"],
        request.get("Keywords", ""),
        _cents(request["Reward"]),
        request["AssignmentDurationInSeconds"],
        request.get("AutoApprovalDelayInSeconds", 30 * DAY),
        request.get("QualificationRequirements", []),
    )
    qualifications.check(hit_type.requirements)
    type_id = hashlib.sha256(msgspec.json.encode(hit_type, order="sorted")).hexdigest()[:30].upper()
    market.state.types[type_id] = hit_type
    return {"HITTypeId": type_id}


def create_hit(market: Market, request: Json) -> Json:
    return create_hit_with_hit_type(market, request | create_hit_type(market, request))


def create_hit_with_hit_type(market: Market, request: Json) -> Json:
    type_id, places = request["HITTypeId"], request.get("MaxAssignments", 1)
    if type_id not in market.state.types:
        raise Refusal(f"HITType {type_id} does not exist.", "HITTypeDoesNotExist")
    question = request.get("Question", "")
    url = _external_url(question)
    market.need_funds(places * place_cost(market.state.types[type_id], places))
    annotation, expires = request.get("RequesterAnnotation", ""), market.now + request["LifetimeInSeconds"]
    hit = Hit(new_id(), type_id, question, url, annotation, places, market.now, expires)
    market.state.hits[hit.id] = hit
    return {"HIT": _hit_json(market, hit)}


def get_hit(market: Market, request: Json) -> Json:
    return {"HIT": _hit_json(market, market.hit(request["HITId"]))}


def list_hits(market: Market, request: Json) -> Json:
    return _page(request, "HITs", list(market.state.hits.values()), lambda hit: _hit_json(market, hit))


def create_additional_assignments(market: Market, request: Json) -> Json:
    hit, more = market.hit(request["HITId"]), request["NumberOfAdditionalAssignments"]
    if hit.places < LARGE_HIT <= hit.places + more:
        raise Refusal(
            f"A HIT created with fewer than {LARGE_HIT} assignments cannot be extended to that many.",
            "InvalidMaximumAssignmentsIncrease",
        )
    market.need_funds(more * market.cost(hit))
    hit.places += more
    return {}


def update_expiration(market: Market, request: Json) -> Json:
    hit = market.hit(request["HITId"])
    if hit.expires <= market.now < request["ExpireAt"]:
        market.need_funds((hit.places - len(hit.taken)) * market.cost(hit))
    hit.expires = max(request["ExpireAt"], min(hit.expires, market.now))
    return {}


def list_assignments(market: Market, request: Json) -> Json:
    statuses = request.get("AssignmentStatuses") or ("Submitted", "Approved", "Rejected")
    found = [one for one in market.assignments(market.hit(request["HITId"])) if one.status in statuses]
    found.sort(key=lambda assignment: assignment.submitted)  # New work then never shifts a page.
    return _page(request, "Assignments", found, lambda assignment: _assignment_json(market, assignment))


def get_assignment(market: Market, request: Json) -> Json:
    assignment = _submitted(market, request)
    return {
        "Assignment": _assignment_json(market, assignment),
        "HIT": _hit_json(market, market.hit(assignment.hit)),
    }


def approve_assignment(market: Market, request: Json) -> Json:
    assignment = _submitted(market, request)
    overridable = assignment.status == "Rejected" and market.now < assignment.submitted + 30 * DAY
    if overridable and request.get("OverrideRejection"):
        market.need_funds(market.cost(market.hit(assignment.hit)))
    else:
        _need_undecided(assignment)
        market.need_funds(0)  # Its cost is held already.
    assignment.feedback = request.get("RequesterFeedback", "")
    market.pay(assignment, market.now)
    return {}


def reject_assignment(market: Market, request: Json) -> Json:
    assignment = _submitted(market, request)
    _need_undecided(assignment)
    if not request["RequesterFeedback"].strip():
        raise Refusal("A rejection needs RequesterFeedback.")
    assignment.status, assignment.decided = "Rejected", market.now
    assignment.feedback = request["RequesterFeedback"]
    return {}


def send_bonus(market: Market, request: Json) -> Json:
    assignment, amount = _submitted(market, request), _cents(request["BonusAmount"])
    if assignment.worker != request["WorkerId"]:
        raise Refusal(f"Worker {request['WorkerId']} did not submit assignment {assignment.id}.")
    if market.now > assignment.submitted + 183 * DAY:
        raise Refusal("A bonus needs work from the last six months.")
    if not amount or not request["Reason"].strip():
        raise Refusal("A bonus needs an amount and a reason.")
    market.need_funds(with_fee(amount))
    market.state.spent += with_fee(amount)
    market.state.bonuses.append(
        Bonus(assignment.id, assignment.worker, amount, request["Reason"], market.now)
    )
    return {}


def list_bonus_payments(market: Market, request: Json) -> Json:
    if ("HITId" in request) == ("AssignmentId" in request):
        raise Refusal("Give either HITId or AssignmentId.")
    ids = market.hit(request["HITId"]).taken if "HITId" in request else [_submitted(market, request).id]
    found = [bonus for bonus in market.state.bonuses if bonus.assignment in ids]
    return _page(request, "BonusPayments", found, _bonus_json)


def create_worker_block(market: Market, request: Json) -> Json:
    market.state.blocks[request["WorkerId"]] = request["Reason"]
    return {}


def delete_worker_block(market: Market, request: Json) -> Json:
    market.state.blocks.pop(request["WorkerId"], None)
    return {}


def list_worker_blocks(market: Market, request: Json) -> Json:
    blocks = [{"WorkerId": worker, "Reason": reason} for worker, reason in market.state.blocks.items()]
    return _page(request, "WorkerBlocks", blocks, dict)


OPERATIONS: dict[str, Callable[[Market, Json], Json]] = {
    "ApproveAssignment": approve_assignment,
    "CreateAdditionalAssignmentsForHIT": create_additional_assignments,
    "CreateHIT": create_hit,
    "CreateHITType": create_hit_type,
    "CreateHITWithHITType": create_hit_with_hit_type,
    "CreateWorkerBlock": create_worker_block,
    "DeleteWorkerBlock": delete_worker_block,
    "GetAccountBalance": get_account_balance,
    "GetAssignment": get_assignment,
    "GetHIT": get_hit,
    "ListAssignmentsForHIT": list_assignments,
    "ListBonusPayments": list_bonus_payments,
    "ListHITs": list_hits,
    "ListWorkerBlocks": list_worker_blocks,
    "RejectAssignment": reject_assignment,
    "SendBonus": send_bonus,
    "UpdateExpirationForHIT": update_expiration,
}


def _cents(amount: str) -> int:
    if Decimal(amount) > 10**9:
        raise Refusal("That amount is too large.")
    return int(Decimal(amount) * 100)


def _external_url(question: str) -> str:
    try:
        root = ElementTree.fromstring(question)
    except (ElementTree.ParseError, ValueError):
        raise Refusal("The Question is not well-formed XML.", "XMLParseError") from None
    tags = [f"{QUESTION}{name}" for name in ("ExternalQuestion", "ExternalURL", "FrameHeight")]
    if [element.tag for element in root.iter()] != tags or not (root[-1].text or "").strip().isdecimal():
        raise Refusal("This sandbox takes only an ExternalQuestion that fits its schema.", "XMLParseError")
    url: str = (root[0].text or "").strip()
    if len(question.encode()) > 65_535 or not FRAMEABLE.fullmatch(url):
        raise Refusal("The ExternalURL must be an HTTPS address or, in this sandbox, one on this machine.")
    return url


def _submitted(market: Market, request: Json) -> Assignment:
    assignment = market.state.assignments.get(request["AssignmentId"])
    if not assignment or assignment.status == "Accepted":
        raise Refusal(f"Assignment {request['AssignmentId']} does not exist.", "AssignmentDoesNotExist")
    return assignment


def _need_undecided(assignment: Assignment) -> None:
    if assignment.status != "Submitted":
        raise Refusal("This operation can be called with a status of: Submitted", "InvalidAssignmentState")


def _page(request: Json, key: str, rows: Sequence[Any], as_json: Callable[[Any], Json]) -> Json:
    """As on Amazon, every page with rows has a token, so the last page is empty."""
    token = request.get("NextToken", "0")
    if not token.isdecimal():
        raise Refusal("That NextToken did not come from here.")
    page = [as_json(row) for row in rows[int(token) :][: request.get("MaxResults", 10)]]
    return {key: page, "NumResults": len(page)} | ({"NextToken": str(int(token) + len(page))} if page else {})


def _hit_json(market: Market, hit: Hit) -> Json:
    hit_type = market.state.types[hit.type]
    counts = Counter(assignment.status for assignment in market.assignments(hit))
    not_on_offer = "Unassignable" if counts["Accepted"] else "Reviewable"
    return {
        "HITId": hit.id,
        "HITTypeId": hit.type,
        "HITGroupId": hit.type,
        "HITStatus": "Assignable" if market.places_on_offer(hit) else not_on_offer,
        "HITReviewStatus": "NotReviewed",
        "CreationTime": int(hit.created),
        "Expiration": int(hit.expires),
        "Title": hit_type.title,
        "Description": hit_type.description,
        "Keywords": hit_type.keywords,
        "Reward": dollars(hit_type.reward),
        "AssignmentDurationInSeconds": hit_type.seconds_allowed,
        "AutoApprovalDelayInSeconds": hit_type.approval_delay,
        "QualificationRequirements": hit_type.requirements,
        "Question": hit.question,
        "RequesterAnnotation": hit.annotation,
        "MaxAssignments": hit.places,
        "NumberOfAssignmentsAvailable": hit.places - len(hit.taken),
        "NumberOfAssignmentsPending": counts["Accepted"],
        "NumberOfAssignmentsCompleted": counts["Approved"] + counts["Rejected"],
    }


def _assignment_json(market: Market, assignment: Assignment) -> Json:
    decided = {"Approved": "ApprovalTime", "Rejected": "RejectionTime"}.get(assignment.status)
    return {
        "AssignmentId": assignment.id,
        "HITId": assignment.hit,
        "WorkerId": assignment.worker,
        "AssignmentStatus": assignment.status,
        "AcceptTime": int(assignment.accepted),
        "SubmitTime": int(assignment.submitted),
        "AutoApprovalTime": int(market.approval_time(assignment)),
        "Answer": assignment.answer,
        **({decided: int(assignment.decided)} if decided else {}),
        **({"RequesterFeedback": assignment.feedback} if assignment.feedback else {}),
    }


def _bonus_json(bonus: Bonus) -> Json:
    return {
        "AssignmentId": bonus.assignment,
        "WorkerId": bonus.worker,
        "BonusAmount": dollars(bonus.amount),
        "Reason": bonus.reason,
        "GrantTime": int(bonus.granted),
    }
