"""Finding the annotator that an answer's row names."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from annotation_app.domain import people
from annotation_app.domain.importing.staging import Staging
from annotation_app.models import Annotator


class Person(NamedTuple):
    id: int
    simulated: bool
    name: str


class Roster:
    """By name or pseudonym, or else by the name in another letter case."""

    def __init__(self, staging: Staging) -> None:
        self.staging = staging
        self.annotators = Annotator.objects.filter(study_id=staging.study_id)
        self.met: dict[str, Person] = {}
        self.first_spellings: dict[int, str] = {}
        """How this import first named each annotator."""

    @cached_property
    def _known(self) -> dict[str, Person]:
        rows = self.annotators.values_list("id", "simulated", "name", "pseudonym")
        return {spelling: Person(*row[:3]) for row in rows for spelling in row[2:]}

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {name.casefold(): name for name in self._known}

    def find(self, name: str) -> Person | None:
        alias = people.pseudonym(self.staging.run.study, name)
        known = self._known
        return known.get(name) or known.get(alias) or known.get(self._folded.get(name.casefold(), ""))

    def meet(self, simulated_by_name: Mapping[str, bool]) -> None:
        """Put these names in `met`, adding those who are new to the study."""
        names = [name for name in simulated_by_name if name not in self.met]
        strangers: dict[str, str] = {}
        for name in names:
            if not self.find(name):
                strangers.setdefault(name.casefold(), name)
        if strangers:
            self._add({name: simulated_by_name[name] for name in strangers.values()})
        for name in names:
            person = self.find(name)
            assert person
            self.met[name] = person
            self.first_spellings.setdefault(person.id, name)
            self.staging.counts["respelt"] += name not in self._known and name.casefold() in self._folded

    def _add(self, simulated_by_name: Mapping[str, bool]) -> None:
        study, epoch = self.staging.run.study, self.staging.epoch
        aliases = {people.pseudonym(study, name): name for name in simulated_by_name}
        newcomers = [
            Annotator(study=study, epoch=epoch, name=name, pseudonym=alias, simulated=simulated_by_name[name])
            for alias, name in aliases.items()
        ]
        with self.staging.run.writing():  # One of them may have been invited just now.
            Annotator.objects.bulk_create(newcomers, ignore_conflicts=True)
        added = self.annotators.filter(pseudonym__in=aliases)
        for annotator_id, simulated, alias in added.values_list("id", "simulated", "pseudonym"):
            name = aliases[alias]
            self._known[name] = self._known[alias] = Person(annotator_id, simulated, name)
            self._folded[name.casefold()] = name
