"""Bayesian Dawid-Skene, and EBCC (Li, Rubinstein and Cohn 2019), by variational Bayes.

Each annotator has a confusion matrix. EBCC splits each class into hidden subtypes with a confusion row
each, so that people can err together.
"""

import numpy as np

from agreement.aggregation.candidates import Candidates, settle
from agreement.aggregation.confusion_entries import ConfusionEntries
from agreement.grouping import Floats, Ints

DIAGONAL_PRIOR = 4.0
SUBTYPES = 10
SUBTYPE_PRIOR = 0.1 / SUBTYPES
RESTARTS = 5
ROUNDS = 50
EBCC_ROUNDS = 200


def dawid_skene(candidates: Candidates) -> Floats:
    model = _Model(candidates)
    return settle(
        lambda belief: candidates.normalise(model.log_odds(belief)), candidates.vote_shares(), ROUNDS
    )


def ebcc(candidates: Candidates) -> Floats:
    from scipy.special import digamma, entr, gammaln

    model = _Model(candidates)

    def update(belief: Floats) -> Floats:
        subtypes = SUBTYPE_PRIOR + model.by_class @ belief
        within_class = digamma(subtypes) - digamma(subtypes.sum(axis=1, keepdims=True))
        log_odds = model.log_odds(belief) + within_class[candidates.label]
        top = log_odds.max(axis=1)
        odds = np.exp(log_odds - top[:, None])
        total = odds.sum(axis=1)
        return odds * (candidates.normalise(top + np.log(total)) / total)[:, None]

    def evidence(belief: Floats) -> float:
        subtypes = SUBTYPE_PRIOR + model.by_class @ belief
        dirichlets = gammaln(subtypes).sum() - gammaln(subtypes.sum(axis=1)).sum()
        return model.log_betas(belief) + dirichlets + entr(belief).sum()

    def start(seed: int) -> Floats:
        # All of an item's candidates get the same split, so that no label's name or place can matter.
        split = np.random.default_rng(seed).dirichlet(np.ones(SUBTYPES), candidates.width.size)
        return candidates.vote_shares()[:, None] * split[candidates.item]

    fits = (settle(update, start(seed), EBCC_ROUNDS) for seed in range(RESTARTS))
    return max(fits, key=evidence).sum(axis=1)


class _Model:
    """Dirichlet posteriors for class shares and confusion rows. EBCC's beliefs have subtype columns."""

    def __init__(self, candidates: Candidates) -> None:
        from scipy import sparse

        def adding(to: Ints, source: Ints, shape: tuple[int, int]) -> sparse.csc_array:
            return sparse.csc_array((np.ones(to.size), (to, source)), shape)

        entries = ConfusionEntries(candidates, np.arange(len(candidates.ratings)))
        classes, size, self.row = len(candidates.classes), candidates.label.size, entries.row
        self.by_entry = adding(entries.entry, entries.candidate, (self.row.size, size))
        self.by_candidate = self.by_entry.T
        self.by_row = adding(self.row, np.arange(self.row.size), (entries.annotator.size, self.row.size))
        self.by_class = adding(candidates.label, np.arange(size), (classes, size))
        self.label = candidates.label
        # With many labels, 4 against 1 for each other label would say that people are nearly always wrong.
        diagonal = max(DIAGONAL_PRIOR, classes - 1)
        self.entry_prior, self.row_prior = np.where(entries.on_diagonal, diagonal, 1), diagonal + classes - 1
        self.class_prior = self.by_class @ candidates.vote_shares()

    def log_odds(self, belief: Floats) -> Floats:
        from scipy.special import digamma

        classes, entries, rows = self._posterior(belief)
        answers = self.by_candidate @ (digamma(entries) - digamma(rows)[self.row])
        return (answers.T + digamma(classes).take(self.label)).T

    def log_betas(self, belief: Floats) -> float:
        """These distributions' part of the evidence bound, up to a constant."""
        from scipy.special import gammaln

        classes, entries, rows = self._posterior(belief)
        return gammaln(classes).sum() + gammaln(entries).sum() - gammaln(rows).sum()

    def _posterior(self, belief: Floats) -> tuple[Floats, Floats, Floats]:
        counts = self.by_entry @ belief
        by_class = (self.by_class @ belief).reshape(self.class_prior.size, -1).sum(axis=1)
        # A class whose only votes gold overrules would otherwise have no mass at all.
        classes = np.maximum(self.class_prior + by_class, 1e-9)
        return classes, (counts.T + self.entry_prior).T, self.by_row @ counts + self.row_prior
