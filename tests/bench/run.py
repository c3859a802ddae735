"""Time each feature beside its peer, and record the table. Usage: run.py [BENCHMARK...]. Needs the real data."""

import sys

from bench_classifier import predicting, start_up, streaming, training
from bench_nlpdove import fine_tuning, preprocessing, solid
from bench_rules import profanity, rules
from bench_self_training import cnn, duplicates, five_million

from offrepro.core.findings import RESULTS, Findings, Table, recorded
from offrepro.core.pages import cell_text
from offrepro.core.runs import hardware

ALL = [
    rules,
    profanity,
    cnn,
    duplicates,
    five_million,
    preprocessing,
    fine_tuning,
    solid,
    training,
    predicting,
    start_up,
    streaming,
]


def main(names):
    known, path = {benchmark.__name__: benchmark for benchmark in ALL}, RESULTS / "benchmarks.json"
    if unknown := set(names) - set(known):
        sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from {', '.join(known)}.")
    found = recorded("benchmarks") if path.exists() else Findings("benchmarks", "cpu")
    for name in names or known:
        title, _, method = known[name].__doc__.partition("\n")
        found.tables[name] = Table(title.rstrip("."), list(known[name]()), " ".join(method.split()))
        found.provenance[name] = hardware()
        found.save(path)
        for row in found.tables[name].rows:
            print(", ".join(f"{key}: {cell_text(value)}" for key, value in row.items()), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
