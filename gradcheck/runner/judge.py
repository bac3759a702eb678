"""Runs a lesson's tests, with the student's names bound to proxies."""

import marshal
from collections.abc import Callable
from typing import Any

from gradcheck.checks.answer_key import AnswerKey
from gradcheck.checks.checker import Checks, Test
from gradcheck.checks.observe import Raised
from gradcheck.checks.plain import digest, to_plain
from gradcheck.checks.trial import Verdict
from gradcheck.diagnosis.exceptions import read_exception
from gradcheck.runner.channel import Fatal
from gradcheck.runner.lesson import Lesson
from gradcheck.runner.plan import Plan
from gradcheck.runner.process import LESSON_MODULE, StudentProcess
from gradcheck.runner.statements import statements_of


def given_namespace(lesson: Lesson) -> dict[str, Any]:
    """Run the lesson's given code here. It is the instructor's, and trusted."""
    namespace: dict[str, Any] = {"__name__": LESSON_MODULE}
    for statement in lesson.given:
        exec(marshal.loads(statement.code), namespace)
    return namespace


class Judge(Checks):
    """One lesson's tests, compiled once and run on any number of notebooks."""

    def __init__(self, lesson: Lesson, key: AnswerKey) -> None:
        super().__init__(lesson.name, key)
        self.namespace = given_namespace(lesson) | {"check": self}
        self.exercises = lesson.exercises
        self.visible = {
            cell.grade_id: self.define(cell.source)
            for exercise in lesson.exercises.values()
            for cell in exercise.tests
        }
        self._process: StudentProcess | None = None
        self._estimates: dict[tuple, Any] = {}

    def exercise(self, name: str) -> Callable[[Test], None]:
        def keep(test: Test) -> None:
            self._defined = test

        return keep

    def define(self, source: Any) -> Test:
        """Return the test that a test cell's source, or its syntax tree, defines."""
        exec(compile(source, "<test>", "exec"), self.namespace)
        return self._defined

    def judge(self, process: StudentProcess, exercise: str, test: Test) -> Verdict:
        self._process = process
        answers = process.answers()
        self.bind(answers | {name: self.reference_value(name) for name in process.pinned})
        try:
            return self.run(exercise, test)
        except Fatal as fatal:
            process.close(fatal)
            return Verdict("wrong", read_exception(fatal.raised), hidden=self.attempt.hidden)

    def bind(self, answers: dict[str, Any]) -> None:
        for name in self.exercises:
            self.namespace.pop(name, None)
        self.namespace.update(answers)

    def reference_value(self, name: str) -> Any:
        assert self.key.reference is not None
        return self.key.reference[name]

    def earlier_used(self, plan: Plan, exercise: str) -> list[str]:
        """The earlier exercises that this one, or its tests, may call."""
        tests = [s for cell in self.exercises[exercise].tests for s in statements_of(cell.source)]
        used = plan.names_behind({exercise}.union(*(test.reads for test in tests)))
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
