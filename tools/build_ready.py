"""Build the ready model from the public data. With --validate, build one without some of it, and test that one."""

import sys
from functools import cache, partial
from pathlib import Path

import pandas as pd

from offrepro.classifier.ready import READY_FOLDER
from offrepro.classifier.scorer import Scorer
from offrepro.core.corpus import Corpus
from offrepro.experiments.disguises import DISGUISES, disguised
from offrepro.models.metrics import auc, best_cut, macro_f1
from offrepro.models.translation import ModelTranslator
from offrepro.ready.building import build_ready, sentence_heads, write_ready
from offrepro.ready.lessons import GERMAN_TRANSLATOR, OTHER_LANGUAGES, all_lessons
from offrepro.ready.teacher import teacher_logits
from offrepro.study.datasets import jigsaw_split, load_dataset

ANSWERS = Path(__file__).with_name("toxic_bert_answers.parquet")
WHOLE_SOURCES, HELD_OUT_SHARE = ["en-train", "measuring-hate", "ohs1"], 0.15
data, teacher = cache(load_dataset), partial(teacher_logits, answers=ANSWERS)
to_german = ModelTranslator(GERMAN_TRANSLATOR, "de")


def validation_sets() -> dict[str, Corpus]:
    """Three whole sources, and a part of each language's training set."""
    parts = {f"{code}-train": data(f"{code}-train") for code in OTHER_LANGUAGES}
    parts["jigsaw"] = jigsaw_split(data("jigsaw"))[0]
    held_out = {name: corpus.split(HELD_OUT_SHARE)[1] for name, corpus in parts.items()}
    return {name: data(name) for name in WHOLE_SOURCES} | held_out


def figures(model: Scorer, corpus: Corpus) -> dict[str, object]:
    logits = model.outputs[0].logits(corpus.texts)
    flagged = corpus[logits >= 0].sample(500).texts
    kept = {kind: (model.scores(disguised(kind, flagged)) >= 0.5).mean() for kind in DISGUISES}
    return {
        "macro-F1": macro_f1(corpus.labels, logits, 0),
        "AUC": auc(corpus.labels, logits),
        "best cut": best_cut(corpus.labels, logits)[0],
        "unfamiliar": (model.answers(corpus.texts).foreign != "").mean(),
        "worst disguise": min(kept, key=kept.__getitem__),
        "still flagged": min(kept.values()),
    }


if __name__ == "__main__":
    if sys.argv[1:] == ["--validate"]:
        sets = validation_sets()
        model = build_ready(all_lessons(data, teacher, to_german, list(sets.values())))
        print(
            pd.DataFrame.from_dict({name: figures(model, own) for name, own in sets.items()}, orient="index").round(3)
        )
    elif sys.argv[1:]:
        sys.exit(__doc__)
    else:
        lessons = all_lessons(data, teacher, to_german)
        model = build_ready(lessons)
        write_ready(model, sentence_heads(data, model.reader), lessons, READY_FOLDER)
