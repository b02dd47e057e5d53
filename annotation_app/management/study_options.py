"""The options that `create_study` and `update_study` share."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation_app.domain import studies
from annotation_app.models import Study
from proxy_tasks.errors import InputError


def add_study_options(parser: CommandParser) -> None:
    parser.add_argument("--title")
    parser.add_argument("--redundancy", type=int, metavar="N", help="answers for each item (3 by default)")
    parser.add_argument(
        "--most-answers",
        type=int,
        metavar="N",
        help="give items in doubt more answers, up to N (0 for never)",
    )
    parser.add_argument("--order", choices=Study.Order.values)
    parser.add_argument("--labels", metavar="A,B,C", help="a choice task's labels")
    parser.add_argument("--reference", metavar="SLUG", help="the study whose gold it learns from")
    parser.add_argument("--config", type=Path, metavar="FILE.toml", help="any settings; options override it")


def read_study_options(options: dict[str, Any]) -> dict[str, Any]:
    config = {}
    if path := options["config"]:
        try:
            config = studies.read_config(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from None
    config |= {
        name: options[name]
        for name in ("title", "redundancy", "most_answers", "order", "reference")
        if options[name] is not None
    }
    if options["labels"] is not None:
        config["labels"] = [label.strip() for label in options["labels"].split(",") if label.strip()]
    return config
