"""The default classifier and the commands that stream, beside their peers."""

import csv
from functools import cache
from itertools import islice

from timing import OFFREPRO, SCRATCH, in_a_process, repeated_file, timed, versus, whole_process

FASTTEXT = {"minn": 2, "maxn": 5, "wordNgrams": 2, "epoch": 25, "lr": 0.5, "dim": 50, "bucket": 500_000, "thread": 2}


@cache
def data(kind):
    """Training rows, test rows and texts to predict: `short` tweets or `long` comments."""
    from offrepro.core.datasets import jigsaw_split, load_dataset

    if kind == "short":
        return load_dataset("en-train"), load_dataset("en-test"), load_dataset("pool-en").texts
    train, test = jigsaw_split(load_dataset("jigsaw"))
    return train, test, train.texts + test.texts


def one_line(text):
    return " ".join(text.lower().split())


@cache
def our_model(kind):
    from offrepro import OffenseClassifier

    model = OffenseClassifier().fit(data(kind)[0].texts, data(kind)[0].labels)
    model.save(SCRATCH / kind)
    return model


def train_fasttext(kind):
    import fasttext

    train = data(kind)[0]
    lines = (f"__label__{label} {one_line(text)}\n" for text, label in zip(train.texts, train.labels, strict=True))
    (SCRATCH / "fasttext.txt").write_text("".join(lines))
    model = fasttext.train_supervised(str(SCRATCH / "fasttext.txt"), verbose=0, **FASTTEXT)
    model.save_model(str(SCRATCH / "fasttext.bin"))
    return model


def fasttext_scores(model, texts):
    labels, scores = model.predict(list(map(one_line, texts)))
    return [score[0] if label[0] == "__label__1" else 1 - score[0] for label, score in zip(labels, scores, strict=True)]


def peer_file_to_file(peer, model_path, source, out):
    """What a user of each peer would write: stream a CSV file, and add the score and the decision."""
    if peer == "fastText":
        import fasttext

        model = fasttext.load_model(model_path)
        score = lambda texts: fasttext_scores(model, texts)  # noqa: E731
    elif peer == "TF-IDF pipeline":
        import joblib

        model = joblib.load(model_path)
        score = lambda texts: model.predict_proba(texts)[:, 1].tolist()  # noqa: E731
    else:
        from profanity_check import predict_prob as score
    with open(source, newline="") as reading, open(out, "w", newline="") as writing:
        rows, writer = islice(csv.reader(reading), 1, None), csv.writer(writing)
        while texts := [row[0] for row in islice(rows, 20_000)]:
            writer.writerows((text, p, int(p >= 0.5)) for text, p in zip(texts, score(texts), strict=True))


def training():
    """Training.

    `offrepro train --effort fast` on 30,000 Jigsaw comments, as a whole process.
    """
    import polars as pl

    from offrepro.core.datasets import load_dataset

    comments = load_dataset("jigsaw").sample(30_000)
    for labels in [0, 500, 30_000]:
        known = pl.when(pl.int_range(30_000) < labels).then(pl.Series(comments.labels))
        pl.DataFrame({"text": comments.texts}).with_columns(label=known).write_csv(SCRATCH / "train.csv")
        seconds, memory = whole_process(OFFREPRO, "train", SCRATCH / "train.csv", "--out", SCRATCH / "trained")
        yield {"job": f"{labels:,} labels", "rows": 30_000, "seconds": seconds, "GB": memory, "target": "60 s"}


def predicting():
    """Predicting.

    Short texts are tweets, with models trained on OLID; long ones are Jigsaw comments. File to file is CSV, as a whole
    process, with TF-IDF on a twentieth of the rows. fastText has character 2-5 grams and word pairs. Macro-F1 is on the
    2020 English and Jigsaw test sets. alt-profanity-check comes trained, on data that includes Jigsaw.
    """
    import joblib

    from offrepro.core.metrics import macro_f1
    from offrepro.experiments.classifier import tfidf_pipeline

    for kind, rows in [("short", 1_000_000), ("long", 200_000)]:
        (train, test, texts), ours, fasttext = data(kind), our_model(kind), train_fasttext(kind)
        joblib.dump(tfidf_pipeline().fit(train[:10_000].texts, train[:10_000].labels), SCRATCH / "tfidf.pkl")
        f1 = [
            macro_f1(test.labels, scores) for scores in [ours.scores(test.texts), fasttext_scores(fasttext, test.texts)]
        ]
        out = SCRATCH / "out.csv"
        seconds = whole_process(
            OFFREPRO, "predict", SCRATCH / kind, repeated_file(texts, rows, "in.csv"), "--out", out
        )[0]
        for peer, file, count, target, check in [
            ("fastText", "fasttext.bin", rows, "2x", "macro-F1 {:.3f} against {:.3f}".format(*f1)),
            ("TF-IDF pipeline", "tfidf.pkl", rows // 20, "10x", None),
            ("alt-profanity-check", "", rows, None, None),
        ]:
            peer_seconds = in_a_process(
                peer_file_to_file, peer, SCRATCH / file, repeated_file(texts, count, "in.csv"), out
            )[0]
            yield versus(f"{kind}, file to file", rows, seconds, peer, count, peer_seconds, target, check)
        for count, repeats in [(100, 20), (30_000, 1)]:
            seconds = timed(ours.predict_proba, texts[:count], repeats=repeats)[1]
            peer_seconds = timed(fasttext_scores, fasttext, texts[:count], repeats=repeats)[1]
            yield versus(f"{kind}, in Python", count, seconds, "fastText", count, peer_seconds)


def start_up():
    """Small jobs.

    Medians. Commands are whole processes, on 100 tweets, after a first run has cached the compiled code.
    """
    texts, model = data("short")[2], our_model("short")
    small = repeated_file(texts, 100, "in.csv"), "--out", SCRATCH / "out.csv"
    for job, arguments, target in [
        ("--help", [], "300 ms"),
        ("predict", [SCRATCH / "short", *small], "2,000 ms"),
        ("label", small, None),
        ("clean", small, None),
    ]:
        seconds = timed(whole_process, OFFREPRO, job, *arguments, repeats=3)[1]
        yield {"job": f"offrepro {job}", "ms": round(1000 * seconds), "target": target}
    seconds = timed(model.predict_proba, texts[:1], repeats=200)[1]
    yield {"job": "one text, loaded model", "ms": 1000 * seconds, "target": "1 ms"}


def streaming():
    """Ten million rows.

    Tweets, repeated, from CSV to CSV. Memory is the peak of the process and its workers together.
    """
    our_model("short")
    for rows in [1_000_000, 10_000_000]:
        source = repeated_file(data("short")[2], rows, "in.csv")
        for job, *model in [["clean"], ["label"], ["predict", SCRATCH / "short"]]:
            seconds, memory = whole_process(OFFREPRO, job, *model, source, "--out", SCRATCH / "out.csv")
            yield {"job": f"offrepro {job}", "rows": rows, "seconds": seconds, "GB": memory, "target": "2 GB, linear"}
