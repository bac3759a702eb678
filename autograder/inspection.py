"""What can be read off a submitted notebook without running it."""

import re

from autograder.blanks import ESSAY_STUB
from autograder.source import Source
from gradcheck.checks.observe import Raised
from gradcheck.runner.lesson import Lesson, role, squeezed
from gradcheck.runner.notebook import Cell
from gradcheck.runner.plan import Plan
from gradcheck.runner.statements import Statement, statements_of

_SHORTCUTS = {
    *("diff", "Derivative", "solve", "series", "approx_fprime", "estimate_gradient"),
    *("autograd", "jax", "torch", "sklearn", "SVC", "LinearSVC", "NearestCentroid"),
    *("BernoulliNB", "MultinomialNB", "GaussianNB", "MLPClassifier"),
}
_STOPS = {
    "TimeLimit": "ran past the time limit",
    "Crash": "ended or crashed Python",
    "SystemExit": "tried to end Python",
    "MemoryError": "ran out of memory",
}
_MAX_CODE = 20_000


def code_of(plan: Plan, name: str) -> str:
    """The student's cells that make an answer, with their helpers but no other exercise's."""
    given = {statement.key for statement in plan.lesson.given}
    behind = plan.behind([name], stop=plan.lesson.exercises.keys() - {name})
    own = [s for s in behind if s.key not in given and not s.imports]
    return "\n\n".join(dict.fromkeys(statement.cell for statement in own))[:_MAX_CODE]


def is_untouched(plan: Plan, name: str) -> bool:
    blank = {statement.key for statement in statements_of(plan.lesson.exercises[name].blank.source)}
    behind = plan.behind([name], stop=plan.lesson.exercises.keys() - {name})
    given = {statement.key for statement in plan.lesson.given}
    return all(s.key in blank or s.key in given for s in behind)


def notes(plan: Plan, cells: list[Cell], errors: dict[Statement, Raised]) -> list[str]:
    """What had to be put right, or stepped over, to mark this notebook."""
    found = []
    marked = [cell.grade_id for cell in cells if cell.nbgrader.get("solution")]
    if not marked:
        found.append("cell metadata was lost, so the answers were found by name")
    elif len(marked) > len(set(marked)):
        found.append("an answer cell was copied; the last answer counts")
    elif not plan.lesson.exercises.keys() <= set(marked):
        found.append("some answer cells were replaced or missing, so answers were found by name")
    for statement, raised in errors.items():
        stop = _STOPS.get(raised.kind.replace("_Array", ""))
        if stop:
            found.append(f"skipped `{statement.text.partition(chr(10))[0][:60]}`, which {stop}")
    return found[:10]


def shortcuts(plan: Plan, source: Source) -> list[str]:
    """Answers that lean on a library for the very thing that they were to work out."""
    if not any(map(_library_names, plan.statements)):
        return []
    flags = []
    for name, solution in source.solutions.items():
        allowed = set().union(*map(_library_names, statements_of(solution)))
        behind = plan.behind([name], stop=source.solutions.keys() - {name})
        given = {statement.key for statement in plan.lesson.given}
        used = set().union(*(_library_names(s) for s in behind if s.key not in given)) - allowed
        if used:
            flags.append(f"{name} uses a library shortcut ({', '.join(sorted(used))})")
    return flags


def _library_names(statement: Statement) -> set[str]:
    packages = {module.partition(".")[0] for module in statement.imports}
    return (packages | statement.mentions) & _SHORTCUTS


def other_cells(lesson: Lesson, cells: list[Cell], shown: list[str]) -> list[tuple[str, str]]:
    known, found, size = "\n".join(shown), [], 0
    for cell in cells:
        text = cell.source.strip()
        if squeezed(text) not in lesson.texts and text not in known and role(cell) != "test":
            found.append((cell.kind, text[: _MAX_CODE - size]))
            if (size := size + len(text)) >= _MAX_CODE:
                break
    return found


def essays(lesson: Lesson, cells: list[Cell]) -> dict[str, str | None]:
    return {essay.grade_id: _essay(lesson, essay, cells) for essay in lesson.essays}


def _essay(lesson: Lesson, essay: Cell, cells: list[Cell]) -> str | None:
    """Take the essay's own cell, and any new text cells that follow it or its question."""
    question = lesson.cells[lesson.cells.index(essay) - 1]
    asked = squeezed(question.source)
    parts, found, following, strays = [], False, False, False
    for cell in cells:
        text = squeezed(cell.source)
        is_new = text not in lesson.texts and bool(text)
        if cell.grade_id == essay.grade_id or (cell.id and cell.id == essay.id):
            found = following = True
        elif text.startswith(asked):
            # A student may type the answer straight after the question.
            following = True
            parts.append(_after(cell.source, len(asked)))
            continue
        elif following and text == squeezed(ESSAY_STUB):
            found = True
        elif not following or (text and not is_new) or role(cell) in ("test", "demo", "answer"):
            following = False
            strays = strays or (is_new and cell.kind != "code" and role(cell) != "essay")
            continue
        parts.append(cell.source.replace(ESSAY_STUB, ""))
    answer = "\n\n".join(filter(None, map(str.strip, parts)))[:_MAX_CODE]
    # An empty answer counts as none only if the student wrote no text anywhere else.
    return answer or ("" if found and not strays else None)


def _after(source: str, characters: int) -> str:
    """What follows the first so many characters that are not white space."""
    return re.sub(rf"\A(\s*\S){{{characters}}}", "", source)
