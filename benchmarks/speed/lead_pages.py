"""Timing every page and API list of a study over HTTP, and counting its queries."""

import html
import re
import time
from statistics import median
from urllib.parse import urlencode

from benchmarks.speed import inside
from benchmarks.speed.client import Client
from benchmarks.speed.driver import Figures, Stopwatch, say
from benchmarks.speed.sluice import Sluice

LATER_VIEWS = 3
CHART = re.compile(r'<img src="(\?[^"]+)"')
CHOICES = re.compile(r'<select[^>]* name="(\w+)".*?</select>', re.DOTALL)
NOT_CHOSEN = re.compile(r'<option value="([^"]+)">|<option>([^<]+)<')


def _views(web: Client, address: str) -> tuple[Figures, str]:
    times = []
    for _ in range(1 + LATER_VIEWS):
        began = time.perf_counter()
        reply = web.get(address)
        times.append(1000 * (time.perf_counter() - began))
        assert "sign-in" not in reply.path, address
    return {"first ms": round(times[0]), "later ms": round(median(times[1:]))}, reply.text


def measure(sluice: Sluice, title: str) -> tuple[inside.Lead, dict[str, Figures]]:
    """On a site that is being served. The first view of each comes after the workers have finished."""
    lead, watch = inside.call(sluice.site, inside.sign_in, sluice.slug), Stopwatch()
    inside.call(sluice.site, inside.wait_for_workers, sluice.slug)
    say(f"{title}, waiting for the workers", watch.read())
    web, found, variants = Client(sluice.site.port, timeout=300, **lead.headers), {}, []
    for address in lead.addresses:
        found[address], page = _views(web, address)
        if charts := [_views(web, address + html.unescape(one))[0] for one in CHART.findall(page)]:
            found[address]["slowest chart ms"] = max(chart["first ms"] for chart in charts)
        control = CHOICES.search(page) if 'id="analysis"' in page else None
        if control and (other := NOT_CHOSEN.search(control[0])):
            variants.append(f"{address}?{urlencode({control[1]: html.unescape(other[1] or other[2])})}")
    for address, count in inside.call(sluice.site, inside.count_queries, lead).items():
        found[address]["queries"] = count
    web.connection.close()  # The server may have dropped it meanwhile.
    for address in variants:  # A results page with one control changed.
        found[address] = _views(web, address)[0]
    for address, figures in found.items():
        say(f"{title}, {address}", figures)
    return lead, found
