"""Gives a time from a worksheet or a table to a hand-in. Neither says which file it is for."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from autograder.gradebook.facts import Facts, HandIn, TimeFrom
from autograder.gradebook.people import Person
from autograder.gradebook.rows import insert
from autograder.gradebook.standings import standings

_FILE_IS_OLDER = "shows a later hand-in than the file graded. If it has changed, download it again"
_MAY_BE_OLDER = (
    "shows the same time as before a new file came, and that file now has it. "
    "If it is older than the file, give a fresh one"
)


def take_table_time(
    db: sqlite3.Connection, facts: Facts, person: Person, lesson: str, time: datetime
) -> str:
    """It is for the hand-in that counts, unless it is an earlier one's again. Return any doubt."""
    for standing in (one for one in standings(facts, [person]) if one.lesson == lesson):
        counting = standing.counting.hand_in
        having = [one.hand_in for one in standing.attempts if one.hand_in.time == time]
        if not (having and counting.time):
            _record(db, having, TimeFrom.TABLE, None)
            _record(db, [counting], TimeFrom.TABLE, time)
            return _MAY_BE_OLDER * bool(having)
    return ""


def take_worksheet_time(
    db: sqlite3.Connection,
    facts: Facts,
    own: list[HandIn],
    lesson: str,
    time: datetime,
    came_with: Collection[int],
) -> str:
    """It is for the files that it `came_with`, or else the latest it fits. Return any doubt."""
    together = defaultdict(list)
    for hand_in in own:
        together[hand_in.parcel].append(hand_in)
    parcels = [
        files
        for files in together.values()
        if any(m.lesson == lesson for one in files for m in facts.markings[one.digest])
    ]
    sure, guessed = (
        {n: held for n, files in enumerate(parcels) if (held := files[0].times.get(source))}
        for source in (TimeFrom.OWN_WORKSHEET, TimeFrom.WORKSHEET)
    )
    if not parcels or without_zone(time) in map(without_zone, sure.values()):
        return ""
    holder = next((n for n in guessed if without_zone(guessed[n]) == without_zone(time)), None)
    others = {n: held for n, held in guessed.items() if n != holder}
    free = [n for n in range(len(parcels)) if n not in sure and n not in others]
    given = [n for n in free if parcels[n][0].id in came_with]
    if len(given) == 1:
        _record(db, parcels[given[0]], TimeFrom.OWN_WORKSHEET, time)
        placed = others
    else:
        later = [
            n for n, held in (sure | others).items() if without_zone(held) > without_zone(time)
        ]
        fitting = [n for n in free if n < min(later, default=len(parcels))] or free
        times = sorted([*others.values(), time], key=without_zone)
        placed = dict(zip(sorted([*others, *fitting[-1:]]), times, strict=False))
    for n, files in enumerate(parcels):
        _record(db, files, TimeFrom.WORKSHEET, placed.get(n))
    if not free and all(
        without_zone(held) < without_zone(time) for held in (sure | others).values()
    ):
        return _FILE_IS_OLDER * (not parcels[-1][0].is_time_firm)
    return _MAY_BE_OLDER * (holder is not None and holder not in (*placed, *given))


def without_zone(time: datetime) -> datetime:
    """For comparing times of which only some have a zone."""
    return time.replace(tzinfo=None)


def _record(
    db: sqlite3.Connection, hand_ins: list[HandIn], source: TimeFrom, time: datetime | None
) -> None:
    for hand_in in (one for one in hand_ins if one.times.get(source) != time):
        stored = time and time.isoformat()
        insert(db, "gradcheck_time", handin=hand_in.id, source=source, time=stored)
