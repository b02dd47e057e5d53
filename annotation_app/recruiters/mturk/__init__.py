"""Mechanical Turk, and the local sandbox that stands in for it."""

from annotation_app.recruiters.mturk.marketplace import MTurk, Sandbox
from annotation_app.recruiters.mturk.options import MTurkOptions

__all__ = ["MTurk", "MTurkOptions", "Sandbox"]
