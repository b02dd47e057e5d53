"""A small study for each task, from the files in the task's folder."""

from django.conf import settings

from annotation_app.domain import importing, people, results, studies
from annotation_app.models import Annotator, Study
from proxy_tasks.registry import task_type, task_types
from proxy_tasks.task import Task

GUEST = "Demo annotator"


def load_demo() -> list[Annotator]:
    """Create the demo studies that are missing, and return the guests who have a working link."""
    guests = [load_study(task) for task in task_types().values() if (task.folder() / "demo.toml").exists()]
    return [guest for guest in guests if guest.nonce]


def guest_links() -> list[tuple[Study, str]]:
    """Each demo study with its guest's link. On a site that others can reach there are none to show."""
    slugs = [f"demo-{name}" for name in task_types()]
    guests = (
        Annotator.objects.filter(study__slug__in=slugs, name=GUEST).exclude(nonce="").select_related("study")
    )
    in_order = sorted(guests, key=lambda guest: slugs.index(guest.study.slug))
    return [] if settings.PUBLIC_URL else [(guest.study, people.link(guest)) for guest in in_order]


def load_study(task: type[Task]) -> Annotator:
    if task.reference_task:
        load_study(task_type(task.reference_task))
    slug, folder = f"demo-{task.name}", task.folder()
    config = studies.read_config("demo.toml", (folder / "demo.toml").read_bytes())
    study = Study.objects.filter(slug=slug, task=task.name).first() or studies.create_study(
        slug, task.name, config
    )
    guest = study.annotator_set.filter(name=GUEST).first()
    if not guest:  # Invited last, so that a start that was interrupted is finished by the next.
        importing.import_files(study, "items", [folder / "items.csv"])
        importing.import_files(study, "answers", [folder / "simulated_answers.csv"])
        results.settled(study)
        (guest,) = people.invite(study, [GUEST])
    return guest
