import json
import tempfile
import unicodedata
from pathlib import Path

import numpy as np
import polars as pl
import regex
import wordsegment
from better_profanity import profanity
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from offrepro.core.corpus import split_rows
from offrepro.core.reading import read_table
from offrepro.core.writing import write_batches
from offrepro.models.linear import NgramEncoder
from offrepro.models.metrics import f1_interval, macro_f1
from offrepro.preprocessing import STEPS, preprocess
from offrepro.text.arabic import normalise_arabic
from offrepro.text.default_rules import default_rules
from offrepro.text.duplicates import distinct_rows
from offrepro.text.label_model import BalanceModel
from offrepro.text.parsing import contains_profanity
from offrepro.text.rules import SMALL_BATCH, Comments, Rule, apply_rules, whole_words
from offrepro.text.segmentation import segment

wordsegment.load()


def made_of(pieces, most=12):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


awkward = made_of(["a", "NULL", "NA", "007", "1.0", ",", ";", "\t", '"', "\n", " ", "=", "é", "ع", "😂", "\\"])
tweets = made_of(
    [
        "Go",
        "AWAY",
        "curl",
        "12:30:45",
        "#",
        "#Günaydın",
        "#صباح_الخير",
        "#two2",
        "Ελλάδα",
        "ı",
        "@you",
        "!!!!",
        "?",
        " ",
        " ",
    ]
)


@given(
    st.lists(awkward.filter(bool), min_size=1, max_size=5),
    st.sampled_from(["csv", "tsv", "json", "jsonl", "parquet", "xlsx"]),
)
def test_tables_survive_a_round_trip(texts, extension):
    table = pl.DataFrame({"id": [f"{n:03}" for n in range(len(texts))], "text": texts, "end": "."})
    with tempfile.TemporaryDirectory() as folder:
        write_batches([table], path := Path(folder) / f"table.{extension}", raw=True)
        assert read_table(path).equals(table)


@given(st.lists(st.lists(st.sampled_from(["tweet", "Message", "text", "hi", "7"]), min_size=2, max_size=2), min_size=1))
def test_no_row_of_data_is_taken_for_the_header(rows):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "in.csv").write_text("".join(f"{a},{b}\n" for a, b in [["kind", "remark"], *rows]))
        assert read_table(path).rows() == list(map(tuple, rows))


@given(st.lists(st.text('ab" ,', min_size=1).map(lambda text: f'{text} x"y'), min_size=1, max_size=6))
def test_a_tsv_without_quoting_keeps_its_rows(texts):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "raw.tsv").write_text("id\ttweet\n" + "".join(f"1\t{text}\n" for text in texts))
        assert read_table(path)["tweet"].to_list() == texts


values = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | awkward


@given(st.lists(values | st.lists(values, max_size=2), min_size=1, max_size=4))
def test_json_values_keep_their_types(extras):
    rows = [{"text": "a", "extra": extra} for extra in extras]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
        write_batches([read_table(path)], out := Path(folder) / "out.jsonl")
        assert repr([json.loads(line) for line in out.read_bytes().splitlines()]) == repr(rows)


@given(
    made_of(
        ["sh1t", "d", "amn", "cr@p", "bull", "shit", "a", "s", "$", "*", "he", "11", "É", " ", " ", "-", ".", "'"], 10
    )
)
def test_profanity_equals_the_library(text):
    assert contains_profanity(text) == profanity.contains_profanity(text)


@given(made_of(["the", "rapist", "s", "now", "here", "20", "x", "q", "love", "a", "newyork"], 10))
def test_segmentation_equals_the_library(text):
    assert segment(text) == wordsegment.segment(text)


def letters_and_digits(text):
    text = regex.sub("<(has|all)_cap>", "", text)
    return regex.sub(r"[^\pL\pN]", "", text).replace("ı", "i").casefold()


@given(tweets, st.sets(st.sampled_from(STEPS)))
def test_preprocessing_keeps_every_letter_and_digit(text, steps):
    assert letters_and_digits(preprocess([text], steps)[0]) == letters_and_digits(text)


@given(tweets)
def test_preprocessing_limits_punctuation(text):
    assert not regex.search(r"\pP{4}", preprocess([text])[0])


@given(st.sampled_from(["go", "ναι", "نعم", "12:30"]), st.sampled_from(["😂", "👩‍🚒", "👍🏽", "🇩🇰", "❤️", "👨‍👩‍👧"]))
def test_an_emoji_becomes_words_apart_from_its_neighbours(word, symbol):
    first, *name, last = preprocess([word + symbol + word])[0].split()
    assert first == last == word and name and all(part.isascii() for part in name)


@given(
    st.lists(made_of(["أ", "ا", "ى", "ة", "ل", "للل", "ً", "ـ", "٣", "7", "#", "_", "@u1", "x", "في", " ", "😂", "ﻻ"]))
)
def test_arabic_normalisation_is_idempotent(texts):
    once = normalise_arabic(texts)
    assert normalise_arabic(once) == once
    assert all(regex.fullmatch(r"@number|\p{Arabic}+", word) for text in once for word in text.split())


@given(st.lists(st.sets(st.sampled_from("abcdefghijkl"), min_size=1), max_size=40), st.sampled_from([0.5, 0.8]))
def test_near_duplicates_equal_brute_force(sets, threshold):
    kept, expected = [], []
    for words in sets:
        expected.append(all(len(words & other) / len(words | other) <= threshold for other in kept))
        kept += [words] * expected[-1]
    assert distinct_rows([[" ".join(sorted(words)) for words in sets]], threshold).tolist() == expected


@given(
    st.integers(0, 1000), st.integers(1, 30), st.integers(1, 12), st.sampled_from([[-1], [-1, 0], [-1, 1], [-1, 0, 1]])
)
def test_label_scores_are_probabilities_in_any_rule_order(seed, rows, columns, possible):
    rng = np.random.default_rng(seed)
    votes, order = rng.choice(possible, (rows, columns)), rng.permutation(columns)
    rules = [Rule(str(n), 1, len, odds) for n, odds in enumerate(rng.uniform(2, 100, columns))]
    scores = BalanceModel(rules).fit(votes).scores(votes)
    assert ((scores >= 0) & (scores <= 1)).all()
    shuffled = BalanceModel([rules[n] for n in order]).fit(votes[:, order])
    assert np.array_equal(scores, shuffled.scores(votes[:, order]))


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8))
def test_any_listed_word_matches_itself(word):
    word = unicodedata.normalize("NFC", word)
    assert whole_words([word])(Comments([f"well {word} then"]))[0]


@given(st.lists(st.text(max_size=30), min_size=1, max_size=5))
def test_a_text_is_treated_the_same_in_any_batch(texts):
    together, alone = NgramEncoder().transform(texts), NgramEncoder().transform(texts[-1:])
    assert set(together[-1].indices) == set(alone.indices)


letters = st.characters(exclude_categories=["Cs", "Cn"])
pieces = st.sampled_from([" ", "\xa0", "\n", "_", "YOU", "fool", "sh1t", "AA ", "Σ", "İ", "ⓐ"])


@given(st.lists(st.lists(pieces | letters).map("".join), min_size=1, max_size=20))
def test_the_size_of_a_batch_changes_no_vote(texts):
    rules = default_rules(["fool", "you fool", "σ*", "*i"])
    assert (apply_rules(rules, texts + [""] * SMALL_BATCH)[: len(texts)] == apply_rules(rules, texts)).all()


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1))
def test_macro_f1_equals_scikit_learns(pairs):
    labels, flags = np.array(pairs, dtype=int).T
    expected = f1_score(labels, flags, average="macro", labels=[0, 1], zero_division=0)
    assert np.isclose(macro_f1(labels, flags), expected) and np.isclose(f1_interval(labels, flags).value, expected)


@given(st.lists(st.integers(0, 1), min_size=1), st.floats(0, 0.99), st.integers(0, 9))
def test_splits_are_stratified_partitions(labels, share, seed):
    labels = np.array(labels)
    rest, part = split_rows(labels, share, seed)
    assert sorted([*rest, *part]) == list(range(len(labels)))
    assert abs(labels[part].sum() - len(part) * labels.mean()) <= 1
