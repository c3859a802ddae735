"""The interval of a gain covers the truth, in simulations where the truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from offrepro.models.metrics import macro_f1_of_counts
from offrepro.study.verdicts import gain

TRIALS, ROWS, OFFENSIVE_SHARE = 300, 600, 0.25
BETTER, WORSE = 1.2, 1.1  # how far each arm's scores lie on the right side
HARDNESS, QUIRK, NOISE = 0.9, 0.35, 0.25  # a row's error: for both arms, for one arm, for one run


def true_f1(skill, luck):
    """The mean macro-F1 over all rows and all runs."""
    skills = skill + luck * norm.ppf(np.linspace(0.001, 0.999, 999))
    right = norm.cdf(skills / np.linalg.norm([HARDNESS, QUIRK, NOISE]))
    clean, offensive = 1 - OFFENSIVE_SHARE, OFFENSIVE_SHARE
    return macro_f1_of_counts(clean * right, clean * (1 - right), offensive * (1 - right), offensive * right).mean()


def two_arms(rng, folds, seeds, luck):
    labels, hardness = rng.random(ROWS) < OFFENSIVE_SHARE, rng.normal(0, HARDNESS, ROWS)
    rows, seed = np.tile(np.arange(ROWS), seeds), np.repeat(np.arange(seeds), ROWS)
    fold = rows % folds
    for skill in [BETTER, WORSE]:
        of_run, of_row = rng.normal(skill, luck, (folds, seeds)), hardness + rng.normal(0, QUIRK, ROWS)
        is_right = of_run[fold, seed] + of_row[rows] + rng.normal(0, NOISE, len(rows)) > 0
        lines = {"part": 0, "row": rows, "fold": fold, "seed": seed, "label": labels[rows]}
        yield pd.DataFrame(lines | {"score": is_right == labels[rows]})


@pytest.mark.parametrize(
    "folds, seeds, luck",
    [(1, 2, 0.15), (1, 5, 0.15), (1, 10, 0.02), (5, 1, 0.15), (3, 3, 0.05)],
    ids=["two seeds", "five seeds", "steady seeds", "folds", "both"],
)
def test_coverage(folds, seeds, luck):
    rng, truth = np.random.default_rng(0), true_f1(BETTER, luck) - true_f1(WORSE, luck)
    values, lows, highs = np.array([gain(*two_arms(rng, folds, seeds, luck)).interval() for _ in range(TRIALS)]).T
    assert np.mean((lows <= truth) & (truth <= highs)) >= 0.93
    if folds * seeds >= 5:  # and not by being much too wide
        assert np.mean(highs - values) < 3 * np.std(values)
