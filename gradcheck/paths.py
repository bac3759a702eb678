"""Where the course's files are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent

DATASETS = _ROOT / "datasets"
NOTEBOOKS = _ROOT / "notebooks"
