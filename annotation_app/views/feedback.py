from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest

from proxy_tasks.errors import InputError


@contextmanager
def showing_refusal(request: HttpRequest) -> Iterator[None]:
    """If the domain refuses, leave the block and show its reason on the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))
