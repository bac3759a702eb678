"""`gradcheck deadline` and `gradcheck extend`: change a date, and publish the marks again."""

from collections.abc import Iterator
from pathlib import Path

from autograder.course import Course
from autograder.gradebook.database import open_gradebook
from autograder.gradebook.deadlines import set_deadline, set_for_student
from autograder.reports.publish import publish
from gradcheck.errors import UserError


def change_deadline(
    out: Path,
    lesson: str,
    due: str | None,
    timezone: str | None,
    percent_per_day: float | None,
    grace_minutes: float | None,
) -> Iterator[str]:
    (folder,) = Course.here().folders(lesson)
    with open_gradebook(out, create=bool(due and timezone)) as db:
        with db:
            deadline = set_deadline(db, folder.name, due, timezone, percent_per_day, grace_minutes)
        report = publish(db, out)
    yield f"{folder.name} is {deadline}."
    yield from report.remarks


def change_for_student(
    out: Path, lesson: str, student: str, until: str | None, handed_in: str | None
) -> Iterator[str]:
    if not (until or handed_in):
        raise UserError("Give --until, --handed-in or both.")
    (folder,) = Course.here().folders(lesson)
    with open_gradebook(out) as db:
        with db:
            name = set_for_student(db, folder.name, student, until, handed_in)
        publish(db, out)
    yield f"Updated {name}'s mark for {folder.name} in {out / 'grades.csv'}."
