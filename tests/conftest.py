import os

import polars as pl
import pytest
from hypothesis import settings

from offrepro import OffenseClassifier
from offrepro.cli import main
from offrepro.core.sample import sample_corpus

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    if not os.environ.get("OFFREPRO_DATA"):
        for item in items:
            if item.path.name == "test_real_data.py":
                item.add_marker(pytest.mark.skip(reason="OFFREPRO_DATA is not set"))


@pytest.fixture
def offrepro(capsys):
    """Run a command in this process. Returns its exit status, output and errors."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def comments(tmp_path):
    corpus, path = sample_corpus(size=120), tmp_path / "comments.csv"
    pl.DataFrame({"id": [f"{n:03}" for n in range(120)], "text": corpus.texts, "label": corpus.labels}).write_csv(path)
    return path


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    corpus, folder = sample_corpus(size=300, seed=1), tmp_path_factory.mktemp("model")
    OffenseClassifier().fit(corpus.texts, corpus.labels).save(folder)
    return folder
