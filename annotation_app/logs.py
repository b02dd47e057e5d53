"""Keeping the log short while a fault lasts, and free of secrets."""

import logging
import re
import time

SECONDS_BETWEEN_REPEATS = 30
_PASSWORD_LINK = re.compile(r"/password/[^/\s]+/[^/\s]+")
_last_said: dict[str, float] = {}


def now_and_then(log: logging.Logger, message: str) -> None:
    if time.monotonic() >= _last_said.get(message, -SECONDS_BETWEEN_REPEATS) + SECONDS_BETWEEN_REPEATS:
        if len(_last_said) > 100:
            _last_said.clear()
        _last_said[message] = time.monotonic()
        log.error("%s", message)


def database_failed(log: logging.Logger, error: Exception) -> None:
    now_and_then(log, f"The database cannot be used: {first_line(error)}")


def first_line(error: BaseException) -> str:
    """A database's later lines can quote a row."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _PASSWORD_LINK.sub("/password/…", super().format(record))


def is_unexplained(record: logging.LogRecord) -> bool:
    """Whoever answers 503 has logged the cause once. Django would add a line for each request."""
    return getattr(record, "status_code", None) != 503
