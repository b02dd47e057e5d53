import io
import pickle

import numpy as np
import pytest

from proxy_tasks.corpora.conllu_files import read_conllu
from proxy_tasks.errors import InputError
from proxy_tasks.learning import kernel_ridge
from proxy_tasks.prepositions.tagger import Tagger, train_tagger
from proxy_tasks.prepositions.targets import target_rows
from tests.prepositions.written_instances import demo_reference, instance, streusle

NEW = [instance("They sang [about] the sea."), instance("Who took [his] scarf?")]


@pytest.fixture(scope="module")
def tagger():
    return train_tagger(*demo_reference(), None)


def likeliest(tagger, instances):
    return [tagger.labels[column] for column in tagger.probabilities(instances).argmax(axis=1)]


def test_the_demo_reference_is_enough_to_tag_plain_cases(tagger):
    assert likeliest(tagger, NEW)[0] == "Topic|Topic"
    assert likeliest(tagger, NEW)[1] in ("Possessor|Possessor", "SocialRel|Gestalt")
    assert tagger.probabilities(NEW).sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert tagger.probabilities([]).shape == (0, len(tagger.labels))


def test_a_training_sentence_is_judged_out_of_fold_under_any_id(tagger):
    copies = [row | {"id": "copy", "text": row["text"].upper()} for row in demo_reference()[0]]
    assert tagger.probabilities(copies) == pytest.approx(tagger.out_of_fold, abs=1e-5)


def test_labels_unrelated_to_the_text_are_not_learned():
    instances, labels = demo_reference()
    assert train_tagger(instances, list(np.random.default_rng(0).permutation(labels)), None).accuracy < 0.2


def test_a_parse_is_used_where_there_is_one_and_missed_where_there_is_none():
    instances = [
        row.cells for row, _ in zip(target_rows(read_conllu(streusle("train"))), range(1200), strict=False)
    ]
    labels = [cells.pop("supersense") for cells in instances]
    tagger = train_tagger(instances[:900], labels[:900], None)
    plain = [{name: cells[name] for name in ("text", "start", "end")} for cells in instances[900:]]
    with_parse, without = (
        np.mean(np.array(likeliest(tagger, some)) == labels[900:]) for some in (instances[900:], plain)
    )
    assert with_parse > without > 0.35


@pytest.mark.parametrize("cells", [{"governor": "9-2"}, {"object": "x", "lemma": 4}, {"governor": None}])
def test_malformed_context_counts_as_absent(tagger, cells):
    assert np.array_equal(tagger.probabilities([NEW[0] | cells]), tagger.probabilities(NEW[:1]))


def test_an_instance_needs_a_target(tagger):
    with pytest.raises(InputError, match="item 7: give its target"):
        tagger.probabilities([{"id": 7, "text": "Nothing is marked."}])


@pytest.mark.parametrize("size", [1, 2, 6])
@pytest.mark.parametrize("distinct", [1, 6])
def test_the_smallest_references_give_probabilities(size, distinct):
    instances, labels = (column[:size] for column in demo_reference())
    tagger = train_tagger(instances, (labels[:distinct] * size)[:size], None)
    for probabilities in (tagger.out_of_fold, tagger.probabilities(NEW), tagger.reference_vectors(0)):
        assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_an_empty_reference_is_refused():
    with pytest.raises(InputError, match="no instance with a supersense"):
        train_tagger([], [], None)


def test_a_stored_tagger_gives_the_same_answers(tagger):
    loaded = Tagger.from_bytes(tagger.to_bytes())
    assert (loaded.labels, loaded.accuracy, loaded.encoder) == (tagger.labels, tagger.accuracy, None)
    assert np.array_equal(loaded.probabilities(NEW), tagger.probabilities(NEW))


def test_damaged_or_pickled_bytes_are_refused(tagger):
    with_objects = io.BytesIO()
    np.savez(
        with_objects, **{**np.load(io.BytesIO(tagger.to_bytes())), "gold": np.array(tagger.gold, object)}
    )
    for stored in (b"", tagger.to_bytes()[:-40], pickle.dumps([1]), with_objects.getvalue()):
        with pytest.raises(InputError, match="Train it again"):
            Tagger.from_bytes(stored)


def test_progress_rises_to_one():
    shares = []
    train_tagger(*demo_reference(), None, shares.append)
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] == 1


@pytest.mark.parametrize("largest_shard", [100, 12])
def test_held_out_scores_are_those_of_refitting_without_the_group(monkeypatch, largest_shard):
    from sklearn.kernel_ridge import KernelRidge

    monkeypatch.setattr(kernel_ridge, "LARGEST_SHARD", largest_shard)
    random = np.random.default_rng(0)
    points, targets, groups = random.normal(size=(24, 5)), random.normal(size=(24, 3)), np.arange(24) % 8
    _, held_out = kernel_ridge.fit_kernel_ridge(lambda a, b: points[a] @ points[b].T, targets, groups, 0.5)
    shards = -(-24 // largest_shard)
    for group in range(8):
        kept = [(groups != group) & (groups % shards == shard) for shard in range(shards)]
        refitted = [KernelRidge(alpha=0.5).fit(points[rows], targets[rows]) for rows in kept]
        expected = np.mean([model.predict(points[groups == group]) for model in refitted], axis=0)
        assert held_out[groups == group] == pytest.approx(expected, abs=1e-5)
