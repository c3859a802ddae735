"""A model saved in any released format still opens, and gives the scores that it gave.

Each folder in `formats/` was written, and its `scores.json` computed, by the release that brought in its format.
`texts.json` and `disguised.json`, which formats from 2 up score too, are model-written.
None of these files may change.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from shutil import copytree, rmtree
from zlib import crc32

import numpy as np
import pytest

import offrepro
from offrepro import load
from offrepro.classifier.saving import FORMAT

pytestmark = pytest.mark.filterwarnings("ignore:The model has not learnt")
FORMATS = Path(__file__).parent / "formats"
MODELS = [f"{version}-{kind}" for version in range(1, FORMAT + 1) for kind in ["fast", "danish", "best"]]
MODELS += ["2-classes"]


def stored(name):
    return json.loads((FORMATS / name).read_text(encoding="utf-8"))


def texts_of(name):
    return stored("texts.json") + ([] if name.startswith("1-") else stored("disguised.json"))


def tolerance(name):
    return 2e-3 if name.endswith("best") else 1e-6  # a transformer may run in bfloat16


@pytest.mark.parametrize("name", MODELS)
def test_saved_models_keep_their_scores_also_when_saved_again(name, tmp_path):
    model, texts = load(FORMATS / name), texts_of(name)
    model.save(tmp_path)
    for opened in [model, load(tmp_path)]:
        assert np.allclose(opened.scores(texts), stored(f"{name}/scores.json"), rtol=0, atol=tolerance(name))
        assert opened.summary_ == stored(f"{name}/model.json")["summary"]


@pytest.mark.parametrize("name", [name for name in MODELS if name.endswith("best")])
def test_a_transformer_reads_the_same_tokens(name):
    tuned = load(FORMATS / name).scorer_.tuned
    tokens = [str(tuned.encode([text]).tokens.tolist()) for text in stored("texts.json")]
    assert [crc32(ids.encode()) for ids in tokens] == stored(f"{name}/tokens.json")


def test_editing_the_packages_word_lists_and_odds_or_folding_moves_no_saved_model(tmp_path):
    copy = copytree(Path(offrepro.__file__).parent, tmp_path / "offrepro")
    lexicon, rules = copy / "data" / "lexicon.json", copy / "text" / "default_rules.py"
    lexicon.write_text(json.dumps(dict.fromkeys(json.loads(lexicon.read_text(encoding="utf-8")), ["the"])))
    rules.write_text(rules.read_text(encoding="utf-8").replace("odds=", "odds=7*"), encoding="utf-8")
    for folding in (copy / "text").glob("folding_*.py"):
        edited = re.sub(r"(?m)^(    \w+: float = )", r"\g<1>3 * ", folding.read_text(encoding="utf-8"))
        folding.write_text(edited.replace("0o 1il", "0x 1x").replace("аa сc", "аx сx"), encoding="utf-8")
    rmtree(copy / "data" / "ready")
    names = [name for name in MODELS if not name.endswith("best")]
    program = (
        "import json, sys; from offrepro import load; from offrepro.text.default_rules import english_specs; "
        "from offrepro.text.folding_words import Costs; "
        "assert english_specs()[0].odds == 420 and Costs().join == 18; "
        "print([load(folder).scores(texts).tolist() for folder, texts in zip(sys.argv[1:], json.load(sys.stdin))])"
    )
    command = [sys.executable, "-c", program, *(FORMATS.resolve() / name for name in names)]
    output = subprocess.check_output(command, input=json.dumps(list(map(texts_of, names))), cwd=tmp_path, text=True)
    for name, scores in zip(names, json.loads(output), strict=True):
        assert np.allclose(scores, stored(f"{name}/scores.json"), rtol=0, atol=1e-6)
