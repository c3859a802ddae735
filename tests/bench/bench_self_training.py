"""Scoring, deduplicating and iterating over a large Arabic pool."""

from functools import cache

import numpy as np
from peers import datasketch, rensa
from scipy.sparse import csr_matrix
from timing import SCRATCH, in_a_process, timed, versus

from offrepro.core.corpus import unlabelled
from offrepro.core.reading import read_batches
from offrepro.study.datasets import load_dataset
from offrepro.text.arabic import normalise_arabic
from offrepro.text.duplicates import distinct_rows


@cache
def arabic():
    from offrepro.experiments.self_training import SETTINGS, network, prepare, word_vectors
    from offrepro.models.text_model import TextModel
    from offrepro.models.word_vectors import WordVectorEncoder
    from offrepro.study.records import Study

    study, settings = Study(SCRATCH, "cpu"), SETTINGS["cpu"]
    setup = prepare(study)
    vectors = word_vectors(study, settings, setup.pool, setup.general, setup.seed)
    return setup, TextModel(WordVectorEncoder(vectors), network("cnn", settings, seed=0))


def plain_cnn(network, features):
    """The textbook forward pass: an embedding, Conv1d and max pooling, over padded batches of 512."""
    import torch

    table, scores = torch.tensor(features.table), []
    filters = network.filters.weight.reshape(250, 2, -1).permute(0, 2, 1).contiguous()
    with torch.no_grad():
        for start in range(0, len(features), 512):
            lengths, starts = features.lengths[start : start + 512, None], features.starts[start : start + 512, None]
            real = np.arange(lengths.max() + 1) < lengths
            ids = np.full(real.shape, len(table) - 1)
            ids[real] = features.tokens[(starts + np.arange(real.shape[1]))[real]]
            hidden = torch.conv1d(table[ids].transpose(1, 2), filters, network.filters.bias).relu()
            scores.append(network.output((hidden * torch.tensor(real[:, None, :-1])).amax(2)).sigmoid()[:, 0])
    return torch.cat(scores).numpy()


def cnn():
    """Scoring a pool with the CNN.

    Both sides start from the tokenised Arabic pool. The peer runs on its first 30,000 texts.
    """
    setup, model = arabic()
    head, features = (
        model.set_params(head__epochs=2).fit(setup.seed.texts, setup.seed.labels).head_,
        model.encode(setup.pool.texts + setup.general.texts),
    )
    scores, seconds = timed(head.scores, features, repeats=3)
    expected, peer_seconds = timed(plain_cnn, head.network_, features[:30_000])
    check = f"probabilities differ by at most {np.abs(scores[:30_000] - expected).max():.0e}"
    yield versus("CNN", len(features), seconds, "batched PyTorch", 30_000, peer_seconds, "10x", check)


def true_matches(texts):
    """Every pair of rows with a Jaccard similarity above 0.8, by brute force."""
    from sklearn.feature_extraction.text import CountVectorizer

    words = csr_matrix(CountVectorizer(analyzer=str.split, binary=True).fit_transform(texts))
    shared, sizes = (words @ words.T).tocoo(), words.getnnz(axis=1)
    similar = (shared.row < shared.col) & (5 * shared.data > 4 * (sizes[shared.row] + sizes[shared.col] - shared.data))
    return shared.row[similar], shared.col[similar]


def accuracy(keep, earlier, later):
    wrong = len(set(np.flatnonzero(~keep)) - set(later))
    return f"{1 - np.mean(keep[earlier] & keep[later]):.1%} found, {wrong} wrongly removed"


def duplicates():
    """Removing near-duplicates.

    On the normalised Arabic pool, and on rows that share 20 words of their 23. datasketch runs on 20,000 rows. The
    check compares 20,000 rows with brute force, and a match counts as found if one of its rows is removed.
    """
    texts = [text for text in normalise_arabic(load_dataset("pool-ar").texts) if text]
    texts = [texts[row] for row in np.random.default_rng(0).permutation(len(texts))]
    matches = true_matches(some := texts[:20_000])
    ours, seconds = accuracy(distinct_rows([some]), *matches), timed(distinct_rows, [texts])[1]
    for peer, rows in [(datasketch, some), (rensa, texts)]:
        keep, peer_seconds = timed(peer(None), rows, None)
        check = f"ours: {ours}; the peer: {accuracy(np.array(keep[: len(some)]), *matches)}"
        yield versus("pool", len(texts), seconds, peer.__name__, len(rows), peer_seconds, "5x", check)
    template = [" ".join(f"w{n}" for n in range(20)) + f" a{row} b{row} c{row}" for row in range(400_000)]
    peer = "rensa", 20_000, timed(rensa(None), template[:20_000], None)[1]
    for rows in [20_000, 400_000]:
        yield versus("one template", rows, timed(distinct_rows, [template[:rows]])[1], *peer, "near linear")


def one_iteration(path):
    from offrepro.self_training import SelfTraining, Threshold

    setup, model = arabic()
    data = setup.seed + unlabelled(text for batch in read_batches(path) for text in normalise_arabic(batch["text"]))
    learner = SelfTraining(model, Threshold(0.99), iterations=1, restart=False).fit(data.texts, data.labels)
    assert learner.history_[1]["pool"] == 5_000_000


def five_million():
    """One iteration over 5 million rows.

    Each row joins halves of two raw pool texts. One process reads, normalises and tokenises them, trains the CNN,
    scores them all, adds every row that reaches 0.99, and trains again.
    """
    from material import spliced

    rows = spliced(load_dataset("pool-ar").texts, 5_000_000)
    rows.to_frame("text").write_parquet(SCRATCH / "pool.parquet")
    seconds, memory = in_a_process(one_iteration, SCRATCH / "pool.parquet")
    yield {"job": "one iteration", "rows": len(rows), "seconds": seconds, "GB": memory, "target": "300 s, 6 GB"}
