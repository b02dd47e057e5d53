from django.db import models

from annotation_app.models.studies import ImportableRow, Item, Study


class Annotator(ImportableRow):
    name = models.CharField(max_length=200)
    pseudonym = models.CharField(max_length=20)
    simulated = models.BooleanField(default=False)
    nonce = models.CharField(max_length=20, blank=True)
    """Part of their token. Empty while they have no working link."""
    invited = models.DateTimeField(null=True, blank=True)
    cursor_seq = models.BigIntegerField(default=0)
    """They have had every open item up to this `Item.seq`."""
    last_lease = models.BigIntegerField(null=True, blank=True)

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
    item = models.ForeignKey(Item, models.CASCADE, db_index=False)
    annotator = models.ForeignKey(Annotator, models.CASCADE)
    value = models.JSONField()
    """A flat object, with the columns of an answer table."""
    surplus = models.BooleanField(default=False)
    """It came when the item had no slot for it, and does not count."""
    created = models.DateTimeField()

    class Meta:
        db_table = "answer"
        constraints = [models.UniqueConstraint(fields=["item", "annotator"], name="answer_once")]
        indexes = [models.Index(fields=["study", "id"], name="answer_order")]


class EarlierAnswer(models.Model):
    """What an answer said before it was corrected."""

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="history")
    value = models.JSONField()
    replaced = models.DateTimeField()

    class Meta:
        db_table = "earlier_answer"
