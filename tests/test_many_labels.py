"""A file with more labels than one full fit takes."""

from functools import partial

import numpy as np
import pytest

from offrepro import OffenseClassifier, load
from offrepro.classifier import learning
from offrepro.core.corpus import Corpus
from offrepro.models.metrics import macro_f1


@pytest.fixture(autouse=True)
def smallest_sample(monkeypatch):
    monkeypatch.setattr(learning, "sample_rows", partial(learning.sample_rows, characters=1))


def one_word_texts(rows):
    """Texts from a vocabulary too large for the sample to cover. Each word is always offensive or always clean."""
    rng = np.random.default_rng(0)
    words, picks = [rng.bytes(5).hex() for _ in range(8000)], rng.integers(0, 8000, rows)
    return Corpus([f"{words[pick]} {row}" for row, pick in enumerate(picks)], (picks < 3000).astype(np.int8))


def test_rows_beyond_the_sample_are_learnt_from_and_saved(tmp_path):
    train, test = one_word_texts(63_000).split(3000)
    model = OffenseClassifier().fit(train.texts, train.labels)
    sample_alone = OffenseClassifier().fit(train[:5000].texts, train[:5000].labels)
    score = macro_f1(test.labels, model.predict(test.texts))
    assert score > macro_f1(test.labels, sample_alone.predict(test.texts)) + 0.15
    assert score - 0.08 < model.summary_["estimate"]["macro_f1"] <= score + 0.01
    model.save(tmp_path / "model")
    again = OffenseClassifier().fit(train.texts, train.labels)
    for other in [load(tmp_path / "model"), again]:
        assert np.array_equal(other.predict_proba(test.texts), model.predict_proba(test.texts))


def test_a_file_of_copies_still_gets_an_estimate():
    data = one_word_texts(200)
    model = OffenseClassifier().fit(data.texts * 40, np.tile(data.labels, 40))
    assert model.summary_["estimate"]["macro_f1"] < 0.7 < macro_f1(data.labels, model.predict(data.texts))
