"""NLPDove's preprocessing, fine-tuning and filter."""

from unittest.mock import patch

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


def fits(name, rate, train):
    """Our model and its seconds, at the peer's precision, and then in bytes where this machine uses them."""
    from offrepro.models import fine_tuning

    for way, in_bytes in {"the peer's precision": False, "bytes": True}.items():
        if fine_tuning.gains_from_bytes() or not in_bytes:
            model = fine_tuning.fine_tuner(name, learning_rate=rate, epochs=1)
            with patch.object(fine_tuning, "gains_from_bytes", return_value=in_bytes):
                result = timed(model.fit, train.texts, train.labels)
            yield way, *result


def fine_tuning():
    """Fine-tuning.

    One epoch on OLID, in batches of 32, with loading included. Both have the same rows, and the peer runs first.
    Quality is compared on the small model, on the 2020 English test set.
    """
    from material import single_run

    from offrepro.models.transformer import MBERT
    from offrepro.study.verdicts import gain

    train, test = load_dataset("en-train").sample(3200), load_dataset("en-test")
    test, peer = test[np.argsort(list(map(len, test.texts)))], "transformers loop"
    tuned, peer_seconds = timed(plain_fine_tuning, MINILM, train.texts, train.labels, 1e-4)
    theirs = single_run(test.labels, plain_predictions(*tuned, test.texts))
    for way, model, seconds in fits(MINILM, 1e-4, train):
        ours = model.predict(test.texts)
        lead = gain(single_run(test.labels, ours), theirs)
        check = f"macro-F1 {macro_f1(test.labels, ours):.3f}; ours minus the peer's {lead}"
        yield versus(f"MiniLM, in {way}", len(train), seconds, peer, len(train), peer_seconds, "3x, within 0.01", check)
    few = train[:384]
    peer_seconds = timed(plain_fine_tuning, MBERT, few.texts, few.labels, 2e-5)[1]
    for way, _, seconds in fits(MBERT, 2e-5, few):
        yield versus(f"mBERT, in {way}", len(few), seconds, peer, len(few), peer_seconds, "3x")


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
