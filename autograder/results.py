"""The results of marking, as plain records."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple


class TestResult(NamedTuple):
    """`mistake` is a catalogued id or a pattern's; `output` is equal for equal wrong answers."""

    status: str
    score: float
    mistake: str = ""
    message: str = ""
    output: str = ""


class ExerciseResult(NamedTuple):
    code: str
    tests: dict[str, TestResult]

    @property
    def score(self) -> float:
        return sum(test.score for test in self.tests.values())

    @property
    def failure(self) -> TestResult | None:
        return next((test for test in self.tests.values() if test.status != "passed"), None)

    @property
    def outcome(self) -> TestResult:
        """The test that speaks for the exercise: the first to fail, if any did."""
        if len(self.tests) == 1:
            return next(iter(self.tests.values()))
        return self.failure or max(self.tests.values(), key=lambda test: len(test.message))


@dataclass(frozen=True)
class Marks:
    """`notes` say what was put right, `flags` what the instructor should look at.

    An essay is "" if it was left unanswered, and None if it could not be found.
    """

    exercises: dict[str, ExerciseResult]
    essays: dict[str, str | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    printed: str = ""
    # The kind and text of each cell of the student's own that is part of no answer.
    other_cells: list[tuple[str, str]] = field(default_factory=list)

    @property
    def score(self) -> float:
        return sum(exercise.score for exercise in self.exercises.values())

    def to_json(self) -> str:
        return json.dumps(vars(self))

    @classmethod
    def from_json(cls, text: str) -> "Marks":
        stored = json.loads(text)
        stored["exercises"] = {
            name: ExerciseResult(code, {key: TestResult(*test) for key, test in tests.items()})
            for name, (code, tests) in stored["exercises"].items()
        }
        return cls(**stored)
