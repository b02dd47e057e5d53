from django.db import models

from annotation_app.models.studies import Study


class Release(models.Model):
    """A frozen, numbered gold dataset."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="releases")
    number = models.PositiveIntegerField()
    summary = models.JSONField(default=dict)
    files = models.JSONField(default=dict)
    created = models.DateTimeField(auto_now_add=True)
    withdrawn = models.DateTimeField(null=True)

    class Meta:
        db_table = "release"
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="release_number")]
