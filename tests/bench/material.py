"""The texts and trained models that the benchmarks share. `short` texts are tweets, and `long` ones comments."""

import json
from functools import cache

import joblib
import numpy as np
import peers
import polars as pl
from timing import SCRATCH

from offrepro import OffenseClassifier
from offrepro.core.corpus import Corpus
from offrepro.experiments.classifier import tfidf_pipeline
from offrepro.study.datasets import jigsaw_split, load_dataset
from offrepro.study.records import predictions
from offrepro.text.arabic import STOP_WORDS
from offrepro.text.default_rules import default_rules
from offrepro.text.rules import Matches


@cache
def labelled(length):
    """Training rows and test rows."""
    if length == "short":
        return load_dataset("en-train"), load_dataset("en-test")
    return jigsaw_split(load_dataset("jigsaw"))


def single_run(labels, scores):
    """Predictions in the form that `score` and `gain` take."""
    return predictions("test", labels, scores).assign(fold=0, seed=0)


def spliced(texts, rows, seed=0):
    """`rows` new texts, each joining halves of two of `texts`."""
    words, rng = [text.split() for text in texts], np.random.default_rng(seed)
    first = pl.Series([" ".join(own[: len(own) // 2]) for own in words])
    second = pl.Series([" ".join(own[len(own) // 2 :]) for own in words])
    return first[rng.integers(0, len(words), rows)] + " " + second[rng.integers(0, len(words), rows)]


@cache
def our_model(length, effort="fast"):
    """A trained model, which is also saved in `folder(length) / effort`."""
    train = labelled(length)[0].sample(None if effort == "fast" else 100)
    model = OffenseClassifier(effort, transformer=peers.MINILM).fit(train.texts, train.labels)
    model.save(SCRATCH / length / effort)
    return model


@cache
def corpus(length, rows, arabic=False):
    """Spliced texts. English ones have our model's labels, a tenth of them flipped."""
    if arabic:
        pool = load_dataset("pool-ar").texts
        parts = [spliced(pool, rows, seed) for seed in range(1 if length == "short" else 4)]
        return Corpus(pl.select(pl.concat_str(parts, separator=" ")).to_series().to_list(), np.zeros(rows, np.int8))
    texts = spliced(load_dataset("pool-en" if length == "short" else "jigsaw").texts, rows).to_list()
    flipped = np.random.default_rng(0).random(rows) < 0.1
    return Corpus(texts, (our_model(length).predict(texts) ^ flipped).astype(np.int8))


def saved(rows):
    """A CSV file of a corpus."""
    pl.DataFrame({"text": rows.texts, "label": rows.labels}).write_csv(SCRATCH / "in.csv")
    return SCRATCH / "in.csv"


def default_patterns():
    """The pattern of each default rule that has one, and whether it is cased."""
    matches = [rule.fires for rule in default_rules() if isinstance(rule.fires, Matches)]
    return [(own.search.patterns[own.number or 0], own.search.cased) for own in matches]


def fastest_tfidf():
    """The usual pipeline with scikit-learn's fastest solver for it, though that one is deprecated."""
    pipeline = tfidf_pipeline()
    pipeline[-1].set_params(solver="liblinear", dual=True, tol=1e-4, random_state=0)
    return pipeline


@cache
def peers_folder(length):
    """A folder with what the peers load. The TF-IDF pipeline is trained on 10,000 rows."""
    folder, train = SCRATCH / f"peers-{length}", labelled(length)[0]
    folder.mkdir()
    peers.fit_fasttext(folder, train.texts, train.labels).save_model(str(folder / "fasttext.bin"))
    joblib.dump(fastest_tfidf().fit(train[:10_000].texts, train[:10_000].labels), folder / "tfidf.pkl")
    joblib.dump(fastest_tfidf(), folder / "untrained_tfidf.pkl")
    (folder / "stop_words.json").write_text(json.dumps(STOP_WORDS))
    (folder / "patterns.json").write_text(json.dumps(default_patterns()))
    return folder
