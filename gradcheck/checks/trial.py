"""What a check records, and what it concludes."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from gradcheck.checks.observe import Observation, Raised
from gradcheck.checks.plain import as_numbers, digest, to_plain

Kind = Literal["call", "gradient", "formula", "number", "value"]
Status = Literal["passed", "not attempted", "wrong"]

UNSPECIFIED: Any = object()


@dataclass(eq=False)
class Trial:
    """One use of an answer within a test. `expected` is UNSPECIFIED if nothing was compared."""

    kind: Kind
    position: int
    answer: Any
    args: tuple = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    observation: Observation = Observation()
    expected: Any = UNSPECIFIED
    rtol: float = 0.0
    atol: float = 0.0
    case: str = ""
    passed: bool = True

    def fixture(self) -> str:
        """A hash of the inputs, so that stored values are only ever used for the same question."""
        return digest(to_plain((self.kind, self.position, self.args, self.kwargs)))

    def close(self, got: np.ndarray, want: np.ndarray) -> np.ndarray:
        """Entry by entry, whether `got` is within this trial's tolerance of `want`."""
        near = np.abs(got - want) <= self.atol + self.rtol * np.abs(want)
        if (finite := np.isfinite(want)).all():
            return near
        return np.where(finite, near, (got == want) | (np.isnan(got) & np.isnan(want)))

    def agrees(self, got: Any, want: Any) -> bool:
        """Whether `got` has the layout and values of `want`. A list may stand for an array."""
        if isinstance(want, dict):
            return (
                isinstance(got, dict)
                and got.keys() == want.keys()
                and all(self.agrees(got[key], want[key]) for key in want)
            )
        if isinstance(want, list | tuple) and not (isinstance(got, np.ndarray) and is_flat(want)):
            return (
                isinstance(got, list | tuple | np.ndarray)
                and len(got) == len(want)
                and all(map(self.agrees, got, want))
            )
        if want is None or isinstance(want, str | frozenset):
            return type(got) is type(want) and got == want
        kind = complex if np.iscomplexobj(want) else float
        actual, wanted = as_numbers(got, kind), as_numbers(want, kind)
        if actual is None or wanted is None:
            return False
        if actual.shape != wanted.shape and not (wanted.ndim == 0 and actual.size == 1):
            return False
        return bool(self.close(actual, wanted).all())


@dataclass(frozen=True)
class Diagnosis:
    """Why an answer is wrong.

    `finding` says what was seen, `place` where it arises and `example` shows it. They may quote
    a test's data or the student's code.
    `advice` never does, so it is all that a hidden test reveals.
    """

    mistake: str = ""
    finding: str = ""
    advice: str = ""
    place: str = ""
    example: str = ""


@dataclass(frozen=True)
class Verdict:
    """The outcome of one test cell.

    `output` is a hash of what a wrong answer returned, and `cause` the first exception that it
    raised. `results` are what a right answer returned.
    """

    status: Status
    diagnosis: Diagnosis = Diagnosis()
    hidden: bool = False
    output: str = ""
    cause: Raised | None = None
    results: tuple = ()

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def message(self) -> str:
        found = self.diagnosis
        if self.hidden:
            lead = "It passes the visible test, but not a hidden one that uses other inputs."
            return f"{lead} {found.advice}".strip()
        said = "\n".join(filter(None, [found.finding, found.advice, found.place]))
        if found.example:
            return f"{said or 'The result is not the expected one.'}\n\n{found.example}"
        return said


def is_flat(items: list | tuple) -> bool:
    return all(isinstance(item, int | float | complex) for item in items)
