from django.db import models
from django.urls import reverse

from annotation_app.models.studies import Study
from annotation_app.models.work import Annotator


class Release(models.Model):
    """A frozen, numbered gold dataset."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="releases")
    number = models.PositiveIntegerField()
    options = models.JSONField(default=dict)
    summary = models.JSONField(default=dict)
    """The figures that its dataset card states."""
    files = models.JSONField(default=list)
    """The `name`, `bytes` and `sha256` of its bundle, and then of each file in that."""
    bundle = models.CharField(max_length=200, unique=True)
    """Where the storage keeps it."""
    annotators = models.ManyToManyField(Annotator, related_name="releases", db_table="release_annotator")
    """Those whose answers it holds."""
    created = models.DateTimeField()
    withdrawn = models.DateTimeField(null=True)
    withdrawal_reason = models.CharField(max_length=500, blank=True)

    class Meta:
        db_table = "release"
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="release_number")]

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.study.slug, self.number])
