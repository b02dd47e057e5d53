from django.db import models
from django.urls import reverse

from annotation_app.models.studies import Study


class TrainedModel(models.Model):
    """The latest training of one of a task's models on a study's gold."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="trained_models")
    name = models.CharField(max_length=60)
    encoder = models.CharField(max_length=500)
    targets = models.JSONField()
    """What it predicts, each with its labels in the order of its probabilities."""
    weights = models.CharField(max_length=200)
    """Where the storage keeps them."""
    files = models.JSONField(default=dict)
    """The name and stored path of each optional file that it was trained with."""
    report = models.TextField()
    """JSON, as text, because PostgreSQL would lose the order of its labels."""
    trained = models.DateTimeField()

    class Meta:
        db_table = "trained_model"
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="trained_model_name")]

    def get_absolute_url(self) -> str:
        return f"{reverse('model', args=[self.study.slug])}?model={self.name}"
