"""What passes between the main process and a worker, on this machine or another."""

import hashlib
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from autograder.sandbox.launcher import Sandbox
from autograder.source import Source
from gradcheck import paths


@cache
def grader_version() -> str:
    """A hash of the grader's code, so that any change to it has stored results redone."""
    packages = (paths.PACKAGE, Path(__file__).parents[1])
    files = sorted(file for package in packages for file in package.rglob("*.py"))
    code = (file.read_bytes() for file in files if "bundled" not in file.parts[-4:])
    return hashlib.sha256(b"\0".join(code)).hexdigest()[:16]


@dataclass(frozen=True)
class Rules:
    """All that a worker needs. It refers to no file of the course."""

    sources: dict[str, Source]
    sandbox: Sandbox
    follow_through: bool = True

    @cached_property
    def versions(self) -> dict[str, str]:
        """For each lesson, a hash of everything besides the notebook that decides its marks."""
        settings = repr((grader_version(), self.follow_through, self.sandbox.limits)).encode()
        return {
            name: source.hash_with(source.record + settings)
            for name, source in self.sources.items()
        }


@dataclass(frozen=True)
class Job:
    """`files` were handed in beside the notebook."""

    name: str
    content: Path | bytes
    files: dict[str, bytes] = field(default_factory=dict)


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
