"""The whole of `gradcheck grade`, from paths to a summary."""

import contextlib
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder.collect import Collection, collect
from autograder.course import Course
from autograder.gradebook.database import open_gradebook
from autograder.grading.folders import CourseFolder
from autograder.grading.job import Rules
from autograder.grading.pool import LocalPool, Pool
from autograder.grading.run import Run
from autograder.reports.publish import publish
from autograder.reports.summary import summary_lines
from autograder.sandbox.launcher import Sandbox
from autograder.source import Source
from autograder.wording import counted
from gradcheck.errors import GraderFault, UserError


def grade(
    paths: list[Path],
    out: Path,
    sandbox: Sandbox,
    follow_through: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[str]:
    """Yield the lines of the closing summary."""
    if missing := [path for path in paths if not path.exists()]:
        raise UserError(f"{missing[0]}: no such file or folder.")
    course = Course.here()
    sources = {folder.name: Source.read(folder) for folder in course.folders()}
    secrets = tuple(path.resolve() for path in (course.solutions, course.notebooks, out, *paths))
    rules = Rules(sources, replace(sandbox, secrets=secrets), follow_through)
    with open_gradebook(out, create=bool(paths)) as db, _staging(out) as staging:
        found = collect(paths, staging, [out], list(sources)) if paths else Collection()
        with contextlib.closing(_pool(rules, jobs, scheduler)) as pool:
            tally = Run(db, CourseFolder(out, found.uploads), rules).grade(found.uploads, pool)
        if paths:
            with db:
                db.execute("DELETE FROM gradcheck_unused")
                unused = sorted([*found.unused, *tally.unused])
                db.executemany("INSERT INTO gradcheck_unused VALUES (?, ?)", unused)
        report = publish(db, out)
    systems = " and ".join(sorted(map(str.title, found.layouts - {"folder"})))
    layouts = f" from {systems}" if systems else ""
    yield f"Marked {counted(tally.marked, 'submission')}{layouts}; {tally.unchanged} unchanged."
    yield from (f"Warning: {warning}" for warning in found.warnings)
    yield from summary_lines(report, out)
    if tally.faults:
        raise GraderFault(
            f"{counted(tally.faults, 'submission')} could not be graded. Run this again."
        )


def _pool(rules: Rules, jobs: int | None, scheduler: str | None) -> Pool:
    if not scheduler:
        return LocalPool(rules, jobs)
    from autograder.grading.cluster import ClusterPool

    return ClusterPool(rules, scheduler)


@contextlib.contextmanager
def _staging(out: Path) -> Iterator[Path]:
    """Inside the output folder, so that the next run clears what a killed one leaves."""
    staging = out.resolve() / ".unpacked"
    shutil.rmtree(staging, ignore_errors=True)
    try:
        staging.mkdir()
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)
