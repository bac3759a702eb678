"""Keeps the gradebook's picture of a lesson in step with its source."""

import hashlib
import json
import re
import sqlite3
from dataclasses import asdict, dataclass
from functools import cached_property

from autograder.gradebook.database import COURSE_ID, row_id, upsert
from autograder.source import Source
from gradcheck.runner.lesson import points_of, role
from gradcheck.runner.notebook import Cell

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


@dataclass(frozen=True)
class Item:
    """An exercise or a written question. `points` has an entry for each of its graded cells."""

    name: str
    heading: str
    points: dict[str, float]
    question: str = ""
    guide: str = ""

    @cached_property
    def max_score(self) -> float:
        return sum(self.points.values())


@dataclass(frozen=True)
class Outline:
    """All that reports need to know of a lesson, so that they can be made without the course."""

    name: str
    notebook: str
    title: str
    items: list[Item]

    @cached_property
    def max_score(self) -> float:
        return sum(item.max_score for item in self.items)

    @classmethod
    def of(cls, source: Source) -> "Outline":
        lesson = source.authored
        items, heading, text = [], "", ""
        for cell in lesson.cells:
            name = cell.grade_id
            if role(cell) == "text":
                text = cell.source
                heading = [heading, *re.findall(r"^#+ (.*)", text, re.MULTILINE)][-1]
            elif role(cell) == "answer":
                tests = {test.grade_id: points_of(test) for test in lesson.exercises[name].tests}
                items.append(Item(name, heading, tests))
            elif role(cell) == "essay":
                question = re.sub(r"^#+ .*", "", text, flags=re.MULTILINE).strip()
                items.append(Item(name, heading, {name: points_of(cell)}, question, cell.source))
        return cls(lesson.name, lesson.notebook, lesson.title, items)


@dataclass(frozen=True)
class LessonIds:
    assignment: str
    notebook: str
    graded: dict[str, str]
    answers: dict[str, str]


def stored_outlines(db: sqlite3.Connection) -> dict[str, Outline]:
    outlines = {}
    for row in db.execute("SELECT name, outline FROM gradcheck_lesson ORDER BY name"):
        stored = json.loads(row["outline"])
        items = [Item(**item) for item in stored.pop("items")]
        outlines[row["name"]] = Outline(**stored, items=items)
    return outlines


def assignment_id(db: sqlite3.Connection, lesson: str) -> str:
    db.execute("INSERT OR IGNORE INTO course VALUES (?)", [COURSE_ID])
    return row_id(db, "assignment", {"name": lesson}, course_id=COURSE_ID)


def register(db: sqlite3.Connection, source: Source, version: str) -> LessonIds:
    """Add, change and remove cells. Marks on those that remain are kept."""
    assignment = assignment_id(db, source.name)
    key = {"name": source.authored.notebook, "assignment_id": assignment}
    renaming = "UPDATE OR IGNORE notebook SET name = :name WHERE assignment_id = :assignment_id"
    db.execute(renaming, key)
    notebook = row_id(db, "notebook", key, kernelspec=json.dumps(KERNEL))
    ids = LessonIds(assignment, notebook, {}, {})
    db.execute("DELETE FROM source_cell WHERE notebook_id = ?", [notebook])
    for authored, released in zip(source.authored.cells, source.lesson.cells, strict=True):
        if role(authored) in ("answer", "test", "essay"):
            _register_cell(db, ids, authored if role(authored) == "test" else released)
    current = {*ids.graded.values(), *ids.answers.values()}
    for row in db.execute("SELECT * FROM base_cell WHERE notebook_id = ?", [notebook]).fetchall():
        if row["id"] not in current:
            _retire(db, source.name, row)
    outline = json.dumps(asdict(Outline.of(source)))
    upsert(db, "gradcheck_lesson", {"name": source.name, "version": version, "outline": outline})
    return ids


def _register_cell(db: sqlite3.Connection, ids: LessonIds, cell: Cell) -> None:
    key = {"name": cell.grade_id, "notebook_id": ids.notebook}
    if cell.nbgrader.get("grade"):
        id = ids.graded[cell.grade_id] = row_id(db, "base_cell", key | {"type": "GradeCell"})
        upsert(db, "grade_cells", {"id": id, "max_score": points_of(cell), "cell_type": cell.kind})
    if cell.nbgrader.get("solution"):
        id = ids.answers[cell.grade_id] = row_id(db, "base_cell", key | {"type": "SolutionCell"})
        upsert(db, "solution_cells", {"id": id})
    details = {"cell_type": cell.kind, "locked": role(cell) == "test", "source": cell.source}
    row_id(db, "source_cell", key, checksum=checksum(cell), **details)


def checksum(cell: Cell) -> str:
    """The sum by which nbgrader tells whether a cell was changed."""
    graded, answered = (bool(cell.nbgrader.get(flag)) for flag in ("grade", "solution"))
    parts = [cell.source, cell.kind, graded, answered, not answered, cell.grade_id]
    text = "".join(map(str, [*parts, points_of(cell) if graded else ""]))
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def _retire(db: sqlite3.Connection, lesson: str, cell: sqlite3.Row) -> None:
    for table, column in (("grade", "manual_score"), ("comment", "manual_comment")):
        db.execute(
            f"""INSERT INTO gradcheck_retired (student, lesson, cell, {column})
            SELECT a.student_id, ?, ?, t.{column} FROM {table} t
            JOIN submitted_notebook n ON n.id = t.notebook_id
            JOIN submitted_assignment a ON a.id = n.assignment_id
            WHERE t.cell_id = ? AND t.{column} IS NOT NULL""",
            [lesson, cell["name"], cell["id"]],
        )
        db.execute(f"DELETE FROM {table} WHERE cell_id = ?", [cell["id"]])
    for table in ("grade_cells", "solution_cells", "task_cells", "base_cell"):
        db.execute(f"DELETE FROM {table} WHERE id = ?", [cell["id"]])
