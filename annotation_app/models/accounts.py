from django.contrib.auth.models import AbstractUser


class User(AbstractUser):
    """A lead or, as a superuser, an admin. Annotators have no account."""

    class Meta:
        db_table = "account"
        ordering = ["username"]
