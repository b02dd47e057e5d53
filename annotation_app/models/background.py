from django.db import models

from annotation_app.models.studies import Study


class Job(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    study = models.ForeignKey(Study, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=30)
    lane = models.CharField(max_length=30)
    """A study's jobs in one lane run one at a time, oldest first."""
    title = models.CharField(max_length=300)
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attended = models.BooleanField(default=False)
    """A command started it. If that is stopped, nobody wants the job finished behind their back."""
    attempt = models.PositiveIntegerField(default=0)
    progress = models.FloatField(default=0)
    outcome = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)
    touched = models.DateTimeField()
    """When it was last sent to a worker, last showed life, or ended."""

    class Meta:
        db_table = "job"
        constraints = [
            models.UniqueConstraint(
                fields=["study", "lane"], condition=models.Q(state="running"), name="job_one_running"
            )
        ]
        indexes = [models.Index(fields=["state"], name="job_state")]


class Results(models.Model):
    """What a study's answers came to at one revision. It can always be rebuilt."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True)
    revision = models.BigIntegerField()
    computed = models.DateTimeField()
    seconds = models.FloatField()
    report = models.JSONField()
    details = models.JSONField()
    scores = models.BinaryField()
    """Parquet, a row for each answered item. One value is quicker to replace than a million rows."""

    class Meta:
        db_table = "results"
