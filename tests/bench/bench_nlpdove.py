"""NLPDove's preprocessing, fine-tuning and filter."""

import numpy as np
import polars as pl
from peers import MINILM, emoji_and_wordsegment, plain_fine_tuning, plain_predictions
from timing import SCRATCH, in_a_process, timed, versus

from offrepro.models.metrics import macro_f1
from offrepro.study.datasets import load_dataset


def preprocessing():
    """NLPDove's preprocessing.

    On distinct English tweets, from a cold start: both sides load their word counts, and ours its compiled code too.
    """
    from offrepro.preprocessing import preprocess

    texts = list(dict.fromkeys(load_dataset("pool-en").sample(110_000).texts))[:100_000]
    seconds, peer_seconds = timed(preprocess, texts)[1], timed(lambda: emoji_and_wordsegment(None)(texts, None))[1]
    yield versus("five steps", len(texts), seconds, "emoji + wordsegment loop", len(texts), peer_seconds, "5x")


def fine_tuning():
    """Fine-tuning.

    One epoch on OLID, in batches of 32, with loading included. Both have the same rows and precision, and the peer
    runs first. Quality is compared on the small model, on the 2020 English test set.
    """
    from material import single_run

    from offrepro.models.fine_tuning import fine_tuner
    from offrepro.models.transformer import MBERT
    from offrepro.study.verdicts import gain

    train, test = load_dataset("en-train").sample(3200), load_dataset("en-test")
    test, peer = test[np.argsort(list(map(len, test.texts)))], "transformers loop"
    tuned, peer_seconds = timed(plain_fine_tuning, MINILM, train.texts, train.labels, 1e-4)
    model, seconds = timed(fine_tuner(MINILM, learning_rate=1e-4, epochs=1).fit, train.texts, train.labels)
    ours, theirs = model.predict(test.texts), plain_predictions(*tuned, test.texts)
    lead = gain(single_run(test.labels, ours), single_run(test.labels, theirs))
    check = f"macro-F1 {macro_f1(test.labels, ours):.3f}; ours minus the peer's {lead}"
    yield versus("MiniLM", len(train), seconds, peer, len(train), peer_seconds, "3x, within 0.01", check)
    peer_seconds = timed(plain_fine_tuning, MBERT, train.texts[:384], train.labels[:384], 2e-5)[1]
    seconds = timed(fine_tuner(MBERT, epochs=1).fit, train[:384].texts, train[:384].labels)[1]
    yield versus("mBERT", 384, seconds, peer, 384, peer_seconds, "3x")


def filter_file(path):
    from offrepro.threshold_grid import filter_grid, read_scored

    filter_grid(read_scored(path))


def solid():
    """Filtering a file of SOLID's size.

    Nine million pool tweets with random scores, as TSV, through all eight cells in one process.
    """
    texts, rng = pl.Series(load_dataset("pool-en").texts[:200_000]), np.random.default_rng(0)
    with open(SCRATCH / "solid.tsv", "wb") as stream:
        for block in range(45):
            scores = {"average": rng.random(len(texts)), "std": rng.random(len(texts)) / 3}
            table = pl.DataFrame({"id": np.arange(len(texts)), "text": texts, **scores})
            table.write_csv(stream, separator="\t", include_header=not block, float_precision=4)
    seconds, memory = in_a_process(filter_file, SCRATCH / "solid.tsv")
    yield {"job": "filter", "rows": 45 * len(texts), "seconds": seconds, "GB": memory, "target": "1 GB"}
