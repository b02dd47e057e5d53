"""Signs of life from the background processes: files in the data folder and, with Redis, keys there too."""

import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings

QUICK, LONG, BEAT = "quick", "long", "beat"
TICK = "tick"
"""Given by the job that beat sends each second, so it shows that messages are getting through."""
EVERY_SECONDS = 2
SECONDS_VALID = {QUICK: 30, LONG: 30, BEAT: 30, TICK: 120}


class BrokerUnreachable(Exception):
    pass


@cache
def _redis() -> Any:
    from redis import Redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry

    options = {"socket_connect_timeout": 1, "socket_timeout": 1, "retry": Retry(NoBackoff(), 1)}
    return Redis.from_url(settings.REDIS_URL, **options)


def _file(name: str) -> Path:
    return settings.HOME / "pulses" / name


def give(name: str) -> None:
    """One that cannot be given is missed by whoever looks for it."""
    with suppress(OSError):
        _file(name).parent.mkdir(exist_ok=True)
        _file(name).touch()
    if settings.REDIS_URL:
        from redis import RedisError

        with suppress(RedisError):
            _redis().set(f"sluice:pulse:{name}", 1, ex=SECONDS_VALID[name])


def keep_giving(name: str) -> None:
    def pulse() -> None:
        while True:
            give(name)
            time.sleep(EVERY_SECONDS)

    threading.Thread(target=pulse, daemon=True).start()


def recent() -> set[str]:
    if settings.REDIS_URL:
        from redis import RedisError

        try:
            found = _redis().mget([f"sluice:pulse:{name}" for name in SECONDS_VALID])
        except RedisError:
            raise BrokerUnreachable from None
        return {name for name, value in zip(SECONDS_VALID, found, strict=True) if value}
    given = {name: _file(name) for name in SECONDS_VALID if _file(name).exists()}
    return {name for name, file in given.items() if time.time() - file.stat().st_mtime < SECONDS_VALID[name]}
