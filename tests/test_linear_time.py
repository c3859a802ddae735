"""Texts at the size limit, built to make a backtracking pattern take minutes, pass through every step."""

import subprocess
import sys

import polars as pl
import pytest

from offrepro.core.texts import MAX_TEXT_LENGTH

PIECES = ["a", "A ", "#a", "#", "!", "!@", "you ", "@a ", "www.", "http://", "f ", "*", "ا", "1,", " ", "\u0301\u0316"]
PIECES += [face + "\u200d" for face in "😀😁😂😃😄😅"]
PIECES += ["ass", "a.", "1l", "$", "aа", "a😀", "://", "ﷺ", "🖕", "\u200b"]


@pytest.mark.parametrize("command", ["clean", "clean --style arabic --dedupe", "label", "predict {model} --explain"])
def test_repetitive_texts_do_not_hang(model, tmp_path, command):
    texts = [(piece * MAX_TEXT_LENGTH)[: MAX_TEXT_LENGTH - 1] + "x" for piece in PIECES]
    pl.DataFrame({"text": texts}).write_parquet(source := tmp_path / "in.parquet")
    arguments = [*command.format(model=model).split(), source, "--out", tmp_path / "out.parquet"]
    run = "import sys; from offrepro.cli import main; sys.exit(main())"
    assert subprocess.run([sys.executable, "-c", run, *arguments], timeout=100).returncode == 0
