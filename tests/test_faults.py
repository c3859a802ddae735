"""Interruptions and a full disk: earlier outputs stay whole, and a rerun finishes the job."""

import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from offrepro import load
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
