"""The same results in the same order, from one process, several, or a Dask cluster on loopback."""

import os
import signal
from functools import partial

import numpy as np
import pytest
from distributed import LocalCluster

from offrepro.core.parallel import parallel_map
from offrepro.core.sample import load_sample, sample_corpus
from offrepro.models.fine_tuning import fine_tuner
from offrepro.models.transformer import TINY_BERT
from offrepro.study.records import Run, Study, fit_and_score
from offrepro.text.rules import apply_rules
from offrepro.weak_supervision import blog_rules


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        yield local.scheduler_address


def test_workers_and_rule_order_change_no_vote():
    rules, texts = blog_rules(["idiot"]), load_sample("jigsaw").texts
    assert np.array_equal(apply_rules(rules, texts, workers=1), apply_rules(rules[::-1], texts, workers=2)[:, ::-1])


@pytest.mark.parametrize("command", ["label", "predict", "clean"])
def test_commands_give_one_result(offrepro, model, cluster, tmp_path, command):
    (tmp_path / "in.txt").write_text(("\n".join(sample_corpus(size=3000).texts) + "\n") * 15)
    outputs = set()
    for workers in [1, 2, cluster]:
        arguments = [command, *[model] * (command == "predict"), tmp_path / "in.txt", "--workers", workers]
        assert offrepro(*arguments, "--out", tmp_path / "out.csv")[0] == 0
        outputs.add((tmp_path / "out.csv").read_bytes())
    assert len(outputs) == 1


def test_a_study_gives_one_result_on_a_worker_with_threads(tmp_path):
    def scores(folder, workers):
        study = Study(tmp_path / folder, workers=workers)
        for seed in range(3):
            model = fine_tuner(TINY_BERT, learning_rate=1e-3, epochs=2, seed=seed)
            study.add(Run("tiny", seed=seed), partial(fit_and_score, model, *sample_corpus(size=80).split(0.2), {}))
        return study.finish().of("tiny").score

    with LocalCluster(n_workers=1, threads_per_worker=3, host="127.0.0.1", dashboard_address=None) as threaded:
        on_cluster = scores("cluster", threaded.scheduler_address)
    assert np.allclose(on_cluster, scores("here", 1), atol=0.002)  # scores are cut to three decimals


def test_a_killed_worker_changes_nothing(cluster, tmp_path):
    def square_but_die_once(number):
        if number == 7 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    assert list(parallel_map(square_but_die_once, range(20), cluster)) == [number**2 for number in range(20)]
    assert (tmp_path / "died").exists()
