"""A community's own policy: categories, rules, soft labels, an allow-list, and the labelling loop."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from offrepro import OffenseClassifier, load
from offrepro.core.reading import read_table
from offrepro.core.sample import sample_corpus
from offrepro.core.writing import write_batches
from offrepro.experiments.disguises import disguised

DATA = sample_corpus(size=600)
IS_SPOILER = np.arange(600) % 7 == 0
TEXTS = [f"{text} The wizard dies." if spoils else text for text, spoils in zip(DATA.texts, IS_SPOILER, strict=True)]
CLASSES = np.where(IS_SPOILER, "spoiler", np.where(DATA.labels == 1, "rude", "fine"))
NEW = ["In the end the wizard dies", "You stupid idiot", "Thanks for the answer"]
RULES = """
from snorkel.labeling import labeling_function

@labeling_function()
def spoiler(x):
    return 1 if "dies" in x.text else -1

@labeling_function()
def thanks(x):
    return 0 if "thank" in x.text.lower() else -1
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rules.py").write_text(RULES)
    pl.DataFrame({"text": NEW}).write_csv("new.csv")


def saved(name="in.csv", **columns):
    pl.DataFrame({"text": TEXTS, **columns}).write_csv(name)
    return name


def scored(offrepro):
    assert offrepro("predict", "model", "new.csv", "--out", "out.parquet")[0] == 0
    return read_table("out.parquet").drop("text")


def test_classes(offrepro):
    status, report, _ = offrepro("train", saved(label=CLASSES), "--categories", "--out", "model")
    assert status == 0 and "spoiler" in report
    table = scored(offrepro)
    assert table.columns == ["category", "score_fine", "score_rude", "score_spoiler"]
    assert table["category"].to_list() == ["spoiler", "rude", "fine"] == load("model").predict(NEW).tolist()
    result = json.loads(offrepro("evaluate", "model", "in.csv", "--json")[1])
    assert result["macro_f1"] > 0.95 and result["categories"]["spoiler"]["rows"] == IS_SPOILER.sum()
    assert offrepro("check", "--model", "model", NEW[1])[1].split()[1] == "rude"
    assert "fine" not in load("model").predict(disguised("padding around", NEW[:2]))


def test_a_kind_of_abuse_may_be_known_by_what_it_lacks():
    rng, rude = np.random.default_rng(0), DATA[DATA.labels == 1].texts
    is_aimed = rng.random(600) < 0.8
    texts = [" ".join([*rng.choice(rude, 12), "Yes, Bartholomew, you." * int(aimed)]) for aimed in is_aimed]
    classes = np.where(is_aimed, "aimed", "aimless")
    assert OffenseClassifier().fit(texts[:400], classes[:400]).score(texts[400:], classes[400:]) > 0.95


def test_label_columns(offrepro):
    rude = [None if row % 5 == 1 else int(label) for row, label in enumerate(DATA.labels)]
    offrepro("train", saved(rude=rude, spoiler=IS_SPOILER), "--label", "spoiler", "--label", "rude", "--out", "model")
    table = scored(offrepro)
    assert table.columns == ["score_spoiler", "score_rude", "is_spoiler", "is_rude"]
    assert table[:, 2:].rows() == [(1, 0), (0, 1), (0, 0)]
    for options in [[], ["--label", "rude", "--label", "spoiler"]]:
        assert json.loads(offrepro("evaluate", "model", "in.csv", *options, "--json")[1])["macro_f1"] > 0.95


@pytest.mark.parametrize(
    "labels, cause", [(["fin", *CLASSES[1:]], "spelling of 'fin'"), (range(600), "600 values"), ("fine", "no other")]
)
def test_classes_that_cannot_be_learnt(offrepro, labels, cause):
    status, _, errors = offrepro("train", saved(label=labels), "--categories", "--out", "model")
    assert status == 2 and cause in errors


def test_rules_teach_a_model_that_works_without_them(offrepro):
    status, report, _ = offrepro("train", saved(), "--rules", "rules.py", "--out", "model")
    Path("rules.py").unlink()
    assert status == 0 and "no estimate" in report and scored(offrepro)["offensive"].to_list() == [1, 1, 0]
    assert not any(b"dies" in path.read_bytes() for path in Path("model").glob("*.*"))


def test_rules_beside_a_few_labels_do_not_count_towards_the_estimate():
    labels = [int(label) if row < 60 and not IS_SPOILER[row] else None for row, label in enumerate(DATA.labels)]
    model = OffenseClassifier(rules="rules.py").fit(TEXTS, labels)
    assert model.summary_["estimate"]["rows"] == 60 - IS_SPOILER[:60].sum() and model.predict(NEW).tolist() == [1, 1, 0]


def test_label_reports_on_each_rule(offrepro):
    status, output, _ = offrepro("label", saved(label=IS_SPOILER), "--rules", "rules.py", "--out", "votes.csv")
    header, spoiler = (line.split() for line in output.splitlines()[1:3])
    assert status == 0 and header == ["rule", "coverage", "overlap", "conflict", "accuracy"]
    assert (spoiler[1], spoiler[4]) == (f"{IS_SPOILER.mean():.3f}", "1.000")


@pytest.mark.parametrize("column", ["score", "label"])
def test_labels_that_came_from_rules_give_no_estimate(offrepro, column):
    offrepro("label", saved(), "--out", "votes.parquet")
    votes = read_table("votes.parquet")
    votes.select("text", "score", label=pl.col("score") >= 0.5).write_csv("weak.csv")
    status, report, _ = offrepro("train", "weak.csv", "--label", column, "--out", "model")
    assert status == 0 and "no estimate" in report and scored(offrepro)["offensive"].to_list() == [0, 1, 0]


def test_soft_labels():
    model = OffenseClassifier().fit(TEXTS, np.where(IS_SPOILER, 0.9, 0.05))
    assert model.predict(NEW).tolist() == [1, 0, 0] and model.summary_["estimate"] is None


@pytest.mark.parametrize(
    "content, cause",
    [("x = 1", "no labelling function"), ("def f(:", "SyntaxError"), (RULES.replace("x.text", "x.body"), "x.text")],
)
def test_a_faulty_rule_file_gets_one_line(offrepro, content, cause):
    Path("rules.py").write_text(content)
    status, _, errors = offrepro("train", saved(), "--rules", "rules.py", "--out", "model")
    assert status == 2 and cause in errors.splitlines()[-1]


@pytest.mark.parametrize("labels", [None, DATA.labels])
def test_an_allow_list(offrepro, labels):
    Path("allow.txt").write_text("bitch\nkill\n")
    offrepro("train", saved(label=labels), "--allow", "allow.txt", "--out", "model")
    harmless = ["My bitch is due in May", "Is your BITCH spayed?", "I will kill you next round"]
    abusive = ["You stupid bitch", "Go kill yourself", "Nice kill, you worthless idiot"]
    assert load().predict(harmless).all()
    assert load("model").predict(harmless + abusive).tolist() == [0, 0, 0, 1, 1, 1]


def test_a_script_without_spaces():
    rng, plain = np.random.default_rng(0), list("今天气很好我们去公园看花喝茶读书写字")
    labels = rng.random(400) < 0.3
    texts = ["".join([*rng.choice(plain, 6), "笨蛋" * int(label), *rng.choice(plain, 6)]) for label in labels]
    assert OffenseClassifier().fit(texts[:200], labels[:200]).score(texts[200:], labels[200:]) > 0.95


def test_greek_scores_the_same_without_its_accents():
    texts = sample_corpus("el", 50).texts
    plain = [text.translate(str.maketrans("άέήίόύώ", "αεηιουω")) for text in texts]
    assert plain != texts and np.mean(np.isclose(load().scores(plain), load().scores(texts))) > 0.9


def test_the_language_is_not_learnt_as_the_label():
    greek, turkish = sample_corpus("el", 1000, 1), sample_corpus("tr", 1000, 2)
    labels = np.full(2000, -1)
    labels[np.flatnonzero(greek.labels == 1)[:30]], labels[1000 + np.flatnonzero(turkish.labels == 0)[:60]] = 1, 0
    labels[np.flatnonzero(greek.labels == 0)[:3]], labels[1000 + np.flatnonzero(turkish.labels == 1)[:3]] = 0, 1
    model = OffenseClassifier().fit(greek.texts + turkish.texts, labels)
    assert model.predict(greek[greek.labels == 0].texts).mean() < 0.2


def test_a_sheet_of_other_comments_is_passed_over(offrepro):
    offrepro("train", saved(), "--out", "model")
    write_batches([read_table("model_to_label.xlsx").with_columns(label=pl.int_range(200) % 2)], "model_to_label.xlsx")
    status, _, errors = offrepro("train", "new.csv", "--out", "model")
    assert status == 0 and "Passed over 200 rows" in errors and load("model").summary_["labelled"] == 0
