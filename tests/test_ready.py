"""The ready model works at once, in six languages, and says when a text is in another."""

import io
import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from offrepro import OffenseClassifier, load
from offrepro.classifier.ready import READY_FOLDER, ready_scorer
from offrepro.core.compiled import _is_interpreted
from offrepro.core.reading import read_table
from offrepro.core.sample import sample_corpus
from offrepro.models.metrics import macro_f1

LANGUAGES = ["en", "ar", "da", "de", "el", "tr"]
FOREIGN = {
    "Spanish": ["Mañana vamos a la playa con los niños", "Eres un imbécil y nadie te quiere aquí"],
    "French": ["Nous avons passé une très bonne soirée ensemble", "Ferme ta gueule, espèce de connard"],
    "Russian": ["Спасибо за помощь, всё работает", "Ты полный дурак"],
    "Chinese": ["今天天气很好，我们去公园吧", "你是个笨蛋"],
}
CHAT = ["gg wp", "ez", "lol", "brb", "push mid pls", "omg nooo", "ty <3", "afk 2 min", "rofl xD", "k", "???", "nvm"]
PIECES = ["you", "idiot", "kill", "salak", "1", "@", "!", " ", " ", ".", "о", "é", "😀", "\u200b", "ooo", "غبي"]
tricky = st.lists(st.sampled_from(PIECES) | st.characters(exclude_categories=["Cs"]), max_size=12).map("".join)


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(texts, name="in.csv", **columns):
    pl.DataFrame({"text": texts, **columns}).write_csv(name)
    return name


def test_it_is_small_and_holds_no_text():
    paths = [path for path in READY_FOLDER.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in paths) <= 15e6
    assert not any(word in path.read_bytes() for path in paths for word in [b"idiot", b"people", b"thanks"])


def test_six_languages_in_one_file(offrepro):
    parts = [sample_corpus(code, 100, seed=5) for code in LANGUAGES]
    texts, labels = [text for part in parts for text in part.texts], np.concatenate([part.labels for part in parts])
    name = saved(texts, label=labels, language=np.repeat(LANGUAGES, 100))
    result = json.loads(offrepro("evaluate", name, "--by", "language", "--json")[1])
    assert [(own["group"], own["rows"]) for own in result["groups"]] == [(code, 100) for code in LANGUAGES]
    for own in result["groups"]:
        assert own["macro_f1"] > 0.75, own["group"]
    assert result["groups"][2]["macro_f1"] == macro_f1(parts[2].labels, load().scores(parts[2].texts))


@pytest.mark.parametrize(
    "sentences",
    [
        ["Die neue Bibliothek öffnet am Montag", "Ich sehe es anders, aber ich verstehe dich", "Ihr wart mutig"],
        ["Biblioteket åbner på mandag", "Jeg ser anderledes på det, men jeg forstår dig", "Du burde se den film"],
        ["Kütüphane pazartesi açılıyor", "Ben farklı düşünüyorum ama seni anlıyorum", "Sana katılmıyorum"],
        ["Η βιβλιοθήκη ανοίγει τη Δευτέρα", "Το βλέπω αλλιώς, αλλά σε καταλαβαίνω", "Δεν συμφωνώ μαζί σου"],
        ["تفتح المكتبة يوم الاثنين", "أرى الأمر بشكل مختلف لكنني أفهمك", "لا أتفق معك"],
    ],
    ids=["de", "da", "tr", "el", "ar"],
)
def test_everyday_sentences_pass(sentences):
    assert not load().predict(sentences).any()


@pytest.mark.parametrize(
    "text, category",
    [
        ("I am going to come round and stab you", "threat"),
        ("Those refugees are filthy parasites", "hate"),
        ("You absolute moron", "insult"),
        ("What the fuck is this shit", "obscene"),
    ],
)
def test_categories(offrepro, text, category):
    offrepro("predict", saved([text, "Thanks, see you soon", ""], id=[1, 2, 3]), "--categories", "--out", "out.parquet")
    scored = read_table("out.parquet")
    assert scored.columns[2:] == ["score", "offensive", "score_obscene", "score_insult", "score_threat", "score_hate"]
    assert (scored[f"score_{category}"] >= 0.5).to_list() == [True, False, False] and scored["offensive"][0] == 1


@pytest.mark.parametrize("language", FOREIGN)
def test_another_language_is_refused_or_marked(offrepro, tmp_path, language):
    for command in [["predict", "--out", "out.csv"], ["evaluate"]]:
        status, _, errors = offrepro(*command, saved(FOREIGN[language], label=[0, 1]))
        assert status == 2 and language in errors and "offrepro train" in errors
    assert not (tmp_path / "out.csv").exists()
    assert offrepro("predict", "in.csv", "--any-language", "--out", "out.csv")[0] == 0
    status, _, errors = offrepro("predict", saved(CHAT + FOREIGN[language]), "--out", "out.parquet")
    assert status == 0 and f"2 of {len(CHAT) + 2} texts" in errors
    assert read_table("out.parquet")["unfamiliar"].to_list() == [0] * len(CHAT) + [1, 1]


def test_a_foreign_row_in_a_late_batch_is_marked(offrepro):
    offrepro("predict", saved(["Thanks"] * 45_000 + FOREIGN["Russian"]), "--out", "out.parquet")
    assert read_table("out.parquet")["unfamiliar"].cast(bool).arg_true().to_list() == [45_000, 45_001]


def test_unlabelled_rows_teach_no_language():
    model = OffenseClassifier().fit(sample_corpus().texts + FOREIGN["Spanish"] * 20)
    assert model.unfamiliar(FOREIGN["Spanish"]).all()


def test_labels_or_words_teach_a_language(offrepro, tmp_path):
    status, _, errors = offrepro("train", saved(FOREIGN["Russian"] * 10), "--out", "model")
    assert status == 2 and "Russian" in errors and len(read_table("model_to_label.xlsx")) == 2
    (tmp_path / "words.txt").write_text("дурак\n", encoding="utf-8")
    assert offrepro("train", "in.csv", "--words", "words.txt", "--out", "model")[0] == 0
    for model in [load("model"), OffenseClassifier().fit(FOREIGN["Russian"] * 10, [0, 1] * 10)]:
        assert model.predict(FOREIGN["Russian"]).tolist() == [0, 1] and not model.unfamiliar(FOREIGN["Russian"]).any()
        assert model.unfamiliar(FOREIGN["French"]).all()


def test_pipes(offrepro, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"You idiot\nGood morning\n")))
    status, output, _ = offrepro("predict", "-", "--out", "-")
    assert status == 0 and [line[-1] for line in output.splitlines()[1:]] == ["1", "0"]


def test_a_model_without_its_file(offrepro, model):
    status, _, errors = offrepro("predict", model, "--out", "out.csv")
    assert status == 2 and "Give one FILE" in errors


def test_check_needs_neither_a_compiler_nor_a_table_library():
    heavy = "{'numba', 'polars', 'scipy', 'sklearn', 'torch'}"
    program = f"import sys; from offrepro.cli import main; main(); assert not {heavy} & set(sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", program, "check", "y0u id1ot", "hello"], text=True)
    assert [line.split()[1] for line in output.splitlines()] == ["offensive", "clean"]


@given(st.lists(tricky, min_size=1, max_size=3))
def test_interpreted_kernels_give_the_same_scores(texts):
    def logits():
        reader = ready_scorer().reader
        batch = reader.read(texts)
        return batch.texts, batch.foreign(texts).tolist(), ready_scorer().batch_logits(batch).round(8).tolist()

    compiled, token = logits(), _is_interpreted.set(True)
    try:
        with np.errstate(over="ignore"):
            assert logits() == compiled
    finally:
        _is_interpreted.reset(token)


@given(st.lists(tricky, min_size=1, max_size=5))
def test_a_text_scores_the_same_in_any_batch(texts):
    alone = [ready_scorer().scores([text])[0] for text in texts]
    assert ready_scorer().scores(texts) == pytest.approx(alone, abs=1e-12)
