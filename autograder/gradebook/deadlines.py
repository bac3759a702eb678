"""Due dates, extensions and late penalties. nbgrader stores times in UTC, without a zone."""

import math
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo, available_timezones

from autograder.gradebook.database import upsert
from autograder.gradebook.lessons import assignment_id
from gradcheck.errors import UserError

# SQLAlchemy stores an interval as that long after this moment.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Deadline:
    due: datetime
    zone: ZoneInfo
    percent_per_day: float
    grace_minutes: float

    def days_late(self, handed_in: datetime, extension: str | None) -> int:
        """Each day that has begun counts, once the grace period is over."""
        extra = from_stored(extension) - _EPOCH if extension else timedelta()
        late = handed_in - (self.due + extra)
        over = late > timedelta(minutes=self.grace_minutes)
        return math.ceil(late / timedelta(days=1)) if over else 0

    def __str__(self) -> str:
        due = f"due {self.due.astimezone(self.zone):%Y-%m-%d %H:%M} {self.zone}"
        grace = f", after {self.grace_minutes:g} minutes' grace" if self.grace_minutes else ""
        return f"{due}; each day late costs {self.percent_per_day:g}% of the maximum{grace}"


def to_stored(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"


def from_stored(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def read_deadlines(db: sqlite3.Connection) -> dict[str, Deadline]:
    rows = db.execute(
        """SELECT p.*, a.duedate FROM gradcheck_policy p JOIN assignment a ON a.name = p.lesson
        WHERE a.duedate IS NOT NULL"""
    )
    return {
        row["lesson"]: Deadline(
            from_stored(row["duedate"]),
            ZoneInfo(row["timezone"]),
            row["percent_per_day"],
            row["grace_minutes"],
        )
        for row in rows
    }


def set_deadline(
    db: sqlite3.Connection,
    lesson: str,
    due: str | None,
    timezone: str | None,
    percent_per_day: float | None,
    grace_minutes: float | None,
) -> Deadline:
    """Change what is given, and keep the rest."""
    old = read_deadlines(db).get(lesson)
    if old is None and not (due and timezone):
        raise UserError(f"{lesson} has no deadline yet. Give both --due and --timezone.")
    zone = _zone(timezone or str(old and old.zone))
    # A corrected zone keeps the time on the clock.
    clock = due or str(old and old.due.astimezone(old.zone).replace(tzinfo=None))
    policy = {"percent_per_day": percent_per_day, "grace_minutes": grace_minutes}
    policy = {
        key: getattr(old, key, 0) if value is None else value for key, value in policy.items()
    }
    stored = to_stored(parse_time(clock, zone))
    db.execute(
        "UPDATE assignment SET duedate = ? WHERE id = ?", [stored, assignment_id(db, lesson)]
    )
    upsert(db, "gradcheck_policy", {"lesson": lesson, "timezone": str(zone), **policy})
    return read_deadlines(db)[lesson]


def set_for_student(
    db: sqlite3.Connection, lesson: str, who: str, until: str | None, handed_in: str | None
) -> str:
    """Grant an extension, or state a hand-in time that the download lacks. Return the name."""
    deadline = read_deadlines(db).get(lesson)
    if deadline is None:
        raise UserError(f"{lesson} has no deadline yet. Set one with `gradcheck deadline`.")
    student = _find_student(db, lesson, who)
    if until:
        extension = max(parse_time(until, deadline.zone) - deadline.due, timedelta())
        db.execute(
            """UPDATE submitted_assignment SET extension = ?
            WHERE assignment_id = ? AND student_id = ?""",
            [to_stored(_EPOCH + extension), assignment_id(db, lesson), student["id"]],
        )
    if handed_in:
        db.execute(
            "UPDATE gradcheck_result SET stated_time = ? WHERE student = ? AND lesson = ?",
            [parse_time(handed_in, deadline.zone).isoformat(), student["id"], lesson],
        )
    return student["name"]


def parse_time(text: str, zone: ZoneInfo) -> datetime:
    """A date with no time means the end of that day."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise UserError(f"Cannot read the time {text!r}. Write it as 2027-02-28 17:00.") from None
    if len(text.strip()) <= len("2027-02-28"):
        moment = datetime.combine(moment, time(23, 59, 59))
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)


def _zone(name: str) -> ZoneInfo:
    known = {zone.lower(): zone for zone in available_timezones()}
    if name.lower() not in known:
        raise UserError(f"Unknown time zone {name!r}. Give one such as Europe/London or UTC.")
    return ZoneInfo(known[name.lower()])


def _find_student(db: sqlite3.Connection, lesson: str, who: str) -> sqlite3.Row:
    graded = db.execute(
        """SELECT s.* FROM gradcheck_student s JOIN gradcheck_result r ON r.student = s.id
        WHERE r.lesson = ? AND r.problem = ''""",
        [lesson],
    ).fetchall()
    found = [row for row in graded if row["id"] == who] or [
        row
        for row in graded
        if who.casefold() in (row["name"].casefold(), row["lms_id"].casefold())
    ]
    if not found:
        raise UserError(f"No graded {lesson} belongs to {who!r}. Grade the submission first.")
    if len(found) > 1:
        raise UserError(f"{who!r} may be {' or '.join(row['id'] for row in found)}. Give the id.")
    return found[0]
