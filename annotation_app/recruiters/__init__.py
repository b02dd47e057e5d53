"""The ways of recruiting, in the order that a lead is offered them."""

from annotation_app.recruiters.base import Recruiter
from annotation_app.recruiters.link import Link
from annotation_app.recruiters.mturk import MTurk, Sandbox
from annotation_app.recruiters.prolific import Prolific

RECRUITERS: dict[str, type[Recruiter]] = {kind.name: kind for kind in (Prolific, Link, Sandbox, MTurk)}
