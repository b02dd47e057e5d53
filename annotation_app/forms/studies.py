from collections.abc import Iterable
from typing import Any

from django import forms

from annotation_app.domain import people, studies
from annotation_app.models import Study, User


class StudyForm(forms.Form):
    """What every study has. The domain saves it, so this only borrows the model's fields."""

    def __init__(self, *args: Any, study: Study | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = [
            "title",
            *([] if study else ["slug"]),
            *(name for name in studies.OPTIONS if name not in ("title", *studies.QUALITY_OPTIONS)),
        ]
        self.fields = forms.fields_for_model(Study, names)
        self.fields["instructions"].widget.attrs["rows"] = 9
        self.fields["redundancy"].widget.attrs["min"] = 1
        if study:
            self.initial = {name: getattr(study, name) for name in names}
            self.initial["lease_minutes"] = f"{study.lease_minutes:g}"

    def offer_references(self, references: Iterable[Study], *, required: bool) -> None:
        choices = [(study.slug, study.title) for study in references]
        self.fields["reference"] = forms.ChoiceField(
            label="Reference study",
            choices=choices if required else [*choices, ("", "None")],
            required=required,
            help_text="Its gold instances are what labels are inferred from. It cannot be changed later.",
        )


class QualityForm(forms.Form):
    def __init__(self, data: Any, study: Study) -> None:
        super().__init__(data, initial={name: getattr(study, name) for name in studies.QUALITY_OPTIONS})
        self.fields = forms.fields_for_model(Study, list(studies.QUALITY_OPTIONS))
        self.fields["consent"].widget.attrs["rows"] = 6


class ConfigForm(forms.Form):
    config = forms.FileField(
        label="Settings file",
        required=False,
        help_text="A TOML file. What it sets replaces what is typed on this page.",
        widget=forms.FileInput({"accept": ".toml"}),
    )

    def settings(self) -> dict[str, Any]:
        file = self.cleaned_data["config"]
        return studies.read_config(file.name, file.read(studies.LARGEST_CONFIG + 1)) if file else {}


class LeadsForm(forms.Form):
    leads = forms.ModelMultipleChoiceField(
        User.objects.filter(is_active=True, is_superuser=False),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Admins see every study.",
    )


class InviteForm(forms.Form):
    names = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One on each line. Only leads see names; exports use pseudonyms.",
    )
    count = forms.IntegerField(
        label="Or a number of unnamed links",
        required=False,
        min_value=1,
        max_value=people.MOST_INVITED_AT_ONCE,
    )
