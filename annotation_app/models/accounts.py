from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """A lead or, as a superuser, an admin. Annotators have no account."""

    may_spend = models.BooleanField(default=False)
    """Whether a lead may commit real money. Admins always may."""

    class Meta:
        db_table = "account"
        ordering = ["username"]
