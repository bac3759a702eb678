"""The version that `build` stamps on a student's notebook: a hash of its cells as released."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

METADATA_KEY = "gradcheck"


def version_of(sources: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(filter(None, sources)).encode(errors="replace")).hexdigest()[
        :12
    ]


def stamped_version(path: Path) -> str | None:
    """None if the file has lost its stamp, or is no longer a notebook."""
    try:
        return json.loads(path.read_bytes())["metadata"][METADATA_KEY]["version"]
    except (ValueError, KeyError, TypeError):
        return None


def has_been_worked_in(path: Path) -> bool:
    stamp = stamped_version(path)
    cells = json.loads(path.read_bytes())["cells"] if stamp else []
    return stamp != version_of("".join(cell["source"]) for cell in cells)
