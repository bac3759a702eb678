"""Read the student and the attempt from the names in an LMS's bulk download."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from autograder.collect.files import Entry, Staging
from autograder.collect.model import Student, numbered_student, safe_id
from autograder.collect.names import names_a_class

_CANVAS = re.compile(
    r"(?P<name>(?:(?!_\d+_)[^\sA-Z])*?)_(?P<late>LATE_|late_)?(?P<id>[1-9]\d*)_"
    r"(?!(?<=_20\d\d_)\d\d?_)"  # notes_2024_10_01.ipynb is a date
    r"(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
)
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+)_"
    r"(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_BLACKBOARD = re.compile(
    r"(?P<label>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:(?P<receipt>\.txt)|_(?P<file>.+))"
)
_RECEIPT = re.compile(r"[^:]+:\s*(?P<name>.*?)\s*\((?P<username>[^()]+)\)")
_BRIGHTSPACE = re.compile(
    r"(?P<user>\d+)-(?P<folder>\d+) - (?P<name>.+?) - "
    r"(?P<date>(?:(?! - ).)*?\d{4}(?:(?! - ).)*?) "
    r"(?P<hour>\d\d?)[:_.h]?(?P<minute>\d\d)(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?"
    r"(?: - (?P<file>.+))?"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


@dataclass(frozen=True, slots=True)
class Claim:
    """Whose a file is, and what its place in the layout says about it."""

    student: Student
    timestamp: datetime | None = None
    attempt: int | None = None
    late: bool = False
    receipt: bool = False
    depth: int = 0  # How many folders lie above the name that the LMS gave.
    filename: str = ""  # The student's own part of that name, if it is a file's.


Claims = dict[int, Claim]  # By position in the list of entries.


def lms_claims(entries: list[Entry], staging: Staging, *, whole_class: bool) -> Claims:
    """The entries that are named as an LMS names them, at any depth.

    `whole_class` is false for a zip that may well be one student's.
    """
    claims = _canvas(entries, whole_class)
    for found in _blackboard(entries, staging), _brightspace(entries), _moodle(entries):
        for index, claim in found.items():
            # The outermost name is the LMS's; those below it are the student's choice.
            if index not in claims or claim.depth <= claims[index].depth:
                claims[index] = claim
    return claims


def _matches(
    entries: list[Entry], pattern: Callable[[str], re.Match[str] | None]
) -> dict[int, re.Match[str]]:
    """For each entry, the outermost part of its path that matches."""
    found = {}
    for index, entry in enumerate(entries):
        if match := next(filter(None, map(pattern, entry.parts)), None):
            found[index] = match
    return found


def _claim(student: Student, entry: Entry, match: re.Match[str], **facts: Any) -> Claim:
    depth = entry.parts.index(match.string)
    return Claim(student, depth=depth, filename=match["file"] or "", **facts)


def _canvas(entries: list[Entry], whole_class: bool) -> Claims:
    folders: dict[tuple[str, ...], Claims] = defaultdict(dict)
    for index, entry in enumerate(entries):
        # The outermost match, since the instructor may have unpacked a student's zip in place.
        for depth, part in enumerate(entry.parts):
            if match := _CANVAS_ANONYMOUS.fullmatch(part) or _CANVAS.fullmatch(part):
                student = numbered_student("canvas", match["name"], match["id"])
                attempt = int(match["attachment"]) if match["attachment"] else None
                claim = _claim(student, entry, match, attempt=attempt, late=bool(match["late"]))
                folders[entry.parts[:depth]][index] = claim
                break
    # alice/run_3_100_epochs.ipynb fits the pattern too, so a subfolder needs more evidence.
    claims: Claims = {}
    for folder, found in folders.items():
        students = {claim.student for claim in found.values()}
        several = len({s.name for s in students}) > 1 or sum(s.name == "anon" for s in students) > 1
        several &= len({student.lms_id for student in students}) > 1
        if several or (names_a_class(folder[-1]) if folder else whole_class):
            claims.update(found)
    return claims


def _moodle(entries: list[Entry]) -> Claims:
    claims = {}
    for index, match in _matches(entries, _MOODLE.fullmatch).items():
        student = numbered_student("moodle", match["name"], match["id"])
        claims[index] = _claim(student, entries[index], match)
    return claims


def _blackboard(entries: list[Entry], staging: Staging) -> Claims:
    matches = _matches(entries, _BLACKBOARD.fullmatch)
    # Both halves of "{assignment}_{username}" may hold underscores. Receipts say where it splits.
    names, prefixes = {}, set()
    for index, match in matches.items():
        if match["receipt"] and (line := _RECEIPT.fullmatch(staging.first_line(entries[index]))):
            label, username = match["label"].lower(), line["username"].lower()
            if label.endswith(f"_{username}"):
                names[label] = (username, line["name"])
                prefixes.add(label.removesuffix(username))
    labels = {match["label"].lower() for match in matches.values()}
    shared = os.path.commonprefix(list(labels))
    prefixes = prefixes or {shared[: shared.rfind("_") + 1]}
    claims = {}
    for index, match in matches.items():
        label = match["label"].lower()
        prefix = max(filter(label.startswith, prefixes), key=len, default="")
        username, name = names.get(label, (label.removeprefix(prefix), ""))
        student = Student(safe_id(username), name or username, "blackboard", username)
        time = _time(*map(int, match["time"].split("-")))
        claims[index] = _claim(
            student, entries[index], match, timestamp=time, receipt=bool(match["receipt"])
        )
    return claims


def _brightspace(entries: list[Entry]) -> Claims:
    matches = _matches(entries, _BRIGHTSPACE.fullmatch)
    # The first number is the user's and the second the assignment's. That is unconfirmed, so
    # where a download contradicts it both are kept, and namesakes stay apart.
    names = defaultdict(set)
    for match in matches.values():
        names[match["user"]].add(match["name"])
    claims = {}
    for index, match in matches.items():
        personal = len(names[match["user"]]) == 1
        number = match["user"] if personal else f"{match['user']}-{match['folder']}"
        student = numbered_student("brightspace", match["name"], number)
        claims[index] = _claim(student, entries[index], match, timestamp=_brightspace_time(match))
    return claims


def _brightspace_time(match: re.Match[str]) -> datetime | None:
    """Not strptime, which reads "120 PM" as 12:00 and follows this computer's locale."""
    words = re.findall(r"[^\W\d]+", match["date"].lower())
    numbers = sorted(map(int, re.findall(r"\d+", match["date"])))
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] in "Pp" else 0)
    if len(words) != 1 or len(numbers) != 2 or words[0][:3] not in _MONTHS:
        return None
    day, year = numbers
    return _time(year, _MONTHS.index(words[0][:3]) + 1, day, hour, int(match["minute"]))


def _time(
    year: int, month: int, day: int, hour: int, minute: int, second: int = 0
) -> datetime | None:
    try:
        return datetime(year, month, day, hour, minute, second)
    except (ValueError, OverflowError):
        return None


def reply_name(system: str, origin: str, name: str) -> str:
    """The path under which the LMS takes a file back for whoever handed in `origin`, if it does."""
    pattern = {"canvas": _CANVAS, "moodle": _MOODLE, "brightspace": _BRIGHTSPACE}.get(system)
    for part in origin.split("/") if pattern else ():
        match = pattern and pattern.fullmatch(part)
        match = match or (_CANVAS_ANONYMOUS.fullmatch(part) if system == "canvas" else None)
        if match and match["file"]:
            return part[: match.start("file")] + name
        if match and system != "canvas":
            return f"{part}/{name}"
    return ""
