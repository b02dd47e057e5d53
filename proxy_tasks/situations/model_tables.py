"""What each group of features adds to a model of situation types, and how much the genre matters."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from proxy_tasks.analysis import Cell, Share, Table
from proxy_tasks.learning.metrics import Figures
from proxy_tasks.learning.model import Model
from proxy_tasks.learning.trial import Round, Trial
from proxy_tasks.situations.features import GROUPS
from proxy_tasks.situations.scheme import TYPE

MOST_GENRES = 15
FEWEST_IN_A_GENRE = 20
ABLATIONS = {
    "Part of speech and word clusters": ["pos", "clusters"],
    "Main verb, main referent and clause": ["verb", "referent", "clause"],
    **{f"Only {title}": [group] for group, title in GROUPS.items()},
    **{f"All but {title}": [one for one in GROUPS if one != group] for group, title in GROUPS.items()},
}


def genres(trial: Trial, refitted: Model | None = None) -> Iterator[Table]:
    """The largest genres. A model that is quick enough is `refitted` on each alone, and without each."""
    genre = np.array([str(cells.get("genre") or "") for cells in trial.sample.items], object)
    held_out = genre[trial.held_out]
    scored = held_out[trial.sample.targets[0].known(trial.sample.gold[TYPE][trial.held_out])]
    sizes = dict(zip(*np.unique(scored[scored != ""], return_counts=True), strict=True))
    largest = sorted(sizes, key=lambda name: -sizes[name])[:MOST_GENRES]
    names = [name for name in largest if sizes[name] >= FEWEST_IN_A_GENRE]
    if len(names) < 2:
        return
    figures = {name: _shares(trial.figures(trial.predictions, held_out == name)) for name in names}
    rows: list[list[Cell]] = [[name, int(sizes[name]), *figures[name]] for name in names]
    yield Table("By genre", ["Genre", "Clauses", "Accuracy", "Macro F1"], rows)
    if refitted:
        rows = []
        for name in names:
            own = genre == name
            accuracies = [_accuracy(trial, refitted, learned, own) for learned in (own, ~own)]
            rows.append([name, *accuracies, figures[name][0]])
        columns = ["Genre", "Its own genre", "The other genres", "All genres"]
        yield Table(
            "Across genres", columns, rows, "Accuracy in each genre, by what the model was trained on."
        )


def _accuracy(trial: Trial, model: Model, learned: np.ndarray, scored: np.ndarray) -> Cell:
    rounds = [
        Round(train[learned[train]], dev[learned[dev]], held_out[scored[held_out]])
        for train, dev, held_out in trial.rounds
        if scored[held_out].any()
    ]
    if not all(trial.can_learn(one.train) for one in rounds):
        return None
    return _shares(replace(trial, rounds=rounds).score(model))[0]


def _shares(figures: Mapping[str, Figures]) -> list[Cell]:
    return [None if value is None else Share(value) for value in figures[TYPE].values()]
