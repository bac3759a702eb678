"""Brings every output up to date with the facts. It runs no student code."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path

from autograder.files import write_file
from autograder.gradebook import changes
from autograder.gradebook.changes import Shown
from autograder.gradebook.facts import Facts
from autograder.gradebook.mirror import Mirror, adopt_marks
from autograder.gradebook.rows import insert
from autograder.gradebook.standings import Standing, standings
from autograder.reports.class_report import ClassReport
from autograder.reports.formgrader import CourseFolder
from autograder.reports.markup import template
from autograder.tables import table, write_table

GRADES = ["student", "lesson", "score", "max_score", "pending_points", "status", "note"]
EXERCISES = ["student", "lesson", "exercise", "score", "max_score", "mistake", "message"]
CHANGES = ["seen", "student", "lesson", "before", "after", "why"]
# Transactions are short, so that Formgrader can save marks meanwhile.
_BATCH = 200


def publish(
    db: sqlite3.Connection, out: Path, on_standing: Callable[[Standing], None] = lambda _: None
) -> ClassReport:
    facts = Facts(db)
    with db:
        facts = Facts(db) if adopt_marks(db, facts) else facts
    report, pages = ClassReport(facts), _Pages(db, out, facts)
    with table(out / "grades.csv", GRADES) as grade, table(out / "exercises.csv", EXERCISES) as add:
        for standing in standings(facts):
            for label in standing.labels:
                grade([label, *_grade_row(standing)])
                for row in _exercise_rows(standing):
                    add([label, *row])
            report.add(standing)
            pages.update(standing)
            on_standing(standing)
    pages.finish()
    given = db.execute("SELECT * FROM gradcheck_given")
    reasons = ((origin, reason or report.set_aside.get(id)) for origin, reason, id in given)
    report.unused = sorted((origin, reason) for origin, reason in reasons if reason)
    write_table(out / "unused.csv", ["file", "reason"], report.unused)
    history = db.execute(f"SELECT {', '.join(CHANGES)} FROM gradcheck_change")
    write_table(out / "changes.csv", CHANGES, history)
    write_file(out / "report.html", template("report.html").render(report=report).encode())
    report.changes = changes.take_untold(db)
    return report


class _Pages:
    """Rewrites what is kept for each student apart, wherever it would now show something else."""

    def __init__(self, db: sqlite3.Connection, out: Path, facts: Facts) -> None:
        self._db, self._facts = db, facts
        self._folder, self._mirror = CourseFolder(out, facts), Mirror(db)
        self._shown = changes.read_shown(db)
        self._current: set[tuple[str, str]] = set()
        self._waiting: list[tuple[Standing, Shown, Shown | None]] = []

    def update(self, standing: Standing) -> None:
        key = standing.person.id, standing.lesson
        self._current.add(key)
        own = self._shown.get(key)
        page = self._page(standing)
        if own and own.page == page and (standing.problem or self._folder.is_whole(standing)):
            return
        if not standing.problem:
            self._folder.write(standing)
        # Until two accounts were known to be one person's, the mark stood under either.
        others = (self._shown.get((one.id, standing.lesson)) for one in standing.person.accounts)
        before = own or next(filter(None, others), None)
        self._waiting.append((standing, changes.shown_row(standing, page, own), before))
        # Pictures are too large to keep many of.
        if len(self._waiting) >= _BATCH or standing.counting.marks.pictures:
            self._commit()

    def finish(self) -> None:
        self._commit()
        with self._mirror.writing():
            self._mirror.show_deadlines(self._facts)
            for key in self._shown.keys() - self._current:
                self._folder.remove(*key)
                self._mirror.remove(*key)
                self._db.execute(
                    "DELETE FROM gradcheck_shown WHERE student = ? AND lesson = ?", key
                )

    def _page(self, standing: Standing) -> str:
        attempt = standing.counting
        outdated = [str(mark) for given in attempt.outdated.values() for mark in given]
        marks = changes.basis_of(standing), attempt.penalty, outdated, standing.problem
        files = attempt.hand_in.id, len(standing.attempts), self._folder.uses_exchange
        return hashlib.sha256(repr((standing.person.name, marks, files)).encode()).hexdigest()[:16]

    def _commit(self) -> None:
        with self._mirror.writing():
            for standing, shown, before in self._waiting:
                if not standing.problem:
                    self._mirror.show(standing, self._folder.timestamp(standing))
                changes.record_shown(self._db, standing.person.id, standing.lesson, shown)
                if change := before and changes.change_of(standing, before):
                    insert(self._db, "gradcheck_change", **change)
        self._waiting = []


def _grade_row(standing: Standing) -> list:
    attempt = standing.counting
    score, pending = (None, None) if standing.problem else (attempt.score, attempt.pending)
    maximum = standing.outline and standing.outline.max_score
    return [standing.lesson, score, maximum, pending, standing.status, standing.note]


def _exercise_rows(standing: Standing) -> Iterator[list]:
    attempt = standing.counting
    for item in [] if standing.problem else attempt.items:
        score, mistake = attempt.score_of(item), ""
        if exercise := attempt.marks.exercises.get(item.name):
            outcome = exercise.outcome
            mistake, message = outcome.mistake, outcome.message
            if outcome.status == "not attempted":
                message = "Not attempted."
        elif attempt.marks.essays[item.name] == "":
            message = "Not attempted."
        else:
            message = "Waiting for a mark." if score is None else ""
        yield [standing.lesson, item.name, score, item.max_score, mistake, message]
