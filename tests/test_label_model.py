"""On simulated votes, our label model is never more than a point of macro-F1 below majority vote or Snorkel,
but for three one-sided rules on rare offence."""

import numpy as np
import pytest

from offrepro.models.metrics import macro_f1
from offrepro.text.label_model import BalanceModel
from offrepro.weak_supervision import fit_snorkel

ROWS = 4000


def two_sided(rng, labels, rules):
    is_right = rng.random((ROWS, rules)) < rng.uniform(0.65, 0.9, rules)
    votes = np.where(is_right, labels[:, None], 1 - labels[:, None])
    return np.where(rng.random((ROWS, rules)) < rng.uniform(0.3, 1, rules), votes, -1)


def one_sided(rng, labels, rules, sides):
    recall = rng.uniform(0.05, 0.6, rules)
    rates = np.where(labels[:, None] == sides, recall, recall / rng.uniform(4, 40, rules))
    return np.where(rng.random((ROWS, rules)) < rates, sides, -1)


KINDS = {
    "two-sided": two_sided,
    "offensive only": lambda rng, labels, rules: one_sided(rng, labels, rules, np.ones(rules, int)),
    "either side": lambda rng, labels, rules: one_sided(rng, labels, rules, 1 - np.arange(rules) % 2),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rules", [3, 10, 500])
def test_it_is_as_good_as_the_better_peer(kind, rules):
    for share in [0.02, 0.3, 0.8]:
        rng = np.random.default_rng(rules)
        labels = (rng.random(ROWS) < share).astype(int)
        votes = KINDS[kind](rng, labels, rules)
        peers = [(votes == 1).sum(1) > (votes == 0).sum(1)]
        if rules <= 10:  # with more, ours is all but perfect, and Snorkel slow
            peers.append(fit_snorkel(votes).predict_proba(votes)[:, 1] > 0.5)
        ours = macro_f1(labels, BalanceModel().fit(votes).scores(votes))
        is_unidentified = (kind, rules, share) == ("either side", 3, 0.02)  # several balances fit these votes alike
        assert is_unidentified or ours >= max(macro_f1(labels, peer) for peer in peers) - 0.01, share
        assert ours > 0.99 or rules <= 10, share


def test_batches_give_the_same_model():
    rng = np.random.default_rng(0)
    votes, model = two_sided(rng, (rng.random(ROWS) < 0.2).astype(int), 5), BalanceModel()
    for batch in np.array_split(votes, 7):
        model.partial_fit(batch).scores(batch)
    assert np.allclose(model.scores(votes), BalanceModel().fit(votes).scores(votes))
