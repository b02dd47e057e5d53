from typing import Any

from django import forms


class CopyForm(forms.Form):
    copy_slug = forms.CharField(label="Short name of the copy", max_length=60)
    changes = forms.JSONField(required=False, widget=forms.HiddenInput)

    def clean_changes(self) -> dict[str, Any]:
        changes = self.cleaned_data["changes"] or {}
        if not isinstance(changes, dict):
            raise forms.ValidationError("The changes are not a table of settings.")
        return changes
