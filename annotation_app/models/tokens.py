from django.db import models

from annotation_app.models.accounts import User


class ApiToken(models.Model):
    """Lets a script do what its owner may. Revoking it deletes the row."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="tokens", db_index=False)
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    """The token itself is never stored."""
    created = models.DateTimeField(auto_now_add=True)
    used = models.DateTimeField(null=True)

    class Meta:
        db_table = "api_token"
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="api_token_name")]
