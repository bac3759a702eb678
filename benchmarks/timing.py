"""Times whole commands, and runs stock nbgrader as the peer. Linux only."""

import csv
import os
import select
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import psutil

from autograder.sandbox.launcher import ONE_THREAD

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
# Both sides get single-threaded BLAS, which is the fastest on one core.
ENVIRONMENT = os.environ | ONE_THREAD | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)


@dataclass(frozen=True)
class Timing:
    seconds: float
    main_megabytes: float


def timed(*command: object, cwd: Path = ROOT, cores: int = 1) -> Timing:
    """Wall-clock time with every process confined to so many cores, and the main one's peak."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    start, peak = time.perf_counter(), 0
    with (
        tempfile.TemporaryFile("r+") as log,
        subprocess.Popen(
            [*map(str, command)],
            cwd=cwd,
            env=ENVIRONMENT,
            stdout=subprocess.DEVNULL,
            stderr=log,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        ) as process,
    ):
        exited = os.pidfd_open(process.pid)
        while not select.select([exited], [], [], 0.1)[0]:
            peak = max(peak, psutil.Process(process.pid).memory_info().rss)
        seconds = time.perf_counter() - start
        os.close(exited)
        if process.wait():
            log.seek(0)
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{log.read()[-3000:]}")
    return Timing(seconds, peak / 2**20)


def scores(out: Path) -> dict[str, float]:
    with (out / "grades.csv").open(encoding="utf-8") as file:
        return {row["student"]: float(row["score"]) for row in csv.DictReader(file)}


def nbgrader_course(folder: Path, lesson: str, students: Iterable[Path]) -> Path:
    """A copy of the course with this lesson released, and these students' folders collected."""
    shutil.copytree(ROOT / "solutions" / lesson, folder / "solutions" / lesson)
    shutil.copy(ROOT / "nbgrader_config.py", folder)
    for student in students:
        shutil.copytree(student, folder / "submitted" / student.name)
    timed("nbgrader", "generate_assignment", lesson, cwd=folder)
    return folder


def nbgrader_seconds(course: Path, lesson: str, *options: str, force: bool = True) -> float:
    """Without `force`, nbgrader finds nothing to do, which measures its start-up."""
    steps = [("autograde", *options), ("generate_feedback",)]
    flags = ["--force"] * force
    return sum(timed("nbgrader", *step, lesson, *flags, cwd=course).seconds for step in steps)


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print(f"|{'---|' * len(titles)}")
