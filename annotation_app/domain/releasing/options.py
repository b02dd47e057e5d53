"""What a lead may choose about a release."""

from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from annotation_app.domain.gold import active_items, item_cells
from annotation_app.models import Study
from proxy_tasks.errors import InputError
from proxy_tasks.learning import splits

LARGEST_SEED, LONGEST_CREDIT, LONGEST_LICENCE = 2**31 - 1, 2000, 200
_NO_NUL = r"^[^\x00]*\Z"


class Options(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    shares: tuple[int, ...] = splits.SHARES
    """Percentages for train, dev and test."""
    seed: Annotated[int, Meta(ge=0, le=LARGEST_SEED)] = 0
    group_by: str = ""
    """Items that are alike in this column share a split. By default, their document or else their text."""
    credit: Annotated[str, Meta(max_length=LONGEST_CREDIT, pattern=_NO_NUL)] = ""
    """Who made whatever was imported."""
    model_made: bool = False
    """A model made some of the imported labels or answers."""
    licence: Annotated[str, Meta(max_length=LONGEST_LICENCE, pattern=_NO_NUL)] = ""

    def grouping(self, study: Study) -> str:
        if self.group_by:
            return self.group_by
        column = splits.document_column(study.item_columns)
        if column == "text":
            return column
        # Another grouping than the last release's would move its test items into train.
        last = (
            study.releases.filter(withdrawn=None).order_by("number").values_list("summary", flat=True).last()
        )
        if last and (last.get("documents_parted") or last["grouped_by"] == column):
            return str(last["grouped_by"])
        return column if _has_several(study, column) else "text"

    def parts_documents(self, study: Study) -> bool:
        """Whether the default goes by text although the items name their document."""
        return not self.group_by and self.grouping(study) != splits.document_column(study.item_columns)


def _has_several(study: Study, column: str) -> bool:
    """A lone document, such as a treebank that marks none, would all land in one split."""
    groups = (splits.group_name(cells, column) for _, cells, _ in item_cells(study))
    first = next(groups, None)
    return first is None or any(group != first for group in groups)


def latest_options(study: Study) -> Options:
    """Those of the last release, which are the defaults for the next."""
    return msgspec.convert(
        study.releases.order_by("number").values_list("options", flat=True).last() or {}, Options
    )


def groupable_columns(study: Study) -> list[str]:
    return ["text", "id", *(column for column in study.item_columns if column != "split")]


def checked_options(study: Study, chosen: Mapping[str, Any]) -> Options:
    try:
        options = msgspec.convert({**msgspec.to_builtins(latest_options(study)), **chosen}, Options)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{error}.") from None
    splits.check_shares(options.shares)
    if options.grouping(study) not in groupable_columns(study):
        listed = ", ".join(groupable_columns(study)[:12])
        raise InputError(
            f"The items have no column “{options.group_by:.60}” to group by. They have {listed}."
        )
    if not options.credit.strip() and active_items(study).exclude(gold={}).exists():
        raise InputError("This study holds imported labels. Give a credit that says who made them.")
    return options
