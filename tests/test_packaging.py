"""An installed copy works outside the checkout, without the notebook tools."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent
DECLARED = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
FOR_SCORING = [line for line in (ROOT / "requirements-scoring.txt").read_text().splitlines() if line[0] != "#"]
OFFLINE = {name: value for name, value in os.environ.items() if name not in ("OFFREPRO_DATA", "PYTHONPATH")}


def run(*command, **options):
    result = subprocess.run([str(part) for part in command], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "FutureWarning" not in result.stderr and "nanobind" not in result.stderr, result.stderr
    return result.stdout


def distributions(requirements):
    """What `requirements` bring in, as it is installed here."""
    waiting, found = [need for need in map(Requirement, requirements) if not need.marker or need.marker.evaluate()], {}
    while waiting:
        wanted = waiting.pop()
        if (installed := distribution(wanted.name)).name not in found:
            found[installed.name] = installed
            needs = map(Requirement, installed.requires or [])
            extras = [{"extra": extra} for extra in ["", *wanted.extras]]
            waiting += [need for need in needs if not need.marker or any(map(need.marker.evaluate, extras))]
    return found.values()


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    shutil.copytree(ROOT / "offrepro", folder / "offrepro", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ["pyproject.toml", "README.md", "LICENSE"]:
        shutil.copy(ROOT / name, folder)
    return folder


def wheel(source):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", source)
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    for command in [
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m."],
    ]:
        run("git", *command, cwd=source)
    return f"git+{source.as_uri()}"


def install(package, requirements, environment):
    """A new environment that links in the dependencies, which spares downloading them again. Returns its packages."""
    venv.create(environment, symlinks=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    for installed in distributions(requirements):
        for name in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
            if not (site / name).exists():
                (site / name).symlink_to(installed.locate_file(name))
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin" / "python"]
    run(*pip, "install", "--no-deps", "--no-build-isolation", package)
    return site


@pytest.mark.parametrize(
    "package, extras, sections", [(wheel, ["gensim"], []), (git_url, [], ["self-training", "weak-supervision"])]
)
def test_an_installed_copy_runs(source, comments, tmp_path, package, extras, sections):
    install(package(source), DECLARED + extras, environment := tmp_path / "environment")
    shutil.rmtree(source)
    offrepro, options = environment / "bin" / "offrepro", {"cwd": tmp_path, "env": OFFLINE}
    assert "report.html" in run(offrepro, "reproduce", *sections, "--profile", "sample", "--out", "report", **options)
    assert (tmp_path / "report" / "self-training.json").exists() == bool(extras)
    if not extras:
        real = [offrepro, "reproduce", "--profile", "cpu", "--out", "real"]
        refusal = subprocess.run(real, capture_output=True, text=True, **options)
        assert refusal.returncode == 2 and "needs gensim" in refusal.stderr and "conda-forge" in refusal.stderr
    assert " offensive " in run(offrepro, "check", "You idiot", **options)
    assert "report.html" in run(offrepro, "reproduce", "self-training", "--recorded", "--out", "recorded", **options)
    run(offrepro, "train", comments, "--out", "model", **options)
    run(offrepro, "predict", "model", comments, "--out", "out.csv", **options)
    assert (tmp_path / "out.csv").read_text().startswith("id,text,label,score,offensive\n")


def test_a_scoring_only_install_is_small_and_scores(source, model, comments, tmp_path):
    assert set(FOR_SCORING) < set(DECLARED)
    site = install(wheel(source), FOR_SCORING, environment := tmp_path / "environment")
    assert not {"torch", "transformers", "spacy", "snorkel"} & {path.name for path in site.iterdir()}
    paths = [Path(folder, name) for folder, _, names in os.walk(site, followlinks=True) for name in names]
    assert sum(path.stat().st_size for path in paths if path.suffix != ".pyc") < 700e6  # as with --no-compile

    offrepro, options = environment / "bin" / "offrepro", {"cwd": tmp_path, "env": OFFLINE}
    program = "import sys, offrepro; m = offrepro.load(sys.argv[1]); print(m.predict(['1diot']), m.explain(['1diot']))"
    assert run(environment / "bin" / "python", "-c", program, model, **options).startswith("[1] [{'idiot': ")
    assert " offensive " in run(offrepro, "check", "--model", model, "You idiot", **options)
    assert "Macro-F1" in run(offrepro, "evaluate", comments, **options)
    run(offrepro, "predict", model, comments, "--explain", "--out", "out.xlsx", **options)
    assert "this model" in run(offrepro, "evaluate", model, "out.xlsx", "--label", "label", **options)
    needs_more = [offrepro, "check", "--model", ROOT / "tests" / "formats" / "2-best", "Hello"]
    refusal = subprocess.run(needs_more, capture_output=True, text=True, **options)
    assert refusal.returncode == 2 and refusal.stderr.count("\n") == 1 and "is not installed" in refusal.stderr
