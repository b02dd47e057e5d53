from django.db import models

from annotation_app.models.accounts import User
from annotation_app.models.studies import Item, Study


class Decision(models.Model):
    """A lead's ruling on one of an item's labels. Undoing it keeps the row."""

    study = models.ForeignKey(Study, models.CASCADE)
    item = models.ForeignKey(Item, models.CASCADE)
    question = models.CharField(max_length=40)
    value = models.JSONField()
    note = models.CharField(max_length=2000, blank=True)
    by = models.ForeignKey(User, models.PROTECT)
    created = models.DateTimeField(auto_now_add=True)
    replaces = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    """The decision that stands again if this one is undone."""
    undone = models.DateTimeField(null=True)
    undone_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    """Nobody, if a later decision took its place."""

    class Meta:
        db_table = "decision"
        constraints = [
            models.UniqueConstraint(
                fields=["item", "question"], condition=models.Q(undone=None), name="decision_standing"
            )
        ]
        indexes = [
            models.Index(
                fields=["study", "item", "question"], condition=models.Q(undone=None), name="decision_study"
            )
        ]


class Claim(models.Model):
    """An item that one lead is deciding, and that others are not offered."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True)
    study = models.ForeignKey(Study, models.CASCADE)
    by = models.ForeignKey(User, models.CASCADE)
    expires = models.DateTimeField()

    class Meta:
        db_table = "claim"


class ItemEvent(models.Model):
    """Something that a lead did to an item, with what it was before."""

    class Kind(models.TextChoices):
        FIXED = "fixed"
        REPLACED = "replaced"
        """Withdrawn in favour of `other`, a fixed copy that collects answers of its own."""
        COPIED = "copied"
        """Made as the fixed copy of `other`."""
        WITHDRAWN = "withdrawn"
        RESTORED = "restored"

    item = models.ForeignKey(Item, models.CASCADE, related_name="events")
    kind = models.CharField(max_length=20, choices=Kind)
    before = models.JSONField(default=dict)
    other = models.ForeignKey(Item, models.SET_NULL, null=True, related_name="+")
    note = models.CharField(max_length=2000, blank=True)
    by = models.ForeignKey(User, models.PROTECT)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "item_event"
