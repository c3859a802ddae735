"""A reader's edits, stopped studies, the recorded report, and the paper profile."""

import json
import subprocess
import sys
import time
import tracemalloc
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from offrepro import ensembles, ted, threshold_grid
from offrepro.core.corpus import unlabelled
from offrepro.core.sample import load_sample, sample_corpus
from offrepro.experiments import self_training, self_training_choices
from offrepro.experiments.preprocessing import PAPERS_TUNING
from offrepro.models import linear
from offrepro.models.transformer import TINY_BERT
from offrepro.study.claims import PRIMARY
from offrepro.study.records import RECORDED, Run, Study, predictions
from offrepro.study.report import reproduce
from offrepro.study.results import results

NOTEBOOKS = Path(__file__).parent.parent / "nbs"


def run_notebook(name, edits, last_cell):
    """Run a notebook's cells with `edits` made and the switch set to the sample, and then `last_cell`."""
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    for old, new in {"FRESH = None": 'FRESH = "sample"', **edits}.items():
        (cell,) = [cell for cell in notebook.cells if cell.cell_type == "code" and old in cell.source]
        cell.source = cell.source.replace(old, new)
    notebook.cells.append(nbformat.v4.new_code_cell(last_cell))
    NotebookClient(notebook).execute()
    return json.loads(notebook.cells[-1].outputs[-1].text)


def test_an_edited_method_moves_the_fresh_result():
    compare = """
import json, tempfile
from offrepro.study.report import run_chapter

edited, exported = shown["fresh, sample"], run_chapter("weak-supervision", Study(tempfile.mkdtemp()))
same = [run for run, notes in edited.notes.items() if notes["settings"] == exported.notes[run]["settings"]]
print(json.dumps({
    "f1": [score(systems(records)["classifier"]).value for records in [exported, edited]],
    "same runs": [run.arm for run in same],
    "shown": list(beside(shown, systems_table).index.levels[0]),
}))"""
    edit = {
        "classifier.fit(comments[voted].texts, weak[voted])": "classifier.fit(comments[voted].texts, 1 - weak[voted])"
    }
    found = run_notebook("papers/05_weak_supervision", edit, compare)
    assert found["f1"][1] < found["f1"][0] - 0.1
    assert found["same runs"] == ["votes"] and set(found["shown"]) == {"recorded", "fresh, sample"}


def test_an_edited_setting_changes_what_runs():
    edit = {"product([0.8, 0.9], [0.2, 0.3], [0.1, 0.125])": "[(0.8, 0.2, 0.125), (0.9, 0.2, 0.1), (0.6, 0.4, 0.3)]"}
    last_cell = 'import json; print(json.dumps(shown["fresh, sample"].arms("0.")))'
    arms = run_notebook("papers/02_threshold_grid", edit, last_cell)
    assert arms == ["0.8 / 0.2 / 0.125", "0.9 / 0.2 / 0.1", "0.6 / 0.4 / 0.3"]


def test_a_notebook_resumes_on_real_data(tmp_path, monkeypatch):
    monkeypatch.setenv("OFFREPRO_CACHE", str(tmp_path))

    def experiment(study, stop):
        study.add(Run("first"), partial(predictions, "test", [1], [0.9]))
        waiting.append(len(study.waiting))
        study.run()
        if stop:
            raise KeyboardInterrupt

    waiting = []
    with pytest.raises(KeyboardInterrupt):
        results("toy", experiment, {"cpu": True}, "cpu")
    assert results("toy", experiment, {"cpu": False}, "cpu")["fresh, cpu"].finished and waiting == [1, 0]


def test_a_killed_study_keeps_its_finished_runs(tmp_path):
    command = [Path(sys.executable).with_name("offrepro"), "reproduce", "weak-supervision", "--out", tmp_path / "out"]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    while len(finished := list(tmp_path.glob("out/runs/sample/*/*.parquet"))) < 3:
        assert process.poll() is None
        time.sleep(0.01)
    process.kill()
    process.wait()
    times = [path.stat().st_mtime_ns for path in finished]
    assert not (tmp_path / "out" / "report.html").exists()
    assert reproduce(["weak-supervision"], "sample", tmp_path / "out").exists()
    assert [path.stat().st_mtime_ns for path in finished] == times


def test_the_recorded_report_needs_no_data(offrepro, tmp_path, monkeypatch):
    monkeypatch.setenv("OFFREPRO_DATA", str(tmp_path / "nowhere"))
    assert offrepro("reproduce", "--recorded", "--out", tmp_path / "out")[0] == 0
    scorecard = json.loads((tmp_path / "out" / "scorecard.json").read_text())
    assert {entry["claim"] for entry in scorecard if entry["primary"]} == {claim.text for claim in PRIMARY.values()}
    assert list(scorecard[0]) == ["section", "claim", "paper", "ours", "verdict", "profile", "primary"]
    assert sum(path.stat().st_size for path in RECORDED.rglob("*")) < 20e6


TINY = replace(PAPERS_TUNING, name=TINY_BERT, epochs=1)
SMALL_NETWORKS = replace(
    self_training.SETTINGS["paper"], tries=2, epochs=1, iterations=1, iterations_with_few=1, vector_size=8
)


@pytest.mark.parametrize(
    "chapter, changes",
    [
        (ensembles, {"tuning": TINY, "grids": ({"layer": [-1, -2], "pooling": ["cnn"]},)}),
        (threshold_grid, {"teacher": TINY, "student": TINY, "folds": 2, "on_every_fold": ()}),
        (ted, {"encoder": TINY_BERT, "student": TINY, "translator": None, "folds": 2, "k": 20, "zero_shot_seeds": 1}),
        (self_training, vars(SMALL_NETWORKS)),
        (
            self_training_choices,
            {"networks": SMALL_NETWORKS, "trials": 2, "arabert": TINY_BERT, "distilbert": TINY_BERT},
        ),
    ],
    ids=["ensembles", "threshold-grid", "ted", "self-training", "choices"],
)
def test_the_paper_profile_runs_at_a_small_size(tmp_path, chapter, changes):
    few = {f"{code}-train": load_sample(f"{code}-train")[:40] for code in ensembles.NLPDOVE}
    chapter.experiment(study := Study(tmp_path, given=few), replace(chapter.SETTINGS["paper"], **changes))
    records = study.finish()
    assert len(records.tables) == len(records.planned) > 4
    settings = json.dumps([notes["settings"] for notes in records.notes.values()])
    assert '"as_published": true' in settings or ('"train_vectors": true' in settings and "BestOfSeeds" in settings)


def peak_megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def test_the_papers_pool_is_not_copied_for_each_run(tmp_path, monkeypatch):
    rows, pool = sample_corpus("ar"), unlabelled(["text"] * 5_000_000)
    monkeypatch.setattr(self_training, "prepare", lambda _: self_training.Setup(rows, rows, pool, pool[:0], rows, pool))
    (tmp_path / "vectors.txt").write_text("1 1\ntext 1\n")
    study = Study(tmp_path, "paper", originals={"vectors": [tmp_path / "vectors.txt"]})
    assert peak_megabytes(lambda: self_training.experiment(study, self_training.SETTINGS["paper"])) < 700
    assert len(study.waiting) > 10


def test_the_svm_builds_no_kernel_of_the_papers_pseudo_labels():
    labels = np.arange(43_439) % 2
    features = linear.NgramEncoder(chars=(0, 0)).transform([["fine day", "you fool"][label] for label in labels])
    head = linear.SvmHead()
    assert peak_megabytes(lambda: head.fit(features, labels)) < 300
    assert head.predict(features[:2]).tolist() == [0, 1]


def test_one_accelerator_gets_one_process(tmp_path, monkeypatch):
    monkeypatch.setattr("offrepro.study.records.device", lambda: "cuda")
    assert Study(tmp_path, "paper").workers == 1


@pytest.mark.parametrize(("cores", "free_gb", "workers"), [(8, 3, 1), (8, 12, 1), (8, 26, 3), (2, 100, 2)])
def test_no_more_runs_start_than_fit_in_memory(tmp_path, monkeypatch, cores, free_gb, workers):
    monkeypatch.setattr("offrepro.study.records.device", lambda: "cpu")
    monkeypatch.setattr("offrepro.study.records.cpu_count", lambda: cores)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=free_gb * 10**9))
    assert Study(tmp_path, "cpu").workers == workers
    assert Study(tmp_path, "cpu", workers=5).workers == 5
