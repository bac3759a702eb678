"""Reads who handed in when, and in which team: a Moodle worksheet, or any table of students."""

import contextlib
import re
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from autograder.lms.systems import MAX_TITLE_ROWS, Header, Person, check_widths, recognise
from autograder.lms.table import SEPARATORS, Row, read_table
from autograder.lms.times import read_times
from gradcheck.errors import UserError

TABLE_SUFFIXES = (".csv", ".tsv")

_ID = re.compile(
    r"(sis )?((student|user|login|canvas|org ?defined) ?)?(id|number)|user ?name|login|e-?mail.*"
)
_NAME = re.compile(r"((student|full|user) )?name|student|user|who")
_TIME = re.compile(
    r"(?!.*(due|deadline|graded|zone)).*(time|date|submitted|hand(ed)?[ -]?in|when).*"
)
_GROUP = re.compile(r"(group|team)( name)?")


@dataclass(frozen=True)
class Roster:
    """Only Moodle's people have a `key`, which is their participant number."""

    path: Path
    people: list[Person]
    is_moodle: bool = False

    @cached_property
    def times(self) -> dict[int, datetime]:
        """By line."""
        try:
            return read_times({person.row.line: person.time for person in self.people})
        except UserError as error:
            raise UserError(f"{self.path}, {error}.") from None


def read_roster(path: Path) -> Roster:
    table = read_table(path)
    with contextlib.suppress(UserError):
        if (gradebook := recognise(table)).system == "moodle":
            return Roster(path, gradebook.people, is_moodle=True)
    for separator in SEPARATORS:
        rows = list(replace(table, separator=separator).rows())
        for position, top in enumerate(rows[: MAX_TITLE_ROWS + 1]):
            try:
                if (people := _listed(top, rows[position + 1 :])) is not None:
                    return Roster(path, people)
            except UserError as error:
                raise UserError(f"{path}: {error}.") from None
    raise UserError(
        f"{path} is neither a Moodle grading worksheet nor a table of students. A table needs a "
        "column headed Student, and one headed Time or Group."
    )


def _listed(top: Row, rows: list[Row]) -> list[Person] | None:
    """None unless `top` is the header of such a table."""
    header = Header(top)

    def columns(pattern: re.Pattern[str]) -> list[int]:
        return [index for index, text in enumerate(header.folded) if pattern.fullmatch(text)]

    ids, groups = columns(_ID), columns(_GROUP)
    halves = [header.find("first name", "given name"), header.find("last name", "surname")]
    names = columns(_NAME)[:1] if None in halves else halves
    times = [index for index in columns(_TIME) if index not in (*ids, *names)]
    if not (ids or names) or not (times or groups):
        return None
    check_widths(top, rows)
    # A column that only says whether something was submitted holds no times.
    times = [index for index in times if any(re.search(r"\d", row[index]) for row in rows)]
    if len(times) > 1 and sorted(header.folded[index] for index in times) != ["date", "time"]:
        listed = " and ".join(repr(header.cells[index]) for index in times)
        raise UserError(f"{listed} may each be the hand-in time. Keep only one")
    return [
        Person(
            row,
            "",
            " ".join(filter(None, (row[index] for index in names))),
            [row[index].removeprefix("#") for index in ids if row[index]],
            time=" ".join(row[index] for index in sorted(times, key=header.folded.__getitem__)),
            group=row[groups[0]] if groups else "",
        )
        for row in rows
        if any(row[index] for index in (*ids, *names))
    ]
