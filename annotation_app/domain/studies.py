"""Creating and changing studies."""

import tomllib
from collections.abc import Mapping, Sequence
from itertools import chain, count
from typing import Annotated, Any

import msgspec
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import Truncator

from annotation_app.domain import adaptive, audit, background, guides, meaning, slots
from annotation_app.domain.database import writing
from annotation_app.domain.tasks import task_of
from annotation_app.models import Queue, Study, User
from proxy_tasks.errors import InputError
from proxy_tasks.registry import configure, task_type

OPTIONS: dict[str, Any] = {
    "title": str,
    "instructions": str,
    "redundancy": int,
    "most_answers": int | None,
    "order": str,
    "lease_minutes": Annotated[float, msgspec.Meta(gt=0)],
    "consent": str,
    "pass_mark": int,
    "check_every": int,
}
"""What every study has. Any other name in a configuration is a setting of its task."""
QUALITY_OPTIONS = ("consent", "pass_mark", "check_every")
LARGEST_CONFIG = 2**20
LONGEST_AUDITED = 2000


def visible_to(user: User) -> QuerySet[Study]:
    return Study.objects.all() if user.is_superuser else user.studies.all()


def find_study(slug: str) -> Study:
    try:
        return Study.objects.get(slug=slug)
    except Study.DoesNotExist:
        raise InputError(f"There is no study called “{slug}”. Make one with create_study.") from None


def find_settled_study(slug: str) -> Study:
    """The study once the imports that were queued for it have run."""
    background.finish_lane(find_study(slug).id, background.IMPORT.lane)
    return find_study(slug)


def read_config(name: str, content: bytes) -> dict[str, Any]:
    if len(content) > LARGEST_CONFIG:
        raise InputError(f"{name} is larger than a settings file can be (1 MB).")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not a TOML file in UTF-8: {error}") from None


def create_study(
    slug: str, task: str, config: Mapping[str, Any], leads: Sequence[User] = (), source: Study | None = None
) -> Study:
    """`config` may also name a `reference` study, which is fixed from then on."""
    config = dict(config)
    reference = _find_reference(task, config.pop("reference", None))
    study = Study(
        slug=slug,
        task=task,
        title=slug,
        reference=reference,
        source=source,
        instructions=task_type(task).default_instructions(),
    )
    with writing():
        if Study.objects.filter(slug__iexact=slug).exists():
            raise InputError(f"There is already a study called “{slug}”.")
        _apply(study, config)
        study.save()
        study.leads.set(leads)
        Queue.objects.create(study=study)
    return study


def configuration(study: Study) -> dict[str, Any]:
    """What would create a study like this one, but for its reference."""
    return {name: getattr(study, name) for name in OPTIONS} | msgspec.to_builtins(task_of(study))


def free_slug(stem: str) -> str:
    slugs = chain([stem], (f"{stem[:55]}-{number}" for number in count(2)))
    return next(slug for slug in slugs if not Study.objects.filter(slug__iexact=slug).exists())


def update_study(study: Study, config: Mapping[str, Any], *, by: User | None = None) -> None:
    with slots.locked(study.id, changes=True):
        study = Study.objects.get(id=study.id)  # A refused change leaves the caller's copy alone.
        task, wanted = task_of(study), (study.redundancy, study.most_answers)
        config, reference = dict(config), study.reference and study.reference.slug
        if config.pop("reference", reference) != reference:
            raise InputError("A study's reference cannot change. Create a new study instead.")
        before = configuration(study)
        _apply(study, config)
        if (altered := meaning.changed_settings(task, task_of(study))) and has_answers(study):
            raise meaning.WouldChangeMeaning(
                f"This study has answers, and changing its {altered[0].replace('_', ' ')} would change what "
                "they mean. Copy the study instead."
            )
        if changes := _describe_changes(before, configuration(study)):
            audit.record(by, study, "changed settings", changes)
        study.save(update_fields=[*OPTIONS, "settings", "consent_changed"])
        if study.pass_mark != before["pass_mark"]:
            guides.judge_again(study)
        if (study.redundancy, study.most_answers) != wanted:
            background.enqueue(study, background.RECOUNT)


def set_leads(by: User, study: Study, leads: Sequence[User]) -> None:
    """A lead cannot remove themselves, which would shut them out."""

    def names() -> str:
        return ", ".join(sorted(study.leads.values_list("username", flat=True))) or "nobody"

    with writing():
        before = names()
        study.leads.set(leads if by.is_superuser else [*leads, by])
        if names() != before:
            audit.record(by, study, "changed leads", f"{before} → {names()}")


def set_state(study: Study, state: str, *, by: User | None = None) -> None:
    if state not in Study.State.values:
        raise InputError(f"A study is {', '.join(Study.State.values)}; not “{state}”.")
    with slots.locked(study.id):
        study.refresh_from_db()
        if study.state == Study.State.CLOSED:  # Answers that came while it was closed may count now.
            background.enqueue(study, background.RECOUNT)
        if state != study.state:
            audit.record(by, study, "changed state", f"{study.state} → {state}")
        study.state = state
        study.save(update_fields=["state"])


def has_answers(study: Study) -> bool:
    """Or anything else that rests on its questions: known answers, imported gold or decisions."""
    with_gold = study.item_set.exclude(gold={})
    return study.answer_set.exists() or study.decision_set.exists() or with_gold.exists()


def _find_reference(task: str, slug: Any) -> Study | None:
    wanted = task_type(task).reference_task
    if not slug:
        if task_type(task).needs_reference:
            raise InputError(
                f"The {task} task needs a reference: a {wanted} study that holds gold instances."
            )
        return None
    if not wanted:
        raise InputError(f"The {task} task takes no reference study.")
    reference = find_study(str(slug))
    if reference.task != wanted:
        raise InputError(f"The reference must be a {wanted} study, and “{slug}” is a {reference.task} study.")
    return reference


def _describe_changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> str:
    def written(value: Any) -> str:
        # A form sends line breaks as CR LF, and drops the last.
        value = value.replace("\r\n", "\n").strip() if isinstance(value, str) else value
        return msgspec.json.encode(value, order="sorted").decode()

    pairs = {name: (written(before[name]), written(after[name])) for name in after}
    changed = {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
    return "; ".join(
        f"{name}: " + " → ".join(Truncator(one).chars(LONGEST_AUDITED) for one in pair)
        for name, pair in changed.items()
    )


def _apply(study: Study, config: Mapping[str, Any]) -> None:
    settings = {name: value for name, value in config.items() if name not in OPTIONS}
    # Defaults are stored too, so that a later release's wording never changes a running study.
    study.settings = msgspec.to_builtins(configure(study.task, {**study.settings, **settings}))
    consent = study.consent.split()
    for name in OPTIONS.keys() & config.keys():
        try:
            setattr(study, name, msgspec.convert(config[name], OPTIONS[name]))
        except msgspec.ValidationError as error:
            raise InputError(f"{name}: {error}.") from None
    if study.consent.split() != consent:
        study.consent, study.consent_changed = study.consent.strip(), timezone.now()
    study.most_answers = study.most_answers or None  # A settings file has no word for “none”.
    adaptive.check_setting(study)
    try:
        study.full_clean(validate_unique=False)
    except ValidationError as error:
        problems = (f"{name}: {' '.join(messages)}" for name, messages in error.message_dict.items())
        raise InputError(" ".join(problems)) from None
