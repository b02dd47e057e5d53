"""The limit on joining a batch, which needs no token."""

import threading
import time
from collections import Counter
from typing import Any

from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from annotation_app.middleware import client_address

# Twice the pace of 500 people in ten seconds, all behind one address and kept up for a whole minute.
JOINS_A_MINUTE = 6000


class JoinRate(BaseThrottle):
    """Counts for each address, in each web process, and starts afresh every minute."""

    _lock = threading.Lock()
    _joins: Counter[str] = Counter()
    _resets = 0.0

    def allow_request(self, request: Request, view: Any) -> bool:
        address = client_address(request)
        with JoinRate._lock:
            if time.monotonic() >= JoinRate._resets:
                JoinRate._joins, JoinRate._resets = Counter(), time.monotonic() + 60
            JoinRate._joins[address] += 1
            return JoinRate._joins[address] <= JOINS_A_MINUTE

    def wait(self) -> float:
        return max(JoinRate._resets - time.monotonic(), 1)
