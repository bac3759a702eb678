"""Everything that touches a student's own objects: call them, and report in plain data."""

import contextlib
import copy
import dis
import inspect
import linecache
import traceback
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

import numpy as np

from gradcheck.checks.formulas import NotAFormula, values_at
from gradcheck.checks.plain import to_plain, unchanged
from gradcheck.checks.shortcuts import Watch
from gradcheck.errors import NotAttempted

# Notebook kernels and the grader name the student's cells in these ways.
_CELL_FILES = ("<cell", "<ipython-input", "ipykernel")
_MAX_TEXT = 300
_OF_THE_SETTING = (
    *("NameError", "AttributeError", "ImportError", "ModuleNotFoundError", "SyntaxError"),
    "FileNotFoundError",
)


@dataclass(frozen=True)
class Raised:
    """An exception: its type, its text, and the student's line and function that it came from."""

    kind: str
    text: str = ""
    line: str = ""
    function: str = ""

    @property
    def is_fatal(self) -> bool:
        """Whether it ended the process."""
        return self.kind in ("TimeLimit", "Crash")

    @property
    def may_be_ours(self) -> bool:
        """Whether it could come from a cell that we left out, or from the lack of IPython."""
        return self.kind in _OF_THE_SETTING

    @classmethod
    def of(cls, error: BaseException) -> "Raised":
        if isinstance(error, RemoteError):
            return error.raised
        if isinstance(error, NotAttempted):
            return cls("NotAttempted", function=error.function)
        line = function = ""
        for frame, number in traceback.walk_tb(error.__traceback__):
            code = frame.f_code
            if any(mark in code.co_filename for mark in _CELL_FILES):
                line, function = linecache.getline(code.co_filename, number).strip(), code.co_name
        return cls(type(error).__name__, str(error)[:_MAX_TEXT], line[:_MAX_TEXT], function)


class RemoteError(Exception):
    """An exception raised on the other side of a process boundary."""

    def __init__(self, raised: Raised) -> None:
        super().__init__(f"{raised.kind}: {raised.text}")
        self.raised = raised


@dataclass(frozen=True)
class Observation:
    """What one call did. `changed` holds the positions of the arguments that it altered."""

    result: Any = None
    raised: Raised | None = None
    changed: tuple[int, ...] = ()


@dataclass(frozen=True)
class Outline:
    """What an answer's code shows without being run."""

    parameters: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    # Global names that it reads, and those among them that hold a number or an array.
    names: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)


class Remote(ABC):
    """An answer that lives in another process, and is observed there."""

    @abstractmethod
    def observe(self, args: tuple, kwargs: dict[str, Any], rules: Sequence[str]) -> Observation: ...

    @abstractmethod
    def evaluate(self, points: dict[str, np.ndarray]) -> Observation: ...

    @abstractmethod
    def outline(self) -> Outline: ...

    @abstractmethod
    def probe(self, experiment: Callable[..., list], *arguments: Any) -> list: ...

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        observation = self.observe(args, kwargs, ())
        if observation.raised:
            raise RemoteError(observation.raised)
        return observation.result

    def __deepcopy__(self, memo: dict) -> "Remote":
        return self


def observe(
    function: Any, args: tuple, kwargs: dict[str, Any], rules: Sequence[str] = ()
) -> Observation:
    """Call `function` on copies of the arguments. It fails if it runs what `rules` rule out."""
    if isinstance(function, Remote):
        return function.observe(args, kwargs, rules)
    watch = Watch(rules)
    if not watch.is_needed:
        seen = _call(function, args, kwargs)
        # It may import a library only as it runs.
        if not watch.is_needed:
            return seen
    seen = _call(watch.around(function), args, kwargs)
    return Observation(raised=Raised("RuledOut", watch.used)) if watch.used else seen


def _call(function: Any, args: tuple, kwargs: dict[str, Any]) -> Observation:
    originals = (*args, *kwargs.values())
    copies = [_copied(argument) for argument in originals]
    try:
        named = dict(zip(kwargs, copies[len(args) :], strict=True))
        result = to_plain(function(*copies[: len(args)], **named))
    except (Exception, SystemExit) as error:
        return Observation(raised=Raised.of(error))
    changed = tuple(
        position
        for position, (before, after) in enumerate(zip(originals, copies, strict=True))
        if not unchanged(to_plain(before), to_plain(after))
    )
    return Observation(result, changed=changed)


def _copied(value: Any) -> Any:
    """Most arguments are arrays of numbers, for which `deepcopy` is several times too slow."""
    if type(value) is np.ndarray and value.dtype.kind != "O":
        return value.copy("K")
    return value if type(value) in (int, float) else copy.deepcopy(value)


def evaluate(formula: Any, points: dict[str, np.ndarray]) -> Observation:
    """Evaluate a SymPy expression, or a list of them, at points. The last axis runs over points."""
    if isinstance(formula, Remote):
        return formula.evaluate(points)
    try:
        return Observation(values_at(formula, points))
    except NotAFormula as problem:
        return Observation(raised=Raised("NotAFormula", str(problem)))
    except Exception as error:
        return Observation(raised=Raised.of(error))


def probe(answer: Any, experiment: Callable[..., list], *arguments: Any) -> list:
    """Make one of the experiments in `gradcheck.probes`. One that breaks down finds nothing."""
    if isinstance(answer, Remote):
        return answer.probe(experiment, *arguments)
    try:
        with quietly():
            return to_plain(experiment(answer, *arguments))
    except Exception:
        return []


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Whatever the notebook has set, no warning becomes an error or is shown."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


def outline(answer: Any) -> Outline:
    if isinstance(answer, Remote):
        return answer.outline()
    if not inspect.isfunction(answer):
        return Outline()
    code = answer.__code__
    parameters = list(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    local, names = set(), {}
    for instruction in _instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            names[instruction.argval] = answer.__globals__.get(instruction.argval)
        elif "LOAD_FAST" in instruction.opname or instruction.opname == "LOAD_DEREF":
            local.update(np.atleast_1d(instruction.argval).tolist())
    variables = [
        name for name, value in names.items() if isinstance(value, int | float | list | np.ndarray)
    ]
    unused = [name for name in parameters if name not in local]
    return Outline(parameters, unused, list(names), variables)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
