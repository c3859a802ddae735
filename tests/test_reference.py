"""The paper modules' public names are on the reference pages, with every parameter explained."""

import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest
from fastcore.docments import docments

from offrepro import OffenseClassifier

PAGES = "".join(
    path.read_text(encoding="utf-8") for path in Path(__file__).parent.parent.glob("nbs/guide/reference/*.ipynb")
)
PUBLIC = {
    "preprocessing": ["preprocess"],
    "threshold_grid": ["agreement", "read_scored", "filter_grid"],
    "ted": ["ted", "select", "rank_languages"],
    "ensembles": ["candidates", "top_candidates", "vote", "TopEnsemble"],
    "self_training": ["SelfTraining", "safe_self_training", "Threshold", "RatioSchedule", "Quota"],
    "weak_supervision": ["blog_rules", "rule_set", "covered", "majority_vote", "decided_accuracy", "fit_snorkel"],
}


@pytest.mark.parametrize("module, name", [(module, name) for module, names in PUBLIC.items() for name in names])
def test_a_public_name_is_documented(module, name):
    value = getattr(import_module(f"offrepro.{module}"), name)
    explained = {parameter for parameter, comment in docments(value).items() if comment}
    assert set(inspect.signature(value).parameters) <= explained
    assert re.search(rf"show_doc\({name}\)", PAGES)


def test_an_editor_can_show_the_signature_of_each_public_method():
    methods = [one for name, one in inspect.getmembers(OffenseClassifier, inspect.isfunction) if name[0] != "_"]
    assert OffenseClassifier.fit_rows in methods
    assert all(inspect.signature(method).parameters for method in methods)
