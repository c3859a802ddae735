"""Fail unless `offrepro/` is exactly what the notebooks export. The working tree is not touched."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def modules(root: Path) -> dict[Path, str]:
    return {path.relative_to(root): path.read_text(encoding="utf-8") for path in (root / "offrepro").rglob("*.py")}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "nbs", Path(folder) / "nbs")
        shutil.copy(ROOT / "settings.ini", folder)
        subprocess.run([Path(sys.executable).with_name("nbdev_export")], cwd=folder, check=True)
        exported, committed = modules(Path(folder)), modules(ROOT)
    # This also fails if nbdev finds no notebook, which nbdev_test would let pass.
    if stale := sorted(str(path) for path in exported | committed if exported.get(path) != committed.get(path)):
        sys.exit(f"These modules differ from the notebooks: {', '.join(stale)}. Run: make export")
    print(f"{len(exported)} modules match their notebooks")


if __name__ == "__main__":
    main()
