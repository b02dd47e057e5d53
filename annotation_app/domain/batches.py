"""What a lead does with a batch. Jobs carry it out on the marketplace: see `tending`."""

import ipaddress
import secrets
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import msgspec
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotation_app.domain import audit, demand, guides, ledger, markets, money, payments, slots
from annotation_app.domain.database import writing
from annotation_app.domain.site import site_url
from annotation_app.models import Batch, Study, User
from annotation_app.recruiters import RECRUITERS
from annotation_app.recruiters.base import Account
from proxy_tasks.errors import InputError
from proxy_tasks.registry import explain

State = Batch.State
MOST_ITEMS, MOST_MINUTES, MOST_ARRIVALS = 1000, 300, 1_000_000
MOST_REWARD, MOST_BUDGET = 500_00, 1_000_000_00
_CODE_LETTERS = "ACDEFHJKLMNPRTUVWXY3479"  # None that is mistaken for another when typed.


class Plan(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """What a lead sets. Amounts are in cents."""

    title: str
    description: str
    items: int
    minutes: int
    reward: int = 0
    budget: int = 0
    approves_finished: bool = True
    most_arrivals: int | None = None
    options: dict[str, Any] = {}


class Quote(NamedTuple):
    answers: int
    assignments: int
    """If each is somebody's first, and so includes any practice."""
    affordable: int
    cost: int
    hourly: int
    account: Account | None
    obstacles: list[str]


class Outlook(NamedTuple):
    batch: Batch
    left: int
    waiting: int


def save_draft(study: Study, recruiter: str, plan: Plan, draft: Batch | None = None) -> Batch:
    """Check a plan and price it. Nothing is offered, and nothing reserved."""
    if recruiter not in RECRUITERS:
        raise InputError(f"People are recruited by {', '.join(RECRUITERS)}; not “{recruiter:.60}”.")
    batch = draft or Batch(
        study=study,
        recruiter=recruiter,
        key=secrets.token_hex(16),
        completion_code=_code(),
        return_code=_code(),
    )
    for name in ("title", "description", "items", "minutes", "approves_finished", "options"):
        setattr(batch, name, getattr(plan, name))
    batch.entry_url = site_url() + reverse("join", args=[batch.key])
    _require(1 <= plan.items <= MOST_ITEMS, f"An assignment has 1 to {MOST_ITEMS:,} items.")
    _require(1 <= plan.minutes <= MOST_MINUTES, f"An assignment takes 1 to {MOST_MINUTES} minutes.")
    if markets.pays(batch):
        _require(1 <= plan.reward <= MOST_REWARD, f"The reward is from 0.01 to {MOST_REWARD // 100}.")
        _require(1 <= plan.budget <= MOST_BUDGET, f"The budget is from 0.01 to {MOST_BUDGET // 100:,}.")
        batch.reward, batch.budget = plan.reward, plan.budget
    else:
        _require(1 <= (plan.most_arrivals or 0) <= MOST_ARRIVALS, f"Let in 1 to {MOST_ARRIVALS:,} people.")
        batch.most_arrivals = plan.most_arrivals
    try:
        batch.full_clean(validate_unique=False)
        markets.recruiter(recruiter).check(markets.terms(batch))
    except ValidationError as error:
        raise InputError(" ".join(f"{n}: {' '.join(m)}" for n, m in error.message_dict.items())) from None
    except msgspec.ValidationError as error:
        raise InputError(f"The options are wrong: {explain(error)}.") from None
    if markets.pays(batch):
        _price(batch)
    with slots.locked(study.id):
        _require(
            not draft or study.batches.filter(id=batch.id, state=State.DRAFT).exists(), "It is published."
        )
        batch.save()
    return batch


def _price(batch: Batch) -> None:
    market: Any = markets.recruiter(batch.recruiter)
    _require(not market.missing(), market.missing())
    batch.endpoint, batch.play_money = market.endpoint, market.play_money
    batch.currency, batch.place_cost = market.account().currency, market.place_cost(markets.terms(batch))


def quote(by: User | None, batch: Batch) -> Quote:
    """What a draft would cost now, and all that stands in the way of publishing it."""
    wanted, each = demand.of_study(batch.study_id), demand.real_items(batch, newcomer=True)
    assignments, hourly = demand.assignments(wanted, each), 60 * batch.reward // batch.minutes
    training = sum(guides.counts(batch.study)[use] for use in guides.TRAINING)
    problems = {
        unreachable(batch): True,
        "The study is not open.": batch.study.state != Study.State.OPEN,
        "No item in the study wants an answer.": not wanted.answers,
        f"An assignment must be longer than the {training} practice and test items.": batch.items <= training,
    }
    affordable, account = min(assignments, batch.most_arrivals or 0), None
    if markets.pays(batch):
        market, affordable = markets.marketplace(batch), min(assignments, batch.budget // batch.place_cost)
        account, least = market.account(), market.least_hourly_pay.get(batch.currency, 0)
        problems |= {
            payments.MAY_NOT_SPEND: not payments.may_spend(by, batch),
            "The budget does not cover one assignment.": batch.budget < batch.place_cost,
            "The account's balance does not cover this. Add funds there, or lower the budget.": (
                account.balance < affordable * batch.place_cost
            ),
            f"{market.title} requires at least {money.show(least, batch.currency)} an hour.": hourly < least,
            "The study has a paid batch already. Close that one first.": _rivals(batch).exists(),
        }
    obstacles = [problem for problem, holds in problems.items() if problem and holds]
    return Quote(
        wanted.answers, assignments, affordable, affordable * batch.place_cost, hourly, account, obstacles
    )


def _rivals(batch: Batch) -> Any:
    """Two paid batches would each buy all the answers that are wanted."""
    return batch.study.batches.filter(state__in=[State.OPEN, State.PAUSED], reward__gt=0).exclude(id=batch.id)


def unreachable(batch: Batch) -> str:
    """Why workers could not open this site, if they could not."""
    address, advice = (
        urlsplit(site_url()),
        "Set SLUICE_URL to the site's public https address, and restart it.",
    )
    if markets.pays(batch) and _is_local(str(urlsplit(batch.endpoint).hostname)):
        return ""
    if not settings.PUBLIC_URL:
        return f"Nobody else can reach this site at {site_url()}. {advice}"
    if markets.pays(batch) and (address.scheme != "https" or _is_local(str(address.hostname))):
        return f"Workers cannot safely reach this site at {site_url()}. {advice}"
    return ""


def _is_local(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal", ".lan", ".home.arpa"))


def publish(by: User | None, batch: Batch) -> None:
    """Publishing twice is publishing once."""
    if batch.state != State.DRAFT:
        return
    if obstacles := quote(by, batch).obstacles:
        raise InputError(" ".join(obstacles))
    quoted = markets.terms(batch), batch.budget
    if markets.pays(batch) and markets.marketplace(batch).place_cost(quoted[0]) != batch.place_cost:
        raise InputError("The marketplace's fees have changed. Edit and save the batch to see the new cost.")
    with ledger.locked(batch):
        if batch.state != State.DRAFT:
            return
        _require(
            (markets.terms(batch), batch.budget) == quoted, "The batch has just been edited. Look again."
        )
        detail = f"Batch {batch.id} by {batch.recruiter}"
        if markets.pays(batch):
            _require(not _rivals(batch).exists(), "The study has a paid batch already.")
            budget, batch.budget, batch.due = batch.budget, 0, timezone.now()
            ledger.set_budget(batch, budget, "Published")
            detail += f", with a budget of {money.show(budget, batch.currency)}"
        batch.state, batch.entry_url = State.OPEN, site_url() + reverse("join", args=[batch.key])
        batch.save()
        audit.record(by, batch.study, "published", detail)


def discard(batch: Batch) -> None:
    with writing():
        Batch.objects.filter(id=batch.id, state=State.DRAFT).delete()


def set_state(by: User | None, batch: Batch, state: str) -> None:
    """Pause, resume or close. Whoever is at work can finish, and is paid."""
    _require(state in (State.OPEN, State.PAUSED, State.CLOSED), "A batch is set to open, paused or closed.")
    if state == State.OPEN:
        payments.require_spender(by, batch)
    with ledger.locked(batch):
        if batch.state == state or (batch.state, state) == (State.CLOSING, State.CLOSED):
            return
        _require(
            batch.state in (State.OPEN, State.PAUSED),
            f"This batch is {batch.state}, so it cannot be {state}.",
        )
        batch.state = State.CLOSING if state == State.CLOSED and markets.pays(batch) else state
        batch.save(update_fields=["state"])
        payments.hurry(batch)
        audit.record(by, batch.study, f"batch {state}", f"Batch {batch.id}")


def set_budget(by: User | None, batch: Batch, budget: int) -> None:
    payments.require_spender(by, batch)
    _require(0 <= budget <= MOST_BUDGET, f"A budget is at most {MOST_BUDGET // 100:,}.")
    with ledger.locked(batch):
        _require(batch.state != State.DRAFT, "Edit the draft to change its budget.")
        ledger.set_budget(batch, budget, f"Set by {by or audit.COMMAND_LINE}")
        payments.hurry(batch)
        audit.record(by, batch.study, "budget", f"Batch {batch.id}: {money.show(budget, batch.currency)}")


def check_now(batch: Batch) -> None:
    """Read the marketplace again, also for listings that had ended."""
    with ledger.locked(batch):
        batch.listings.filter(Q(ended=False) | Q(assignments__state__in=["lapsed", "rejected"])).update(
            polled=None
        )
        payments.hurry(batch)


def outlook(study: Study) -> list[Outlook]:
    """The batches that are still running, or that need a person."""
    found = [
        Outlook(
            batch, max(batch.budget - batch.spent, 0), payments.count_waiting(batch) + bool(batch.problem)
        )
        for batch in study.batches.exclude(state=State.DRAFT).order_by("id")
    ]
    return [one for one in found if one.waiting or one.batch.state != State.CLOSED]


def plan_of(batch: Batch) -> Mapping[str, Any]:
    return {name: getattr(batch, name) for name in Plan.__struct_fields__}


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise InputError(problem)


def _code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(8))
