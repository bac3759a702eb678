"""Reads where each submission stands: automatic and manual marks, and lateness, together."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from autograder.collect import Student
from autograder.gradebook.deadlines import Deadline, read_deadlines
from autograder.gradebook.lessons import Item, Outline, stored_outlines
from autograder.gradebook.submissions import Result
from autograder.results import Marks
from autograder.wording import counted

_RESULTS = """
    SELECT r.*, s.name, s.system, s.lms_id, f.marks, l.version AS current, a.id AS submission,
        a.extension, a.timestamp, n.id AS notebook, n.late_submission_penalty
    FROM gradcheck_result r
    JOIN gradcheck_student s ON s.id = r.student
    LEFT JOIN gradcheck_file f ON f.student = r.student AND f.digest = r.digest
    LEFT JOIN gradcheck_lesson l ON l.name = r.lesson
    LEFT JOIN submitted_assignment a ON a.student_id = r.student
        AND a.assignment_id = (SELECT id FROM assignment WHERE name = r.lesson)
    LEFT JOIN submitted_notebook n ON n.assignment_id = a.id
    ORDER BY r.student, r.lesson
"""
_GRADES = """
    SELECT c.name, coalesce(g.manual_score, g.auto_score) + coalesce(g.extra_credit, 0),
        g.needs_manual_grade AND g.id IN gradcheck_changed
    FROM grade g JOIN base_cell c ON c.id = g.cell_id WHERE g.notebook_id = ?
"""
_COMMENTS = """
    SELECT c.name, m.manual_comment FROM comment m JOIN base_cell c ON c.id = m.cell_id
    WHERE m.notebook_id = ? AND m.manual_comment != ''
"""


@dataclass
class Standing:
    """With a `problem` there are no marks. A cell's score is None while it waits for a mark."""

    student: Student
    label: str
    result: Result
    row: sqlite3.Row
    outline: Outline | None
    problem: str = ""
    marks: Marks = field(default_factory=lambda: Marks({}))
    scores: dict[str, float | None] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    changed: list[str] = field(default_factory=list)
    handed_in: datetime | None = None
    deadline: Deadline | None = None
    days_late: int = 0
    penalty: float = 0.0

    @property
    def status(self) -> str:
        return "unreadable" if self.problem else "repaired" if self.marks.notes else "graded"

    @property
    def items(self) -> list[Item]:
        return self.outline.items if self.outline and not self.problem else []

    @property
    def raw_score(self) -> float:
        return sum(filter(None, self.scores.values()))

    @property
    def score(self) -> float:
        return max(0.0, self.raw_score - self.penalty)

    @cached_property
    def pending(self) -> float:
        cells = (cell for item in self.items for cell in item.points.items())
        return sum(points for name, points in cells if self.scores.get(name) is None)

    def score_of(self, item: Item) -> float | None:
        scores = [self.scores.get(name) for name in item.points]
        return None if None in scores else sum(filter(None, scores))

    @property
    def flags(self) -> list[str]:
        """What the instructor should look at."""
        lost = [
            f"the written answer {name} could not be found"
            for name, text in self.marks.essays.items()
            if text is None and self.scores.get(name) is None
        ]
        changed = [f"{name} has changed since it was marked by hand" for name in self.changed]
        untimed = self.result.late and not self.handed_in and self.deadline and not self.problem
        late = ["marked late by the LMS, but with no time, so not penalised"] if untimed else []
        flags = [self.problem, self.result.flag, *self.marks.flags, *lost, *changed, *late]
        return list(filter(None, flags))

    @property
    def lateness(self) -> str:
        if not self.days_late:
            return "marked late by the LMS" if self.result.late and not self.deadline else ""
        days = f"{counted(self.days_late, 'day')} late"
        return f"{days}: {self.penalty:g} points deducted" if self.penalty else days

    @property
    def note(self) -> str:
        parts = [*self.flags, *self.marks.notes, self.result.remark, self.lateness]
        return "; ".join(filter(None, parts))


def standings(db: sqlite3.Connection) -> Iterator[Standing]:
    """One at a time, so that memory does not grow with the class."""
    outlines, deadlines = stored_outlines(db), read_deadlines(db)
    # Moodle gives one person a new id for each assignment, so namesakes are counted by lesson.
    pairs = "SELECT name, lesson FROM gradcheck_result JOIN gradcheck_student ON id = student"
    namesakes = Counter(map(tuple, db.execute(pairs)))
    for row in db.execute(_RESULTS):
        result = Result.from_row(row)
        student = Student(result.student, row["name"], row["system"], row["lms_id"])
        shared = namesakes[student.name, result.lesson] > 1
        label = f"{student.name} ({student.id})" if shared else student.name
        standing = Standing(
            student, label, result, row, outlines.get(result.lesson), result.problem
        )
        if not result.problem and (result.version != row["current"] or not row["notebook"]):
            standing.problem = "not graded since the lesson changed: run `gradcheck grade` again"
        if not standing.problem:
            _add_marks(db, standing)
            _add_lateness(standing, deadlines.get(result.lesson))
        yield standing


def _add_marks(db: sqlite3.Connection, standing: Standing) -> None:
    standing.marks = Marks.from_json(standing.row["marks"])
    notebook = [standing.row["notebook"]]
    for name, score, changed in db.execute(_GRADES, notebook):
        standing.scores[name] = score
        if changed:
            standing.changed.append(name)
    standing.comments = dict(map(tuple, db.execute(_COMMENTS, notebook)))


def _add_lateness(standing: Standing, deadline: Deadline | None) -> None:
    """A time with no zone is the LMS's local time, taken to be that of the deadline."""
    stated = standing.row["stated_time"] or standing.result.handed_in
    moment = datetime.fromisoformat(stated) if stated else None
    if moment and not moment.tzinfo:
        moment = moment.replace(tzinfo=deadline.zone) if deadline else None
    standing.handed_in, standing.deadline = moment, deadline
    if not deadline:
        standing.penalty = standing.row["late_submission_penalty"] or 0.0
    elif moment and standing.outline:
        standing.days_late = deadline.days_late(moment, standing.row["extension"])
        share = standing.days_late * deadline.percent_per_day / 100
        standing.penalty = round(min(share * standing.outline.max_score, standing.raw_score), 6)
