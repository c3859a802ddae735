"""Products in bytes: no sum overflows, threads change nothing, and only training rounds."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from offrepro.core.sample import sample_corpus
from offrepro.models import byte_layers, fine_tuning
from offrepro.models.byte_layers import InBytes, gains_from_bytes, on_torchs_threads
from offrepro.models.byte_products import BLOCK, byte_product
from offrepro.models.transformer import TINY_BERT

pytestmark = pytest.mark.skipif(not gains_from_bytes(), reason="this machine does not train in bytes")
KINDS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "all equal": lambda rng, shape: np.ones(shape),
    "signs": lambda rng, shape: rng.choice([-1, 1], shape),
    "outliers": lambda rng, shape: rng.standard_cauchy(shape),
    "sparse": lambda rng, shape: rng.random(shape) < 0.04,
    "zero": lambda rng, shape: np.zeros(shape),
}


@pytest.fixture
def three_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(before)


@given(
    kind=st.sampled_from(list(KINDS)),
    rows=st.integers(1, 70),
    length=st.sampled_from([1, 7, 64, BLOCK, BLOCK + 1, 3 * BLOCK]),
    size=st.sampled_from([1e-9, 1.0, 1e6]),
    sign=st.sampled_from([-1, 1]),
    order=st.sampled_from("CF"),
)
def test_a_row_times_itself_does_not_overflow(kind, rows, length, size, sign, order):
    left = np.asarray(size * KINDS[kind](np.random.default_rng(rows), (rows, length)), np.float32, order=order)
    right, lengths = sign * left.T, np.linalg.norm(left, axis=1)
    assert (np.abs(byte_product(left, right) - left @ right) <= 0.04 * np.outer(lengths, lengths)).all()


def test_layout_threads_and_other_rows_change_nothing(three_threads):
    rng = np.random.default_rng(0)
    left, right = rng.normal(size=(96, 256)).astype(np.float32), rng.normal(size=(256, 160)).astype(np.float32)
    usual = byte_product(left, right)
    assert np.array_equal(byte_product(np.asfortranarray(left), np.asfortranarray(right)), usual)
    assert np.array_equal(byte_product(left, right, share=on_torchs_threads), usual)
    assert np.array_equal(byte_product(left[::3], right[:, 5:40]), usual[::3, 5:40])


@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
def test_an_error_in_a_thread_reaches_the_caller(three_threads, error):
    def work(start, stop):
        if start:
            raise error

    with pytest.raises(error):
        on_torchs_threads(work, 9)


def test_a_layer_has_torchs_gradients():
    torch.manual_seed(0)
    layer, states, weights = torch.nn.Linear(200, 40), torch.randn(3, 50, 200, requires_grad=True), torch.randn(150, 40)
    with InBytes():
        rounded = layer(states)
    results = [
        [output, *torch.autograd.grad((output.flatten(0, 1) * weights).sum(), [states, *layer.parameters()])]
        for output in [layer(states), rounded]
    ]
    errors = [float(((own - exact).norm() / exact.norm()).detach()) for exact, own in zip(*results, strict=True)]
    assert min(errors[:3]) > 0 and max(errors) < 0.025


@pytest.mark.parametrize("as_published", [False, True])
def test_only_training_rounds_and_it_learns(monkeypatch, as_published):
    calls = []

    def counted(*arguments):
        calls.append(1)
        return byte_product(*arguments)

    monkeypatch.setattr(byte_layers, "byte_product", counted)
    monkeypatch.setattr(fine_tuning, "NARROWEST_FOR_BYTES", 0)
    train, test = sample_corpus(size=300).split(0.3)
    model = fine_tuning.fine_tuner(TINY_BERT, learning_rate=1e-3, epochs=4, batch_size=16, as_published=as_published)
    model.fit(train.texts, train.labels)
    assert bool(calls) != as_published
    calls.clear()
    assert model.score(test.texts, test.labels) > 0.9 and not calls
