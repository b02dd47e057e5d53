from typing import Any

from django import forms

from annotation_app.domain.releasing import options
from annotation_app.models import Study
from proxy_tasks.learning.splits import SPLITS

GROUPINGS = {"text": "text", "id": "id (each item on its own)"}


class ReleaseForm(forms.Form):
    credit = forms.CharField(
        label="Credit for imported material",
        required=False,
        max_length=options.LONGEST_CREDIT,
        widget=forms.Textarea({"rows": 2}),
        help_text="Who made the texts, and any labels or answers that you imported. It goes on the card.",
    )
    model_made = forms.BooleanField(
        label="A model made some of the imported labels or answers", required=False
    )
    licence = forms.CharField(
        required=False, max_length=options.LONGEST_LICENCE, help_text="Such as CC BY 4.0."
    )
    train = forms.IntegerField(label="Train, %", min_value=0, max_value=100)
    dev = forms.IntegerField(label="Dev, %", min_value=0, max_value=100)
    test = forms.IntegerField(label="Test, %", min_value=0, max_value=100)
    seed = forms.IntegerField(min_value=0, max_value=options.LARGEST_SEED)
    group_by = forms.ChoiceField(
        label="Keep together the items with the same",
        help_text="Imported splits are always kept. With the same settings, so are the last release's.",
    )

    def __init__(self, study: Study, data: Any) -> None:
        latest = options.latest_options(study)
        initial = {name: getattr(latest, name) for name in latest.__struct_fields__}
        initial |= dict(zip(SPLITS, latest.shares, strict=True)) | {"group_by": latest.grouping(study)}
        super().__init__(data, initial=initial)
        self.fields["group_by"].choices = [  # type: ignore[attr-defined]
            (column, GROUPINGS.get(column, column)) for column in options.groupable_columns(study)
        ]
        self.default_grouping = options.Options().grouping(study)

    def chosen(self) -> dict[str, Any]:
        values = dict(self.cleaned_data)
        if values["group_by"] == self.default_grouping:  # So that documents imported later are kept whole.
            values["group_by"] = ""
        shares = [values.pop(name) for name in SPLITS]
        return values | {"shares": shares}
