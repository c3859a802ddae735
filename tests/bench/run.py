"""Time each feature beside its peer, and record the table. Usage: run.py [BENCHMARK...]. Needs the real data."""

import json
import sys
from importlib.metadata import version
from pathlib import Path

from bench_classifier import categories, fasttext_quality, ready_speed, start_up, streaming, training
from bench_features import FEATURES, compare
from bench_nlpdove import fine_tuning, preprocessing, solid
from bench_rules import profanity, rules
from bench_self_training import cnn, duplicates, five_million

from offrepro.core.storage import write_text
from offrepro.models.byte_layers import precision
from offrepro.study.records import hardware
from offrepro.study.results import cell_text

RECORD = Path(__file__).resolve().parents[2] / "offrepro" / "data" / "benchmarks.json"
CLASSIFIER = [ready_speed, categories, start_up, training, streaming, fasttext_quality]
METHODS = [rules, profanity, cnn, duplicates, five_million, preprocessing, fine_tuning, solid]
OTHERS = {benchmark.__name__: benchmark for benchmark in CLASSIFIER + METHODS}


def measure(name):
    if name in FEATURES:
        title, note, rows = FEATURES[name].title, FEATURES[name].note, compare(FEATURES[name])
    else:
        title, _, note = OTHERS[name].__doc__.partition("\n")
        rows = OTHERS[name]()
    machine = {"hardware": f"{hardware()}, {precision()}", "release": version("offrepro")}
    return {"title": title.rstrip("."), "note": " ".join(note.split()), **machine, "rows": list(rows)}


def main(names):
    known, tables = [*FEATURES, *OTHERS], json.loads(RECORD.read_text(encoding="utf-8"))
    if unknown := set(names) - set(known):
        sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from {', '.join(known)}.")
    for name in names or known:
        tables[name] = measure(name)
        in_order = {key: tables[key] for key in known if key in tables}
        write_text(RECORD, json.dumps(in_order, indent=1, ensure_ascii=False) + "\n")
        for row in tables[name]["rows"]:
            print(name, ", ".join(f"{key}: {cell_text(value)}" for key, value in row.items()), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
