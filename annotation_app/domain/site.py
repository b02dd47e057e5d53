"""The address that links to this site start with."""

from django.conf import settings

_LAST_SERVED = settings.HOME / "address"


def site_url() -> str:
    if settings.PUBLIC_URL:
        return str(settings.PUBLIC_URL)
    return _LAST_SERVED.read_text() if _LAST_SERVED.exists() else "http://127.0.0.1:8000"


def remember_address(url: str) -> None:
    """Lets commands print links to the port that `serve` chose."""
    _LAST_SERVED.write_text(url)
