"""Rewrite the README's figures and its plot from the recorded results."""

import re
from pathlib import Path

from offrepro.experiments.classifier import PUBLISHED, TARGETS
from offrepro.experiments.findings import Plot, Table, recorded
from offrepro.experiments.pages import cell_text
from offrepro.experiments.plots import draw
from offrepro.models.metrics import Interval
from offrepro.scorecard import SECTIONS, tally

ROOT = Path(__file__).resolve().parent.parent
HEADLINE_CLAIMS = {
    "weak-supervision": [
        "The final classifier",
        "The classifier beats always answering clean (acc",
        "The label model beats",
    ],
    "self-training": ["Self-training improves", "Self-training helps at 10% of SEED, with the outside"],
    "threshold-grid": ["0.8 / 0.2 / 0.125 beats OLID alone"],
    "ted": ["Danish: adding top beats adding random", "German: adding top beats adding random"],
    "ensembles": ["The ensemble beats"],
}
HEADLINE_SETTINGS = dict.fromkeys(setting for setting, _, _ in TARGETS)


def markdown(table: Table) -> str:
    lines = [list(table.rows[0]), ["---"] * len(table.rows[0]), *(map(cell_text, row.values()) for row in table.rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def claims() -> str:
    rows = [
        {
            "section": section,
            "claim": claim.claim,
            "published": claim.paper,
            "ours [95%]": claim.ours,
            "verdict": claim.verdict,
        }
        for section, starts in HEADLINE_CLAIMS.items()
        for claim in recorded(section).claims
        if claim.claim.startswith(tuple(starts))
    ]
    return markdown(Table("", rows))


def classifier_rows() -> list[dict]:
    rows = {row["setting"]: row for row in recorded("classifier").tables["results"].rows}
    return [
        {"setting": name} | {key: rows[name].get(key) for key in ["simple", "fast", "best"]}
        for name in HEADLINE_SETTINGS
    ]


def published(setting: str) -> str:
    return "; ".join(f"{figure:.3f} ({whose})" for name, whose, figure in PUBLISHED if name == setting)


def standing() -> str:
    """How the best effort compares with each published figure."""
    scores = {row["setting"]: row["best"] for row in classifier_rows()}
    groups: dict[str, list[str]] = {
        "Ahead, with the whole 95% interval": [],
        "Ahead, but within our interval": [],
        "Behind": [],
    }
    for setting, whose, figure in PUBLISHED:
        ours = scores[setting]
        place = 0 if ours.low > figure else 1 if ours.value > figure else 2
        list(groups.values())[place].append(f"{whose} ({ours.value - figure:+.3f})")
    return "\n".join(f"- {name}: {'; '.join(rivals)}." for name, rivals in groups.items() if rivals)


def quality() -> str:
    rows = [
        {key: value.value if isinstance(value, Interval) else value for key, value in row.items()}
        | {"published": published(row["setting"]) or None}
        for row in classifier_rows()
    ]
    return markdown(Table("", rows))


def counts() -> str:
    return markdown(tally([recorded(section) for section in SECTIONS if section != "classifier"]))


def updated(readme: str) -> str:
    """`readme` with each marked block rewritten."""
    for block in [claims, counts, quality, standing]:
        start, end = f"<!-- {block.__name__} -->", f"<!-- /{block.__name__} -->"
        before, _, after = re.split(f"{start}(.*){end}", readme, flags=re.DOTALL)
        readme = f"{before}{start}\n{block()}\n{end}{after}"
    return readme


if __name__ == "__main__":
    (ROOT / "README.md").write_text(updated((ROOT / "README.md").read_text(encoding="utf-8")), encoding="utf-8")
    rows = classifier_rows()
    names = [row["setting"].replace(", ", "\n") for row in rows]
    series = {system: [row[system] for row in rows] for system in ["simple", "fast", "best"]}
    (ROOT / "nbs" / "quality.png").write_bytes(
        draw(Plot("Test macro-F1, with 95% intervals", "dot", "", "", names, series))
    )
