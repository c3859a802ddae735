"""Checks that need the public data. They run when OFFREPRO_DATA is set."""

import re

import numpy as np
import pytest
import wordsegment

from offrepro import OffenseClassifier
from offrepro.classifier.ready import share_seen
from offrepro.core.reading import read_table
from offrepro.models.metrics import macro_f1
from offrepro.study.datasets import fetch, jigsaw_split, load_dataset
from offrepro.text.segmentation import segment

LABELLED = {
    "jigsaw": (36_001, 3462),
    "en-train": (13_240, 4400),
    "olid-test": (860, 240),
    "en-test": (3887, 1080),
    "ar-train": (8000, 1589),
    "ar-test": (2000, 402),
    "da-train": (2960, 384),
    "da-test": (329, 41),
    "el-train": (8743, 2486),
    "el-test": (1544, 242),
    "tr-train": (31_756, 6131),
    "tr-test": (3528, 716),
    "de-train": (5009, 1688),
    "de-test": (3532, 1202),
    "ohs1": (4000, 675),
    "dynabench": (20_000, 10_770),
    "measuring-hate": (20_000, 10_010),
    "edos": (20_000, 4854),
    "civil-toxic": (16_100, 16_100),
    "wiki-context": (20_000, 210),
    "convabuse": (2913, 446),
    "conda": (8974, 1765),
    "zh-train": (25_726, 12_723),
    "zh-test": (5323, 2107),
}
SIZES = {
    "hatecheck-en": 3728,
    "hatecheck-ar": 3570,
    "pool-en": 211_907,
    "pool-ar": 243_909,
    "topic-en": 76_133,
    "topic-ar": 33_988,
    "translations-da": 4394,
    "translations-el": 4394,
    "translations-ar": 849,
    "badwords": 457,
    "stopwords-ar": 799,
    **{f"ntrex-{code}": 1997 for code in ["en", "ar", "da", "el", "tr"]},
}


@pytest.mark.parametrize("name", LABELLED)
def test_row_and_label_counts(name):
    corpus = load_dataset(name)
    assert (len(corpus), corpus.labels.sum()) == LABELLED[name]


@pytest.mark.parametrize("name", SIZES)
def test_sizes(name):
    assert len(load_dataset(name)) == SIZES[name]


@pytest.mark.parametrize(
    "file, rows",
    [
        ("offenseval-ar/offenseval-ar-training-v1.tsv", 7000),
        ("offenseval-tr/offenseval-tr-training-v1.tsv", 31_756),
        ("offenseval-da/offenseval-da-training-v1.tsv", 2961),
    ],
)
def test_raw_files_keep_every_row(file, rows):
    assert len(read_table(fetch(file))) == rows


def test_null_stays_text():
    assert read_table(fetch("olid/olid-training-v1.0.tsv"))["subtask_c"][0] == "NULL"


def test_danish_translations_are_aligned():
    pairs = [[re.findall(r"\d+", text) for text in pair] for pair in load_dataset("translations-da").items()]
    assert np.mean([source == target for source, target in pairs if source]) > 0.75


def test_hashtags_are_segmented_as_by_wordsegment():
    wordsegment.load()
    tags = sorted(set(re.findall(r"#([a-z0-9]+)", " ".join(load_dataset("en-train").texts).lower())))
    assert [segment(tag) for tag in tags] == [wordsegment.segment(tag) for tag in tags]


def test_no_labels_suffice_on_jigsaw():
    train, validation = jigsaw_split(load_dataset("jigsaw"))[0].sample(12_000).split(0.4)
    model = OffenseClassifier(from_scratch=True).fit(train.texts)
    assert macro_f1(validation.labels, model.scores(validation.texts)) > 0.82


def test_texts_that_the_ready_model_has_seen_do_not_flatter_the_estimate():
    train, test = load_dataset("de-train").sample(1500), load_dataset("de-test")
    model = OffenseClassifier().fit(train.texts, train.labels)
    assert model.summary_["seen_by_ready"] and share_seen(test.texts) < 0.02
    assert model.summary_["estimate"]["macro_f1"] < macro_f1(test.labels, model.scores(test.texts)) + 0.03
