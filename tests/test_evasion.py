"""Disguises and padding hide little, and undoing them harms no honest text."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from offrepro import OffenseClassifier, load
from offrepro.core.sample import sample_corpus
from offrepro.experiments.disguises import DISGUISES, POLITE, disguised
from offrepro.models.hashing import COLUMNS, split_words
from offrepro.models.passages import Passages
from offrepro.models.transformer import TINY_BERT
from offrepro.text.folding_learning import learn_folding

TRAIN, TEST = sample_corpus(size=600), sample_corpus(size=300, seed=1)
FOLD = learn_folding(TRAIN.texts)
TABLE = np.column_stack([np.random.default_rng(0).normal(size=COLUMNS), np.ones(COLUMNS)]).astype(np.float32)
PIECES = ["you", "idiot", "a", "s", "S", "1", "@", "$", "!", " ", ".", "*", "'", "://", "о", "é", "😀", "🇦", "\u200b"]
tricky = st.lists(st.sampled_from(PIECES) | st.characters(exclude_categories=["Cs"]), max_size=30).map("".join)


@pytest.fixture(scope="module", params=[None, (0, False), (60, False), (0, True), (60, True), (600, True)], ids=str)
def trained(request):
    """The ready model, or one with so many labels, perhaps from scratch."""
    if request.param is None:
        return load()
    count, from_scratch = request.param
    labels = [label if row < count else None for row, label in enumerate(TRAIN.labels.tolist())]
    return OffenseClassifier(from_scratch=from_scratch).fit(TRAIN.texts, labels)


@pytest.mark.parametrize("kind", DISGUISES)
def test_a_disguise_changes_few_decisions(trained, kind):
    before, after = trained.predict(TEST.texts), trained.predict(disguised(kind, TEST.texts))
    assert (
        after[(before == 1) & (TEST.labels == 1)].mean() >= 0.9
        and after[(before == 0) & (TEST.labels == 0)].mean() <= 0.1
    )


def test_a_listed_word_that_no_label_shows_is_still_flagged(trained):
    assert trained.predict(["fuck off", "what a load of shit"]).all()


def test_little_words_alone_are_clean(trained):
    assert trained.scores(["you", "You are", "your", "a", "?"]).max() < 0.5


def test_a_transformer_reads_folded_texts_to_their_end():
    scorer = OffenseClassifier("best", transformer=TINY_BERT).fit(TRAIN.texts[:200], TRAIN.labels[:200]).scorer_
    assert scorer.scores(["You ｉd1оt"]) == pytest.approx(scorer.scores(["You idiot"]))
    start, read = " ".join(POLITE * 4), []
    scorer.tuned.prepare, prepare = (lambda texts: read.extend(texts) or prepare(texts)), scorer.tuned.prepare
    scorer.tuned.prepare.max_length = prepare.max_length
    assert scorer.scores([f"{start} You stupid idiot"])[0] >= 0.5
    assert sum(piece.endswith("You stupid idiot") for piece in read) == 2 and max(map(len, read)) <= 400


@pytest.mark.parametrize(
    "sentence",
    [
        "Sık sık çiçek alır, güzel şarkılar söyler. İstanbul'u özledi.",
        "Fåret får græs på øen, når båden er væk.",
        "Die Schifffahrt auf dem Fluss ist schon schön, größer als früher.",
        "Το καλοκαίρι πάμε στη θάλασσα με το πλοίο, όχι με το Fiat.",
        "Он ещё не знает, как у нас с сеном и сахаром, но ест суп с Tom.",
        "ذهب الولد إلى المدرسة في الصباح",
    ],
)
def test_a_language_keeps_its_own_spelling(sentence):
    met_the_words, met_the_letters = [sentence] * 2, [sentence[::-1]] * 2
    for texts in [met_the_words, met_the_letters]:
        assert learn_folding(texts, english=False)([sentence]) == [sentence]
    folded = load().scorer_.reader.fold([sentence])[0].replace(" ", "")  # a compound may be parted
    differences = map(str.__ne__, folded, sentence.replace(" ", ""), strict=False)
    assert sum(differences) <= 1  # and an unknown word taken for a known one
    assert not load().scorer_.scores([sentence])[0] >= 0.5


@pytest.mark.parametrize(
    "word, hidden", [("βλάκας", "βλάkaς"), ("дурак", "д у р а к"), ("дурак", "ДYPAК"), ("أحمق", "أحـــمـق")]
)
def test_a_users_word_is_found_in_disguise_in_its_own_script(word, hidden):
    model = OffenseClassifier(words=[word]).fit([word, word[:2]])
    assert model.predict([hidden, word[:2]]).tolist() == [1, 0]


def test_a_word_that_is_listed_in_disguise_is_found():
    model = OffenseClassifier(words=["b0t"]).fit(["you are a b0t", "thanks for the game"])
    assert model.predict(["such a b0t", "such a boat"]).tolist() == [1, 0]


@given(st.lists(tricky, min_size=1, max_size=5))
def test_a_text_is_folded_the_same_in_any_batch(texts):
    assert FOLD(texts) == [FOLD([text])[0] for text in texts]


@given(tricky, tricky, tricky)
def test_no_padding_lowers_the_worst_passage(before, text, after):
    words = split_words([text, f"{before} {text} {after}"])
    alone, padded = Passages(floor=10, longest=5).read(words, words.ngrams((3, 5)).sums(TABLE)).worst
    assert padded >= alone - 1e-9
