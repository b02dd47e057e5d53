import io

import numpy as np
import pytest
from scipy.stats import pearsonr
from sklearn import metrics as theirs

from proxy_tasks.learning import metrics, predicting, reporting, resources
from proxy_tasks.learning.datasets import Example, prepare
from proxy_tasks.learning.encoder import Passage, is_available, load_encoder
from proxy_tasks.learning.resources import Resources
from proxy_tasks.learning.samples import NO_LABEL, Target
from proxy_tasks.learning.shared_models import BagOfWords, Baseline
from proxy_tasks.situations.clauses import Clause, clause_rows
from proxy_tasks.situations.models import ClauseEncoder, FeatureCrf, MaximumEntropy
from proxy_tasks.situations.scheme import TYPE
from proxy_tasks.situations.stretches import passages
from proxy_tasks.situations.task import Situations
from tests.needs import need
from tests.prepositions.written_instances import SMALL_ENCODER

LABELS = Target("label", labels=["a", "b", "c", "d"])


def test_the_figures_are_those_of_scikit_learn_and_scipy():
    random = np.random.default_rng(0)
    gold, predicted = random.integers(NO_LABEL, 3, 200), random.random((200, 4)) * [1, 1, 1, 0]
    pair = gold[gold >= 0], predicted.argmax(axis=1)[gold >= 0]
    assert metrics.figures(LABELS, gold, predicted) == pytest.approx(
        {"accuracy": theirs.accuracy_score(*pair), "macro_f1": theirs.f1_score(*pair, average="macro")}
    )
    ours = [list(one.values()) for one in metrics.by_label(LABELS, gold, predicted)["per_label"].values()]
    assert np.transpose(ours) == pytest.approx(np.array(theirs.precision_recall_fscore_support(*pair)))
    scores, guesses = np.array([0, 1, 5, np.nan]), np.array([1.0, 1, 4, 9])
    assert metrics.figures(Target("score", True), scores, guesses) == pytest.approx(
        {"pearson": pearsonr(scores[:3], guesses[:3])[0], "r1": 1 - 2 / 5}
    )


def test_an_interval_widens_when_errors_come_by_the_document():
    gold, predicted = np.zeros(1000, int), np.eye(4)[np.arange(1000) // 500]
    alone, together = (metrics.intervals(LABELS, gold, predicted, np.arange(1000) // n) for n in (1, 50))
    assert alone["accuracy"] == pytest.approx([0.469, 0.531], abs=0.01)
    assert together["accuracy"] == pytest.approx([0.3, 0.7], abs=0.051)


def test_cross_validation_cannot_learn_a_document_from_itself():
    examples = [
        Example({"id": n, "text": f"topic{n % 20} n{n}", "Doc ID": n % 20}, {"label": "ab"[n % 2]})
        for n in range(200)
    ]
    trial = prepare(BagOfWords(), [LABELS], examples, Resources())
    assert sorted(trial.held_out) == list(range(200))
    assert trial.score(BagOfWords())["label"]["accuracy"] <= 0.5


def test_a_question_with_too_little_gold_does_not_stop_the_others():
    examples = [
        Example({"id": n, "text": f"n{n}"}, {"label": "a", "rare": 1.0 if n < 2 else None}) for n in range(10)
    ]
    for model in (Baseline(), BagOfWords()):
        report = reporting.train(model, [LABELS, Target("rare", True)], examples, Resources()).report
        assert {name: found["accuracy"] for name, found in report["test"].items()} == {"label": 1}


def clauses(documents):
    """Examples from lists of texts with their types."""
    rows = [(f"d{n}", text, gold) for n, document in enumerate(documents) for text, gold in document]
    items = clause_rows(Clause(str(n), name, text) for n, (name, text, _) in enumerate(rows))
    return [
        Example(item.cells | {"genre": f"genre{int(name[1:]) // 2 % 2}"}, {TYPE: gold})
        for item, (name, _, gold) in zip(items, rows, strict=True)
    ]


RUNS = [
    [
        ("Owls hunt at night.", "GENERIC_SENTENCE"),
        ("They are quiet.", "GENERIC_SENTENCE"),
        ("Hm.", "undecided"),
    ],
    [("My keys are lost.", "STATE"), ("They are quiet.", "STATE"), ("Well.", None)],
]


def test_the_crf_uses_the_neighbours_that_maximum_entropy_cannot(monkeypatch):
    monkeypatch.setenv("SLUICE_SPACY_MODEL", "none")
    monkeypatch.setattr("proxy_tasks.learning.encoder.is_available", lambda: False)
    examples, targets = clauses(RUNS * 20), Situations().targets()
    crf = reporting.train(FeatureCrf(), targets, examples, Resources()).report
    alone = reporting.train(MaximumEntropy(), targets, examples, Resources(), quick=True).report
    assert (crf["test"][TYPE]["items"], crf["test"][TYPE]["accuracy"]) == (80, 1)
    assert alone["test"][TYPE]["accuracy"] <= 0.75
    assert [len(table["rows"]) for table in crf["tables"]] == [13, 2, 2]


def test_a_stretch_marks_each_clause_and_keeps_to_its_document():
    examples = clauses(
        [[(f"Clause {d}-{n} is here{'.' * (n % 3 == 0)}", None) for n in range(90)] for d in "xy"]
    )
    found = passages(one.cells for one in examples)
    assert [text[slice(*spans[0])] for text, spans in found] == [one.cells["text"] for one in examples]
    assert not any("x-" in text and "y-" in text for text, _ in found)
    assert len({text for text, _ in found}) < 10


def test_stopping_below_the_top_layer_changes_no_vector():
    need(is_available(), "the models extra")
    encoder, passage = load_encoder(SMALL_ENCODER), Passage("Owls hunt.", [(0, 4)])
    middle, top, both = (encoder.span_vectors([passage], depths) for depths in ([0.5], [1], [0.5, 1]))
    assert (middle + top) / 2 == pytest.approx(both, abs=1e-5)


def test_the_encoder_model_learns_is_stored_and_reads_each_text_once(tmp_path, monkeypatch):
    need(is_available(), "the models extra")
    model, examples = ClauseEncoder(), clauses(RUNS * 5)
    given = Resources(encoder=SMALL_ENCODER, cache_file=tmp_path / "cache")
    targets, weights, report = reporting.train(model, Situations().targets(), examples, given, quick=True)
    assert report["test"][TYPE]["accuracy"] == 1

    monkeypatch.delattr(resources, "load_encoder")
    predicting.save(weights, stored := io.BytesIO())
    stored.seek(0)
    found = predicting.predict(
        model, targets, predicting.load(stored), [one.cells for one in examples], given
    )
    assert [one.values[TYPE] for one in found][1:5:3] == ["GENERIC_SENTENCE", "STATE"]
