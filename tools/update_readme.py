"""Rewrite the README's tables and its plot from the recorded runs."""

import re
from pathlib import Path

import pandas as pd

from offrepro.experiments.classifier import MEAN, quality_table
from offrepro.experiments.ready import UNSEEN, english_table, hatecheck_table
from offrepro.study.records import recorded
from offrepro.study.report import SECTIONS, forest, primary_findings, recorded_studies, section_findings
from offrepro.study.results import cell_text

ROOT = Path(__file__).resolve().parent.parent
HEADLINE_SETTINGS = ["Jigsaw, 500 labels + pool", "OHS2, 934 labels + pool", "OLID test, all labels", MEAN]


def markdown(table: pd.DataFrame) -> str:
    lines = [table.columns, ["---"] * len(table.columns), *table.astype(object).map(cell_text).to_numpy()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def primary() -> list:
    sections = [section for section in SECTIONS if section != "classifier"]
    studies = recorded_studies(sections)
    return primary_findings([finding for section in sections for finding in section_findings(section, studies)])


def claims() -> str:
    rows = [(one.claim.section, one.claim.text, one.claim.published, one.ours, one.verdict) for one in primary()]
    return markdown(pd.DataFrame(rows, columns=["section", "claim", "published gain", "our gain", "verdict"]))


def ready() -> str:
    records = recorded("ready")
    english, cases = english_table(records).loc[list(UNSEEN)], hatecheck_table(records).T
    table = pd.concat([english.rename("{}, macro-F1".format), cases.rename("HateCheck: {} flagged".format)])
    return markdown(table[["toxic-bert", "ready"]].rename_axis("on data that neither has seen").reset_index())


def quality() -> str:
    table = quality_table(recorded("classifier")).loc[HEADLINE_SETTINGS, ["simple", "fast", "best"]]
    values = table.map(lambda estimate: estimate.value, na_action="ignore")
    return markdown(values.rename_axis("setting").reset_index())


def updated(readme: str) -> str:
    """`readme` with each marked block rewritten."""
    for block in [claims, ready, quality]:
        start, end = f"<!-- {block.__name__} -->", f"<!-- /{block.__name__} -->"
        before, _, after = re.split(f"{start}(.*){end}", readme, flags=re.DOTALL)
        readme = f"{before}{start}\n{block()}\n{end}{after}"
    return readme


if __name__ == "__main__":
    (ROOT / "README.md").write_text(updated((ROOT / "README.md").read_text(encoding="utf-8")), encoding="utf-8")
    forest(primary()).savefig(ROOT / "nbs" / "findings.png")
