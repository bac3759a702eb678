"""The vocabulary of a lesson's mistakes.py: wrong answers, and right ones written differently."""

import runpy
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from gradcheck.errors import UserError

Change = str | Mapping[str, str]


@dataclass(frozen=True)
class Variant:
    """`change` is a whole answer cell, or replacements to make in the solution.

    A wrong answer has `advice`; a right one has none.
    """

    id: str
    change: Change
    advice: str = ""

    def applied_to(self, solution: str) -> str:
        if isinstance(self.change, str):
            return textwrap.dedent(self.change).strip()
        for old, new in self.change.items():
            if solution.count(old) != 1:
                count = solution.count(old)
                raise UserError(
                    f"{self.id}: {old!r} must occur once in the solution, not {count} times."
                )
            solution = solution.replace(old, new)
        return solution


def wrong(id: str, advice: str, change: Change) -> Variant:
    """A mistake. `id` completes "38 students ...", and `advice` says what is wrong and where."""
    return Variant(id, change, advice)


def right(id: str, change: Change) -> Variant:
    return Variant(id, change)


def read_catalogue(path: Path) -> dict[str, list[Variant]]:
    if not path.is_file():
        raise UserError(f"{path} is missing.")
    return runpy.run_path(str(path))["CATALOGUE"]
