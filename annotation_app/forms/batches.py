from decimal import Decimal
from typing import Any

from django import forms
from django.http import QueryDict

from annotation_app.domain import batches, money
from annotation_app.forms.settings import StructForm
from annotation_app.recruiters.base import Marketplace, Recruiter
from proxy_tasks.errors import InputError


class MoneyField(forms.DecimalField):
    """Typed in dollars or pounds, with a point or a comma, and cleaned to cents."""

    widget = forms.TextInput({"inputmode": "decimal", "autocomplete": "off"})

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=Decimal("0.01"), decimal_places=2, max_digits=12, **options)

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {}

    def prepare_value(self, value: Any) -> Any:
        return money.to_decimal(value) if isinstance(value, int) else value

    def clean(self, value: Any) -> int:
        typed = str(value or "").strip().strip("".join(money.SYMBOLS.values()))
        if "," in typed[:-3] or (typed.count(",") and "." in typed):
            raise forms.ValidationError("Leave out the thousands separator.")
        return money.to_cents(super().clean(typed.replace(",", ".")))


def cents(typed: Any, what: str) -> int:
    try:
        return MoneyField().clean(typed)
    except forms.ValidationError as error:
        raise InputError(f"{what}: {' '.join(error.messages)}") from None


class PlanForm(forms.Form):
    title = forms.CharField(
        max_length=128, help_text="Workers see this and the description before they begin."
    )
    description = forms.CharField(max_length=2000, widget=forms.Textarea({"rows": 3}))
    items = forms.IntegerField(
        label="Items in an assignment",
        min_value=1,
        max_value=batches.MOST_ITEMS,
        help_text="Practice and checks count among them.",
    )
    minutes = forms.IntegerField(
        label="Minutes it should take",
        min_value=1,
        max_value=batches.MOST_MINUTES,
        help_text="Time yourself in the preview.",
    )
    reward = MoneyField(
        label="Reward for an assignment", help_text="In your account's currency, such as 1.50."
    )
    budget = MoneyField(help_text="The most that this batch can spend, with fees and bonuses.")
    most_arrivals = forms.IntegerField(
        label="Most people to let in", min_value=1, max_value=batches.MOST_ARRIVALS
    )
    approves_finished = forms.BooleanField(
        label="Approve finished work at once",
        required=False,
        help_text="Otherwise each assignment waits for you.",
    )

    def __init__(self, recruiter: Recruiter, data: QueryDict | None, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        paid_only = ["reward", "budget", "approves_finished"]
        for name in ["most_arrivals"] if isinstance(recruiter, Marketplace) else paid_only:
            del self.fields[name]
        self.options = StructForm(recruiter.options_type, data, initial.get("options"), prefix="options")

    def plan(self) -> batches.Plan | None:
        if all([self.is_valid(), self.options.is_valid()]):
            return batches.Plan(**self.cleaned_data, options=self.options.settings())
        return None
