import subprocess
import sys
import weakref

import numpy as np
import pytest

from proxy_tasks.errors import InputError
from proxy_tasks.learning import encoder as encoders
from proxy_tasks.learning.encoder import Encoder, Passage, is_available, load_encoder
from proxy_tasks.prepositions.tagger import Tagger, train_tagger
from tests.needs import ROOT, need
from tests.prepositions.written_instances import SMALL_ENCODER, demo_reference, instance


@pytest.fixture(scope="module")
def encoder():
    need(is_available(), "the models extra")
    return load_encoder(SMALL_ENCODER)


def about(word, text):
    start = text.index(word)
    return Passage(text, [(start, start + len(word)), None])


def cosine(first, second):
    return first @ second / np.linalg.norm(first) / np.linalg.norm(second)


def test_a_vector_does_not_depend_on_its_batch(encoder):
    passages = [about("bank", "🙂 We sat on the bank of a slow brown river."), about("bank", "A bank lends.")]
    shares = []
    together = encoder.span_vectors(passages, progress=shares.append)
    assert together.shape == (2, 2, encoder.width)
    assert together[1] == pytest.approx(encoder.span_vectors(passages[1:])[0], abs=1e-4)
    assert 0.3 < cosine(together[0, 0], together[1, 0]) < 0.95
    assert not together[:, 1].any()
    assert shares[-1] == 1


@pytest.mark.parametrize(("before", "after"), [(0, 3000), (3000, 3000), (3000, 0)])
def test_a_long_text_is_read_around_its_span(encoder, before, after):
    text = "It rains. " * before + "A giraffe eats leaves." + " It rains." * after
    short = "A giraffe eats leaves."
    long, same, other = encoder.span_vectors(
        [about("giraffe", text), about("giraffe", short), about("leaves", short)]
    )[:, 0]
    assert cosine(long, same) > cosine(long, other) + 0.1


def test_unloading_frees_an_encoder_at_once():
    need(is_available(), "the models extra")
    load_encoder.cache_clear()
    loaded = weakref.ref(load_encoder(SMALL_ENCODER))
    encoders.unload_encoder()
    assert loaded() is None


def test_a_folder_without_a_model_is_explained(encoder, tmp_path):
    with pytest.raises(InputError, match="could not be loaded"):
        Encoder(str(tmp_path))


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setattr(encoders, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"sluice-annotation\[models\]"):
        Encoder(SMALL_ENCODER)


def test_importing_the_tagger_loads_no_heavy_library():
    code = "import sys, proxy_tasks.prepositions.neighbors; print({'torch', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"


def test_the_encoder_tells_the_senses_of_one_word_apart(encoder):
    trained = train_tagger(*demo_reference(), SMALL_ENCODER)
    assert trained.accuracy > train_tagger(*demo_reference(), None).accuracy
    tagger = Tagger.from_bytes(trained.to_bytes())
    new = [instance("Some jam is [in] the cupboard."), instance("School begins [in] September.")]
    assert [tagger.labels[row.argmax()] for row in tagger.probabilities(new)] == ["Locus|Locus", "Time|Time"]
