"""Install spaCy's English model into this environment: from spaCy's releases, or else from conda-forge."""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

MODEL = "en_core_web_sm"


def from_spacy() -> bool:
    return subprocess.run([sys.executable, "-m", "spacy", "download", MODEL], capture_output=True).returncode == 0


def from_conda_forge() -> bool:
    if not shutil.which("micromamba"):
        return False
    with tempfile.TemporaryDirectory() as folder:
        prefix = Path(folder) / "model"
        command = ["micromamba", "create", "-yq", "-p", prefix, "-c", "conda-forge", "--no-deps"]
        if subprocess.run([*command, f"spacy-model-{MODEL}=3.8"]).returncode:
            return False
        for part in [*prefix.glob(f"{MODEL}*"), *prefix.glob(f"**/site-packages/{MODEL}*")]:
            shutil.copytree(part, Path(sysconfig.get_path("purelib")) / part.name, dirs_exist_ok=True)
    return True


if __name__ == "__main__" and not (find_spec(MODEL) or from_spacy() or from_conda_forge()):
    sys.exit(f"Could not get {MODEL}. Check the network, then run: {sys.executable} -m spacy download {MODEL}")
