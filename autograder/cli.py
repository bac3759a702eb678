"""The instructor's commands. Each imports what it needs when it runs, so --help is quick."""

from collections.abc import Iterable
from pathlib import Path

import click

from autograder.distribute.commands import COMMANDS as DISTRIBUTING
from gradcheck.limits import Limits

out_option = click.option(
    "--out", type=Path, default="graded", metavar="DIR", help="The results' folder. [graded]"
)
_POSITIVE = click.IntRange(min=1)


def _echo(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)


@click.command()
@click.argument("lessons", nargs=-1)
@click.option("--check", is_flag=True, help="Write nothing; fail if notebooks/ is out of date.")
@click.option("--no-sandbox", is_flag=True, help="Run the catalogued answers unconfined.")
def build(lessons: tuple[str, ...], check: bool, no_sandbox: bool) -> None:
    """Prove the lessons in solutions/ and write notebooks/."""
    from autograder.build import build
    from autograder.course import Course
    from autograder.sandbox.launcher import Sandbox

    _echo(build(Course.here(), list(lessons), Sandbox(enabled=not no_sandbox), check))


@click.command(context_settings={"show_default": True})
@click.argument("paths", nargs=-1, type=Path)
@click.option("--out", type=Path, default="graded", metavar="DIR", help="The results' folder.")
@click.option(
    "--jobs", type=_POSITIVE, metavar="N", help="Notebooks at once.  [default: all cores]"
)
@click.option("--no-follow-through", is_flag=True, help="Let one mistake fail later exercises too.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--no-sandbox", is_flag=True, help="Run student code unconfined, with your rights.")
@click.option(
    "--seconds",
    type=click.FloatRange(min=0.1),
    metavar="S",
    default=Limits.seconds,
    help="CPU time for each statement and each test.",
)
@click.option("--memory-mb", type=_POSITIVE, metavar="N", default=Limits.memory_mb, help="Memory.")
@click.option(
    "--processes", type=_POSITIVE, metavar="N", default=Limits.processes, help="Processes."
)
@click.option(
    "--disk-mb", type=_POSITIVE, metavar="N", default=Limits.disk_mb, help="Scratch files."
)
@click.option(
    "--output-kb", type=_POSITIVE, metavar="N", default=Limits.output_kb, help="Output kept."
)
def grade(
    paths: tuple[Path, ...],
    out: Path,
    jobs: int | None,
    no_follow_through: bool,
    scheduler: str | None,
    no_sandbox: bool,
    **limits: int,
) -> None:
    """Grade notebooks, folders and LMS downloads.

    Running it again grades only what has changed, and keeps manual marks. With no PATHS, it
    brings DIR up to date with the lessons and with marks given in Formgrader.
    """
    from autograder.grading.command import grade
    from autograder.sandbox.launcher import Sandbox

    sandbox = Sandbox(Limits(**limits), enabled=not no_sandbox)
    _echo(grade(list(paths), out, sandbox, not no_follow_through, jobs, scheduler))


@click.command()
@click.argument("lesson")
@out_option
@click.option("--due", metavar="TIME", help='Such as "2027-02-28 17:00". A date means its end.')
@click.option("--timezone", metavar="ZONE", help="Such as Europe/London; also that of the LMS.")
@click.option(
    "--per-day",
    type=click.FloatRange(0, 100),
    metavar="PERCENT",
    help="Share of the maximum lost for each day begun. [0]",
)
@click.option("--grace", type=click.FloatRange(min=0), metavar="MINUTES", help="Not yet late. [0]")
def deadline(
    lesson: str,
    out: Path,
    due: str | None,
    timezone: str | None,
    per_day: float | None,
    grace: float | None,
) -> None:
    """Set a lesson's due date and late policy, and update the marks."""
    from autograder.reports.lateness import change_deadline

    _echo(change_deadline(out, lesson, due, timezone, per_day, grace))


@click.command()
@click.argument("lesson")
@click.argument("student")
@out_option
@click.option("--until", metavar="TIME", help="This student's own due date.")
@click.option("--handed-in", metavar="TIME", help="When it came, if the download does not say.")
def extend(lesson: str, student: str, out: Path, until: str | None, handed_in: str | None) -> None:
    """Give one student an extension, and update the marks."""
    from autograder.reports.lateness import change_for_student

    _echo(change_for_student(out, lesson, student, until, handed_in))


@click.command()
@click.argument("gradebook", type=Path)
@out_option
@click.option("--lesson", help="Needed if DIR holds several.")
@click.option("--column", help="The column to fill in, if its title does not name the lesson.")
@click.option(
    "--maximum", type=click.FloatRange(min=0, min_open=True), help="The column's maximum."
)
@click.option("--automatic-only", is_flag=True, help="Leave written answers out of the mark.")
def export(
    gradebook: Path,
    out: Path,
    lesson: str | None,
    column: str | None,
    maximum: float | None,
    automatic_only: bool,
) -> None:
    """Fill in a gradebook file from your LMS, and zip the feedback."""
    from autograder.reports.export import export

    _echo(export(gradebook, out, lesson, column, maximum, automatic_only))


COMMANDS = [build, grade, deadline, extend, export, *DISTRIBUTING]
