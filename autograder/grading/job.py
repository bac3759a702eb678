"""What passes between the main process and a worker, on this machine or another."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.sandbox.launcher import Sandbox
from autograder.source import Source

# Raise this when a change to the grader can change a mark, so that stored results are redone.
GRADER_VERSION = 1


@dataclass(frozen=True)
class Rules:
    """All that a worker needs. It refers to no file of the course."""

    sources: dict[str, Source]
    sandbox: Sandbox
    follow_through: bool = True

    @cached_property
    def versions(self) -> dict[str, str]:
        """For each lesson, a hash of everything besides the notebook that decides its marks."""
        settings = repr((GRADER_VERSION, self.follow_through, self.sandbox.limits)).encode()
        return {
            name: source.hash_with(source.record + settings)
            for name, source in self.sources.items()
        }


@dataclass(frozen=True)
class Job:
    name: str
    content: Path | bytes


@dataclass(frozen=True)
class Outcome:
    """`marks` is JSON. With a `problem` there are none; a `fault` is ours, not the student's."""

    lesson: str = ""
    score: float = 0.0
    marks: str = ""
    problem: str = ""
    fault: bool = False

    @classmethod
    def of_fault(cls, cause: str, lesson: str = "") -> "Outcome":
        problem = f"not graded, through no fault of the student: {cause.rstrip('.')}; grade again"
        return cls(lesson, problem=problem, fault=True)
