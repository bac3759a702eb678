"""The results of marking, as plain records."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

PENDING = "pending"


class TestResult(NamedTuple):
    """`mistake` is a catalogued id or a pattern's; `output` is equal for equal wrong answers.

    A test that is PENDING has no score yet: it waits for `library`.
    """

    status: str
    score: float
    mistake: str = ""
    message: str = ""
    output: str = ""
    library: str = ""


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

    `essays`, `other_cells` and `pictures` are as in `Writing`.
    """

    exercises: dict[str, ExerciseResult]
    essays: dict[str, str | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    printed: str = ""
    other_cells: list[tuple[str, str]] = field(default_factory=list)
    pictures: dict[str, list[str]] = field(default_factory=dict)

    @property
    def score(self) -> float:
        return sum(exercise.score for exercise in self.exercises.values())

    @property
    def libraries(self) -> list[str]:
        """Those for which some points wait."""
        tests = (test for exercise in self.exercises.values() for test in exercise.tests.values())
        return sorted({test.library for test in tests if test.library})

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
