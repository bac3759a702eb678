"""A worker process: it turns one file after another into marks. The judge lives here."""

import contextlib
import gc
import os
import pickle
import sys
import traceback
from pathlib import Path

from autograder.grading.job import Job, Outcome, Rules
from autograder.marking import Marker
from gradcheck.errors import GraderFault, Unreadable, UserError
from gradcheck.runner.launcher import Launcher, cap_memory
from gradcheck.runner.notebook import MAX_BYTES, Cell, read_cells
from gradcheck.runner.recognition import meant_as, split_lessons

# Enough to parse the largest notebook that is accepted.
_OWN_MEMORY_MB = 2048


class Grader:
    def __init__(self, rules: Rules, launcher: Launcher) -> None:
        self.rules, self.launcher = rules, launcher
        self.markers: dict[str, Marker] = {}

    def grade(self, job: Job) -> list[Outcome]:
        """An outcome for each lesson in the notebook."""
        # A lesson that is refused may have no student's version.
        lessons = [
            source.authored if name in self.rules.refusals else source.lesson
            for name, source in self.rules.sources.items()
        ]
        content = _read(job.content) if isinstance(job.content, Path) else job.content
        try:
            parts = split_lessons(read_cells(content), lessons)
        except Unreadable as problem:
            return [Outcome(meant_as(job.name, content, lessons), problem=str(problem))]
        return [self._grade(lesson, cells, job) for lesson, cells in parts.items()]

    def _grade(self, lesson: str, cells: list[Cell], job: Job) -> Outcome:
        if lesson in self.rules.refusals:
            raise UserError(self.rules.refusals[lesson])
        try:
            if lesson not in self.markers:
                self.markers[lesson] = Marker.proven(self.rules.sources[lesson], self.launcher)
            marks = self.markers[lesson].mark(cells, self.rules.follow_through, files=job.files)
        except Unreadable as problem:
            return Outcome(lesson, problem=str(problem))
        except UserError:
            raise
        except Exception as error:
            cause = str(error) if isinstance(error, GraderFault) else _summary(error)
            return Outcome.of_fault(cause, lesson)
        return Outcome(lesson, marks.to_json(), waits=bool(marks.libraries))


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(min(path.stat().st_size, MAX_BYTES) + 1)


def _summary(error: Exception) -> str:
    return traceback.format_exception_only(error)[-1].strip()


def main() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    # Whatever a lesson prints must not mix with the replies.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    rules: Rules = pickle.load(requests)
    with contextlib.closing(rules.sandbox.launcher()) as launcher:
        # A student's code can make the judge work, by calling back with large arguments.
        cap_memory(_OWN_MEMORY_MB + rules.sandbox.limits.memory_mb)
        grader = Grader(rules, launcher)
        # Syntax trees are many small objects, so garbage is collected between notebooks instead.
        gc.set_threshold(100_000)
        with contextlib.suppress(EOFError, BrokenPipeError):
            while True:
                reply: list[Outcome] | UserError
                try:
                    reply = grader.grade(pickle.load(requests))
                except UserError as error:
                    reply = error
                pickle.dump(reply, replies)
                replies.flush()
                gc.collect(0)
    os._exit(0)


if __name__ == "__main__":
    main()
