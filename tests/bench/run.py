"""Time each feature beside its peer, and record the table. Usage: run.py [BENCHMARK...]. Needs the real data."""

import sys

from bench_classifier import fasttext_quality, start_up, streaming, training
from bench_features import FEATURES, compare
from bench_nlpdove import fine_tuning, preprocessing, solid
from bench_rules import profanity, rules
from bench_self_training import cnn, duplicates, five_million

from offrepro.experiments.findings import RESULTS, Findings, Table, recorded
from offrepro.experiments.pages import cell_text
from offrepro.experiments.runs import hardware

CLASSIFIER = [start_up, training, streaming, fasttext_quality]
METHODS = [rules, profanity, cnn, duplicates, five_million, preprocessing, fine_tuning, solid]
OTHERS = {benchmark.__name__: benchmark for benchmark in CLASSIFIER + METHODS}


def measure(name):
    if name in FEATURES:
        return Table(FEATURES[name].title, list(compare(FEATURES[name])), FEATURES[name].note)
    title, _, method = OTHERS[name].__doc__.partition("\n")
    return Table(title.rstrip("."), list(OTHERS[name]()), " ".join(method.split()))


def main(names):
    known, path = [*FEATURES, *OTHERS], RESULTS / "benchmarks.json"
    if unknown := set(names) - set(known):
        sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from {', '.join(known)}.")
    found = recorded("benchmarks") if path.exists() else Findings("benchmarks", "cpu")
    for name in names or known:
        tables, machines = found.tables | {name: measure(name)}, found.provenance | {name: hardware()}
        found.tables = {key: tables[key] for key in known if key in tables}
        found.provenance = {key: machines[key] for key in found.tables}
        found.save(path)
        for row in found.tables[name].rows:
            print(name, ", ".join(f"{key}: {cell_text(value)}" for key, value in row.items()), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
