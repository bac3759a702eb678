"""The layout with no LMS: `<student>/**`, loose files, and nbgrader's `submitted/`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime

from dateutil import tz

from autograder.collect import names
from autograder.collect.files import Entry

_NBGRADER_STEPS = {"source", "release", "autograded", "feedback", "solutions", "notebooks"}
_TIMESTAMP = re.compile(r"(?P<time>[\d-]+[ T][\d:.]+) ?(?P<zone>[A-Za-z][\w/+-]*|[+-][\d:]+)?")


def owner(parts: tuple[str, ...]) -> str:
    return parts[0] if len(parts) > 1 else names.stem(parts[0])


def is_work(entry: Entry) -> bool:
    return names.is_notebook(entry.name) or names.is_zip(entry.name)


def wrapping_depth(entries: list[Entry], lessons: Sequence[str]) -> int:
    """How many folders at the top of a zip only wrap the class, as opposed to being a student."""
    work = [entry.parts for entry in entries if is_work(entry)]
    # Someone who handed in only a PDF is in the class too; a PDF beside a notebook is not someone.
    folders = {parts[:end] for parts in work for end in range(1, len(parts))}
    documents = [e.parts for e in entries if names.is_document(e.name) and len(e.parts) > 1]
    level = min(map(len, work), default=0)
    paths = work + [p for p in documents if p[:-1] not in folders and len(p) == level]
    depth = wrapping = 0
    while paths and all(len(p) > depth + 1 and p[depth] == paths[0][depth] for p in paths):
        folder = paths[0][depth]
        depth += 1
        owners = {owner(parts[depth:]) for parts in paths}
        if not all_work(owners, lessons) and (len(owners) > 1 or names.names_a_class(folder)):
            wrapping = depth
    return wrapping


def all_work(owners: set[str], lessons: Sequence[str]) -> bool:
    """Whether these names are, for the most part, one person's pieces of work."""
    work = sum(names.names_work(name, lessons) for name in owners)
    return work > 0 and 2 * work >= len(owners)


def is_nbgrader_course(entries: list[Entry], depth: int) -> bool:
    tops = {entry.parts[depth] for entry in entries if len(entry.parts) > depth}
    markers = _NBGRADER_STEPS | {"gradebook.db", "nbgrader_config.py"}
    return "submitted" in tops and (len(tops) == 1 or bool(tops & markers))


def nbgrader_files(entries: list[Entry]) -> dict[tuple[str, ...], list[Entry]]:
    """timestamp.txt and submission_secret.txt, by the folder that holds them."""
    folders = defaultdict(list)
    for entry in entries:
        if entry.name in names.NBGRADER_FILES:
            folders[entry.parts[:-1]].append(entry)
    return folders


def parse_timestamp(text: str) -> datetime | None:
    """nbgrader's `%Y-%m-%d %H:%M:%S.%f %Z`. Like nbgrader, take a time with no zone as UTC."""
    match = _TIMESTAMP.fullmatch(text)
    if not match:
        return None
    zone = match["zone"] or "UTC"
    try:
        if zone[0] in "+-Z":
            return datetime.fromisoformat(match["time"] + zone)
        found = UTC if zone == "UTC" else tz.gettz(zone)
        return datetime.fromisoformat(match["time"]).replace(tzinfo=found) if found else None
    except ValueError:
        return None
