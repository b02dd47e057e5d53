"""A small study for each task, from the files in the task's folder."""

from annotation_app.domain import importing, people, studies
from annotation_app.models import Annotator, Study
from proxy_tasks.registry import task_types

GUEST = "Demo annotator"


def load_demo() -> list[Annotator]:
    """Create the demo studies that are missing, and return the guest annotator of each."""
    guests = []
    for name, task in task_types().items():
        config = task.folder() / "demo.toml"
        if not config.exists():
            continue
        slug = f"demo-{name}"
        study = Study.objects.filter(slug=slug, task=name).first()
        study = study or studies.create_study(
            slug, name, studies.read_config(config.name, config.read_bytes())
        )
        guest = study.annotator_set.filter(name=GUEST).first()
        if not guest:  # Invited last, so a start that was interrupted is finished by the next.
            importing.import_files(study, "items", [task.folder() / "items.csv"])
            importing.import_files(study, "answers", [task.folder() / "simulated_answers.csv"])
            (guest,) = people.invite(study, [GUEST])
        guests.append(guest)
    return [guest for guest in guests if guest.nonce]
