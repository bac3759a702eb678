"""`gradcheck check`: the visible tests, run as the grader runs them."""

import contextlib
from pathlib import Path

import click

from gradcheck import paths
from gradcheck.checks.answer_key import AnswerKey, read_record
from gradcheck.checks.progress import progress_report
from gradcheck.checks.trial import Verdict
from gradcheck.diagnosis import waits_for
from gradcheck.errors import Unreadable, UserError
from gradcheck.limits import Limits
from gradcheck.runner.judge import Judge
from gradcheck.runner.launcher import PlainLauncher
from gradcheck.runner.lesson import Lesson, recognise
from gradcheck.runner.notebook import Cell, read_cells
from gradcheck.runner.plan import Plan
from gradcheck.runner.process import StudentProcess


def check_notebooks(places: list[Path]) -> bool:
    """Print a report on each notebook, and return whether every exercise passed."""
    released = paths.released_notebooks()
    lessons = [Lesson.read(folder) for folder in paths.lesson_folders(released)]
    all_passed = True
    for path, cells, lesson in _lessons_in(places, lessons):
        click.secho(f"{path} ({lesson.name})", bold=True)
        key = AnswerKey([read_record(released / lesson.name)])
        verdicts = visible_verdicts(lesson, key, cells)
        click.echo(progress_report(key.exercises, verdicts, explain=True) + "\n")
        all_passed &= all(verdict.passed for tests in verdicts.values() for verdict in tests)
    return all_passed


def visible_verdicts(lesson: Lesson, key: AnswerKey, cells: list[Cell]) -> dict[str, list[Verdict]]:
    verdicts: dict[str, list[Verdict]] = {}
    plan = Plan.of(lesson, cells)
    with (
        contextlib.closing(PlainLauncher(Limits())) as launcher,
        contextlib.closing(StudentProcess(launcher, plan)) as process,
    ):
        judge = Judge(lesson, key)
        for name, exercise in lesson.exercises.items():
            own = [judge.judge(process, name, judge.visible[t.grade_id]) for t in exercise.tests]
            used = judge.earlier_used(plan, name)
            failed = [other for other in used if not all(v.passed for v in verdicts[other])]
            verdicts[name] = [
                waits_for(name, failed[0]) if failed and verdict.status == "wrong" else verdict
                for verdict in own
            ]
    return verdicts


def _lessons_in(places: list[Path], lessons: list[Lesson]) -> list[tuple[Path, list[Cell], Lesson]]:
    """A notebook that was named must be a lesson. In a folder, other notebooks are passed over."""
    found = []
    for place in places:
        within = [*place.glob("*.ipynb"), *place.glob("[!.]*/*.ipynb")]
        for path in sorted(within) if place.is_dir() else [place]:
            cells: list[Cell] = []
            try:
                cells = read_cells(path.read_bytes())
                found.append((path, cells, recognise(cells, lessons)))
            except Unreadable as problem:
                if path == place or not cells:
                    raise UserError(f"{path}: {problem}.") from None
    if not found:
        raise UserError(f"There are no lesson notebooks in {places[0].resolve()}.")
    return found
