"""Chooses which of a student's files counts for a lesson."""

from dataclasses import dataclass, field
from datetime import datetime

from autograder.collect import Upload
from autograder.gradebook.submissions import Result
from autograder.grading.job import Outcome
from autograder.grading.pool import Pending


@dataclass
class Candidate:
    """One file. It is either new in this run, or the `earlier` result of another."""

    upload: Upload
    digest: str
    earlier: Result | None = None
    pending: Pending | None = None
    outcome: Outcome = field(default_factory=Outcome)


@dataclass(frozen=True)
class Choice:
    """`remark` is for the record, and `flag` asks for the instructor's attention."""

    chosen: Candidate
    remark: str = ""
    flag: str = ""


def choose(candidates: list[Candidate]) -> Choice:
    """The latest readable file counts, or the best of those whose order is unknown."""
    if fault := next((one for one in candidates if one.outcome.fault), None):
        return Choice(fault)
    readable = [one for one in candidates if not one.outcome.problem]
    if not readable:
        return Choice(candidates[0])
    earlier = next((one for one in readable if one.earlier), None)
    new = [one for one in readable if not one.earlier]
    if earlier and earlier.earlier and all(_is_later(earlier, one) for one in new):
        choice = Choice(earlier, earlier.earlier.remark, earlier.earlier.flag)
    else:
        choice = _among_new(new, earlier)
    for one in candidates:
        if one.outcome.problem and not _is_later(choice.chosen, one):
            return Choice(choice.chosen, choice.remark, unreadable_too(one))
    return choice


def unreadable_too(candidate: Candidate) -> str:
    return f"{candidate.upload.origin} was not graded: {candidate.outcome.problem}"


def _among_new(new: list[Candidate], earlier: Candidate | None) -> Choice:
    # Files attached together have different attempt numbers, so only a time orders them.
    latest = [one for one in new if not any(_is_later(other, one, by_time=True) for other in new)]
    chosen = max(latest, key=lambda one: one.outcome.score)
    origin, versions = chosen.upload.origin, len({one.digest for one in new})
    if len({one.digest for one in latest}) > 1:
        return Choice(
            chosen, flag=f"{versions} versions in unknown order; the better counts: {origin}"
        )
    if versions > 1:
        return Choice(chosen, f"{versions} versions; the latest counts: {origin}")
    if not (earlier and earlier.earlier):
        return Choice(chosen)
    if earlier.digest == chosen.digest:
        return Choice(chosen, earlier.earlier.remark, earlier.earlier.flag)
    replaces = f"{origin} replaces the version graded earlier"
    if chosen.outcome.score < earlier.outcome.score and not _is_later(chosen, earlier):
        return Choice(chosen, flag=f"{replaces}, which scored more")
    return Choice(chosen, replaces)


def _is_later(one: Candidate, other: Candidate, by_time: bool = False) -> bool:
    """False where the order is unknown."""
    a, b = one.upload, other.upload
    if a.timestamp and b.timestamp and _has_zone(a.timestamp) == _has_zone(b.timestamp):
        return a.timestamp > b.timestamp
    return not by_time and a.attempt is not None and b.attempt is not None and a.attempt > b.attempt


def _has_zone(moment: datetime) -> bool:
    return moment.tzinfo is not None
