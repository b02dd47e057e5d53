"""Erasing a person on their request: who they are, or their answers too."""

import secrets
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Replace

from annotation_app.domain import audit, background, markets, page_shelf, payments, people, releasing, slots
from annotation_app.domain.answers import as_text
from annotation_app.domain.database import BATCH, drop_old_pages, writing
from annotation_app.models import Annotator, Answer, Assignment, Batch, Bonus, Item, Job, Release, Study, User
from proxy_tasks.analysis import counted
from proxy_tasks.errors import InputError

State = Assignment.State
ERASED = "(erased)"
WITHDRAWAL_REASON = "It held answers that were erased on request."


@dataclass
class Trace:
    """What one study holds of a person."""

    study: Study
    names: set[str]
    annotators: list[Annotator]
    assignments: list[Assignment]
    aliases: set[str]
    """Their pseudonyms here."""
    items: list[int]
    """Those with one of the pseudonyms in an imported column."""
    answers: int
    releases: list[Release]
    """The standing releases that hold their answers."""
    obstacle: str


@dataclass
class Outcome:
    study: Study
    answers_erased: int
    withdrawn: list[int]
    keeping_pseudonym: list[int]
    """Releases that still stand, and still have their former pseudonym."""
    assignments_kept: int
    """Paid assignments that must keep their marketplace ID for now."""

    def message(self) -> str:
        answers = f" and {counted(self.answers_erased, 'answer')}" if self.answers_erased else ""
        said = [f"Erased their identity{answers}."]
        if self.withdrawn:
            said.append(f"Withdrew {_numbered(self.withdrawn)}.")
        if self.keeping_pseudonym:
            said.append(f"Their former pseudonym stays in {_numbered(self.keeping_pseudonym)}.")
        if self.assignments_kept:
            kept = counted(self.assignments_kept, "paid assignment")
            said.append(
                f"As in the ledger, their marketplace ID stays on {kept} that the marketplace may still "
                "report, with no link to any answer."
            )
        return " ".join(said)


def _numbered(releases: list[int]) -> str:
    return f"release{'s' * (len(releases) > 1)} {', '.join(map(str, releases))}"


def find(who: str) -> list[Trace]:
    """`who` is a name, a marketplace ID or a pseudonym."""
    names = _spellings(who)
    traces = (_trace(study, names) for study in Study.objects.order_by("id"))
    return [trace for trace in traces if trace.annotators or trace.assignments or trace.items]


def erase(by: User | None, who: str, *, answers: bool, slugs: Collection[str] | None = None) -> list[Outcome]:
    """In the named studies, or else in all. Either all of it happens, or none."""
    chosen = [trace for trace in find(who) if slugs is None or trace.study.slug in slugs]
    if missing := set(slugs or ()) - {trace.study.slug for trace in chosen}:
        raise InputError(f"Nobody called “{who:.200}” is known in “{min(missing):.60}”. Nothing was erased.")
    if not chosen:
        raise InputError("Choose a study." if slugs is not None else f"Nobody called “{who:.200}” is known.")
    with writing(), ExitStack() as locks:
        queues = [locks.enter_context(slots.locked(trace.study.id, changes=True)) for trace in chosen]
        traces = [_trace(trace.study, trace.names) for trace in chosen]  # Again, now that nothing can change.
        for trace in traces:
            if trace.obstacle:
                raise InputError(f"Nothing was erased. In “{trace.study.slug}”: {trace.obstacle}")
        outcomes = [_erase(by, queue, trace, answers) for queue, trace in zip(queues, traces, strict=True)]
    for trace in traces:
        page_shelf.clear(trace.study.id)
    transaction.on_commit(drop_old_pages)
    return outcomes


def _spellings(who: str) -> set[str]:
    """A worker is "mturk:A1" when recruited here, and plain "A1" in imported answers."""
    who = who.strip()
    if not who or "\0" in who or len(who) > people.LONGEST_NAME:
        raise InputError("Give the person's name, marketplace ID or pseudonym.")
    given = {who, *Annotator.objects.filter(pseudonym=who).values_list("name", flat=True)}
    recruiters = set(Batch.objects.values_list("recruiter", flat=True))
    names = set(given)
    for name in given:
        recruiter, _, worker = name.partition(":")
        names |= {worker} if worker and recruiter in recruiters else {f"{one}:{name}" for one in recruiters}
    return names


def _trace(study: Study, names: set[str]) -> Trace:
    derived = {people.pseudonym(study, name) for name in names}
    annotators = list(study.annotator_set.filter(Q(name__in=names) | Q(pseudonym__in=derived)))
    if not annotators:  # An import takes a name in another letter case for the same person's.
        folded, everyone = {name.casefold() for name in names}, study.annotator_set.values_list("id", "name")
        alike = [one for one, name in everyone if name.casefold() in folded]
        annotators = list(study.annotator_set.filter(id__in=alike))
    theirs = Q(annotator__in=annotators) | Q(annotator=None, worker__in=names)
    assignments = list(Assignment.objects.filter(theirs, batch__study=study).select_related("batch"))
    aliases = derived | {annotator.pseudonym for annotator in annotators}
    named = Q(*(Q(columns__contains=f'"{alias}"') for alias in aliases), _connector=Q.OR)
    items = study.item_set.alias(columns=as_text("extra")).filter(named).values_list("id", flat=True)
    releases = study.releases.filter(annotators__in=annotators, withdrawn=None).distinct().order_by("number")
    return Trace(
        study,
        names | {annotator.name for annotator in annotators},
        annotators,
        assignments,
        aliases,
        list(items) if study.item_columns else [],
        Answer.objects.filter(annotator__in=annotators).count(),
        list(releases),
        next(_obstacles(study, assignments), ""),
    )


def _obstacles(study: Study, assignments: list[Assignment]) -> Iterator[str]:
    for one in assignments:
        is_open = one.verdict or one.state in (State.WORKING, State.FINISHED, State.SUBMITTED)
        if markets.pays(one.batch) and (is_open or payments.stranded(one.batch).filter(id=one.id).exists()):
            yield f"Their work in batch {one.batch_id} is in progress or unpaid. Settle it first."
    unsettled = _bonuses(assignments).exclude(state__in=[Bonus.State.PAID, Bonus.State.CANCELLED])
    for bonus in unsettled:
        yield f"A bonus for them in batch {bonus.batch_id} is pending. Settle it first."
    if study.jobs.filter(kind=background.IMPORT.name, state=Job.State.RUNNING).exists():
        yield "An import is running, and may name them. Wait for it to end."


def _bonuses(assignments: list[Assignment]) -> QuerySet[Bonus]:
    return Bonus.objects.filter(Q(assignment__in=assignments) | Q(in_place_of__in=assignments))


def _erase(by: User | None, queue: slots.LockedQueue, trace: Trace, answers: bool) -> Outcome:
    study, numbers = trace.study, [release.number for release in trace.releases]
    # A pseudonym follows from the name, so a random one takes its place.
    fresh = {alias: f"anon-{secrets.token_hex(6)}" for alias in trace.aliases}
    kept = _erase_from_assignments(trace)
    _erase_from_records(trace, fresh)
    for annotator in trace.annotators:
        if annotator.nonce:
            people.revoke(annotator)
        if answers:
            item_ids = list(annotator.answer_set.values_list("item_id", flat=True))
            annotator.delete()
            for start in range(0, len(item_ids), BATCH):
                queue.recount(item_ids[start : start + BATCH])
        else:
            alias = fresh[annotator.pseudonym]
            Annotator.objects.filter(id=annotator.id).update(name=alias, pseudonym=alias, invited=None)
    study.refresh_from_db(fields=["retired_pseudonyms"])
    study.retired_pseudonyms = sorted({*study.retired_pseudonyms, *map(people.digest, trace.aliases)})
    study.save(update_fields=["retired_pseudonyms"])
    erased = f"identity and {counted(trace.answers, 'answer')}" if answers else "identity"
    audit.record(by, study, "erased", f"One person's {erased}")
    if not answers:
        return Outcome(study, 0, [], numbers, kept)
    for release in trace.releases:
        releasing.withdraw(by, release, WITHDRAWAL_REASON)
    return Outcome(study, trace.answers, numbers, [], kept)


def _erase_from_assignments(trace: Trace) -> int:
    """Cut every link from a payment to their answers. Returns how many assignments keep their ID."""
    theirs = Assignment.objects.filter(id__in=[one.id for one in trace.assignments])
    # Answers to unpaid work stay tied to it, which is what keeps them from counting.
    compensated = Bonus.objects.filter(in_place_of=OuterRef("id"), state=Bonus.State.PAID)
    unpaid = theirs.filter(~Exists(compensated), state__in=[State.LAPSED, State.REJECTED])
    Answer.objects.filter(assignment__in=theirs.exclude(id__in=unpaid.values("id"))).update(assignment=None)
    _bonuses(trace.assignments).update(reason="", problem="")
    # If its listing were polled again, a paid assignment that could not be matched would be recorded twice.
    may_reopen = Assignment.objects.filter(listing=OuterRef("listing")).exclude(state=State.APPROVED)
    may_reopen = may_reopen.exclude(state=State.LAPSED, answered=0)
    watched = Q(listing__ended=False) | Q(listing__isnull=False, listing__polled=None) | Exists(may_reopen)
    kept = set(theirs.filter(watched, state=State.APPROVED).values_list("id", flat=True))
    for one in trace.assignments:
        nameless = {} if one.id in kept else {"worker": ERASED, "external_id": f"erased-{one.id}"}
        theirs.filter(id=one.id).update(annotator=None, last_lease=None, feedback="", problem="", **nameless)
    return len(kept)


def _erase_from_records(trace: Trace, fresh: dict[str, str]) -> None:
    for item_id, extra in Item.objects.filter(id__in=trace.items).values_list("id", "extra"):
        renamed = {
            name: fresh.get(value, value) if isinstance(value, str) else value
            for name, value in extra.items()
        }
        Item.objects.filter(id=item_id).update(extra=renamed)
    for alias in trace.aliases:
        trace.study.audit.filter(detail__contains=alias).update(
            detail=Replace("detail", Value(alias), Value(ERASED))
        )
    for name in trace.names:
        quoting = trace.study.jobs.filter(state=Job.State.FAILED, error__contains=name)
        quoting.update(error="Its message was erased, since it may have named someone.")
