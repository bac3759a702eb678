"""The `check` object that every test cell uses."""

import contextlib
import io
import sys
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import entry_points
from types import SimpleNamespace
from typing import Any

import numpy as np

from gradcheck.checks.answer_key import AnswerKey
from gradcheck.checks.estimates import is_estimated
from gradcheck.checks.fingerprint import fits_seal, seal
from gradcheck.checks.history import shortcut_in_history
from gradcheck.checks.observe import (
    Observation,
    Raised,
    RemoteError,
    evaluate,
    observe,
    outline,
    probe,
    quietly,
)
from gradcheck.checks.plain import flattened, to_plain
from gradcheck.checks.progress import progress_report
from gradcheck.checks.shortcuts import ALWAYS, FINITE_DIFFERENCES
from gradcheck.checks.trial import UNSPECIFIED, Diagnosis, Kind, Trial, Verdict
from gradcheck.diagnosis import conclude, waits_for
from gradcheck.diagnosis.locating import located
from gradcheck.errors import CheckError, NotAttempted, WrongAnswer

# Loose enough for float32 arithmetic or a guard such as log(h + 1e-12).
RTOL, ATOL = 1e-5, 1e-7
FORMULA_POINTS = 16

Test = Callable[[], None]


@dataclass
class Attempt:
    """One run of one test cell."""

    exercise: str
    test: str
    key: AnswerKey
    rules: Sequence[str] = ()
    namespace: dict[str, Any] = field(default_factory=dict)
    hidden: bool = False
    trials: list[Trial] = field(default_factory=list)
    cleanup: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    @property
    def failed(self) -> bool:
        return not all(trial.passed for trial in self.trials)


class _Stop(Exception):
    """Ends a test early, with the author's own diagnosis if there is one."""

    def __init__(self, diagnosis: Diagnosis | None = None) -> None:
        self.diagnosis = diagnosis


class Checks:
    """Runs a lesson's tests and explains their failures. Every assertion returns None."""

    def __init__(self, lesson: str, key: AnswerKey | None = None) -> None:
        self.lesson = lesson
        self.key = key or AnswerKey.find(lesson)
        self.tests: dict[str, dict[str, Test]] = {}
        self.attempt = Attempt("", "", self.key)

    def exercise(self, name: str) -> Callable[[Test], None]:
        """Run the decorated test of exercise `name` now, and raise unless it passes."""

        def run_now(test: Test) -> None:
            self.tests.setdefault(name, {})[test.__name__] = test
            verdict = self._verdict_in_notebook(name, test)
            if verdict.status == "not attempted":
                raise NotAttempted(f"○ {name}: not attempted.\n{verdict.message}") from None
            if not verdict.passed:
                raise WrongAnswer(f"✗ {name} is not right yet.\n{verdict.message}") from None
            print(f"✓ {name}: passed.")

        return run_now

    def returns(
        self,
        function: Any,
        *args: Any,
        expect: Any = UNSPECIFIED,
        rtol: float = RTOL,
        atol: float = ATOL,
        case: str = "",
        **kwargs: Any,
    ) -> None:
        """`function(*args)` gives `expect`, or else what the reference solution gives."""
        trial = self._call("call", function, args, kwargs, rtol=rtol, atol=atol, case=case)
        if expect is UNSPECIFIED:
            expect = self._expected(trial, lambda right: _result(observe(right, args, kwargs)))
        self._compare(trial, to_plain(expect))

    def gradient(
        self, function: Any, *args: Any, of: Any, wrt: int | tuple[int, ...] = 0, case: str = ""
    ) -> None:
        """`function(*args)` is the gradient of `of(*args)` by the arguments at positions `wrt`."""
        trial = self._call("gradient", function, args, {}, rtol=RTOL, atol=ATOL, case=case)
        self._compare(trial, to_plain(self.estimate(of, args, wrt)))

    def formula(self, formula: Any, **symbols: Any) -> None:
        """`formula` equals the reference wherever the symbols lie.

        Give each symbol a range `(low, high)`, a list of values, or a function of earlier symbols.
        """
        seed = zlib.crc32(f"{self.attempt.test} {self.attempt.hidden}".encode())
        points = _draw_points(symbols, np.random.RandomState(seed))
        trial = self._record("formula", formula, evaluate(formula, points), kwargs=points)
        trial.rtol, trial.atol = 1e-7, 1e-10
        self._compare(trial, self._expected(trial, lambda right: _result(evaluate(right, points))))

    def number(self, value: Any, tolerance: float = 1e-3) -> None:
        """`value`, one number or several, is within `tolerance` of the reference."""
        trial = self._record("number", value, Observation(to_plain(value)), atol=tolerance)
        trial.expected = self._expected(
            trial, lambda right: seal(to_plain(right), tolerance, exact=True)
        )
        self._settle(trial, fits_seal(trial.observation.result, trial.expected, tolerance))

    def call(
        self, function: Any, *args: Any, like: Any = UNSPECIFIED, case: str = "", **kwargs: Any
    ) -> Any:
        """Return `function(*args)`, to be judged with `that`.

        With `like`, the result must be finite and laid out like it, and comes back as arrays.
        """
        return self._accept(self._call("call", function, args, kwargs, case=case), like)

    def value(self, value: Any, like: Any = UNSPECIFIED) -> Any:
        """Return a typed answer, or something worked out from one, as `call` would."""
        return self._accept(self._record("value", value, Observation(to_plain(value))), like)

    def that(self, condition: Any, message: str, mistake: str = "") -> None:
        """`condition` holds. Otherwise `message` says why the answer is wrong."""
        if not condition:
            raise _Stop(None if self.attempt.failed else Diagnosis(mistake, advice=message))

    def hidden(self) -> SimpleNamespace:
        """Begin the hidden part of a test, and return the reference solutions."""
        attempt = self.attempt
        if attempt.failed:
            raise _Stop
        self._require_own_work()
        reference = attempt.key.reference
        if reference is None:
            (course,) = entry_points(group="gradcheck.reference")
            reference = course.load()(self.lesson)
        attempt.key, attempt.hidden, attempt.trials = AnswerKey([], reference), True, []
        _redirect_output(attempt.cleanup, _Discard())
        return SimpleNamespace(**reference)

    def require(self, *names: str) -> None:
        """Stop a heavy cell, which a wrong answer could keep busy for many minutes."""
        if failing := " and ".join(filter(self._fails, names)):
            raise CheckError(f"This cell is slow, so it waits until {failing} is right.") from None

    def progress(self) -> None:
        """Run every test again on the current answers, and show where each exercise stands."""
        with contextlib.redirect_stdout(_Discard()):
            verdicts = {
                name: [self._verdict_in_notebook(name, test) for test in tests.values()]
                for name, tests in self.tests.items()
            }
        print(progress_report(self.key.exercises, verdicts))

    def run(self, exercise: str, test: Test, explain: bool = True, locate: bool = True) -> Verdict:
        """Run one test, without raising. Unless it is to `explain`, a failure has no diagnosis.

        Its slowest part is to `locate` the line at fault.
        """
        rules = [ALWAYS, *self.ruled_out(exercise)]
        attempt = self.attempt = Attempt(exercise, test.__name__, self.key, rules, test.__globals__)
        stated, raised = None, None
        with attempt.cleanup, quietly():
            # nbgrader gives no marks to a cell that writes anything to stderr.
            _redirect_output(attempt.cleanup, sys.stdout)
            try:
                test()
                if not (attempt.failed or attempt.hidden):
                    self._require_own_work()
            except _Stop as stop:
                stated = stop.diagnosis
            except Exception as error:
                if isinstance(error, CheckError) and not isinstance(error, NotAttempted):
                    raise
                raised = self.explain_escape(error)
            if not (attempt.failed or stated or raised):
                return Verdict(
                    "passed", results=tuple(t.observation.result for t in attempt.trials)
                )
            if not explain:
                return Verdict("wrong")
            known = attempt.key.recognise(attempt.test, attempt.trials)
            verdict = conclude(exercise, attempt.trials, known, stated, raised)
            # A probe shows the answer its expected values, so a hidden test makes none.
            if locate and verdict.status == "wrong" and not (known or attempt.hidden):
                working = partial(attempt.key.working, attempt.test)
                verdict = replace(
                    verdict, diagnosis=located(verdict.diagnosis, attempt.trials, working)
                )
        return replace(verdict, hidden=attempt.hidden)

    def ruled_out(self, exercise: str) -> list[str]:
        return self.key.ruled_out(exercise)

    def shortcut_behind(self, exercise: str) -> str:
        """The rule that was broken by the statements which made an answer, if any was."""
        return shortcut_in_history(exercise, self.attempt.namespace, self.attempt.rules)

    def estimate(self, cost: Any, args: tuple, wrt: int | tuple[int, ...]) -> Any:
        # Answers may not use this module, so each one must be watched once it is loaded.
        from gradcheck.checks.differences import estimate_gradient

        return estimate_gradient(cost, args, wrt)

    def explain_escape(self, error: Exception) -> Raised:
        """Describe an exception that came out of the test's own code."""
        if isinstance(error, NameError) and error.name in (*self.key.exercises, *self.tests):
            return Raised("Undefined", function=error.name or "")
        return Raised.of(error)

    def _require_own_work(self) -> None:
        """Look for the shortcuts that no single call shows, once the visible part has passed."""
        attempt = self.attempt
        if not attempt.trials:
            return
        used = self.shortcut_behind(attempt.exercise)
        calls = [trial for trial in attempt.trials if trial.kind in ("call", "gradient")]
        if calls and FINITE_DIFFERENCES in attempt.rules and not used:
            trial = max(calls, key=lambda trial: flattened(to_plain(trial.args)).size)
            if probe(trial.answer, is_estimated, trial.args, trial.kwargs) == [True]:
                used = FINITE_DIFFERENCES
        if used:
            raise RemoteError(Raised("RuledOut", used))

    def _verdict_in_notebook(self, name: str, test: Test) -> Verdict:
        """Blame an earlier exercise, if this one fails while it rests on one that fails too."""
        verdict = self.run(name, test)
        if verdict.status != "wrong" or verdict.hidden:
            return verdict
        used = {*outline(test).names, *outline(test.__globals__.get(name)).names}
        order = [*self.key.exercises, name]
        failing = (one for one in order[: order.index(name)] if one in used and self._fails(one))
        earlier = next(failing, None)
        return waits_for(name, earlier) if earlier else verdict

    def _fails(self, name: str) -> bool:
        """Whether a test of this exercise, among those that have been run, fails now."""
        with contextlib.redirect_stdout(_Discard()):
            return not all(
                self.run(name, test).passed for test in self.tests.get(name, {}).values()
            )

    def _call(self, kind: Kind, function: Any, args: tuple, kwargs: dict, **details: Any) -> Trial:
        seen = observe(function, args, kwargs, self.attempt.rules)
        return self._record(kind, function, seen, args=args, kwargs=kwargs, **details)

    def _record(self, kind: Kind, answer: Any, seen: Observation, **details: Any) -> Trial:
        trials = self.attempt.trials
        trials.append(Trial(kind, len(trials), answer, observation=seen, **details))
        if seen.raised and seen.raised.kind in ("NotAttempted", "RuledOut"):
            trials[-1].passed = False
            raise _Stop
        return trials[-1]

    def _expected(self, trial: Trial, solve: Callable[[Any], Any]) -> Any:
        return self.attempt.key.expected(self.attempt.exercise, self.attempt.test, trial, solve)

    def _compare(self, trial: Trial, expected: Any) -> None:
        trial.expected = expected
        self._settle(trial, trial.agrees(trial.observation.result, expected))

    def _settle(self, trial: Trial, right: bool) -> None:
        """A visible test goes on after a failure, since more evidence makes a surer diagnosis."""
        trial.passed = right and not trial.observation.raised and not trial.observation.changed
        if not trial.passed and self.attempt.hidden:
            raise _Stop

    def _accept(self, trial: Trial, like: Any) -> Any:
        result = trial.observation.result
        if like is not UNSPECIFIED:
            trial.expected, trial.atol = to_plain(like), sys.float_info.max
        self._settle(trial, like is UNSPECIFIED or trial.agrees(result, trial.expected))
        if not trial.passed:
            raise _Stop
        return result if like is UNSPECIFIED else _arranged(result, trial.expected)


def _result(reference: Observation) -> Any:
    if reference.raised:
        raise CheckError(f"The reference solution fails: {RemoteError(reference.raised)}")
    return reference.result


def _arranged(result: Any, like: Any) -> Any:
    if isinstance(like, list | tuple):
        return type(like)(map(_arranged, result, like))
    return np.asarray(result, dtype=float).reshape(np.shape(like))[()]


def _draw_points(symbols: dict[str, Any], rng: np.random.RandomState) -> dict[str, np.ndarray]:
    points: dict[str, np.ndarray] = {}
    for name, domain in symbols.items():
        if callable(domain):
            points[name] = domain(*(points[source] for source in outline(domain).parameters))
        elif isinstance(domain, list):
            points[name] = rng.permutation(np.resize(domain, FORMULA_POINTS)).astype(float)
        else:
            low, high = domain
            points[name] = rng.uniform(low, high, FORMULA_POINTS).round(3)
    return points


class _Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


def _redirect_output(stack: contextlib.ExitStack, stream: Any) -> None:
    stack.enter_context(contextlib.redirect_stdout(stream))
    stack.enter_context(contextlib.redirect_stderr(stream))
