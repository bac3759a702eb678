"""What collecting finds, and the ids under which students are filed."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

_SAFE_ID = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.@-]{0,63}(?<!\.)")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Student:
    """`id` is safe for folders and nbgrader; `name` is the real name, as text.

    `system` is canvas, moodle, blackboard, brightspace or folder. `lms_id` is what that system's
    download calls the student, and is empty for a folder.
    """

    id: str
    name: str
    system: str = "folder"
    lms_id: str = ""


@dataclass(frozen=True, slots=True)
class Upload:
    """One file that a student handed in.

    `timestamp` is naive when it is an LMS's local time. `attempt` orders one student's uploads
    where there is no time. With a `problem`, `path` exists but must not be read: it may be an
    empty stand-in. `extras` are nbgrader's timestamp.txt and submission_secret.txt. `files` are
    those that the notebook uses, by their paths from its folder.
    """

    student: Student
    origin: str
    path: Path
    timestamp: datetime | None = None
    attempt: int | None = None
    late: bool = False
    problem: str = ""
    extras: tuple[Path, ...] = ()
    files: dict[str, Path] = field(default_factory=dict)


@dataclass
class Collection:
    """`unused` holds (origin, reason); `warnings` are sentences for the instructor to read."""

    uploads: list[Upload] = field(default_factory=list)
    unused: list[tuple[str, str]] = field(default_factory=list)
    layouts: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)


def safe_id(name: str) -> str:
    """The name itself if it is safe, or else its plain letters and a digest of the whole."""
    if _SAFE_ID.fullmatch(name) and not _WINDOWS_DEVICE.fullmatch(name):
        return name
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    readable = "_".join(re.findall(r"[A-Za-z0-9]+", letters))[:48] or "student"
    return f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:10]}"


def folder_student(name: str) -> Student:
    return Student(safe_id(name), name)


def numbered_student(system: str, name: str, number: str) -> Student:
    """The number is always part of the id: a namesake may turn up in a later download."""
    return Student(safe_id(f"{name.replace(' ', '_')}-{number}"), name, system, number)
