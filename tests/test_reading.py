"""The right text is scored and no row is lost, or the file is refused with its cause. `cases/` is model-written."""

import gzip
import io
import json
import sys
import zipfile
from compression import zstd
from decimal import Decimal
from pathlib import Path

import openpyxl
import polars as pl
import pytest
import xlsxwriter

from offrepro.core.reading import read_table
from offrepro.core.texts import BATCH_ROWS

CASES = Path(__file__).parent / "cases"
TEXTS = ["You idiot", "Très bien, merci"]
ROWS = [{"id": number, "text": text} for number, text in enumerate(TEXTS, 1)]
CSV = pl.DataFrame(ROWS).write_csv().encode()
JSON_LINES = pl.DataFrame(ROWS).write_ndjson().encode()


@pytest.fixture
def predict(offrepro, model, tmp_path):
    """Predict a case, or some content under a name. Returns the output (None after a refusal) and the messages."""

    def run(name, content=None, *options, out="out.parquet"):
        path = CASES / name if content is None else tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        status, _, messages = offrepro("predict", model, path, *options, "--out", tmp_path / out)
        assert status == 0 or (status == 2 and len(messages.splitlines()) == 1)
        return read_table(tmp_path / out) if status == 0 else None, messages

    return run


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def parquet(table):
    table.write_parquet(content := io.BytesIO())
    return content.getvalue()


def workbook(**sheets):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


@pytest.mark.parametrize(
    "name, options, column, flags",
    [
        ("header_type_tweet.csv", [], "full_text", [1, 1, 1]),
        ("header_type_comment.csv", [], "comments", [1, 1]),
        ("header_drops_rows.csv", [], "comments", [1, 1, 0, 0]),
        ("comments_is_a_count.csv", ["--text", "title", "--text", "selftext"], "title + selftext", [1, 0]),
        (
            "mixed_keys.jsonl",
            ["--text", "text", "--text", "full_text", "--text", "body"],
            "text + full_text + body",
            [0, 1, 1],
        ),
        ("nested.jsonl", ["--text", "comment.body"], "comment.body", [0, 1]),
        ("binary_text.parquet", [], "text", [1, 0]),
        ("sheets.xlsx", ["--sheet", "Feb"], "comments", [1]),
        ("formula_cell.xlsx", [], "text", [1, 1, 0]),
        ("excel_unicode.txt", [], "text", [1, 0]),
        ("half_emoji.jsonl", [], "text", [0, 0]),
        ("workbook.xls", [], "text", [1, 0]),
        ("workbook.ods", [], "text", [1, 0]),
    ],
)
def test_the_right_text_is_scored(predict, name, options, column, flags):
    table, messages = predict(name, None, *options)
    assert table["offensive"].to_list() == flags
    assert messages.startswith(f"Read {len(flags)} row") and f"text in {column!r}; 0 with no text" in messages


@pytest.mark.parametrize(
    "name, content, causes",
    [
        ("headerless.csv", None, ["first row is the header"]),
        ("comments_is_a_count.csv", None, ["'title'", "'selftext'"]),
        ("message_and_comment.csv", None, ["'message', 'comment'"]),
        ("mixed_keys.jsonl", None, ["'text', 'full_text', 'body'"]),
        ("nested.jsonl", None, ["--text comment.body"]),
        ("sheets.xlsx", None, ["'Jan', 'Feb', 'Mar'", "--sheet"]),
        ("one_bad_byte.csv", None, ["line 4", "--encoding"]),
        ("a.csv", "kind,remark\n\ntweet,you idiot\ntweet,hello\n", ["'remark'", "--text"]),
        ("a.csv", "tweet,remark\n1234567890123,you idiot\n", ["'remark'", "--text"]),
        ("a.csv", 'id,message\n1,"{""author"": ""ann"", ""text"": ""hi""}"\n', ["--text message.text"]),
        ("a.jsonl", '{"text": "hi"}\n{"caption": "you idiot"}\n', ["'text', 'caption'"]),
        ("a.jsonl", '{"text": "hi"}\n{"text": ["you", "idiot"]}\n', ["--text"]),
        ("a.jsonl", '{"text": "hi"}\n\n{"text": \n', ["line 3"]),
        ("a.json", '{"posts": [{"text": "a"}], "replies": [{"text": "b"}]}', ["'posts', 'replies'"]),
        ("a.txt", "you idiot\tOFF\nhello\tNOT\n", ["first row is the header"]),
        ("a.txt", "you idiot\n".encode("utf-16-le"), ["--encoding utf-16-le"]),
        ("a.parquet", parquet(pl.DataFrame({"text": [b"\xff\xd8"]})), ["not UTF-8"]),
        ("a.csv.gz", gzip.compress(CSV)[:-10], ["Cannot unpack"]),
        ("a.csv.zst", CSV, ["Cannot unpack"]),
        ("a.zip", zipped(**{"a.csv": CSV, "b.csv": CSV}), ["'a.csv', 'b.csv'"]),
        ("a.xlsx", CSV, ["not a readable workbook"]),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_an_ambiguous_or_damaged_file_is_refused(predict, name, content, causes):
    table, message = predict(name, content)
    assert table is None and all(cause in message for cause in causes)


SAVED = {
    "a.json": json.dumps(ROWS, indent=1),
    "wrapped.json": json.dumps({"data": ROWS, "meta": {"count": 2}}),
    "strings.json": json.dumps(TEXTS),
    "lines.json": JSON_LINES,
    "list.jsonl": json.dumps(ROWS, indent=1),
    "remarks.csv": "sep=,\n# Exported today\n" + pl.DataFrame({"text": TEXTS}).write_csv(),
    "a.ndjson": JSON_LINES,
    "a.CSV.GZ": gzip.compress(CSV),
    "a.jsonl.zst": zstd.compress(JSON_LINES),
    "dump.zst": zstd.compress(JSON_LINES),
    "a.parquet.gz": gzip.compress(parquet(pl.DataFrame(ROWS))),
    "a.zip": zipped(**{"export/a.csv": CSV, "__MACOSX/export/._a.csv": b"\0"}),
    "titled.csv": b"Comments, March\nExported:,today\n" + CSV,
    "counted.csv": pl.DataFrame(ROWS).with_columns(comments=pl.lit("1.2K")).write_csv(),
    "notes.xlsx": workbook(notes=[["From the forum"]], data=[["Export"], [], ["id", "text"], *enumerate(TEXTS)]),
}


@pytest.mark.parametrize("name", SAVED)
def test_what_people_export(predict, name):
    table, _ = predict(name, SAVED[name])
    assert table.select("text", "offensive").rows() == [(TEXTS[0], 1), (TEXTS[1], 0)]


@pytest.mark.parametrize(
    "encoding, text",
    [
        ("cp1252", "très bien"),
        ("cp1250", "dzień dobry"),
        ("cp1255", "בוקר טוב"),
        ("gbk", "早上好"),
        ("shift_jis", "おはよう"),
    ],
)
def test_an_older_encoding_is_named_and_never_guessed(predict, encoding, text):
    content = ("text\n" + "hello\n" * 3000 + text).encode(encoding)
    table, message = predict("a.csv", content)
    assert table is None and "line 3002" in message and "--encoding" in message
    assert predict("a.csv", content, "--encoding", encoding)[0]["text"][-1] == text


def test_one_encoding_serves_a_mix_of_files(offrepro, tmp_path):
    (tmp_path / "in.txt").write_text("din tåbe\ndit fæ\ngod morgen\n", encoding="cp1252")
    (tmp_path / "old.txt").write_text("tåbe", encoding="cp1252")
    (tmp_path / "new.txt").write_text("fæ", encoding="utf-8")
    words = ["--words", tmp_path / "old.txt", "--words", tmp_path / "new.txt"]
    offrepro("label", tmp_path / "in.txt", *words, "--encoding", "cp1252", "--out", tmp_path / "out.parquet")
    assert read_table(tmp_path / "out.parquet")["user_words"].to_list() == [1, 1, -1]


def test_a_formula_that_gives_no_text_is_the_text(predict):
    table, _ = predict("a.xlsx", workbook(data=[["text", "likes"], ["=-you idiot", "=1-1"]]))
    assert table.select("text", "likes", "offensive").rows() == [("=-you idiot", "0", 1)]


def test_the_first_batch_decides_the_column(predict):
    table, messages = predict("a.csv", "id,comment\n" + "1,hello\n" * BATCH_ROWS + "2,42\n3,\n")
    assert len(table) == BATCH_ROWS + 2 and "1 with no text" in messages


@pytest.mark.parametrize(
    "content, start",
    [
        (CSV, "id,text,score,offensive\n1,You idiot,"),
        (gzip.compress(CSV), "id,text,score,offensive\n1,You idiot,"),
        (parquet(pl.DataFrame(ROWS)), "id,text,score,offensive\n1,You idiot,"),
        (JSON_LINES, '{"id":1,"text":"You idiot","score":'),
        (b"text\nYou idiot\nHello\n", "text,score,offensive\nYou idiot,"),
        (b"[quote] You idiot\nHello, you\n", "text,score,offensive\n[quote] You idiot,"),
    ],
    ids=["csv", "gzip", "parquet", "json", "one column", "lines"],
)
def test_pipes(offrepro, model, monkeypatch, content, start):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    status, output, messages = offrepro("predict", model, "-", "--out", "-")
    assert status == 0 and output.startswith(start) and "Read 2 rows from standard input" in messages


@pytest.mark.parametrize("out", ["out.csv", "out.tsv"])
def test_formulas_stay_text(predict, out):
    texts = read_table(CASES / "formula.csv")["text"].to_list()
    table, messages = predict("formula.csv", out=out)
    assert table["text"].to_list() == [f"'{text}" for text in texts[:2]] + texts[2:] and "Escaped 2 " in messages
    assert predict("formula.csv", None, "--raw", out=out)[0]["text"].to_list() == texts


def test_headers_and_other_columns_are_escaped_but_numbers_are_not(predict):
    table, _ = predict("a.csv", "text,=1+1,change\nhi,@SUM(A1),-1.5\n", out="out.csv")
    assert table.columns[1] == "'=1+1" and table.row(0)[:3] == ("hi", "'@SUM(A1)", "-1.5")


@pytest.mark.parametrize("out", ["out.csv", "out.jsonl", "out.xlsx"])
def test_parquet_values_keep_their_digits(predict, tmp_path, out):
    amount, moment = "12345678901234567890.123456789", pl.Series([3_723_123_456_789]).cast(pl.Time)
    table = pl.DataFrame({"text": [b"hi"], "at": moment, "amount": [Decimal(amount)], "files": [[{"data": b"hi"}]]})
    table = table.with_columns(
        nested=pl.struct("at", "amount"),
        pair=pl.Series([[b"hi", b"hi"]], dtype=pl.Array(pl.Binary, 2)),
        tags=pl.Series([{7: b"hi"}], dtype=pl.Map(pl.Int64, pl.Binary)),
    )
    written = predict("a.parquet", parquet(table), out=out)[0].row(0, named=True)
    assert (written["text"], written["at"], written["amount"]) == ("hi", "01:02:03.123456789", amount)
    assert all("aGk=" in str(written[name]) for name in ["files", "pair", "tags"])
    assert amount in str(written["nested"]) and "03.123456789" in str(written["nested"])
    if out == "out.xlsx":
        assert openpyxl.load_workbook(tmp_path / out).active["C2"].data_type == "s"


def test_a_replaced_output_keeps_its_permissions(predict, tmp_path):
    (tmp_path / "out.csv").touch(mode=0o600)
    assert len(predict("a.csv", CSV, out="out.csv")[0]) == 2 and (tmp_path / "out.csv").stat().st_mode & 0o777 == 0o600
