"""Forms built from the fields of a task or a question, so that a new task needs none of its own."""

from collections.abc import Mapping
from typing import Any, get_args

import msgspec
from django import forms
from django.http import QueryDict
from msgspec import inspect

from proxy_tasks.questions import AnyQuestion, Question

KINDS: dict[str, type[Question]] = {kind.__struct_config__.tag: kind for kind in get_args(AnyQuestion)}
SEPARATOR = " | "
OPTION_PARTS = ("value", "label", "hint")


class LinesField(forms.CharField):
    """A structure as lines of text. They cannot express all that a settings file can."""

    def has_changed(self, initial: Any, data: Any) -> bool:
        return str(self.prepare_value(initial)).strip().splitlines() != str(data).strip().splitlines()


class OptionsField(LinesField):
    """A line for each option: its value and, if wanted, its wording and a hint."""

    widget = forms.Textarea(attrs={"rows": 4})

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        parts = ([o] if isinstance(o, str) else [o.get(part, "") for part in OPTION_PARTS] for o in value)
        return "\n".join(
            SEPARATOR.join(line).removesuffix(SEPARATOR).removesuffix(SEPARATOR) for line in parts
        )

    def clean(self, value: Any) -> list[Any]:
        lines = [line for line in super().clean(value).splitlines() if line.strip()]
        split = ([part.strip() for part in line.split(SEPARATOR, 2)] for line in lines)
        return [dict(zip(OPTION_PARTS, parts, strict=False)) if parts[1:] else parts[0] for parts in split]


class ListsField(LinesField):
    """A line for each list: its name, a colon, and its members with commas between."""

    widget = forms.Textarea(attrs={"rows": 8})

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return "\n".join(f"{name}: {', '.join(members)}" for name, members in sorted(value.items()))

    def clean(self, value: Any) -> dict[str, list[str]]:
        lists: dict[str, list[str]] = {}
        for line in filter(str.strip, super().clean(value).splitlines()):
            name, colon, members = line.partition(":")
            if not colon:
                raise forms.ValidationError(f"“{line}” has no colon.")
            lists.setdefault(name.strip(), []).extend(filter(None, map(str.strip, members.split(","))))
        return lists


def _unwrap(field: inspect.Field) -> tuple[inspect.Type, dict[str, Any]]:
    if isinstance(field.type, inspect.Metadata):
        return field.type.type, field.type.extra_json_schema or {}
    return field.type, {}


def _lists_questions(kind: inspect.Type) -> bool:
    members = getattr(getattr(kind, "item_type", None), "types", ())
    return any(
        isinstance(member, inspect.StructType) and issubclass(member.cls, Question) for member in members
    )


def _form_field(field: inspect.Field) -> forms.Field | None:
    """None for a setting without a title, which only a settings file can give."""
    kind, about = _unwrap(field)
    if "title" not in about:
        return None
    common = {"label": about["title"], "help_text": about.get("description", "")}
    if field.default is not msgspec.NODEFAULT:
        common["initial"] = field.default
    match kind:
        case inspect.BoolType():
            return forms.BooleanField(required=False, **common)
        case inspect.IntType():
            return forms.IntegerField(min_value=kind.ge, max_value=kind.le, **common)
        case inspect.FloatType():
            return forms.FloatField(min_value=kind.ge, max_value=kind.le, **common)
        case inspect.LiteralType():
            return forms.ChoiceField(choices=[(value, value) for value in kind.values], **common)
        case inspect.StrType():
            required = field.required or bool(kind.min_length)
            widget = forms.TextInput(
                {"pattern": kind.pattern.strip("^").removesuffix(r"\Z")} if kind.pattern else {}
            )
            return forms.CharField(required=required, max_length=kind.max_length, widget=widget, **common)
        case inspect.DictType():
            return ListsField(required=field.required, **common)
        case inspect.ListType(item_type=inspect.StrType()):
            return OptionsField(required=field.required, **common)
        case inspect.ListType():
            common["help_text"] += " To word one differently for annotators, write: value | wording | hint"
            return OptionsField(**common)
    return None


class StructForm(forms.Form):
    """A Struct's settings. A list of questions becomes a form for each, which the page adds and removes."""

    def __init__(
        self,
        struct: type[msgspec.Struct],
        data: QueryDict | None = None,
        stored: Mapping[str, Any] | None = None,
        prefix: str = "task",
    ) -> None:
        super().__init__(data, initial=dict(stored or {}), prefix=prefix)
        self.struct = struct
        self.questions_setting = ""
        self.questions: list[StructForm] = []
        info = inspect.type_info(struct)
        assert isinstance(info, inspect.StructType)
        self.kind = info.tag
        for field in info.fields:
            if _lists_questions(_unwrap(field)[0]):
                self.questions_setting = field.encode_name
            elif form_field := _form_field(field):
                self.fields[field.encode_name] = form_field
        if self.kind:
            self.order_fields(["prompt", "name", *(n for n in self.fields if n not in ("hint", "required"))])
        if self.questions_setting:
            self.questions = self._question_forms(data)

    def _question_forms(self, data: QueryDict | None) -> list["StructForm"]:
        stored = {f"q{n}": one for n, one in enumerate(self.initial.get(self.questions_setting, []))}
        if data is None:
            listed = [(prefix, question["kind"]) for prefix, question in stored.items()]
        else:
            listed = [entry.partition(":")[::2] for entry in data.getlist("question")]
        return [
            StructForm(KINDS[kind], data, stored.get(prefix), prefix)
            for prefix, kind in listed
            if kind in KINDS
        ]

    @property
    def title(self) -> str:
        return str(getattr(self.struct, "title", ""))

    def blank_questions(self) -> list["StructForm"]:
        return [StructForm(kind, prefix="__new__") for kind in KINDS.values()]

    def is_valid(self) -> bool:
        return all([super().is_valid(), *(question.is_valid() for question in self.questions)])

    def settings(self) -> dict[str, Any]:
        untouched = {name: value for name, value in self.initial.items() if name not in self.changed_data}
        settings = {**self.cleaned_data, **untouched}
        if self.questions_setting:
            settings[self.questions_setting] = [
                {**form.settings(), "kind": form.kind} for form in self.questions
            ]
        return settings
