"""Due dates and late penalties."""

import math
import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo, available_timezones

from autograder.gradebook.rows import insert
from gradcheck.errors import UserError


@dataclass(frozen=True)
class Deadline:
    """`clock` is the due date as it was given, so a corrected zone keeps the time on the clock."""

    clock: datetime
    zone: ZoneInfo
    percent_per_day: float
    grace_minutes: float

    @property
    def due(self) -> datetime:
        return self.placed(self.clock)

    def placed(self, moment: datetime) -> datetime:
        """In UTC. A time with no zone, such as an LMS's, is taken to be in this one."""
        return (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).astimezone(UTC)

    def days_late(self, handed_in: datetime, due: datetime) -> int:
        """Each day that has begun counts, once the grace period is over."""
        late = self.placed(handed_in) - due
        over = late > timedelta(minutes=self.grace_minutes)
        return math.ceil(late / timedelta(days=1)) if over else 0

    def spelled(self, moment: datetime) -> str:
        return f"{self.placed(moment).astimezone(self.zone):%Y-%m-%d %H:%M} {self.zone}"

    def __str__(self) -> str:
        grace = f", after {self.grace_minutes:g} minutes' grace" if self.grace_minutes else ""
        cost = f"each day late costs {self.percent_per_day:g}% of the maximum"
        return f"due {self.spelled(self.clock)}; {cost}{grace}"


def read_deadlines(db: sqlite3.Connection) -> dict[str, Deadline]:
    rows = db.execute("SELECT * FROM gradcheck_deadline ORDER BY rowid")
    return {
        lesson: Deadline(datetime.fromisoformat(due), ZoneInfo(zone), percent, grace)
        for lesson, due, zone, percent, grace in rows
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
    policy = {"percent_per_day": percent_per_day, "grace_minutes": grace_minutes}
    insert(
        db,
        "gradcheck_deadline",
        lesson=lesson,
        zone=str(_zone(timezone or str(old and old.zone))),
        due=parse_time(due or str(old and old.clock)).isoformat(),
        **{key: getattr(old, key, 0) if value is None else value for key, value in policy.items()},
    )
    return read_deadlines(db)[lesson]


def parse_time(text: str) -> datetime:
    """A date with no time means the end of that day."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise UserError(f"Cannot read the time {text!r}. Write it as 2027-02-28 17:00.") from None
    is_date = len(text.strip()) <= len("2027-02-28")
    return datetime.combine(moment, time(23, 59, 59)) if is_date else moment


def _zone(name: str) -> ZoneInfo:
    known = {zone.lower(): zone for zone in available_timezones()}
    if name.lower() not in known:
        raise UserError(f"Unknown time zone {name!r}. Give one such as Europe/London or UTC.")
    return ZoneInfo(known[name.lower()])
