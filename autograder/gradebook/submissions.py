"""Writes one submission's automatic marks. Manual marks and comments are never touched."""

import hashlib
import json
import sqlite3
from dataclasses import asdict, dataclass

from autograder.collect import Student
from autograder.gradebook.database import row_id, upsert
from autograder.gradebook.lessons import LessonIds
from autograder.results import Marks


@dataclass(frozen=True)
class Result:
    """A row of gradcheck_result. `copy` is the file's path within the output folder."""

    student: str
    lesson: str
    origin: str
    digest: str = ""
    version: str = ""
    copy: str = ""
    handed_in: str | None = None
    attempt: int | None = None
    late: bool = False
    problem: str = ""
    remark: str = ""
    flag: str = ""

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Result":
        return cls(**{name: row[name] for name in cls.__dataclass_fields__})


def record_student(db: sqlite3.Connection, student: Student) -> None:
    upsert(db, "gradcheck_student", asdict(student))
    first, _, last = student.name.rpartition(" ")
    db.execute(
        "INSERT OR IGNORE INTO student (id, first_name, last_name, lms_user_id) VALUES (?,?,?,?)",
        [student.id, first, last, student.lms_id or None],
    )


def record_result(db: sqlite3.Connection, result: Result) -> None:
    columns = vars(result)
    db.execute(
        "INSERT OR IGNORE INTO gradcheck_result"
        f" ({', '.join(columns)}, answers) VALUES ({', '.join('?' * len(columns))}, '{{}}')",
        [*columns.values()],
    )
    # A time that the instructor stated belongs to the file that it was stated for.
    updates = ", ".join(f"{column} = :{column}" for column in columns)
    db.execute(
        f"""UPDATE gradcheck_result SET {updates}, stated_time = iif(digest = :digest, stated_time,
        NULL) WHERE student = :student AND lesson = :lesson""",
        columns,
    )


def record_marks(db: sqlite3.Connection, ids: LessonIds, result: Result, marks: Marks) -> None:
    key = {"assignment_id": ids.assignment, "student_id": result.student}
    submission = row_id(db, "submitted_assignment", key)
    key = {"notebook_id": ids.notebook, "assignment_id": submission}
    notebook = row_id(db, "submitted_notebook", key, flagged=False)

    scores: dict[str, float | None] = {}
    answers: dict[str, str] = {}
    for exercise in marks.exercises.values():
        scores |= {
            name: None if test.library else test.score for name, test in exercise.tests.items()
        }
        answers |= dict.fromkeys(exercise.tests, _digest(exercise.code))
    for name, essay in marks.essays.items():
        scores[name], answers[name] = 0.0 if essay == "" else None, _digest(essay or "")

    def own_id(cell: str) -> str:
        # A shared prefix keeps one submission's rows together in the index.
        return notebook[:20] + cell[:12]

    db.executemany(
        """INSERT INTO grade (id, notebook_id, cell_id, auto_score, needs_manual_grade)
        VALUES (?1, ?2, ?3, ?4, ?4 IS NULL) ON CONFLICT (cell_id, notebook_id) DO UPDATE SET
        auto_score = ?4,
        needs_manual_grade = iif(manual_score IS NULL, ?4 IS NULL, needs_manual_grade)""",
        [(own_id(cell), notebook, cell, scores[name]) for name, cell in ids.graded.items()],
    )
    db.executemany(
        """INSERT INTO comment (id, notebook_id, cell_id, auto_comment) VALUES (?1, ?2, ?3, ?4)
        ON CONFLICT (cell_id, notebook_id) DO UPDATE SET auto_comment = ?4""",
        [
            (own_id(cell), notebook, cell, "No response." if marks.essays.get(name) == "" else None)
            for name, cell in ids.answers.items()
        ],
    )
    _flag_changed_answers(db, ids, result, notebook, answers)


def _flag_changed_answers(
    db: sqlite3.Connection, ids: LessonIds, result: Result, notebook: str, answers: dict[str, str]
) -> None:
    where, key = "WHERE student = ? AND lesson = ?", [result.student, result.lesson]
    before = json.loads(
        db.execute(f"SELECT answers FROM gradcheck_result {where}", key).fetchone()[0]
    )
    db.execute(f"UPDATE gradcheck_result SET answers = ? {where}", [json.dumps(answers), *key])
    for name, digest in answers.items():
        if before.get(name, digest) != digest:
            marked = db.execute(
                """UPDATE grade SET needs_manual_grade = 1
                WHERE cell_id = ? AND notebook_id = ? AND manual_score IS NOT NULL RETURNING id""",
                [ids.graded[name], notebook],
            ).fetchall()
            db.executemany("INSERT OR IGNORE INTO gradcheck_changed VALUES (?)", marked)


def _digest(answer: str) -> str:
    return hashlib.sha256("".join(answer.split()).encode()).hexdigest()[:12]
