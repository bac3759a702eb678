"""Turns the trials of a failed test into a verdict. It reports what it sees and never guesses."""

from dataclasses import replace

from gradcheck.checks.fingerprint import fingerprint
from gradcheck.checks.observe import Raised
from gradcheck.checks.plain import digest
from gradcheck.checks.trial import Diagnosis, Trial, Verdict
from gradcheck.diagnosis.example import example
from gradcheck.diagnosis.exceptions import read_exception
from gradcheck.diagnosis.reading import read_failure

UNCHANGED = "not_attempted"
UNEXPLAINED = "The result is nothing like the expected one."


def conclude(
    exercise: str,
    trials: list[Trial],
    known: Diagnosis | None,
    stated: Diagnosis | None,
    raised: Raised | None,
) -> Verdict:
    """Weigh a catalogued mistake, the test's own message and an exception that escaped it."""
    failed = [trial for trial in trials if not trial.passed]
    errors = [*filter(None, [*(trial.observation.raised for trial in failed), raised])]
    for error in errors:
        if error.kind in ("NotAttempted", "Undefined"):
            return _unattempted(exercise, error, trials)
        if error.kind == "RuledOut":
            return Verdict("wrong", read_exception(error), cause=error)
    if failed:
        found = _explained(trials, failed[0])
    elif stated:
        is_symptom = known and known.mistake != stated.mistake
        found = Diagnosis(finding=stated.advice) if is_symptom else stated
    else:
        assert raised is not None
        found = read_exception(raised)
    if known and known.mistake == UNCHANGED:
        return Verdict("not attempted", replace(found, mistake="", advice=known.advice))
    if known:
        found = replace(found, mistake=known.mistake, advice=known.advice)
    output = digest([fingerprint(trial) for trial in trials])
    return Verdict("wrong", found, output=output, cause=next(iter(errors), None))


def _explained(trials: list[Trial], first_failed: Trial) -> Diagnosis:
    try:
        return replace(read_failure(trials), example=example(first_failed))
    except (ArithmeticError, LookupError, TypeError, ValueError):
        # The verdict is already settled, so a result too strange to read must not hold up a mark.
        return Diagnosis(finding=UNEXPLAINED)


def waits_for(exercise: str, earlier: str) -> Verdict:
    advice = (
        f"It relies on {earlier}, which does not pass its own test yet. "
        f"Mend {earlier} first: {exercise} may well be right."
    )
    return Verdict("wrong", Diagnosis("relies_on_earlier_answer", advice=advice))


def _unattempted(exercise: str, error: Raised, trials: list[Trial]) -> Verdict:
    if error.function not in ("", exercise) and (trials or error.kind == "NotAttempted"):
        advice = f"It needs {error.function}, which is unfinished. Fill that in and run its cell."
    elif error.kind == "Undefined":
        advice = f"Fill in the cell that defines {error.function or exercise}, and run it."
    else:
        advice = "Replace each todo() in its cell, run that cell, then run this test again."
    return Verdict("not attempted", Diagnosis(advice=advice))
