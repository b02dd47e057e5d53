from django.db import models

from annotation_app.models.studies import ImportableRow, Item, Study


class Annotator(ImportableRow):
    class Stop(models.TextChoices):
        DECLINED = "declined", "did not consent"
        FAILED_TEST = "failed_test", "did not pass the entry test"
        FAILED_CHECKS = "failed_checks", "failed too many checks"

    name = models.CharField(max_length=200)
    pseudonym = models.CharField(max_length=20)
    simulated = models.BooleanField(default=False)
    nonce = models.CharField(max_length=20, blank=True)
    """Part of their token. Empty while they have no working link."""
    invited = models.DateTimeField(null=True, blank=True)
    cursor_seq = models.BigIntegerField(default=0)
    """They have had every open item up to this `Item.seq`."""
    last_lease = models.BigIntegerField(null=True, blank=True)
    turns = models.PositiveIntegerField(default=0)
    """How many items and checks they have been given. Practice and the entry test come before the first."""
    consented = models.DateTimeField(null=True, blank=True)
    stopped = models.CharField(max_length=20, choices=Stop, blank=True)
    """Why they get no more work. Their answers still count."""
    trusted = models.BooleanField(default=False)
    """A lead let them go on, so that no test or check stops them again."""
    excluded = models.BooleanField(default=False)
    """They get no more work, and their answers do not count."""

    class Meta:
        db_table = "annotator"
        constraints = [
            models.UniqueConstraint(fields=["study", "name"], name="annotator_name"),
            models.UniqueConstraint(fields=["study", "pseudonym"], name="annotator_pseudonym"),
        ]


class Lease(models.Model):
    class State(models.TextChoices):
        HELD = "held"
        ANSWERED = "answered"
        SKIPPED = "skipped"
        EXPIRED = "expired"

    study = models.ForeignKey(Study, models.CASCADE, db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, db_index=False)
    annotator = models.ForeignKey(Annotator, models.CASCADE)
    state = models.CharField(max_length=10, choices=State)
    started = models.DateTimeField()
    expires = models.DateTimeField()
    skip_reason = models.CharField(max_length=500, db_default="")

    class Meta:
        db_table = "lease"
        constraints = [models.UniqueConstraint(fields=["item", "annotator"], name="lease_once")]
        indexes = [
            models.Index(fields=["study", "expires"], condition=models.Q(state="held"), name="lease_held"),
            models.Index(fields=["study", "id"], condition=models.Q(state="skipped"), name="lease_skipped"),
        ]


class Answer(ImportableRow):
    class Aside(models.TextChoices):
        GUIDE = "guide", "practice, test or check"
        WITHDRAWN = "withdrawn", "item withdrawn"
        EXCLUDED = "excluded", "annotator excluded"
        UNPAID = "unpaid", "assignment not paid"

    item = models.ForeignKey(Item, models.CASCADE, db_index=False)
    annotator = models.ForeignKey(Annotator, models.CASCADE)
    value = models.JSONField()
    """A flat object, with the columns of an answer table."""
    surplus = models.BooleanField(default=False)
    """It came when the item had no slot for it, and does not count."""
    aside = models.CharField(max_length=10, choices=Aside, db_default="")
    """Any other reason why it does not count."""
    moved = models.DateTimeField(null=True)
    """When it was set aside, or given a slot that had come free."""
    passed = models.BooleanField(null=True)
    """For a guide, whether it was the expected answer."""
    approved = models.BooleanField(null=True)
    """For an imported one, the verdict on its assignment, if a marketplace's results have given one."""
    assignment = models.ForeignKey("Assignment", models.SET_NULL, null=True, db_index=False)
    seconds = models.FloatField(null=True)
    """From the offer of the item to this answer. Unknown for an imported one."""
    created = models.DateTimeField()

    class Meta:
        db_table = "answer"
        constraints = [models.UniqueConstraint(fields=["item", "annotator"], name="answer_once")]
        indexes = [
            models.Index(fields=["study", "id"], name="answer_order"),
            models.Index(
                fields=["assignment"], condition=models.Q(assignment__isnull=False), name="answer_paid"
            ),
            models.Index(
                fields=["study", "annotator"], condition=models.Q(passed__isnull=False), name="answer_graded"
            ),
        ]


class EarlierAnswer(models.Model):
    """What an answer said before it was corrected."""

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="history")
    value = models.JSONField()
    replaced = models.DateTimeField()

    class Meta:
        db_table = "earlier_answer"
