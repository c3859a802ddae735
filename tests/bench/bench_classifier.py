"""The classifier's own targets: training time, small jobs, ten million rows, and quality beside fastText."""

import sys

import numpy as np
import peers
import polars as pl
from material import corpus, labelled, our_model, saved, single_run
from timing import OFFREPRO, SCRATCH, repeated_file, timed, versus, whole_process

from offrepro import OffenseClassifier, load
from offrepro.study.datasets import load_dataset
from offrepro.study.verdicts import average, gain, score


def training():
    """Training on 30,000 comments.

    The train command on Jigsaw, as a whole process.
    """
    comments = load_dataset("jigsaw").sample(30_000)
    for labels in [0, 500, 30_000]:
        known = pl.when(pl.int_range(30_000) < labels).then(pl.Series(comments.labels))
        pl.DataFrame({"text": comments.texts}).with_columns(label=known).write_csv(SCRATCH / "train.csv")
        seconds, memory = whole_process(OFFREPRO, "train", SCRATCH / "train.csv", "--out", SCRATCH / "trained")
        yield {"job": f"{labels:,} labels", "rows": 30_000, "seconds": seconds, "GB": memory, "target": "60 s"}


def fasttext_quality():
    """Macro-F1 beside fastText.

    On the test sets, with all training labels. fastText has character 2-5 grams and word pairs, and runs 25 epochs.
    """
    sets = {"Jigsaw": labelled("long")}
    for code in ["en", "ar", "da", "el", "tr"]:
        test = load_dataset(f"{code}-test")
        sets[f"OffensEval {code}"] = load_dataset(f"{code}-train").without(test), test
    rows = {}
    for name, (train, test) in sets.items():
        ours = single_run(test.labels, OffenseClassifier().fit(train.texts, train.labels).scores(test.texts))
        fasttext = peers.fit_fasttext(SCRATCH, train.texts, train.labels, 25)
        theirs = single_run(test.labels, peers.fasttext_scores(fasttext, test.texts))
        rows[name] = score(theirs), gain(ours, theirs)
    five = [row for name, row in rows.items() if name != "Jigsaw"]
    rows["OffensEval, mean of five"] = map(average, zip(*five, strict=True))
    for name, (theirs, lead) in rows.items():
        yield {"setting": name, "fastText": theirs.interval(), "fast, minus it": lead.interval()}


ONE_LOOP = "from offrepro.models.hashing import split_words; split_words(['a'])"
FLOORS = {
    "floor: Python": "pass",
    "floor: with polars": "import numpy, polars",
    "floor: and one compiled loop": f"import polars; {ONE_LOOP}",
    "floor: and scikit-learn": f"import polars, sklearn.base; {ONE_LOOP}",
}


def start_up():
    """The smallest jobs.

    Medians. Each text is a new tweet. The floors are what a process pays before any of our code runs: a command that
    reads a file needs polars, one that scores more than a few sentences numba, and one that trains scikit-learn.
    """
    for job, code in FLOORS.items():
        yield {"job": job, "ms": 1000 * timed(whole_process, sys.executable, "-c", code, repeats=5)[1], "target": None}
    yield {"job": "offrepro --help", "ms": 1000 * timed(whole_process, OFFREPRO, "--help", repeats=5)[1], "target": 300}
    seconds = timed(whole_process, OFFREPRO, "check", "What a clown you are", repeats=5)[1]
    yield {"job": "offrepro check, one text", "ms": 1000 * seconds, "target": 400}
    for name, model in {"ready": load(), "trained": our_model("short")}.items():
        times = [timed(model.predict_proba, [text])[1] for text in corpus("short", 500).texts]
        yield {"job": f"one text, {name} model in Python", "ms": 1000 * float(np.median(times)), "target": 0.3}


def categories():
    """What categories add.

    The predict command on a million tweets, beside the same without categories. The trained models are from scratch.
    """
    tweets = labelled("short")[0]
    classes = np.where(tweets.labels == 1, np.where(np.arange(len(tweets)) % 2, "rude", "hateful"), "neither")
    for name, labels in {"binary": tweets.labels, "classes": classes}.items():
        OffenseClassifier(from_scratch=True).fit(tweets.texts, labels).save(SCRATCH / name)
    predict = OFFREPRO, "predict", "--out", SCRATCH / "out.csv"
    source = saved(corpus("short", 1_000_000))
    jobs = {
        "the ready model's four": ([], ["--categories"]),
        "three trained classes": ([SCRATCH / "binary"], [SCRATCH / "classes"]),
    }
    for job, ways in jobs.items():
        without, seconds = (whole_process(*predict, *arguments, source)[0] for arguments in ways)
        yield {
            "job": job,
            "seconds": seconds,
            "without": without,
            "added": f"{seconds / without - 1:.0%}",
            "target": "30%",
        }


def ready_speed():
    """The ready model beside toxic-bert.

    In Python, with both loaded. toxic-bert runs in batches of similar length, in bfloat16 where the processor has it.
    """
    toxic_bert, model = peers.toxic_bert(SCRATCH), load()
    for job, name, some in [("tweets", "pool-en", 400), ("comments", "jigsaw", 150)]:
        rows = load_dataset(name)
        model.predict_proba(rows.texts[:1000])
        seconds, sample = timed(model.predict_proba, rows.texts, repeats=3)[1], rows.sample(some).texts
        yield versus(job, len(rows), seconds, "toxic-bert", some, timed(toxic_bert, sample, None)[1], "1,000x")


def streaming():
    """Ten million rows.

    A million tweets, repeated, from CSV to CSV. Memory is the peak of the process and its workers together.
    """
    for rows in [1_000_000, 10_000_000]:
        source = repeated_file(corpus("short", 1_000_000).texts, rows, "in.csv")
        for job, *model in [["clean"], ["label"], ["predict", SCRATCH / "short" / "fast"]]:
            seconds, memory = whole_process(OFFREPRO, job, *model, source, "--out", SCRATCH / "out.csv")
            yield {"job": f"offrepro {job}", "rows": rows, "seconds": seconds, "GB": memory, "target": "2 GB, linear"}
