"""Every feature, through Python and the command line, on few and many rows of short and long texts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import peers
from material import corpus, our_model, peers_folder, saved
from timing import OFFREPRO, SCRATCH, in_a_process, timed, whole_process

from offrepro import OffenseClassifier, load
from offrepro.classifier.scorer import explain
from offrepro.commands.evaluate import Labelled, evaluate
from offrepro.core.corpus import Corpus
from offrepro.preprocessing import preprocess
from offrepro.text.arabic import normalise_arabic
from offrepro.text.duplicates import distinct_rows
from offrepro.text.label_model import BalanceModel
from offrepro.text.rules import apply_rules
from offrepro.weak_supervision import rule_set

FEW, MILLION = 100, 1_000_000


@dataclass
class Feature:
    """A feature's two interfaces, and its peers with the number of rows that each is timed on."""

    title: str
    python: Callable[[Corpus, OffenseClassifier], object]
    command: str
    peers: dict[str, tuple[Callable, int]]
    few: tuple[int, ...] = (1, FEW)
    many: int = MILLION
    arabic: bool = False
    effort: str = "fast"
    epochs: int = 1
    note: str = ""


def label(name, rows, model):
    votes = apply_rules(rules := rule_set(name), rows.texts)
    return BalanceModel(rules).fit(votes).scores(votes)


def train(rows, model):
    OffenseClassifier(**model.get_params()).fit(rows.texts, rows.labels).save(SCRATCH / "trained")


FEATURES = {
    "ready": Feature(
        "predict, with the ready model",
        lambda rows, model: load().predict_proba(rows.texts),
        "predict {file} --out {out}.csv",
        {
            "fastText": (peers.fasttext, 100_000),
            "alt-profanity-check": (peers.alt_profanity_check, 100_000),
        },
    ),
    "predict": Feature(
        "predict, with a trained model",
        lambda rows, model: model.predict_proba(rows.texts),
        "predict {model} {file} --out {out}.csv",
        {
            "fastText": (peers.fasttext, 100_000),
            "TF-IDF pipeline": (peers.tfidf, 5000),
            "alt-profanity-check": (peers.alt_profanity_check, 100_000),
        },
    ),
    "explain": Feature(
        "predict --explain",
        lambda rows, model: explain(model.scorer_, rows.texts, model.predict(rows.texts)),
        "predict {model} {file} --explain --out {out}.csv",
        {"fastText, word by word": (peers.fasttext_word_by_word, 500)},
        many=100_000,
    ),
    "train": Feature(
        "train",
        train,
        "train {file} --out {out}",
        {"fastText": (peers.fasttext_training, 20_000), "TF-IDF pipeline": (peers.tfidf_training, 10_000)},
        few=(FEW,),
        note="All rows are labelled. fastText runs the 25 epochs at which it is scored. Only ours cross-validates.",
    ),
    "evaluate": Feature(
        "evaluate",
        lambda rows, model: evaluate(model.scorer_, Labelled(rows.texts, rows.labels[:, None])),
        "evaluate {model} {file}",
        {"fastText and scikit-learn": (peers.fasttext_report, 100_000)},
        few=(FEW,),
        note="The peer computes no interval and no baseline.",
    ),
    "label": Feature(
        "label",
        partial(label, "default"),
        "label {file} --out {out}.csv",
        {"the same patterns in re": (peers.rules_re_loop, 20_000)},
    ),
    "label_blog": Feature(
        "label --rules blog",
        partial(label, "blog"),
        "label {file} --rules blog --out {out}.csv",
        {"Snorkel's pandas applier": (peers.snorkel_applier, 200)},
        many=3000,
    ),
    "clean": Feature(
        "clean",
        lambda rows, model: preprocess(rows.texts),
        "clean {file} --out {out}.csv",
        {"emoji and wordsegment": (peers.emoji_and_wordsegment, 10_000)},
    ),
    "clean_arabic": Feature(
        "clean --style arabic",
        lambda rows, model: normalise_arabic(rows.texts),
        "clean {file} --style arabic --out {out}.csv",
        {"a loop with re": (peers.arabic_re_loop, 50_000)},
        arabic=True,
    ),
    "dedupe": Feature(
        "clean --style arabic --dedupe",
        lambda rows, model: distinct_rows([normalise_arabic(rows.texts)]),
        "clean {file} --style arabic --dedupe --out {out}.csv",
        {"re and datasketch": (peers.re_and_datasketch, 20_000), "re and rensa": (peers.re_and_rensa, 100_000)},
        arabic=True,
    ),
    "train_best": Feature(
        "train --effort best",
        train,
        f"train {{file}} --effort best --transformer {peers.MINILM} --out {{out}}",
        {"transformers loop": (peers.transformers_tuning, 300)},
        few=(FEW,),
        many=500,
        effort="best",
        epochs=4,
        note="With MiniLM, for four epochs. The peer's time is extended from one epoch.",
    ),
    "predict_best": Feature(
        "predict, with a transformer",
        lambda rows, model: model.predict_proba(rows.texts),
        "predict {model} {file} --out {out}.csv",
        {"transformers loop": (peers.transformers_loop, 1000)},
        many=5000,
        effort="best",
        note="With MiniLM.",
    ),
}


def seconds(run, rows, count):
    """The time of `run` on `count` of `rows`. For few, the median of up to nine calls on fresh rows, after a first."""
    if count > FEW:
        return run(rows[:count])
    first = run(rows[-count:])
    repeats = int(np.clip(min(2 / first, len(rows) / count - 1), 1, 9))
    return float(np.median([run(rows[count * n : count * (n + 1)]) for n in range(repeats)]))


def ours_in_python(feature, length):
    return lambda rows: timed(feature.python, rows, our_model(length, feature.effort))[1]


def our_command(feature, length):
    our_model(length, feature.effort)
    places = {"model": SCRATCH / length / feature.effort, "out": SCRATCH / "out"}
    return lambda rows: whole_process(OFFREPRO, *feature.command.format(file=saved(rows), **places).split())[0]


def peer_in_python(peer, length):
    run = peer(peers_folder(length))
    return lambda rows: timed(run, rows.texts, rows.labels.tolist())[1]


def peer_command(peer, length):
    folder = peers_folder(length)
    return lambda rows: in_a_process(peers.file_to_file, peer.__name__, folder, saved(rows), SCRATCH / "out.csv")[0]


def compare(feature):
    """A feature's table. A peer's time for many rows extends the line through its times for few and for some."""
    interfaces = {"Python": (ours_in_python, peer_in_python), "command": (our_command, peer_command)}
    for length in ["short", "long"]:
        rows = corpus(length, feature.many, feature.arabic)
        for interface, (ours, theirs) in interfaces.items():
            times = {count: seconds(ours(feature, length), rows, count) for count in [*feature.few, feature.many]}
            table = {n: {"texts": length, "through": interface, "rows": n, "seconds": times[n]} for n in times}
            for name, (peer, some) in feature.peers.items():
                run = theirs(peer, length)
                measured = {count: seconds(run, rows, count) for count in feature.few}
                few, more = measured[FEW], seconds(run, rows[::-1], some)
                for count, row in table.items():
                    work = count * feature.epochs
                    peer_seconds = measured.get(work) or few + (more - few) * (work - FEW) / (some - FEW)
                    row[f"against {name}"] = f"{peer_seconds / row['seconds']:,.1f}x"
            yield from table.values()
