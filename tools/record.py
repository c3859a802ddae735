"""Carry out the `cpu` runs that the package's records lack. Usage: record.py [CHAPTER...]. Needs the real data."""

import sys

from offrepro.study.records import RECORDED, Study
from offrepro.study.report import SECTIONS, run_chapter

CHAPTERS = [name for names in SECTIONS.values() for name in names]

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(CHAPTERS):
        sys.exit(f"There is no chapter {', '.join(unknown)}. Choose from {', '.join(CHAPTERS)}.")
    for name in sys.argv[1:] or CHAPTERS:
        run_chapter(name, Study(RECORDED / name, "cpu", borrow=True))
