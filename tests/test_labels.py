"""Labels neither ruin a model nor flatter it, and none is lost between rounds."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from offrepro import OffenseClassifier, load
from offrepro.core.reading import read_table
from offrepro.core.sample import sample_corpus
from offrepro.core.writing import write_batches

CASES = Path(__file__).parent / "cases"
DATA = sample_corpus(size=600)
ANSWERS = dict(zip(DATA.texts, DATA.labels.tolist(), strict=True))


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, **columns):
    pl.DataFrame({"text": DATA.texts, **columns}).write_csv(name)
    return name


def fill_in(sheet):
    write_batches([read_table(sheet).with_columns(label=pl.col("text").replace_strict(ANSWERS))], sheet)
    return len(read_table(sheet))


def scores(folder):
    return load(folder).scores(DATA.texts).tolist()


def test_minus_one_and_one_is_a_question(offrepro, model):
    signed = save("signed.csv", label=2 * DATA.labels - 1)
    for command in [["train", signed, "--out", "signed"], ["evaluate", model, signed]]:
        status, _, errors = offrepro(*command)
        assert status == 2 and "--label-map -1=0" in errors
    offrepro("train", signed, "--label-map", "-1=0", "--out", "signed")
    offrepro("train", save("plain.csv", label=DATA.labels), "--out", "plain")
    assert scores("signed") == scores("plain")
    with pytest.warns(UserWarning, match="only -1 and 1"):
        assert OffenseClassifier().fit(DATA.texts, 2 * DATA.labels - 1).summary_["unlabelled"] == sum(DATA.labels == 0)


def test_positives_alone_do_no_worse_than_no_labels(offrepro):
    marked = save("marked.csv", label=[1 if label else None for label in DATA.labels])
    assert "blank=0" in offrepro("train", marked, "--out", "marked")[1]
    offrepro("train", marked, "--no-labels", "--out", "none")
    assert scores("marked") == scores("none")
    assert "blank=0" in offrepro("evaluate", "none", marked)[2]
    assert json.loads(offrepro("evaluate", "none", marked, "--label-map", "blank=0", "--json")[1])["rows"] == len(DATA)


def test_a_separate_report_queue_does_no_worse_than_no_labels(offrepro):
    reported = sample_corpus(size=2000, seed=1) + DATA
    pl.DataFrame({"text": reported[reported.labels == 1].texts, "label": 1}).write_csv("queue.csv")
    offrepro("train", save("pool.csv"), "--out", "none")
    offrepro("train", "pool.csv", "--labeled", "queue.csv", "--out", "added")
    offrepro("train", "queue.csv", "--unlabeled", "pool.csv", "--out", "main")
    assert scores("added") == scores("main") == scores("none")


def test_a_map_must_cover_unusual_classes(offrepro):
    three = save("three.csv", label=np.where(DATA.labels == 1, np.arange(len(DATA)) % 2, 2))
    status, _, errors = offrepro("train", three, "--label-map", "2=0", "--out", "model")
    assert status == 2 and "leaves out '0', '1'" in errors
    offrepro("train", three, "--label-map", "2=0", "--label-map", "0=1,1=1", "--out", "model")
    assert load("model").summary_["offensive"] == DATA.labels.sum()


def test_the_main_files_map_does_not_turn_a_sheet_round(offrepro):
    labels = [(0 if label else 2) if row < 50 else None for row, label in enumerate(DATA.labels)]
    command = ["train", save("in.csv", label=labels), "--label-map", "0=1,2=0", "--out", "model"]
    offrepro(*command)
    fill_in("model_to_label.xlsx")
    offrepro(*command, "--labeled", "model_to_label.xlsx")
    on_sheet = (read_table("model_to_label.xlsx")["label"] == "1").sum()
    assert load("model").summary_["offensive"] == DATA.labels[:50].sum() + on_sheet


def test_near_duplicates_do_not_flatter_the_estimate():
    rng = np.random.default_rng(0)
    texts, labels = [" ".join(rng.bytes(3).hex() for _ in range(6)) for _ in range(200)], rng.integers(0, 2, 200)
    copies = [form.format(text) for form in ["{}", "{}.", "RT @ann: {}", "{} lol"] for text in texts]
    assert OffenseClassifier().fit(copies, np.tile(labels, 4)).summary_["estimate"]["macro_f1"] < 0.6


def test_our_own_predictions_are_not_the_truth(offrepro, model):
    offrepro("predict", model, CASES / "human.csv", "--out", "once.csv")
    offrepro("predict", model, "once.csv", "--out", "twice.csv")
    read_table("once.csv").drop("score").write_csv("trimmed.csv")
    for name in ["once.csv", "twice.csv", "trimmed.csv"]:
        for command in [["evaluate", model, name], ["train", name, "--out", "model"]]:
            status, _, errors = offrepro(*command)
            assert status == 2 and "'human'" in errors
    assert json.loads(offrepro("evaluate", model, "once.csv", "--label", "human", "--json")[1])["accuracy"] == 0


def test_a_users_column_named_offensive_stays_the_truth(offrepro, model):
    offrepro("predict", model, save("in.csv", offensive=1 - DATA.labels), "--out", "out.csv")
    _, output, messages = offrepro("evaluate", model, "out.csv", "--json")
    assert json.loads(output)["accuracy"] < 0.1 and "labels in 'offensive';" in messages


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--label", "label", "--label", "absent"], "no column 'absent'"),
        (["--labeled", CASES / "labeled_other_column.csv"], "'verdict'"),
        (["--labeled", "unfilled.csv"], "has no labels"),
    ],
)
def test_labels_are_never_passed_over(offrepro, options, cause):
    save("unfilled.csv", label=None)
    status, _, errors = offrepro("train", save("in.csv", label=DATA.labels, other=DATA.labels), *options, "--out", "m")
    assert status == 2 and cause in errors


def test_the_next_line_keeps_every_round_and_option(offrepro):
    Path("my words.txt").write_text("clown\n")
    pl.DataFrame({"remark": DATA.texts}).write_csv("in.csv")
    report, labelled = offrepro("train", "in.csv", "--text", "remark", "--words", "my words.txt", "--out", "m")[1], 0
    for _ in range(2):
        prefix, program, *command = shlex.split(report.splitlines()[-1])
        labelled += fill_in(report.splitlines()[-2].split()[-1].removesuffix("."))
        report = offrepro(*command)[1]
    assert (prefix, program) == ("Next:", "offrepro")
    assert load("m").summary_["labelled"] == labelled > 200 and load("m").words == ["clown"]


def test_a_models_folder_holds_no_comment(offrepro):
    offrepro("train", save("in.csv"), "--out", "model")
    shutil.copy("model_to_label.xlsx", "model/to_label.xlsx")  # as release 0.1.0 left them
    shutil.copy("model_to_label.xlsx", "model/to_label_2.xlsx")
    filled = fill_in("model/to_label_2.xlsx")
    offrepro("train", save("in.csv", label=DATA.labels), "--out", "model")
    content = b"".join(path.read_bytes() for path in Path("model").rglob("*") if path.is_file())
    assert not list(Path("model").rglob("*.xlsx")) and not any(text.encode() in content for text in DATA.texts)
    assert read_table("model_to_label.xlsx")["label"].count() == filled
