import re
import runpy
from pathlib import Path

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text(encoding="utf-8")


def test_its_figures_are_the_recorded_ones():
    assert runpy.run_path(str(ROOT / "tools" / "update_readme.py"))["updated"](README) == README, "run: make pages"


def test_local_links_lead_somewhere():
    pages = {ROOT / "README.md": README} | {
        path: path.read_text(encoding="utf-8") for path in ROOT.glob("nbs/**/*.ipynb")
    }
    links = [
        (path, link) for path, text in pages.items() for link in re.findall(r"\]\(([\w./-]+\.(?:ipynb|png|md))\)", text)
    ]
    assert len(links) > 20 and not [(path.name, link) for path, link in links if not (path.parent / link).exists()]
