from django.db import models

from annotation_app.models.studies import Study


class AuditEntry(models.Model):
    """Who did something that matters. Rows are only ever added."""

    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="audit")
    actor = models.CharField(max_length=150)
    action = models.CharField(max_length=30)
    detail = models.TextField()
    """It names annotators only by pseudonym, which erasing someone blanks out."""
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "audit"
        verbose_name_plural = "audit entries"
