"""Runs a lesson's tests, with the student's names bound to proxies."""

import ast
import contextlib
import marshal
import signal
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gradcheck.checks.answer_key import AnswerKey
from gradcheck.checks.checker import Checks, Test
from gradcheck.checks.observe import Raised
from gradcheck.checks.plain import digest, to_plain
from gradcheck.checks.trial import Verdict
from gradcheck.diagnosis.exceptions import read_exception
from gradcheck.runner.channel import Fatal, out_of_time
from gradcheck.runner.lesson import Lesson
from gradcheck.runner.plan import Plan
from gradcheck.runner.process import LESSON_MODULE, StudentProcess


def given_namespace(lesson: Lesson) -> dict[str, Any]:
    """Run the lesson's given code here. It is the instructor's, and trusted."""
    namespace: dict[str, Any] = {"__name__": LESSON_MODULE}
    for statement in lesson.given:
        exec(marshal.loads(statement.code), namespace)
    return namespace


@dataclass(frozen=True, eq=False)
class Question:
    """One test cell of an exercise, in its two parts."""

    exercise: str
    cell: str
    visible: Test
    hidden: Test | None


class Judge(Checks):
    """One lesson's tests, compiled once and run on any number of notebooks.

    `hidden` has the hidden part of each test cell, if there is one.
    """

    def __init__(
        self, lesson: Lesson, key: AnswerKey, hidden: Mapping[str, ast.Module] | None = None
    ) -> None:
        super().__init__(lesson.name, key)
        self.namespace = given_namespace(lesson) | {"check": self}
        self.exercises = lesson.exercises
        parts = {cell: self._define(tree) for cell, tree in (hidden or {}).items()}
        self.questions = {
            name: [
                Question(name, cell.grade_id, self._define(cell.source), parts.get(cell.grade_id))
                for cell in exercise.tests
            ]
            for name, exercise in lesson.exercises.items()
        }
        self._process: StudentProcess | None = None
        self._estimates: dict[tuple, Any] = {}

    def exercise(self, name: str) -> Callable[[Test], None]:
        def keep(test: Test) -> None:
            self._defined = test

        return keep

    def _define(self, source: str | ast.Module) -> Test:
        """Return the test that a test cell's source, or its syntax tree, defines."""
        exec(compile(source, "<test>", "exec"), self.namespace)
        return self._defined

    def judge(
        self,
        process: StudentProcess,
        exercise: str,
        test: Test,
        explain: bool = True,
        locate: bool = True,
    ) -> Verdict:
        self._process = process
        answers = process.answers()
        self.bind(answers | {name: self.reference_value(name) for name in process.pinned})
        try:
            with _cpu_alarm(process.launcher.limits.seconds):
                return self.run(exercise, test, explain, locate)
        except Fatal as fatal:
            process.close(fatal)
            found = read_exception(fatal.raised)
            return Verdict("wrong", found, hidden=self.attempt.hidden, cause=fatal.raised)

    def ruled_out(self, exercise: str) -> list[str]:
        return self.exercises[exercise].ruled_out

    def shortcut_behind(self, exercise: str) -> str:
        assert self._process
        return self._process.shortcut_behind(exercise, self.attempt.rules)

    def bind(self, answers: dict[str, Any]) -> None:
        for name in self.exercises:
            self.namespace.pop(name, None)
        self.namespace.update(answers)

    def reference_value(self, name: str) -> Any:
        assert self.key.reference is not None
        return self.key.reference[name]

    def earlier_used(self, plan: Plan, exercise: str) -> list[str]:
        """The earlier exercises that this one, or its tests, may call."""
        used = plan.names_behind(exercise)
        order = list(self.exercises)
        return [name for name in order[: order.index(exercise)] if name in used]

    def explain_escape(self, error: Exception) -> Raised:
        if isinstance(error, NameError) and error.name in self.exercises and self._process:
            cause = self._process.why_undefined(error.name or "")
            return cause or Raised("Undefined", function=error.name or "")
        return super().explain_escape(error)

    def estimate(self, cost: Any, args: tuple, wrt: int | tuple[int, ...]) -> Any:
        """An estimate that involves none of the student's code serves every notebook."""
        process, attempt = self._process, self.attempt
        if process is None:
            return super().estimate(cost, args, wrt)
        place = (attempt.test, attempt.hidden, len(attempt.trials))
        key = (*place, digest(to_plain(args)), *process.pinned)
        if key in self._estimates:
            return self._estimates[key]
        requests = process.requests
        estimate = super().estimate(cost, args, wrt)
        if process.requests == requests:
            self._estimates[key] = estimate
        return estimate


@contextlib.contextmanager
def _cpu_alarm(seconds: float) -> Iterator[None]:
    """Bound the judge's own work, which a student's code can cause through callbacks."""
    if not hasattr(signal, "setitimer"):
        yield
        return

    def ring(*_: object) -> None:
        raise out_of_time(seconds)

    signal.signal(signal.SIGPROF, ring)
    signal.setitimer(signal.ITIMER_PROF, max(seconds, 3.0))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
