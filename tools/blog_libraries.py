"""Record how two of the blog's rules vote with the libraries of July 2020. Needs pip and the real data."""

import subprocess
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from offrepro.experiments.weak_supervision import cast_votes
from offrepro.study.records import RECORDED, Run, Study
from offrepro.text.parsing import contains_profanity, tokens
from offrepro.text.rules import CLEAN, OFFENSIVE, Comments, Rule


def file_of_release(requirement: str, name: str) -> str:
    """One file of a package's wheel. Nothing is installed."""
    platform = ["--only-binary=:all:", "--python-version=3.8", "--platform=manylinux1_x86_64"]
    with tempfile.TemporaryDirectory() as folder:
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder]
        subprocess.run([*download, *platform, requirement], check=True)
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            return wheel.read(name).decode()


def has_old_url(comments: Comments, spacy_source: str) -> list[bool]:
    old_spacy: dict = {}
    exec(spacy_source.replace("from .. import attrs", "from spacy import attrs"), old_spacy)
    return [any(old_spacy["like_url"](token.text) for token in doc) for doc in comments.once(tokens)]


def is_profane_by_old_list(comments: Comments, words: tuple[str, ...]) -> list[bool]:
    with patch("better_profanity.utils.read_wordlist", return_value=words):  # read once, on first use
        return [contains_profanity(text) for text in comments.texts]


if __name__ == "__main__":
    source = file_of_release("spacy==2.3.2", "spacy/lang/lex_attrs.py")
    words = file_of_release("better-profanity==0.6.1", "better_profanity/profanity_wordlist.txt").splitlines()
    rules = [
        Rule("contains_profanity", OFFENSIVE, partial(is_profane_by_old_list, words=tuple(words))),
        Rule("contains_url", CLEAN, partial(has_old_url, spacy_source=source), slow=True),
    ]
    study = Study(RECORDED / "blog-libraries", "cpu")
    study.add(Run("votes"), partial(cast_votes, rules, study.data("jigsaw")))
    study.finish()
    study.prune()
