"""A notebook's global names, as each answer found them when its test cell came round.

All tests run after all statements. Without this, a later `margin = margin(X, y)`, or a helper's
name reused for a symbol, would spoil an answer that passes under Run All.
"""

import builtins
import contextlib
from collections.abc import Iterator
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np


class Scope:
    def __init__(self) -> None:
        self.module = ModuleType("__main__")
        self.names = vars(self.module)
        self._snapshots: list[dict[str, Any]] = []
        self._earlier: dict[str, dict[str, Any]] = {}

    def pass_test_cell(self) -> None:
        self._snapshots.append(dict(self.names))

    def settle(self, answers: list[str]) -> None:
        """A later definition counts. A later assignment of mere data does not undo one."""
        history = [*self._snapshots, self.names]
        for name in answers:
            functions = [then[name] for then in history if _is_definition(then.get(name))]
            if functions and not callable(self.names.get(name)):
                self.names[name] = functions[-1]
        data = {name: value for name, value in self.names.items() if not _is_definition(value)}
        for name in answers:
            answer = self.names.get(name)
            if callable(answer):
                then = next((then for then in history if then.get(name) is answer), self.names)
                self._earlier[name] = {
                    key: old
                    for key, now in data.items()
                    if (old := then.get(key, getattr(builtins, key, now))) is not now
                }

    @contextlib.contextmanager
    def as_tested(self, answer: object) -> Iterator[None]:
        earlier = self._earlier.get(answer, {}) if isinstance(answer, str) else {}
        latest = {key: self.names.get(key) for key in earlier}
        self.names.update(earlier)
        try:
            yield
        finally:
            self.names.update(latest)


def _is_definition(value: Any) -> bool:
    return isinstance(value, FunctionType | BuiltinFunctionType | ModuleType | np.ufunc | type)
