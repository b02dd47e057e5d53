"""The models of the possession, genericity and compound papers, on tiny written cases."""

import io
import json
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageDraw

from proxy_tasks.compounds.models import ElementRanker
from proxy_tasks.compounds.task import Compounds
from proxy_tasks.errors import InputError
from proxy_tasks.genericity.lexicons import Lexicons
from proxy_tasks.genericity.models import MultiLayerRegressor
from proxy_tasks.genericity.task import ArgumentGenericity
from proxy_tasks.learning import pictures, predicting, reporting
from proxy_tasks.learning.datasets import Example, prepare, unlabelled_sample
from proxy_tasks.learning.encoder import is_available
from proxy_tasks.learning.resources import Resources
from proxy_tasks.learning.word_vectors import word_vectors
from proxy_tasks.possession.models import FlagRegression, PossessionNetwork, with_validation
from proxy_tasks.possession.task import Possession
from tests.needs import need
from tests.prepositions.written_instances import SMALL_ENCODER

POSSESSION = Possession(ask_co_possession=False)
SPLITS = ("train", "train", "train", "dev", "test")


@pytest.fixture
def resources(tmp_path):
    need(is_available(), "the models extra")

    def with_files(image=lambda cells: None, **contents):
        for name, content in contents.items():
            (tmp_path / f"{name}.txt").write_text(content)
        files = {name: tmp_path / f"{name}.txt" for name in contents}
        return Resources(encoder=SMALL_ENCODER, files=files, image=image, cache_file=tmp_path / "cache")

    return with_files


def example(task, text, cells, split, **gold):
    return Example({"id": text, "text": text, "split": split, **cells, **task.read_fields(text, cells)}, gold)


def stored(weights):
    file = io.BytesIO()
    predicting.save(weights, file)
    return predicting.load(io.BytesIO(file.getvalue()))


def accuracy(model, examples, resources):
    return prepare(model, POSSESSION.targets(), examples, resources).score(model)["duration"]["accuracy"]


def twin_possessions():
    """Each text comes twice, and only the marked word tells its labels apart."""
    pairs = product(
        ["house", "piano", "farm", "car"], ["soup", "coffee", "taxi"], ["{} and {}", "{1} or {0}"]
    )
    return [
        example(
            POSSESSION, f"Our {form.format(kept, used)}", {"possessee": word}, SPLITS[n % 5], duration=label
        )
        for n, (kept, used, form) in enumerate(pairs)
        for word, label in ((kept, "long"), (used, "short"))
    ]


def test_the_flags_tell_the_regression_which_word_is_possessed():
    assert accuracy(FlagRegression(), twin_possessions(), Resources()) == 1
    assert accuracy(FlagRegression(blocks=["text"]), twin_possessions(), Resources()) == 0.5


def test_the_roles_tell_the_network_which_word_is_possessed(resources):
    model, examples = PossessionNetwork(), twin_possessions()
    trial = prepare(model, POSSESSION.targets(), examples, resources())
    weights = stored(trial.fit(model, *trial.rounds[0][:2]))
    trial.predictions = trial.predict(model, weights, trial.held_out)
    ((everything, without_roles),) = [table.rows for table in model.tables(trial)]
    assert (everything[1].fraction, without_roles[1].fraction) == (1, 0.5)

    long = example(POSSESSION, "So it goes. " * 500 + "Our soup and farm", {"possessee": "farm"}, "").cells
    alone, together = (
        model.predict(weights, unlabelled_sample(model, trial.sample.targets, items, resources()))["duration"]
        for items in ([examples[0].cells], [examples[0].cells, long])
    )
    assert alone[0] == pytest.approx(together[0], abs=1e-4)


def test_validation_is_a_fifth_of_each_label():
    examples = [
        example(POSSESSION, f"My cup {n}", {"possessee": "cup"}, "", duration="long" if n < 90 else "short")
        for n in range(100)
    ]
    sample = prepare(FlagRegression(), POSSESSION.targets(), examples, Resources()).sample
    _, validation = with_validation(sample, sample.targets[0])
    assert sorted(np.bincount(validation.gold["duration"])) == [2, 18]


def drawn(number):
    """Rings or stripes, in colours and sizes that say nothing of which."""
    random = np.random.default_rng(number)
    picture = Image.new("RGB", (96, 64), tuple(random.integers(150, 256, 3)))
    pen, ink = ImageDraw.Draw(picture), tuple(random.integers(0, 100, 3))
    for at in range(int(random.integers(4, 9)), 96, int(random.integers(8, 14))):
        if number % 2:
            pen.circle((48, 32), at, outline=ink, width=3)
        else:
            pen.line((at, 0, at, 64), ink, 3)
    content = io.BytesIO()
    picture.save(content, "WEBP")
    return content.getvalue()


def test_the_image_branch_learns_what_only_the_picture_shows(resources, monkeypatch):
    examples = [
        example(POSSESSION, "My new rug", {"possessee": "rug", "image": str(n)}, split, duration=label)
        for n, (split, label) in enumerate(product(["train"] * 5 + ["dev"] + ["test"] * 5, ["short", "long"]))
    ]
    examples.append(example(POSSESSION, "My old hat", {"possessee": "hat"}, "train", duration="long"))
    seeing = resources(lambda cells: drawn(int(cells["image"])) if "image" in cells else None)
    assert accuracy(PossessionNetwork(), examples, seeing) == 1

    monkeypatch.delattr(pictures, "_load")  # From here on, all must come from the cache.
    assert accuracy(PossessionNetwork(parts=["text", "roles"]), examples, seeing) == 0.5
    (sight,) = pictures.sights([examples[0].cells], seeing)
    assert (len(set(sight.tags)), len(sight.vector)) == (5, 2048)


def test_word_vectors_come_from_a_file_as_glove_and_word2vec_write_it(resources):
    for header in ("", "3 2\r\n"):
        given = resources(vectors=f"{header}cat 1 2 \r\ncat nap 7 7\r\nParis 3 4\r\n")
        assert word_vectors(["Cat", "Paris", "dog"], given).tolist() == [[1, 2], [3, 4], [0, 0]]


@pytest.mark.parametrize("content", ["\n", "cat,1,2\n", "dog 1 2\ncat 1\n", "a cat sat\n", "cat nan 1\n"])
def test_a_file_that_is_not_word_vectors_is_explained(resources, content):
    with pytest.raises(InputError, match="a word and then its numbers"):
        word_vectors(["cat"], resources(vectors=content))


@pytest.mark.parametrize(
    ("content", "problem"),
    [("word,concreteness\ncat,high\n", r"row 2.*not a number"), ("word,score\ncat,1\n", "no row has both")],
)
def test_a_faulty_lexicon_is_explained(resources, content, problem):
    with pytest.raises(InputError, match=problem):
        Lexicons(resources(concreteness=content).files)


def test_the_regressor_learns_each_score_from_the_group_that_holds_it(resources):
    """Made-up words: only the ratings say which are abstract, and only the parse which name a kind."""
    task, model, random = ArgumentGenericity(), MultiLayerRegressor(), np.random.default_rng(0)
    examples, ratings = [], "Word\tBigram\tConc.M\n"
    for n, (abstract, kind) in enumerate(random.normal(size=(150, 2))):
        word = "".join(random.choice(list("bcdfgklm"), 6))
        ratings += f"{word}\t0\t{3 - abstract:.2f}\n"
        cells = {"target": word, "grammar": f"lemma={word} Number={'Plur' if kind > 0 else 'Sing'}"}
        gold = {"abstract": abstract, "kind": float(kind > 0) if n % 7 else None}
        examples.append(example(task, f"See {word}.", cells, SPLITS[n % 5], **gold))
    given = resources(concreteness=ratings)
    trial = prepare(model, task.targets(), examples, given)
    weights = stored(trial.fit(model, *trial.rounds[0][:2]))
    trial.predictions = trial.predict(model, weights, trial.held_out)
    (table,) = model.tables(trial)
    assert table.columns[1::2] == ["kind: Pearson’s r", "abstract: Pearson’s r"]
    kind, abstract = ({row[0]: row[column] for row in table.rows} for column in (1, 3))
    assert kind["Only hand-made, token"] > 0.8 > 0.5 > kind["Only hand-made, type"]
    assert abstract["Only hand-made, type"] > 0.8 > 0.5 > abstract["Only hand-made, token"]
    assert min(kind["Both hand-made"], abstract["Both hand-made"]) > 0.7

    with pytest.raises(InputError, match="needs VerbNet"):
        trial.predict(model, weights | {"lexicons": np.array("VerbNet")}, trial.held_out)


def compound(modifier, head, element, split):
    elements = [{"name": name, "id": 1} for name in ("Agent", "Place", "Time")]
    cells = {"inventory": json.dumps([{"name": head.title(), "id": 1, "elements": elements}])}
    gold = {"frame_element": f"{head.title()}.{element}", "type": "PN" if element == "Agent" else "PD"}
    return example(Compounds(), f"{modifier} {head}", cells, split, **gold)


def test_a_compound_gets_one_of_its_own_heads_elements_even_in_a_new_frame(resources):
    modifiers = {"student": "Agent", "farmer": "Agent", "street": "Place", "night": "Time"}
    heads = {"protest": "train", "march": "train", "debate": "train", "strike": "dev", "dance": "test"}
    examples = [compound(m, head, modifiers[m], heads[head]) for head, m in product(heads, modifiers)]
    model, given = ElementRanker(), resources()
    targets, weights, report = reporting.train(model, Compounds().targets(), examples, given, quick=True)
    assert [found["accuracy"] for found in report["test"].values()] == [1, 1]

    (found,) = predicting.predict(model, targets, stored(weights), [examples[-1].cells], given)
    assert found.values == {"frame_element": "Dance.Time", "type": "PD"}

    new = [compound("night", "raid", "Time", "").cells, {"modifier": "a", "head": "zzz", "text": "a zzz"}]
    unseen = predicting.predict(model, targets, stored(weights), new, given)
    assert [one.values["frame_element"] for one in unseen] == ["Raid.Time", "none"]
