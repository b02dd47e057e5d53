"""Recruiting and pay. Every amount is in whole cents or pence."""

from django.db import models
from django.urls import reverse

from annotation_app.models.studies import Study
from annotation_app.models.work import Annotator


class Batch(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSING = "closing"
        CLOSED = "closed"

    study = models.ForeignKey(Study, models.PROTECT, related_name="batches")
    recruiter = models.CharField(max_length=20)
    endpoint = models.CharField(max_length=300, blank=True)
    key = models.CharField(max_length=40, unique=True)
    """In the address that workers arrive at."""
    entry_url = models.CharField(max_length=500, blank=True)
    title = models.CharField(max_length=128)
    description = models.TextField(max_length=2000)
    items = models.PositiveIntegerField()
    """Answers that complete an assignment, practice and checks among them."""
    minutes = models.PositiveIntegerField()
    options = models.JSONField(default=dict, blank=True)
    completion_code = models.CharField(max_length=20)
    return_code = models.CharField(max_length=20)
    most_arrivals = models.PositiveIntegerField(null=True, blank=True)
    """Where no marketplace keeps count."""
    approves_finished = models.BooleanField(default=True)
    currency = models.CharField(max_length=3, blank=True)
    play_money = models.BooleanField(default=False)
    reward = models.PositiveIntegerField(default=0)
    place_cost = models.PositiveIntegerField(default=0)
    """The reward with its fees."""
    budget = models.PositiveBigIntegerField(default=0)
    reserved = models.PositiveBigIntegerField(default=0)
    spent = models.PositiveBigIntegerField(default=0)
    """This and `reserved` are the ledger's totals."""
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    problem = models.TextField(blank=True)
    """Why the marketplace could not be brought up to date."""
    due = models.DateTimeField(null=True, blank=True)
    """When its job should next run, if ever."""
    checked = models.DateTimeField(null=True, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "batch"
        verbose_name_plural = "batches"
        indexes = [models.Index(fields=["due"], name="batch_due")]

    def get_absolute_url(self) -> str:
        return reverse("batch", args=[self.study.slug, self.id])


class Hold(models.Model):
    """While a batch has one, as after a restore, its marketplace is only read."""

    batch = models.OneToOneField(Batch, models.CASCADE, primary_key=True)
    backup_made = models.DateTimeField()
    reached = models.BigIntegerField(null=True)
    """During a reading, the last assignment whose bonuses it has read."""
    read = models.DateTimeField(null=True)
    findings = models.JSONField(default=dict)
    """How many `listings`, `places` and `bonuses` the backup lacked, and how much `budget`."""
    confirmed = models.DateTimeField(null=True)
    contested = models.BooleanField(default=False)
    """A confirmation was undone, because more turned up after it."""

    class Meta:
        db_table = "hold"


class Listing(models.Model):
    """Places on a marketplace: one HIT, or one Prolific study."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="listings")
    reference = models.CharField(max_length=40, unique=True)
    """Sent with it, so that it can be found if the reply is lost."""
    attempted = models.BooleanField(default=False)
    external_id = models.CharField(max_length=64, blank=True)
    places = models.PositiveIntegerField()
    """Paid for out of `reserved` before they are offered."""
    reserved = models.PositiveBigIntegerField(default=0)
    offered_places = models.PositiveIntegerField(default=0)
    offering = models.CharField(max_length=10, blank=True)
    """The state that the marketplace last confirmed. Empty while a change is on its way."""
    adjusted = models.DateTimeField(null=True, blank=True)
    polled = models.DateTimeField(null=True, blank=True)
    in_progress = models.PositiveIntegerField(default=0)
    """How many people could still submit when it was last polled."""
    ended = models.BooleanField(default=False)
    """Nobody can submit to it any more, and what it did not use is back in the budget."""

    class Meta:
        db_table = "listing"
        indexes = [models.Index(fields=["batch", "external_id"], name="listing_external")]


class Assignment(models.Model):
    class State(models.TextChoices):
        WORKING = "working"
        FINISHED = "finished"
        SUBMITTED = "submitted"
        APPROVED = "approved"
        REJECTED = "rejected"
        LAPSED = "lapsed"

    class Verdict(models.TextChoices):
        APPROVE = "approve"
        REJECT = "reject"

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="assignments", db_index=False)
    listing = models.ForeignKey(Listing, models.CASCADE, null=True, related_name="assignments")
    annotator = models.ForeignKey(Annotator, models.SET_NULL, null=True, related_name="assignments")
    """None if it was submitted by someone who never came here."""
    external_id = models.CharField(max_length=200)
    worker = models.CharField(max_length=200)
    state = models.CharField(max_length=10, choices=State, default=State.WORKING)
    """Finished is our word that the work is done. Submitted and all after it are the marketplace's."""
    answered = models.PositiveIntegerField(default=0)
    last_lease = models.BigIntegerField(null=True)
    started = models.DateTimeField()
    retaken = models.DateTimeField(null=True)
    """When they last came back to it. They may have returned it and accepted it again."""
    finished = models.DateTimeField(null=True)
    ending = models.CharField(max_length=20, blank=True)
    """Why it finished: it was complete, or there was no more work for them."""
    doubt = models.CharField(max_length=100, blank=True)
    """Why a short assignment waits for a lead, if it does."""
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    """What a lead decided, until the marketplace has it."""
    feedback = models.CharField(max_length=1000, blank=True)
    problem = models.TextField(blank=True)
    dismissed = models.BooleanField(default=False)
    """A lead has seen that it lapsed unpaid, and left it so."""

    class Meta:
        db_table = "assignment"
        constraints = [
            # Mechanical Turk gives an abandoned assignment's id to the next worker.
            models.UniqueConstraint(fields=["batch", "external_id", "worker"], name="assignment_once")
        ]
        indexes = [models.Index(fields=["batch", "state"], name="assignment_state")]


class Bonus(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        PAID = "paid"
        UNKNOWN = "unknown"
        REFUSED = "refused"
        CANCELLED = "cancelled"

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="bonuses")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="bonuses")
    in_place_of = models.ForeignKey(Assignment, models.CASCADE, null=True, related_name="compensations")
    """The lapsed assignment whose reward it is."""
    reference = models.CharField(max_length=40, unique=True)
    amount = models.PositiveIntegerField()
    cost = models.PositiveIntegerField()
    reason = models.CharField(max_length=500)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    seen_before = models.PositiveIntegerField(null=True)
    """How many like it the marketplace showed before it was first sent. One more is proof of payment."""
    sent = models.DateTimeField(null=True)
    problem = models.TextField(blank=True)

    class Meta:
        db_table = "bonus"
        verbose_name_plural = "bonuses"


class LedgerEntry(models.Model):
    """One movement of money. Rows are only ever added."""

    class Kind(models.TextChoices):
        BUDGET = "budget"
        RESERVE = "reserve"
        RELEASE = "release"
        REWARD = "reward"
        BONUS = "bonus"
        CREDIT = "credit"
        """Someone finished by a link, and is paid or credited elsewhere."""

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="ledger")
    kind = models.CharField(max_length=10, choices=Kind)
    budget = models.BigIntegerField(default=0)
    reserved = models.BigIntegerField(default=0)
    """The changes to the batch's budget and reserve."""
    paid = models.PositiveIntegerField(default=0)
    fee = models.PositiveIntegerField(default=0)
    worker = models.CharField(max_length=200, blank=True)
    assignment = models.CharField(max_length=200, blank=True)
    note = models.CharField(max_length=500, blank=True)
    once = models.CharField(max_length=60, blank=True)
    """Names a payment, so that the database refuses to record it twice."""
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "ledger"
        verbose_name_plural = "ledger entries"
        constraints = [
            models.UniqueConstraint(fields=["once"], condition=~models.Q(once=""), name="paid_once")
        ]
