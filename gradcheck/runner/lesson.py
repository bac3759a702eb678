"""A lesson as the student gets it: given code, blanks, visible tests, demos and questions."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from gradcheck.errors import Unreadable, UserError
from gradcheck.paths import notebook_in
from gradcheck.runner.notebook import Cell, read_cells
from gradcheck.runner.statements import Statement, statements_of

DEMO_TAG = "demo"
_NAMED_LESSON = re.compile(r"""Checks\(\s*["']([^"']+)["']""")


@dataclass(frozen=True)
class Exercise:
    name: str
    blank: Cell
    tests: list[Cell]

    @property
    def points(self) -> float:
        return sum(points_of(test) for test in self.tests)


@dataclass(frozen=True)
class Lesson:
    name: str
    notebook: str
    cells: list[Cell]

    @classmethod
    def read(cls, folder: Path) -> "Lesson":
        path = notebook_in(folder)
        try:
            return cls(folder.name, path.stem, read_cells(path.read_bytes()))
        except Unreadable as problem:
            raise UserError(f"{path}: {problem}.") from None

    @cached_property
    def title(self) -> str:
        return self.cells[0].source.partition("\n")[0].lstrip("# ")

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        exercises: dict[str, Exercise] = {}
        for cell in self.cells:
            if role(cell) == "answer":
                exercises[cell.grade_id] = Exercise(cell.grade_id, cell, [])
            elif role(cell) == "test" and exercises:
                next(reversed(exercises.values())).tests.append(cell)
        return exercises

    @cached_property
    def essays(self) -> list[Cell]:
        return [cell for cell in self.cells if role(cell) == "essay"]

    @cached_property
    def given(self) -> list[Statement]:
        return [statement for statement in self._statements("given") if not statement.is_test]

    @cached_property
    def demo_keys(self) -> frozenset[object]:
        given = {statement.key for statement in self.given}
        return frozenset({statement.key for statement in self._statements("demo")} - given)

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(squeezed(cell.source) for cell in self.cells)

    def _statements(self, wanted: str) -> list[Statement]:
        cells = [cell for cell in self.cells if role(cell) == wanted]
        return [statement for cell in cells for statement in statements_of(cell.source)]


def role(cell: Cell) -> str:
    if cell.kind != "code":
        return "essay" if cell.nbgrader.get("solution") else "text"
    if cell.nbgrader.get("solution"):
        return "answer"
    if cell.nbgrader.get("grade"):
        return "test"
    return "demo" if DEMO_TAG in cell.tags else "given"


def points_of(cell: Cell) -> float:
    return float(cell.nbgrader.get("points", 0))


@lru_cache(maxsize=1024)
def squeezed(text: str) -> str:
    """Editors disagree about white space."""
    return "".join(text.split())


def defined_names(code: str) -> set[str]:
    """A quick look, which needs no valid Python."""
    return {a or b for a, b in re.findall(r"^def +(\w+)|^(\w+) *=", code, re.MULTILINE)}


def recognise(cells: list[Cell], lessons: Iterable[Lesson]) -> Lesson:
    """Tell from its content which lesson a notebook is."""
    by_name = {lesson.name: lesson for lesson in lessons}
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    named = set(_NAMED_LESSON.findall(code))
    if len(named) == 1 and named <= by_name.keys():
        return by_name[named.pop()]
    texts = {squeezed(cell.source) for cell in cells}
    defined = defined_names(code)
    likeness: Counter[str] = Counter()
    for name, lesson in by_name.items():
        shared = len(texts & lesson.texts) / len(lesson.texts)
        answered = len(defined & lesson.exercises.keys()) / max(len(lesson.exercises), 1)
        if shared >= 0.25 or answered >= 0.6:
            likeness[name] = round(100 * (shared + answered))
    if not likeness:
        raise Unreadable("the notebook is not a lesson of this course")
    return by_name[likeness.most_common(1)[0][0]]
