"""Where uploads, images, models and releases are kept: the data folder, or S3."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.core.files.storage import default_storage

from proxy_tasks.errors import InputError


def every_name(folder: str = "") -> Iterator[str]:
    folders: list[str] = []
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (folder + name for name in files)
    for inner in folders:
        yield from every_name(f"{folder}{inner}/")


@contextmanager
def explained() -> Iterator[None]:
    """Say in one line that S3 has failed. botocore's own messages can quote credentials."""
    if not settings.S3_URL:
        yield
        return
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    except (BotoCoreError, ClientError) as error:
        cause = (
            error.response["Error"].get("Code") if isinstance(error, ClientError) else type(error).__name__
        )
        raise InputError(f"The storage at {settings.S3_URL} cannot be used ({cause}).") from None
