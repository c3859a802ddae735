"""Interruptions, a full disk, rival writers and read-only folders: earlier outputs stay whole."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import offrepro as package
from offrepro import OffenseClassifier, load
from offrepro.core.reading import read_table
from offrepro.core.sample import sample_corpus

OFFREPRO = Path(sys.executable).with_name("offrepro")


def stop_when(ready, arguments, how):
    """Start a command, send it a signal once `ready()`, and return its exit status and errors."""
    process = subprocess.Popen(
        [OFFREPRO, *arguments],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not ready():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)
    process.send_signal(how)
    errors = process.communicate()[1]
    return process.returncode, errors


def on_a_full_disk(*arguments):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    return subprocess.run([OFFREPRO, *arguments], capture_output=True, text=True, preexec_fn=limit_file_size)


@pytest.mark.parametrize("how, status", [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_write_keeps_the_earlier_file(model, tmp_path, how, status):
    (tmp_path / "in.txt").write_text(("\n".join(sample_corpus().texts) + "\n") * 3000)
    (out := tmp_path / "out.csv").write_text("earlier")
    arguments = ["predict", model, tmp_path / "in.txt", "--out", out]
    result = stop_when(
        lambda: any(path.stat().st_size for path in tmp_path.glob(".offrepro-*/out.csv")), arguments, how
    )
    assert result[0] == status and "Traceback" not in result[1] and out.read_text() == "earlier"


@pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet", "xlsx"])
def test_a_full_disk_keeps_the_earlier_file(comments, tmp_path, extension):
    (out := tmp_path / f"out.{extension}").write_text("earlier")
    result = on_a_full_disk("clean", comments, "--style", "arabic", "--out", out)
    assert result.returncode == 2 and len(result.stderr.splitlines()) == 1, result.stderr
    assert out.read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


def test_a_full_disk_keeps_the_earlier_model(offrepro, comments, tmp_path):
    offrepro("train", comments, "--out", tmp_path / "model")
    texts = read_table(comments)["text"]
    before = load(tmp_path / "model").scores(texts)
    result = on_a_full_disk("train", comments, "--no-labels", "--out", tmp_path / "model")
    assert result.returncode == 2 and "Traceback" not in result.stderr
    assert np.array_equal(load(tmp_path / "model").scores(texts), before)


def test_rival_saves_leave_a_whole_model_that_loads_meanwhile(tmp_path):
    corpora, texts = [sample_corpus(size=100, seed=seed) for seed in range(3)], ["You idiot", "Thanks"]
    models = [OffenseClassifier().fit(corpus.texts, corpus.labels) for corpus in corpora]
    models[0].save(tmp_path)
    with ThreadPoolExecutor(3) as pool:
        saves, seen = [pool.submit(model.save, tmp_path) for model in models * 10], set()
        while not all(save.done() for save in saves):
            seen.add(tuple(load(tmp_path).scores(texts)))
    assert not any(save.exception() for save in saves) and len(list(tmp_path.glob("weights-*"))) == 1
    assert seen and seen <= {tuple(model.scores(texts)) for model in models}


def test_two_runs_into_one_folder_leave_one_runs_model_and_report(comments, tmp_path):
    command = [OFFREPRO, "train", comments, "--out", tmp_path / "model"]
    runs = [subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL) for options in [[], ["--no-labels"]]]
    assert [run.wait() for run in runs] == [0, 0]
    labelled = load(tmp_path / "model").summary_["labelled"]
    assert (tmp_path / "model" / "report.txt").read_text().startswith(f"Rows: {labelled} labelled")


def test_predict_with_a_read_only_install_and_home(model, comments, tmp_path):
    copy = tmp_path / "site" / "offrepro"
    shutil.copytree(Path(package.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    for marker in copy.rglob("__init__.py"):
        marker.with_name("__pycache__").touch()  # a file in the folder's place stops even root
    environment = {"PYTHONPATH": str(copy.parent), "HOME": os.devnull, "PATH": os.environ["PATH"]}
    command = [OFFREPRO, "predict", model, comments, "--out", tmp_path / "out.csv"]
    result = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert len(read_table(tmp_path / "out.csv")) == 120


def test_a_reader_that_leaves_early_is_no_error(model, tmp_path):
    (tmp_path / "in.txt").write_text(("\n".join(sample_corpus().texts) + "\n") * 200)
    command = [OFFREPRO, "predict", model, tmp_path / "in.txt", "--out", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"text,score,offensive\n"
        process.stdout.close()
        assert process.stderr.read() == b"" and process.wait() == 141
