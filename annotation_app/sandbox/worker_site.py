"""The pages on which someone plays the worker. Who they are is in the address, so no cookie is needed."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from annotation_app.sandbox import qualifications
from annotation_app.sandbox.market import Market, dollars, frame_query
from annotation_app.sandbox.refusal import Refusal
from annotation_app.sandbox.reply import Reply
from annotation_app.sandbox.state import Hit, HitType, Worker

EXTERNAL_SUBMIT = "/mturk/externalSubmit"
FIRST_WORKER = "AWORKER1"
HERE = Path(__file__).resolve().parent
# Sluice's own styles are inside the package in a wheel, and beside it in a checkout.
STATIC_FOLDERS = [HERE / "static", HERE.parent / "static", HERE.parents[1] / "static"]
CONTENT_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
PAGE_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; frame-src http: https:; form-action 'self'; "
    "frame-ancestors 'self'; base-uri 'none'",
}


class Visit:
    def __init__(self, market: Market, site: str, fields: dict[str, list[str]]) -> None:
        self.market, self.site, self.fields = market, site, fields
        self.worker = FIRST_WORKER

    def answer(self, method: str, path: str) -> Reply:
        framed = path == EXTERNAL_SUBMIT
        try:
            if not framed:
                self.worker = self._named_worker()
            match method, *path.split("/")[1:]:
                case "GET", "":
                    return self.list_hits()
                case "GET", "hits", hit:
                    return self.show_hit(self.market.hit(hit))
                case "POST", "hits", hit, "accept":
                    return self.accept(self.market.hit(hit))
                case "POST", "hits", hit, "return":
                    return self.give_back(self.market.hit(hit))
                case "POST", "mturk", "externalSubmit":
                    return self.submit()
                case "GET", "earnings":
                    return self.earnings()
                case "GET", "worker":
                    return self._page("worker", profile=self.market.profile(self.worker))
                case "POST", "worker":
                    return self.save_profile()
                case "GET", "static", name if file := _static_file(name):
                    return file
            return self._page("problem", 404, problem="There is no such page.", framed=framed)
        except Refusal as refusal:
            return self._page("problem", 400, problem=str(refusal), framed=framed)

    def list_hits(self) -> Reply:
        market, groups = self.market, defaultdict(list)
        for hit in reversed(market.state.hits.values()):
            if market.places_on_offer(hit) and not market.assignment_of(self.worker, hit):
                groups[hit.type].append(hit)
        offers = [
            _described(market.state.types[hit_type])
            | {"hit": hits[-1].id, "count": len(hits), "obstacle": market.obstacle(self.worker, hits[-1])}
            for hit_type, hits in groups.items()
        ]
        accepted = [
            _described(market.type_of(one)) | {"hit": one.hit}
            for one in market.state.assignments.values()
            if (one.worker, one.status) == (self.worker, "Accepted")
        ]
        return self._page("hits", offers=offers, accepted=accepted)

    def show_hit(self, hit: Hit) -> Reply:
        market, hit_type = self.market, self.market.state.types[hit.type]
        assignment = market.assignment_of(self.worker, hit)
        working = assignment if assignment and assignment.status == "Accepted" else None
        guards = qualifications.guarding_preview(hit_type.requirements)
        hidden = not working and qualifications.unmet(guards, market.profile(self.worker))
        url = urlsplit(hit.url)
        query = "&".join(filter(None, [url.query, urlencode(frame_query(hit, working, self.site))]))
        return self._page(
            "hit",
            **_described(hit_type),
            hit=hit.id,
            working=bool(working),
            obstacle=market.obstacle(self.worker, hit),
            frame="" if hidden else url._replace(query=query).geturl(),
        )

    def accept(self, hit: Hit) -> Reply:
        if not self.market.assignment_of(self.worker, hit):  # A second click changes nothing.
            self.market.accept(self.worker, hit)
        return self._redirect(f"/hits/{hit.id}")

    def give_back(self, hit: Hit) -> Reply:
        if assignment := self.market.assignment_of(self.worker, hit):
            self.market.release(self.market.in_progress(assignment.id))
        return self._redirect("/")

    def submit(self) -> Reply:
        assignment = self.market.in_progress(self._field("assignmentId"))
        self.market.submit(assignment, self.fields)
        self.worker = assignment.worker
        return self._page("submitted", **_described(self.market.type_of(assignment)), framed=True)

    def earnings(self) -> Reply:
        market = self.market
        done = [a for a in market.state.assignments.values() if a.worker == self.worker and a.submitted]
        bonuses = [bonus for bonus in market.state.bonuses if bonus.worker == self.worker]

        def rewards(status: str) -> int:
            return sum(market.type_of(one).reward for one in done if one.status == status)

        return self._page(
            "earnings",
            earned=dollars(rewards("Approved") + sum(bonus.amount for bonus in bonuses)),
            awaited=dollars(rewards("Submitted")),
            assignments=[
                _described(market.type_of(one)) | {"status": one.status, "feedback": one.feedback}
                for one in reversed(done)
            ],
            bonuses=[
                {"amount": dollars(bonus.amount), "reason": bonus.reason} for bonus in reversed(bonuses)
            ],
        )

    def save_profile(self) -> Reply:
        country, rate, approved = map(self._field, ("country", "approval_rate", "approved"))
        if not re.fullmatch(r"[A-Za-z]{2} (100|[0-9]{1,2}) [0-9]{1,7}", f"{country} {rate} {approved}"):
            raise Refusal("Give a two-letter country, an approval rate up to 100 and a number of HITs.")
        self.market.state.workers[self.worker] = Worker(
            country.upper(),
            int(rate),
            int(approved),
            "masters" in self.fields,
            "adult_content" in self.fields,
        )
        return self._redirect("/")

    def _field(self, name: str) -> str:
        return self.fields.get(name, [""])[0].strip()

    def _named_worker(self) -> str:
        worker = self._field("worker").upper() or FIRST_WORKER
        if not re.fullmatch("A[A-Z0-9]{1,63}", worker):
            raise Refusal("A worker ID starts with A, followed by up to 63 letters and digits.")
        return worker

    def _redirect(self, path: str) -> Reply:
        return Reply(303, {"Location": f"{path}?worker={self.worker}"})

    def _page(self, name: str, status: int = 200, **values: Any) -> Reply:
        from django.template import Context

        context = Context({"worker": self.worker, "page": name, **values}, use_l10n=False, use_tz=False)
        return Reply(status, PAGE_HEADERS, _templates().get_template(f"{name}.html").render(context).encode())


def _described(hit_type: HitType) -> dict[str, Any]:
    return {
        "title": hit_type.title,
        "description": hit_type.description,
        "reward": dollars(hit_type.reward),
        "minutes": -(-hit_type.seconds_allowed // 60),
    }


@cache
def _templates() -> Any:
    """Django's template language alone, which needs no settings."""
    from django.template import Engine

    return Engine(dirs=[str(HERE / "templates")])


def _static_file(name: str) -> Reply | None:
    if re.fullmatch(r"[a-z]{1,20}\.(css|js|svg)", name):
        for folder in STATIC_FOLDERS:
            if (folder / name).is_file():
                content_type = CONTENT_TYPES[name.partition(".")[2]]
                return Reply(200, {"Content-Type": content_type}, (folder / name).read_bytes())
    return None
