"""Tells an output folder, and finds the one that a command means."""

from pathlib import Path

FILE_NAME = "gradebook.db"
DEFAULT_FOLDER = Path("graded")


def format_of(folder: Path) -> int:
    """0 if it has no gradebook, or one that only stock nbgrader has written."""
    try:
        with (folder / FILE_NAME).open("rb") as file:
            header = file.read(64)
    except OSError:
        return 0
    return int.from_bytes(header[60:]) if header.startswith(b"SQLite") else 0


def output_folder(named: Path) -> Path:
    """`graded`, typed from inside `graded`, means that folder and not one below it."""
    here = Path.cwd()
    around = next((folder for folder in (here, *here.parents) if format_of(folder)), None)
    is_meant = around and (
        named == Path(around.name) or (named == DEFAULT_FOLDER and not format_of(named))
    )
    if not (around and is_meant):
        return named
    return Path(*[".."] * (len(here.parts) - len(around.parts)))
