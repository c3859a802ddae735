import io
import json
import subprocess
import sys
from importlib.metadata import version

import polars as pl
import pytest
from openpyxl import load_workbook

from offrepro import load
from offrepro.core.reading import read_table
from offrepro.models.transformer import TINY_BERT
from offrepro.text import parsing


def test_train_predict_evaluate(offrepro, comments, tmp_path):
    status, report, _ = offrepro("train", comments, "--out", tmp_path / "model")
    assert status == 0 and "macro-F1" in report
    assert offrepro("predict", tmp_path / "model", comments, "--explain", "--out", tmp_path / "out.tsv")[0] == 0
    table = read_table(tmp_path / "out.tsv")
    assert table.columns == ["id", "text", "label", "score", "offensive", "explanation"]
    assert table[:, :3].equals(read_table(comments))
    result = json.loads(offrepro("evaluate", tmp_path / "model", comments, "--json")[1])
    assert result["macro_f1_interval"][0] <= result["macro_f1"] and result["macro_f1"] > 0.9


def test_best_effort_saves_a_model_that_predicts(offrepro, comments, tmp_path):
    status, report, errors = offrepro(
        "train", comments, "--effort", "best", "--transformer", TINY_BERT, "--out", tmp_path / "m"
    )
    assert status == 0 and TINY_BERT in report and "Expect about" in errors
    assert json.loads(offrepro("evaluate", tmp_path / "m", comments, "--json")[1])["macro_f1"] > 0.85


def test_version(offrepro):
    assert offrepro("--version")[:2] == (0, f"offrepro {version('offrepro')}\n")


def test_check_gives_a_line_for_each_text_or_line(offrepro, model, monkeypatch):
    texts = ["You stupid idiot", "", "Thanks for the answer"]
    status, output, _ = offrepro("check", "--model", model, *texts)
    scores, decisions = zip(*(line.split()[:2] for line in output.splitlines()), strict=True)
    assert status == 0 and decisions == ("offensive", "clean", "clean")
    assert list(map(float, scores)) == pytest.approx(load(model).scores(texts), abs=1e-3)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\r\n".join(texts).encode("utf-8-sig"))))
    assert offrepro("check", "--model", model)[1] == output
    assert "clean" not in offrepro("check", "--model", model, "--threshold", 0, *texts)[1]


def test_check_answers_before_its_input_ends(model):
    command = [sys.executable, "-c", "from offrepro.cli import main; main()", "check", "--model", model]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print("You stupid idiot", file=process.stdin, flush=True)
        assert " offensive " in process.stdout.readline()


@pytest.mark.parametrize(
    "content, cause", [(b"fine\ncaf\xe9\n", "Line 2 is not UTF-8"), (b"a" * 10**6, "limit")], ids=["bytes", "long"]
)
def test_check_refuses_what_it_cannot_read(offrepro, model, monkeypatch, content, cause):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    status, _, errors = offrepro("check", "--model", model)
    assert status == 2 and cause in errors


@pytest.mark.parametrize("rows", [["scrub"], ["nice shot", "total scrub", "gg well played", "push mid now"] * 20])
def test_words_leave_the_english_rules_on_for_chat(offrepro, tmp_path, rows):
    (tmp_path / "chat.txt").write_text("\n".join(rows))
    (tmp_path / "words.txt").write_text("scrub\n")
    offrepro("train", tmp_path / "chat.txt", "--words", tmp_path / "words.txt", "--out", tmp_path / "model")
    assert load(tmp_path / "model").predict(["what a scrub", "fuck off", "good game"]).tolist() == [1, 1, 0]


@pytest.mark.parametrize("row", ["You are a fucking idiot", "what a moron"])
def test_one_row_gives_the_ready_model(offrepro, tmp_path, row):
    (tmp_path / "one.txt").write_text(row)
    assert offrepro("train", tmp_path / "one.txt", "--out", tmp_path / "model")[0] == 0
    texts = ["Stupid cow", "Shut up", "You are a star", "what a day"]
    assert load(tmp_path / "model").predict(texts).tolist() == [1, 1, 0, 0]
    assert load(tmp_path / "model").scores(texts) == pytest.approx(load().scores(texts), abs=0.01)


def test_threshold(offrepro, model, comments, tmp_path):
    offrepro("predict", model, comments, "--threshold", 0, "--out", tmp_path / "out.parquet")
    assert read_table(tmp_path / "out.parquet")["offensive"].min() == 1


def test_blog_rules_take_a_word_list(offrepro, comments, tmp_path):
    (tmp_path / "words.txt").write_text("idiot\n")
    offrepro("label", comments, "--rules", "blog", "--words", tmp_path / "words.txt", "--out", tmp_path / "out.parquet")
    table = read_table(tmp_path / "out.parquet")
    assert table.width == 3 + 15 + 1
    assert (table["keyword_toxic_stopwords"] == 1).equals(table["text"].str.contains("idiot"), check_names=False)


def test_without_spacys_model(offrepro, comments, tmp_path, monkeypatch):
    monkeypatch.setattr(parsing, "SPACY_MODEL", "absent_model")
    status, _, errors = offrepro("label", comments, "--rules", "blog", "--out", tmp_path / "out.csv")
    assert status == 2 and "python -m spacy download" in errors


@pytest.mark.parametrize(
    "content",
    [
        "Export of 1 March\n\nID;Comment;Label\n1;Café, très bien;NOT\n;;\n2;You idiot;off\n".encode("utf-8-sig"),
        'id,text,label\r\n1,"Café, très bien",no\r\n\r\n2,You idiot,YES\r\n'.encode(),
        "id\ttweet\ttoxic\n1\tCafé, très bien\tFALSE\n2\tYou idiot\ttrue".encode("utf-16"),
    ],
)
def test_files_as_people_save_them(offrepro, model, tmp_path, content):
    (tmp_path / "saved.csv").write_bytes(content)
    assert read_table(tmp_path / "saved.csv")[:, 1].to_list() == ["Café, très bien", "You idiot"]
    assert json.loads(offrepro("evaluate", model, tmp_path / "saved.csv", "--json")[1])["macro_f1"] == 1


@pytest.mark.parametrize(
    "content, cause",
    [
        ("", "no rows"),
        ("text\n", "no rows"),
        ("id,note\n1,hello\n", "--text COL"),
        ("text,tweet\na,b\n", "--text COL"),
        ("text,label\nhello,rude\n", "--label-map"),
        ("text,label\nэто хорошая книга,0\nочень хорошая погода,0\n", "label at least two offensive"),
        ("text,label\n,0\n,1\n", "no text"),
        ("text,rude\na,0\nb,1\nc,0\n", "--label COL"),
        ("text\nshort\n" + "long " * 30_000, "row 2"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_get_one_line(offrepro, tmp_path, content, cause):
    (tmp_path / "in.csv").write_text(content)
    status, _, errors = offrepro("train", tmp_path / "in.csv", "--out", tmp_path / "model")
    assert status == 2 and cause in errors.splitlines()[-1] and len(errors.splitlines()) <= 2


@pytest.mark.parametrize(
    "option", [["--threshold", "7"], ["--threshold", "nan"], ["--workers", "0"], ["--encoding", "runes"], ["--loud"]]
)
def test_bad_options(offrepro, model, comments, tmp_path, option):
    status, _, errors = offrepro("predict", model, comments, *option, "--out", tmp_path / "out.csv")
    assert status == 2 and option[0] in errors


def test_a_missing_model(offrepro, comments, tmp_path):
    status, _, errors = offrepro("predict", tmp_path / "absent", comments, "--out", tmp_path / "out.csv")
    assert status == 2 and "offrepro train" in errors


def test_three_labels_are_enough_in_english(offrepro, comments, tmp_path):
    table = read_table(comments)
    table.with_columns(label=pl.when(pl.int_range(120) < 3).then("label")).write_csv(comments)
    status, report, _ = offrepro("train", comments, "--out", tmp_path / "model")
    assert status == 0 and "3 labelled" in report and "no estimate" in report


def test_users_columns_and_texts_are_kept(offrepro, model, tmp_path):
    (tmp_path / "in.csv").write_text("text,score\n=SUM(A1),5\n,7\n")
    offrepro("predict", model, tmp_path / "in.csv", "--out", tmp_path / "out.xlsx")
    sheet = load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in sheet[1]] == ["text", "score", "score_2", "offensive"]
    assert (sheet["A2"].value, sheet["A2"].data_type) == ("=SUM(A1)", "s")
    assert [cell.value for cell in sheet[3]] == [None, "7", 0, 0]


def test_out_destroys_nothing(offrepro, model, comments, tmp_path):
    before = comments.read_bytes()
    for command in [["clean", comments], ["label", comments], ["predict", model, comments], ["train", comments]]:
        assert offrepro(*command, "--out", comments)[0] == 2
    assert offrepro("train", comments, "--out", tmp_path)[0] == 2
    assert comments.read_bytes() == before and list(tmp_path.iterdir()) == [comments]


def test_clean(offrepro, tmp_path):
    (tmp_path / "in.txt").write_text("Go AWAY!!!!!\nGo AWAY!!!\n")
    offrepro("clean", tmp_path / "in.txt", "--dedupe", "--out", tmp_path / "out.csv")
    assert read_table(tmp_path / "out.csv").rows() == [("Go AWAY!!!!!", "<has_cap> go <all_cap> away!!!")]
    offrepro("clean", tmp_path / "in.txt", "--skip", "case", "--out", tmp_path / "out.csv")
    assert read_table(tmp_path / "out.csv")["clean_text"].to_list() == ["Go AWAY!!!"] * 2


def test_decomposed_letters_change_no_score(offrepro, tmp_path):
    (tmp_path / "in.txt").write_text("din tåbe\ndin ta\u030abe\ngod morgen\n", encoding="utf-8")
    (tmp_path / "words.txt").write_text("tåbe\n", encoding="utf-8")
    offrepro("train", tmp_path / "in.txt", "--words", tmp_path / "words.txt", "--out", tmp_path / "model")
    offrepro("predict", tmp_path / "model", tmp_path / "in.txt", "--out", tmp_path / "out.parquet")
    composed, decomposed, clean = read_table(tmp_path / "out.parquet").rows()
    assert composed[0] != decomposed[0] and composed[1] == decomposed[1] > clean[1]


@pytest.mark.parametrize("command", ["", "check", "train", "predict", "evaluate", "label", "clean", "reproduce"])
def test_help_loads_no_heavy_library(command):
    check = "assert main() == 0 and not {'numpy', 'polars'} & set(sys.modules)"
    program = f"import sys; from offrepro.cli import main; {check}"
    result = subprocess.run([sys.executable, "-c", program, *command.split(), "-h"], capture_output=True, text=True)
    assert result.returncode == 0 and result.stdout.startswith(f"Usage: offrepro {command}")


def test_reproduce_passes_its_options_on(offrepro, monkeypatch):
    calls = []
    monkeypatch.setattr("offrepro.study.report.reproduce", lambda *arguments: calls.append(arguments))
    offrepro("reproduce", "--recorded", "--out", "report")
    originals = ["--data", "da-test=a", "--data", "da-test=b"]
    offrepro("reproduce", "ted", "--profile", "cpu", *originals, "--workers", 2, "--out", "report")
    assert calls == [
        ((), None, "report", {}, None, True),
        (("ted",), "cpu", "report", {"da-test": ["a", "b"]}, 2, False),
    ]
