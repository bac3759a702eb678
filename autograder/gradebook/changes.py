"""Notices each mark that differs from what the outputs last showed, and says why it does."""

import json
import sqlite3
from typing import NamedTuple

from autograder.gradebook.standings import Standing

NO_SCORE = "no score"
BY_HAND = "marks given by hand"


class Shown(NamedTuple):
    """A row of gradcheck_shown, less its key."""

    handin: int | None
    mark: str
    basis: str
    page: str


class Basis(NamedTuple):
    """All that a mark rests on."""

    file: str
    lesson: str
    grader: str
    options: str
    marking: int
    deadline: str
    due: str
    time: str
    manual: str


def mark_of(standing: Standing) -> str:
    if standing.problem or not standing.outline:
        return NO_SCORE
    attempt = standing.counting
    pending = f" with {attempt.pending:g} pending" if attempt.pending else ""
    return f"{round(attempt.score, 4):g}/{standing.outline.max_score:g}{pending}"


def basis_of(standing: Standing) -> Basis:
    attempt = standing.counting
    # A version of format 1 is a single hash, of which only the grader's part has surely changed.
    version = attempt.marking.version
    lesson, grader, options = version.split() if " " in version else ("", version, "")
    manual = [(*key, mark.value) for key, mark in attempt.manual.items()]
    return Basis(
        attempt.hand_in.digest,
        lesson,
        grader,
        options,
        attempt.marking.id,
        str(standing.deadline),
        str(standing.due),
        str(attempt.time),
        repr([manual, [*attempt.outdated]]),
    )


def read_shown(db: sqlite3.Connection) -> dict[tuple[str, str], Shown]:
    """By student and lesson."""
    rows = db.execute("SELECT * FROM gradcheck_shown")
    return {(row["student"], row["lesson"]): Shown(*row[2:]) for row in rows}


def shown_row(standing: Standing, page: str, before: Shown | None = None) -> Shown:
    """Where there is no mark, Formgrader goes on showing the earlier hand-in."""
    handin = before and before.handin if standing.problem else standing.counting.hand_in.id
    return Shown(handin, mark_of(standing), json.dumps(basis_of(standing)), page)


def record_shown(db: sqlite3.Connection, student: str, lesson: str, shown: Shown) -> None:
    db.execute("REPLACE INTO gradcheck_shown VALUES (?, ?, ?, ?, ?, ?)", [student, lesson, *shown])


def change_of(standing: Standing, before: Shown) -> dict[str, str] | None:
    """A row for gradcheck_change, if the mark is not the one that was shown."""
    if (after := mark_of(standing)) == before.mark:
        return None
    why = standing.problem or ", ".join(_causes(standing, Basis(*json.loads(before.basis))))
    who = {"account": standing.person.id, "student": standing.label, "lesson": standing.lesson}
    return who | {"before": before.mark, "after": after, "why": why}


def _causes(standing: Standing, old: Basis) -> list[str]:
    new, attempt = basis_of(standing), standing.counting
    differs = {name for name in Basis._fields if getattr(old, name) != getattr(new, name)}
    if not old.lesson:
        differs -= {"lesson", "options"}
    is_rescaled = any(mark.value != attempt.by_hand(*key) for key, mark in attempt.manual.items())
    is_remarked = differs & {"marking", "file", "lesson", "grader", "options"} == {"marking"}
    which = "the hand-in that you chose" if standing.choice.is_stated else "a new file"
    causes = {
        f"{which} ({attempt.hand_in.origin})": "file" in differs,
        "a changed lesson": "lesson" in differs,
        "manual marks keep their share of the new points": "lesson" in differs and is_rescaled,
        "a new grader": "grader" in differs,
        "other options": "options" in differs,
        "a library that is now installed": is_remarked,
        "a deadline": "deadline" in differs,
        "an extension": "due" in differs and "deadline" not in differs,
        "a hand-in time": "time" in differs and "file" not in differs,
        BY_HAND: "manual" in differs and not (attempt.outdated or differs & {"file", "lesson"}),
        "a changed answer waits to be marked again": bool(attempt.outdated),
    }
    return [cause for cause, holds in causes.items() if holds] or ["a new grader"]


def take_untold(db: sqlite3.Connection) -> list[str]:
    """The changes that no command has reported yet, with those that may surprise first."""
    rows = db.execute("SELECT * FROM gradcheck_change WHERE NOT told").fetchall()
    with db:
        db.execute("UPDATE gradcheck_change SET told = 1 WHERE NOT told")
    rows.sort(key=lambda row: row["why"] == BY_HAND)
    return ["{student}, {lesson}: {before} -> {after} ({why})".format(**row) for row in rows]
