"""`gradcheck export`: marks into the LMS's own gradebook file, and feedback into one zip."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from autograder.collect import Student
from autograder.files import replacing
from autograder.gradebook.database import open_gradebook
from autograder.gradebook.lessons import stored_outlines
from autograder.gradebook.standings import Standing, standings
from autograder.lms import FillReport, Mark, fill_gradebook
from autograder.reports.publish import feedback_path, publish
from autograder.reports.summary import listing
from autograder.wording import counted
from gradcheck.errors import UserError
from gradcheck.paths import find_lesson


def export(
    file: Path,
    out: Path,
    lesson: str | None,
    column: str | None,
    maximum: float | None,
    automatic_only: bool,
) -> Iterator[str]:
    with open_gradebook(out) as db:
        outlines = stored_outlines(db)
        if not lesson and len(outlines) != 1:
            raise UserError(
                f"Name the lesson with --lesson: {', '.join(outlines) or 'none is graded'}."
            )
        name = find_lesson([*map(Path, outlines)], lesson).name if lesson else next(iter(outlines))
        publish(db, out)
        marks: dict[Student, Mark] = {}
        pages: dict[str, Path] = {}
        for standing in standings(db):
            # A file too damaged to name its lesson sorts first, and gives way to a graded one.
            if standing.result.lesson in (name, ""):
                marks[standing.student] = _mark(standing, automatic_only)
                if not standing.problem:
                    pages[_page_name(standing.student, name)] = feedback_path(out, standing)
        target = out / f"{file.stem}-{name}{file.suffix}"
        items = [item for item in outlines[name].items if not (automatic_only and item.guide)]
        filled = fill_gradebook(
            file,
            target,
            list(marks.values()),
            lesson=name,
            column=column,
            maximum=maximum,
            default_maximum=sum(item.max_score for item in items),
        )
        archive = out / f"feedback-{name}.zip"
        with replacing(archive) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as z:
            for entry, path in pages.items():
                z.write(path, entry)
    yield from _lines(filled)
    yield f"\nUpload {target}. The feedback pages are in {archive}."


def _mark(standing: Standing, automatic_only: bool) -> Mark:
    student = standing.student
    items = [item for item in standing.items if not (automatic_only and item.guide)]
    scores = [standing.score_of(item) for item in items]
    if standing.problem:
        return Mark(student, None, standing.problem)
    if None in scores:
        return Mark(student, None, "a written answer waits for a mark")
    if any(name in item.points for item in items for name in standing.changed):
        return Mark(student, None, "an answer has changed since it was marked by hand")
    assert standing.outline
    share = sum(filter(None, scores)) / sum(item.max_score for item in items)
    return Mark(student, max(0.0, share - standing.penalty / standing.outline.max_score))


def _page_name(student: Student, lesson: str) -> str:
    """Moodle returns each file to the student whose folder it is in."""
    if student.system == "moodle":
        name = re.sub(r"[/\\]", " ", student.name)
        return f"{name}_{student.lms_id}_assignsubmission_file/{lesson}-feedback.html"
    return f"{student.id}.html"


def _lines(report: FillReport) -> Iterator[str]:
    def names(students: list[Student]) -> list[str]:
        return [s.name if s.name == s.id else f"{s.name} ({s.id})" for s in students]

    yield (
        f"Filled in {counted(len(report.filled), 'mark')} out of {report.maximum:g} "
        f"in the {report.system.title()} column {report.column!r}."
    )
    yield from (f"Warning: {warning}" for warning in report.warnings)
    withheld = [f"{mark.student.name}: {mark.reason}" for mark in report.withheld]
    yield from listing("Left empty", withheld)
    yield from listing("Excused, and left so", names(report.excused))
    yield from listing(
        "Could be more than one person; enter these yourself", names(report.ambiguous)
    )
    yield from listing("Handed in, but not in the gradebook", names(report.not_in_gradebook))
    yield from listing("In the gradebook, but handed in nothing", report.not_submitted)
    replaced = [f"{student.name}: was {old}" for student, old in report.replaced]
    yield from listing("Earlier marks replaced", replaced)
