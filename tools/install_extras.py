"""Install into this environment the two things that pip cannot: spaCy's English model, and gensim.

gensim's wheels end at Python 3.13, and its source release does not compile on later ones.
"""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

MODEL = "en_core_web_sm"
GENSIM = f"gensim=4.4.0=py{sys.version_info.major}{sys.version_info.minor}*"
INSTALLERS = ("micromamba", "mamba", "conda")


def from_spacy() -> bool:
    return subprocess.run([sys.executable, "-m", "spacy", "download", MODEL], capture_output=True).returncode == 0


def from_conda_forge(package: str, module: str) -> bool:
    """Copy `module` out of conda-forge's `package`."""
    if not (installer := next(filter(shutil.which, INSTALLERS), None)):
        return False
    with tempfile.TemporaryDirectory() as folder:
        prefix = Path(folder) / module
        options = ["-yq", "-p", prefix, "--override-channels", "-c", "conda-forge", "--no-deps"]
        if subprocess.run([installer, "create", *options, package]).returncode:
            return False
        for part in [*prefix.glob(f"{module}*"), *prefix.glob(f"**/site-packages/{module}*")]:
            shutil.copytree(part, Path(sysconfig.get_path("purelib")) / part.name, dirs_exist_ok=True)
    return True


if __name__ == "__main__":
    if not (find_spec(MODEL) or from_spacy() or from_conda_forge(f"spacy-model-{MODEL}=3.8", MODEL)):
        sys.exit(f"Could not get {MODEL}. Check the network, then run: {sys.executable} -m spacy download {MODEL}")
    if not (find_spec("gensim") or from_conda_forge(GENSIM, "gensim")):
        print(
            "gensim was not installed, so the self-training study and its tests will not run. It needs Python 3.14,"
            f" and one of {', '.join(INSTALLERS)}. Then run: {sys.executable} {__file__}",
            file=sys.stderr,
        )
