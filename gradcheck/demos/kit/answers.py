"""Calling a student's function safely, and saying what a demo waits for when that fails."""

import io
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from copy import deepcopy
from textwrap import shorten
from typing import Any

import numpy as np

from gradcheck.errors import NotAttempted

# A tuple is one array's shape, a list holds one for each of several results, None is anything.
Shape = tuple[int, ...] | list[Any] | None


class Waiting(Exception):
    """A demo cannot go on until one of the student's functions works."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(
            f"Waiting for your {name}: {reason}. When its check passes, run this cell again."
        )


class Function:
    """The student's function if one was given, and otherwise the library's."""

    def __init__(self, name: str, given: Any, library: Callable[..., Any]) -> None:
        self.name = name
        self.given = given
        self.library = library

    def __call__(self, *arguments: Any, returns: Shape) -> Any:
        if self.given is None:
            return self.library(*arguments)
        try:
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                result = self.given(*deepcopy(arguments))
        except NotAttempted as blank:
            raise Waiting(blank.function or self.name, "it still has a blank") from None
        except (Exception, SystemExit) as error:
            cause = shorten(f"{type(error).__name__}: {error}", 160, placeholder="…")
            raise Waiting(self.name, f"it raised {cause.rstrip(':. ')}") from None
        return self._conform(result, returns)

    def _conform(self, result: Any, shape: Shape) -> Any:
        if shape is None:
            return result
        if result is None:
            raise Waiting(self.name, "it returned nothing")
        if isinstance(shape, list):
            if not isinstance(result, list | tuple) or len(result) != len(shape):
                raise Waiting(self.name, f"it should return {len(shape)} results here")
            return [self._conform(*pair) for pair in zip(result, shape, strict=True)]
        try:
            array = np.array(result, dtype=float)
        except (TypeError, ValueError, OverflowError):
            raise Waiting(self.name, "it did not return numbers") from None
        if array.shape != shape:
            raise Waiting(self.name, f"it returned shape {array.shape} where {shape} is needed")
        # Beyond this size a square overflows, and nothing could be drawn.
        if not (np.abs(array) < 1e100).all():
            raise Waiting(self.name, "it returned nan or infinity")
        return array
