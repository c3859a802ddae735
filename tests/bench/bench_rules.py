"""The labelling functions, beside the blog's way of applying them."""

import better_profanity
import numpy as np
from timing import timed, versus

from offrepro.study.datasets import load_dataset
from offrepro.text.parsing import contains_profanity
from offrepro.text.rules import apply_rules


def row_by_row_functions(rules):
    """The blog's functions as it runs them: on one row at a time, with spaCy's whole pipeline."""
    from snorkel.labeling import LabelingFunction
    from snorkel.preprocess import preprocessor
    from snorkel.preprocess.nlp import SpacyPreprocessor
    from spacy.matcher import Matcher
    from textblob import TextBlob

    parse, bad_words = SpacyPreprocessor("text", "doc", memoize=True), load_dataset("badwords")

    @preprocessor(memoize=True)
    def rate(row):
        row.polarity, row.subjectivity = TextBlob(row.text).sentiment
        return row

    def pattern(attribute, *phrases):
        def found(row):
            matcher = Matcher(row.doc.vocab)
            matcher.add("pattern", [[{attribute: value} for value in phrase] for phrase in phrases])
            return matcher(row.doc)

        return found, [parse]

    def keywords(words):
        return lambda row: any(word in row.text.lower() for word in words), []

    tests = [
        (lambda row: "WORK_OF_ART" in [entity.label_ for entity in row.doc.ents], [parse]),
        (lambda row: len(row.doc.ents) >= 3, [parse]),
        (lambda row: row.polarity > 0.9, [rate]),
        (lambda row: row.subjectivity >= 0.7, [rate]),
        (lambda row: better_profanity.profanity.contains_profanity(row.text), []),
        pattern("LEMMA", ["please", "read"]),
        pattern("LEMMA", ["do", "not", "vandalize"], ["stop", "vandalize"]),
        pattern("LOWER", ["harass", "me"]),
        pattern("LEMMA", ["report", "you"]),
        pattern("LIKE_EMAIL", [True]),
        pattern("LIKE_URL", [True]),
        keywords(bad_words),
        keywords(["please", "plz", "pls", "pl"]),
        keywords(["thanks", "thank you", "thx", "tx"]),
        (lambda row: row.text.upper() == row.text, []),
    ]
    return [
        LabelingFunction(rule.name, lambda row, test=test, vote=rule.vote: vote if test(row) else -1, pre=pre)
        for rule, (test, pre) in zip(rules, tests, strict=True)
    ]


def through_snorkel(functions, texts):
    import pandas as pd
    from snorkel.labeling import PandasLFApplier

    return PandasLFApplier(functions).apply(pd.DataFrame({"text": texts}), progress_bar=False)


def rules():
    """Labelling functions.

    On Jigsaw comments. Our times include starting workers and loading spaCy. The blog's way runs on the first 1,000
    rows, and agreement is measured on those.
    """
    from offrepro.weak_supervision import blog_rules

    texts, blog = load_dataset("jigsaw").sample(30_000).texts, blog_rules()
    votes, seconds = timed(apply_rules, blog, texts[:8000])
    expected, peer_seconds = timed(through_snorkel, row_by_row_functions(blog), texts[:1000])
    agreement = f"the worst function agrees on {(votes[:1000] == expected).mean(0).min():.2%}"
    yield versus("all 15 functions", 8000, seconds, "Snorkel's pandas applier", 1000, peer_seconds, "15x", agreement)


def profanity():
    """Profanity.

    On Jigsaw comments, with our start-up included. The peer runs on the first 200.
    """
    texts = load_dataset("jigsaw").sample(30_000).texts
    answers, seconds = timed(lambda: list(map(contains_profanity, texts)))
    expected, peer_seconds = timed(lambda: list(map(better_profanity.profanity.contains_profanity, texts[:200])))
    agreement = f"{np.mean(np.equal(answers[:200], expected)):.0%} agree"
    yield versus("contains_profanity", len(texts), seconds, "better_profanity", 200, peer_seconds, "200x", agreement)
