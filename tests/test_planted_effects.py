"""Each study finds an effect that is planted in made-up data, and finds none where there is none."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from offrepro import ensembles, ted, threshold_grid
from offrepro.core.corpus import Corpus, unlabelled
from offrepro.experiments import preprocessing, self_training, self_training_choices, weak_supervision
from offrepro.study.claims import PRIMARY
from offrepro.study.records import Records, Run, Study, predictions
from offrepro.study.results import findings

pytestmark = pytest.mark.parametrize("planted", [True, False], ids=["planted", "none"])

FRUIT = ["apple", "pear", "lemon", "grape", "peach", "cherry", "orange", "berry"]
TOOLS = ["hammer", "drill", "saw", "nail", "wrench", "knife", "axe", "shovel"]
BIRDS = ["eagle", "crow", "duck", "swan", "owl", "hawk", "goose", "robin"]
TOWNS = ["paris", "rome", "oslo", "lima", "cairo", "berlin", "tokyo", "dublin"]
ARABIC = ["".join(letters) for letters in product("بتجحخدرزسش", "صضطعغفقكلم", "بتجحخدرزسش", "نث")]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def made_up(rng, size, clean, offensive, length=5):
    """Texts of words that are drawn from their class's list."""
    labels = (np.arange(size) % 2).astype(np.int8)
    return Corpus([" ".join(rng.choice([clean, offensive][label], length)) for label in labels], labels)


def finds(chapter, records, key):
    """Whether the interval of a primary claim is above 0."""
    (finding,) = [one for one in findings(chapter.claims, records) if one.claim == PRIMARY[key]]
    return finding.ours.low > 0


def carried_out(chapter, study, **changes):
    chapter.experiment(study, replace(chapter.SETTINGS["sample"], **changes))
    return study.finish()


def test_preprocessing_restores_what_the_tokenizer_drops(rng, tmp_path, planted):
    words = made_up(rng, 200, FRUIT, FRUIT, length=3)
    endings = ["😍", "😡"] if planted else ["love", "rage"]
    tweets = Corpus(
        [f"{text} {endings[label]}" for text, label in zip(words.texts, words.labels, strict=True)], words.labels
    )
    records = carried_out(preprocessing, Study(tmp_path, given={"en-train": tweets}), folds=2, seeds=2)
    assert len(records.of("none").groupby(["fold", "seed"])) == 4
    assert finds(preprocessing, records, "steps") == planted
    assert records.of("changes").emoji.all() == planted


def test_the_grid_adds_rows_that_teach(rng, tmp_path, planted, monkeypatch):
    """The test set has words that OLID lacks. Only the paper's cell, not the strictest, passes the rows with them."""
    solid, test = made_up(rng, 300, BIRDS, TOWNS), made_up(rng, 300, BIRDS, TOWNS)
    solid = solid if planted else made_up(rng, 300, FRUIT, TOOLS)
    table = pd.DataFrame({"text": solid.texts, "average": 0.05 + 0.9 * solid.labels, "std": 0.11})
    table.to_csv(tmp_path / "solid.csv", index=False)
    given = {"en-train": made_up(rng, 120, FRUIT, TOOLS), "en-test": test}
    monkeypatch.setattr(threshold_grid, "GRID", list(threshold_grid.Settings.on_every_fold))
    records = carried_out(
        threshold_grid, Study(tmp_path, originals={"solid": [tmp_path / "solid.csv"]}, given=given), folds=2, seeds=2
    )
    assert finds(threshold_grid, records, "added rows") == finds(threshold_grid, records, "best cell") == planted
    assert records.of("0.8 / 0.2 / 0.125").added.min() == 60 and records.of("0.9 / 0.2 / 0.1").added.max() == 0


def test_ted_prefers_rows_that_translate_well(rng, tmp_path, planted):
    """A seventh of the offensive English rows agree with the Danish labels, and the rest contradict them."""
    helpful, harmful = made_up(rng, 80, FRUIT, TOOLS), made_up(rng, 480, FRUIT, FRUIT)[1::2]
    english = helpful + harmful
    near = helpful.texts if planted else english.texts[1::7]
    far_away = made_up(rng, len(english), BIRDS, BIRDS).texts
    translations = {
        text: f"{text} ." if text in near else far for text, far in zip(english.texts, far_away, strict=True)
    }
    news = made_up(rng, 20, FRUIT, TOOLS, length=8).texts
    given = {
        "en-train": english,
        "translations-da": {text: translations[text] for text in english[english.labels == 1].texts},
        "da-train": made_up(rng, 20, FRUIT, TOOLS),
        "da-test": made_up(rng, 30, FRUIT, TOOLS),
        "ntrex-da": news,
        "ntrex-en" if planted else "ntrex-tr": [f"{text} ." for text in news],
    }
    student = replace(preprocessing.TINY_TUNING, epochs=1, batch_size=5)
    records = carried_out(ted, Study(tmp_path, given=given), k=45, folds=6, zero_shot_rows=20, student=student)
    assert finds(ted, records, "nearest") == finds(ted, records, "top over random") == planted


def vectors_file(rng, path, words, leanings):
    """Random word vectors, each shifted by its leaning."""
    table = rng.normal(size=(len(words), 64)) + np.outer(leanings, np.ones(64))
    lines = [f"{word} {' '.join(map(str, row))}" for word, row in zip(words, table, strict=True)]
    path.write_text("\n".join([f"{len(words)} 64", *lines]), encoding="utf-8")
    return {"vectors": [path]}


def test_self_training_spreads_labels_through_the_pool(rng, tmp_path, planted):
    """Few labels show few of each class's words. A pool that mixes the classes' words cannot teach the rest."""
    clean, offensive = ARABIC[:150], ARABIC[150:300]
    pool = made_up(rng, 600, *([clean, offensive] if planted else [clean + offensive] * 2), length=12)
    labelled = {name: made_up(rng, 2000, clean, offensive, length=2) for name in ["ohs1", "ar-train"]}
    given = labelled | {"topic-ar": unlabelled(pool.texts), "pool-ar": unlabelled(pool.texts[:2])}
    study = Study(
        tmp_path, originals=vectors_file(rng, tmp_path / "vectors.txt", ARABIC[:300], np.zeros(300)), given=given
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(self_training, "SHARES", {"10%": 0.1})
        records = carried_out(
            self_training,
            study,
            seeds=6,
            confidence=0.6,
            confidence_with_few=0.6,
            iterations_with_few=1,
            restart=True,
            learning_rate=0.005,
            epochs=10,
        )
    assert finds(self_training, records, "a tenth") == planted
    assert self_training.rows_added(records, "10%")[1] > 100 and self_training.rows_added(records, "10%, control") == (
        0,
        0,
    )
    assert records.of("10%, control").training.nunique() == 1 and records.of("10%, control").iteration.max() == 1


def test_the_cnn_beats_the_svm_by_its_vectors(rng, tmp_path, planted):
    """Most test words are in no training row, so only their vectors can give their class away."""
    words, choices = list(rng.permutation(ARABIC)), self_training_choices
    given = {name: made_up(rng, 150, words[:1000], words[1000:], length=2) for name in ["ohs1", "ar-train"]}
    leanings = np.repeat([-1, 1], 1000) * planted
    study = Study(tmp_path, originals=vectors_file(rng, tmp_path / "vectors.txt", words, leanings), given=given)
    settings = choices.SETTINGS["sample"]
    settings, setup = replace(settings, networks=replace(settings.networks, seeds=4)), self_training.prepare(study)
    choices.plan_classifiers(
        study, settings, setup, tmp_path / "vectors.txt", setup.pool[:0], [choices.SVM, choices.CNN]
    )
    assert finds(choices, study.finish(), "cnn") == planted


def test_rules_teach_a_classifier(rng, tmp_path, planted):
    """Where there is no effect, the rules vote just the same, but on the wrong class."""
    comments = made_up(rng, 200, ["please", "thanks", *FRUIT[:2]], ["jerk", "fool", *TOOLS[:2]])
    comments = comments if planted else Corpus(comments.texts, 1 - comments.labels)
    study = Study(tmp_path, given={"jigsaw": comments, "badwords": ["jerk", "fool"]})
    records = carried_out(weak_supervision, study, folds=5, epochs=(100,), priors=(0.5,))
    assert finds(weak_supervision, records, "learns") == planted
    always_clean = weak_supervision.systems(records)["always clean"]
    assert sorted(always_clean.row) == list(range(200)) and not always_clean.score.any()


def test_a_vote_gains_only_from_independent_errors(rng, planted):
    records, labels = Records(), np.arange(2000) % 2
    for code in ensembles.NLPDOVE:
        shared = rng.random((2, 2000)) < 0.2
        for number, repeat in product(range(4), range(2)):
            errors = rng.random((2, 2000)) < 0.2 if planted else shared
            parts = [
                predictions(part, labels, labels ^ own)
                for part, own in zip(["validation", "test"], errors, strict=True)
            ]
            records.planned.append(run := Run(f"{ted.NAMES[code]} {number}", seed=repeat))
            records.tables[run] = pd.concat(parts)
    assert finds(ensembles, records, "vote over best") == finds(ensembles, records, "vote over average") == planted
