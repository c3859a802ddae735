"""A model saved in any released format still opens, and gives the scores that it gave."""

import json
from pathlib import Path

import numpy as np
import pytest

from offrepro import load
from offrepro.classifier.model_folder import FORMAT


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_saved_models_keep_their_scores(version):
    folder = Path(__file__).parent / "formats" / str(version)
    expected = json.loads((folder / "scores.json").read_text(encoding="utf-8"))
    assert np.allclose(load(folder).scores(list(expected)), list(expected.values()), atol=1e-5)
