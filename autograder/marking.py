"""Marks one notebook: visible tests, then hidden tests, then follow-through."""

import contextlib
import json
import signal
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from autograder import inspection
from autograder.results import ExerciseResult, Marks, TestResult
from autograder.source import Source
from gradcheck.checks.answer_key import AnswerKey
from gradcheck.checks.checker import Test
from gradcheck.checks.formulas import values_at
from gradcheck.checks.trial import Diagnosis, Verdict
from gradcheck.runner import child
from gradcheck.runner.channel import out_of_time
from gradcheck.runner.judge import Judge
from gradcheck.runner.launcher import Launcher
from gradcheck.runner.lesson import points_of
from gradcheck.runner.notebook import Cell
from gradcheck.runner.plan import Plan
from gradcheck.runner.process import StudentProcess

Verdicts = dict[str, Verdict]
_ENDS_THE_PROCESS = ("ran_too_long", "crashed_python")


class Marker:
    """Marks any number of notebooks of one lesson."""

    def __init__(self, source: Source, launcher: Launcher) -> None:
        self.source, self.launcher = source, launcher
        record = json.loads(source.record)
        key = AnswerKey([record] if record else [], source.reference)
        self.judge = Judge(source.lesson, key)
        self.hidden = {
            name: self.judge.define(tree) for name, tree in source.hidden_tests().items()
        }

    def mark(self, cells: list[Cell], follow_through: bool = True, only: str = "") -> Marks:
        lesson = self.source.lesson
        plan = Plan.of(lesson, cells)
        names = [only] if only else list(lesson.exercises)
        with contextlib.closing(StudentProcess(self.launcher, plan)) as own:
            # Every message that may quote the student's output is fixed before the student's
            # code sees a hidden input, so none can be passed on.
            verdicts: dict[str, Verdicts] = {}
            for name in names:
                if not (follow_through and self._rests_on_fatal(plan, name, verdicts)):
                    verdicts[name] = self.visible(own, name)
            printed = own.printed()
            notes = inspection.notes(plan, cells, own.errors | own.fatal)
            for name in verdicts:
                verdicts[name] = self._with_hidden(own, name, verdicts[name])
        for name in names if follow_through else ():
            verdicts[name] = self._follow_through(own, name, verdicts)
        exercises = {name: self._result(plan, name, verdicts[name]) for name in names}
        essays = inspection.essays(lesson, cells)
        flags = inspection.shortcuts(plan, self.source)
        shown = [*(result.code for result in exercises.values()), *filter(None, essays.values())]
        others = inspection.other_cells(lesson, cells, shown)
        return Marks(exercises, essays, notes, flags, printed, others)

    def visible(self, process: StudentProcess, name: str) -> Verdicts:
        tests = self.source.lesson.exercises[name].tests
        return {c.grade_id: self._run(process, name, self.judge.visible[c.grade_id]) for c in tests}

    def _with_hidden(self, process: StudentProcess, name: str, visible: Verdicts) -> Verdicts:
        return {
            test: replace(self._run(process, name, self.hidden[test]), hidden=True)
            if verdict.passed and test in self.hidden
            else verdict
            for test, verdict in visible.items()
        }

    def _run(self, process: StudentProcess, name: str, test: Test) -> Verdict:
        process.answers()
        with _cpu_alarm(self.launcher.limits.seconds):
            return self.judge.judge(process, name, test)

    def _rests_on_fatal(self, plan: Plan, name: str, verdicts: dict[str, Verdicts]) -> bool:
        """Calling an endless loop again would only use up more time."""
        fatal = [
            earlier
            for earlier, tests in verdicts.items()
            if any(verdict.diagnosis.mistake in _ENDS_THE_PROCESS for verdict in tests.values())
        ]
        return bool(fatal) and not set(fatal).isdisjoint(self.judge.earlier_used(plan, name))

    def _follow_through(
        self, own: StudentProcess, name: str, verdicts: dict[str, Verdicts]
    ) -> Verdicts:
        """Judge a failed exercise again, as if the failed earlier ones that it calls were right."""
        first = verdicts.get(name)
        if first and (_all_passed(first) or inspection.is_untouched(own.plan, name)):
            return first
        used = self.judge.earlier_used(own.plan, name)
        # An exercise that itself passed only by follow-through needs no stand-in: what it calls
        # is among `used` too.
        failed = [earlier for earlier in used if not _all_passed(verdicts[earlier])]
        if first and not failed:
            return first
        pinned = {earlier: self._stand_ins[earlier] for earlier in failed}
        second = self._afresh(own, name, pinned)
        if not first and not _all_passed(second):
            first = self._afresh(own, name, {})
        note = f"Marked as if {' and '.join(failed)} had been right."
        discreet = not all(map(callable, pinned.values()))
        return {
            test: first[test]
            if first and first[test].passed
            else _annotated(verdict, note, discreet)
            for test, verdict in second.items()
        }

    def _afresh(self, own: StudentProcess, name: str, pinned: dict[str, Any]) -> Verdicts:
        # A statement of this answer may have hung only because of what is now stood in for.
        retried = own.plan.behind([name], stop=pinned) if pinned else []
        fatal = {statement: why for statement, why in own.fatal.items() if statement not in retried}
        with contextlib.closing(StudentProcess(self.launcher, own.plan, pinned, fatal)) as process:
            return self._with_hidden(process, name, self.visible(process, name))

    @cached_property
    def _stand_ins(self) -> dict[str, Any]:
        return {
            name: _stand_in(name, self.source.reference[name]) for name in self.source.solutions
        }

    def _result(self, plan: Plan, name: str, verdicts: Verdicts) -> ExerciseResult:
        tests = {}
        for cell in self.source.lesson.exercises[name].tests:
            verdict = verdicts[cell.grade_id]
            silent = verdict.passed and verdict.hidden
            tests[cell.grade_id] = TestResult(
                verdict.status,
                points_of(cell) if verdict.passed else 0.0,
                verdict.diagnosis.mistake,
                verdict.diagnosis.advice if silent else verdict.message,
                verdict.output,
            )
        return ExerciseResult(inspection.code_of(plan, name), tests)


def _all_passed(verdicts: Verdicts) -> bool:
    return all(verdict.passed for verdict in verdicts.values())


def _annotated(verdict: Verdict, note: str, discreet: bool) -> Verdict:
    """If `discreet`, keep only the advice: the rest could quote a number or formula stood in."""
    found = verdict.diagnosis
    if discreet or verdict.hidden:
        advice = found.advice or ("" if verdict.passed else "It is still not right.")
        found = Diagnosis(found.mistake, advice=f"{note} {advice}".strip())
    else:
        found = replace(found, finding=f"{note}\n{found.finding}".strip())
    return replace(verdict, diagnosis=found)


class _OpaqueFormula:
    def __init__(self, name: str, formula: Any) -> None:
        symbols = sorted(formula.free_symbols, key=str)
        self._parts = (name, symbols, partial(_formula_at, formula, list(map(str, symbols))))

    def __reduce__(self) -> tuple:
        return child.opaque_formula, self._parts


def _formula_at(formula: Any, symbols: list[str], *values: Any) -> np.ndarray:
    columns = np.broadcast_arrays(*map(np.atleast_1d, values))
    return values_at(formula, dict(zip(symbols, columns, strict=True))).squeeze()[()]


def _stand_in(name: str, reference: Any) -> Any:
    """What the student's process is given for a reference answer. Its code stays in the judge."""
    if isinstance(reference, list | tuple):
        return type(reference)(_stand_in(f"{name}_{n}", part) for n, part in enumerate(reference))
    return (
        _OpaqueFormula(name, reference) if getattr(reference, "free_symbols", None) else reference
    )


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
