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


def run(*command, **options):
    result = subprocess.run([str(part) for part in command], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def runtime_distributions():
    """The declared dependencies, and theirs, as they are installed here."""
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    waiting, found = [Requirement(line) for line in declared], {}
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


@pytest.mark.parametrize("package, sections", [(wheel, []), (git_url, ["weak-supervision"])])
def test_an_installed_copy_runs(source, comments, tmp_path, package, sections):
    # A new environment that links in the runtime dependencies alone, which spares downloading them again.
    venv.create(environment := tmp_path / "environment", symlinks=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    for installed in runtime_distributions():
        for name in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
            if not (site / name).exists():
                (site / name).symlink_to(installed.locate_file(name))
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin" / "python"]
    run(*pip, "install", "--no-deps", "--no-build-isolation", package(source))
    shutil.rmtree(source)
    offline = {name: value for name, value in os.environ.items() if name not in ("OFFREPRO_DATA", "PYTHONPATH")}
    offrepro, options = environment / "bin" / "offrepro", {"cwd": tmp_path, "env": offline}
    assert "report.html" in run(offrepro, "reproduce", *sections, "--profile", "sample", "--out", "report", **options)
    run(offrepro, "train", comments, "--out", "model", **options)
    run(offrepro, "predict", "model", comments, "--out", "out.csv", **options)
    assert (tmp_path / "out.csv").read_text().startswith("id,text,label,score,offensive\n")
