"""Brings every file that derives from the gradebook up to date. It runs no student code."""

import hashlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from autograder.files import write_file
from autograder.gradebook.deadlines import to_stored
from autograder.gradebook.standings import Standing, standings
from autograder.reports.class_report import ClassReport
from autograder.reports.markup import template
from autograder.tables import table, write_table

GRADES = ["student", "lesson", "score", "max_score", "pending_points", "status", "note"]
EXERCISES = ["student", "lesson", "exercise", "score", "max_score", "mistake", "message"]
_RECORD_PAGE = [
    "UPDATE gradcheck_result SET page = :page WHERE student = :student AND lesson = :lesson",
    "UPDATE submitted_assignment SET timestamp = coalesce(:time, timestamp) WHERE id = :submission",
    "UPDATE submitted_notebook SET late_submission_penalty = :penalty WHERE id = :notebook",
]


def publish(db: sqlite3.Connection, out: Path) -> ClassReport:
    report = ClassReport.begin(db)
    updates: list[dict] = []
    with table(out / "grades.csv", GRADES) as grade, table(out / "exercises.csv", EXERCISES) as add:
        for standing in standings(db):
            grade(_grade_row(standing))
            for row in _exercise_rows(standing):
                add(row)
            report.add(standing)
            if not standing.problem:
                updates += _write_feedback(standing, out)
    with db:
        for statement in _RECORD_PAGE:
            db.executemany(statement, updates)
    write_table(out / "unused.csv", ["file", "reason"], report.unused)
    write_file(out / "report.html", template("report.html").render(report=report).encode())
    return report


def feedback_path(out: Path, standing: Standing) -> Path:
    assert standing.outline
    lesson = standing.outline
    return out / f"feedback/{standing.student.id}/{lesson.name}/{lesson.notebook}.html"


def _write_feedback(standing: Standing, out: Path) -> list[dict]:
    """Write the page if what it shows has changed, and return what to record of that."""
    result, row = standing.result, standing.row
    time = standing.handed_in and to_stored(standing.handed_in)
    marks = (standing.scores, standing.comments, standing.lateness, standing.penalty, time)
    shown = (standing.student.name, result.digest, result.version, marks)
    page = hashlib.sha256(repr(shown).encode()).hexdigest()[:16]
    path = feedback_path(out, standing)
    if page == row["page"] and path.exists():
        return []
    write_file(path, template("feedback.html").render(standing=standing).encode())
    keys = {name: row[name] for name in ("student", "lesson", "submission", "notebook")}
    return [keys | {"page": page, "time": time, "penalty": standing.penalty}]


def _grade_row(standing: Standing) -> list:
    score, pending = (None, None) if standing.problem else (standing.score, standing.pending)
    maximum = standing.outline and standing.outline.max_score
    lesson = standing.result.lesson
    return [standing.label, lesson, score, maximum, pending, standing.status, standing.note]


def _exercise_rows(standing: Standing) -> Iterator[list]:
    for item in standing.items:
        score, mistake = standing.score_of(item), ""
        if exercise := standing.marks.exercises.get(item.name):
            outcome = exercise.outcome
            mistake, message = outcome.mistake, outcome.message
            if outcome.status == "not attempted":
                message = "Not attempted."
        elif standing.marks.essays[item.name] == "":
            message = "Not attempted."
        else:
            message = "Waiting for a mark." if score is None else ""
        lesson = standing.result.lesson
        yield [standing.label, lesson, item.name, score, item.max_score, mistake, message]
