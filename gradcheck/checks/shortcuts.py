"""Notices when an answer hands its exercise to code that the lesson rules out.

It goes by the functions that run, so neither an alias nor a wrapper hides one, and a name that only
looks alike does no harm.
"""

import contextlib
import io
import marshal
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from types import CodeType, FrameType
from typing import Any

FINITE_DIFFERENCES = "finite differences"
ALWAYS = "gradcheck's own code"

_NUMERICAL = "scipy.optimize.approx_derivative scipy.differentiate numdifftools"
# What a lesson may rule out in words. Anything else is a package, a module or a function.
_MEANINGS = {
    ALWAYS: "gradcheck.demos gradcheck.checks.differences",
    FINITE_DIFFERENCES: _NUMERICAL,
    "ready-made numerical derivatives": _NUMERICAL,
    "automatic differentiation": "sympy.Derivative sympy.series torch.autograd torch.func jax "
    "autograd tensorflow",
    "equation solvers": "sympy.solvers",
}
_STATED = re.compile(r"^\*\*Ruled out:\*\*(.*)", re.MULTILINE)


def stated_in(text: str) -> list[str]:
    """What an exercise's text rules out, on a line that starts with "**Ruled out:**"."""
    line = " ".join(_STATED.findall(text))
    in_words = [phrase for phrase in _MEANINGS if phrase in line.lower()]
    # What follows "such as" only illustrates the words.
    return in_words + re.findall(r"`([\w.]+)`", line.partition("such as")[0])


class Watch:
    """`used` becomes the first of `rules` that is broken by a function that it is put `around`."""

    def __init__(self, rules: Sequence[str]) -> None:
        self._names = {name: rule for rule in rules for name in _MEANINGS.get(rule, rule).split()}
        self._cleared: set[CodeType] = set()
        self.used = ""

    @property
    def is_needed(self) -> bool:
        """Watching is slow, and code that has not been imported cannot run."""
        return any(_module_of(name) in sys.modules for name in self._names)

    def around(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def watched(*args: Any, **kwargs: Any) -> Any:
            with profiled(self._on_call):
                return function(*args, **kwargs)

        return watched

    def _on_call(self, frame: FrameType) -> None:
        code = frame.f_code
        if code in self._cleared or self.used:
            return
        module = str(frame.f_globals.get("__name__"))
        owner = code.co_qualname.partition(".")[0]
        for name, rule in self._names.items():
            package, _, last = name.rpartition(".")
            if _within(module, name) or (owner == last and _within(module, package)):
                if not _is_being_imported(frame):
                    self.used = rule
                return
        self._cleared.add(code)


@contextlib.contextmanager
def profiled(on_call: Callable[[FrameType], None]) -> Iterator[None]:
    """Show `on_call` each Python function that starts, in new threads too."""

    def on_event(frame: FrameType, event: str, _: Any) -> None:
        if event == "call":
            on_call(frame)

    before = sys.getprofile(), threading.getprofile()
    threading.setprofile(on_event)
    sys.setprofile(on_event)
    try:
        yield
    finally:
        sys.setprofile(before[0] if callable(before[0]) else None)
        threading.setprofile(before[1])


def used_in_making(recipe: list[bytes], namespace: dict[str, Any], rules: Sequence[str]) -> str:
    """Run the statements that made an answer again, and return the rule that they break, if any."""
    watch = Watch(rules)
    if not watch.is_needed:
        return ""
    spare = namespace | {"input": lambda *_: "", "display": lambda *_, **__: None}
    for code in recipe:
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                watch.around(exec)(marshal.loads(code), spare)
        except Exception:
            watch.used = ""  # It failed the first time too, so the answer owes nothing to it.
        if watch.used:
            break
    return watch.used


def _within(module: str, package: str) -> bool:
    return f"{module}.".startswith(f"{package}.")


def _module_of(name: str) -> str:
    """A module that must have been imported before `name` can run."""
    parts = name.split(".")
    if parts[0] == "gradcheck":
        return name
    return ".".join(parts[: 2 if len(parts) > 2 else 1])


def _is_being_imported(frame: FrameType | None) -> bool:
    """A library runs its own code as it loads, which is no use of it."""
    while frame and "importlib._bootstrap" not in frame.f_code.co_filename:
        frame = frame.f_back
    return frame is not None
