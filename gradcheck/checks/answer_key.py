"""Where a check gets its expected values and its known mistakes."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from gradcheck.checks.fingerprint import fingerprint, matches
from gradcheck.checks.trial import Diagnosis, Trial
from gradcheck.errors import CheckError
from gradcheck.paths import NOTEBOOKS

FILE_NAME = "checks.json"
FORMAT = 1
_TWO_SLIPS = "It has two slips at once. Each is described here as if it were the only one:"


class AnswerKey:
    """The values that `gradcheck build` recorded for one lesson's visible tests.

    With a `reference` (the names that the solution defines), expected values are computed
    instead. Only the instructor's side has one.
    """

    def __init__(self, records: list[dict], reference: dict[str, Any] | None = None) -> None:
        self.records = records
        self.reference = reference

    @classmethod
    def find(cls, lesson: str) -> "AnswerKey":
        """Use the file beside the notebook, and the installed one for a notebook that has moved."""
        records = [read_record(folder) for folder in (Path.cwd(), NOTEBOOKS / lesson)]
        return cls([record for record in records if record.get("lesson") == lesson])

    @property
    def exercises(self) -> dict[str, list[str]]:
        """The names of each exercise's tests, in the lesson's order."""
        return self.records[0]["exercises"] if self.records else {}

    def expected(self, exercise: str, test: str, trial: Trial, solve: Callable[[Any], Any]) -> Any:
        """Return what `solve` gives for the reference answer."""
        if self.reference is not None:
            return solve(self.reference[exercise])
        fixture = trial.fixture()
        for recorded in self._recorded(test):
            if fixture in recorded["expected"]:
                return from_json(recorded["expected"][fixture])
        raise CheckError(
            f"There is no stored result for this test of {exercise}. If you edited the test, undo "
            f"that; otherwise put the lesson's {FILE_NAME} back beside the notebook."
        )

    def recognise(self, test: str, trials: list[Trial]) -> Diagnosis | None:
        """Return the catalogued mistake that behaves as these trials did, if there is one."""
        own = [fingerprint(trial) for trial in trials]
        for recorded in self._recorded(test):
            for known in recorded["known"]:
                if matches(trials, own, known["trace"]):
                    advice = [recorded["advice"][mistake] for mistake in known["mistakes"]]
                    if len(advice) > 1:
                        advice = [_TWO_SLIPS, *(f"- {line}" for line in advice)]
                    return Diagnosis("+".join(known["mistakes"]), advice="\n".join(advice))
        return None

    def working(self, test: str, trial: Trial) -> list:
        """Sums of the values that the solution works out on the way, for this trial's inputs."""
        found = (
            recorded.get("working", {}).get(trial.fixture()) for recorded in self._recorded(test)
        )
        return next(filter(None, found), [])

    def _recorded(self, test: str) -> list[dict]:
        return [record["tests"][test] for record in self.records if test in record["tests"]]


def read_record(folder: Path) -> dict:
    path = folder / FILE_NAME
    return json.loads(path.read_bytes()) if path.is_file() else {}


def to_json(value: Any) -> Any:
    """Encode a plain value, rounded so that a rebuild on another machine changes little."""
    if isinstance(value, np.ndarray):
        return {"array": to_json(value.ravel().tolist()), "shape": list(value.shape)}
    if isinstance(value, dict):
        return {"items": to_json(list(value.items()))}
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    return float(f"{value:.13g}") if isinstance(value, float) else value


def from_json(value: Any) -> Any:
    if isinstance(value, list):
        return [from_json(item) for item in value]
    if isinstance(value, dict) and "array" in value:
        return np.array(value["array"]).reshape(value["shape"])
    return dict(from_json(value["items"])) if isinstance(value, dict) else value
