"""Recognise which LMS exported a gradebook, and find its students and grade columns."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice

from autograder.collect.spelling import fold
from autograder.lms.table import SEPARATORS, Row, Table, number
from gradcheck.errors import UserError

MAX_TITLE_ROWS = 20

_CANVAS_TITLE = re.compile(r"(.*?)\s*\(\d+\)", re.S)
_CANVAS_IDENTITY = re.compile(
    r"student|id|sis .*|integration id|root account|section|lastname|firstname"
)
_CANVAS_DETAILS = re.compile(
    rf"|{_CANVAS_IDENTITY.pattern}|notes"
    r"|(.* )?(current|final|override) (score|points|grade|status)"
)
_BLACKBOARD = re.compile(
    r"(?P<title>.*?)\s*\[[^\]:]*:\s*(?P<calculated>[^\d\]]*?)\s*(?P<maximum>\d[\d.,]*)"
    r"\s*(?P<kind>[^\]]*)\]\s*(?P<id>\|\s*\d+)?",
    re.S,
)
_BRIGHTSPACE = re.compile(
    r"(.*?)\s+points\s+grade(?:\s*<.*?max\s*points\W*\s*([\d.,]+).*|\s*<.*)?", re.I
)
_PARTICIPANT = re.compile(r"(\D+)(\d+)")


@dataclass(frozen=True)
class Column:
    """`maximum` is as written, or empty. `problem` says why marks cannot go into this column."""

    index: int
    header: str
    title: str
    maximum: str = ""
    problem: str = ""


@dataclass(frozen=True)
class Person:
    """`key` is what the same LMS's download calls them; `aliases` are other ids and addresses.

    Moodle has more: the hand-in `time` as it is written, the `group`, and a `title` such as
    Participant. In another language, the group may be among the `details`.
    """

    row: Row
    key: str
    name: str
    aliases: list[str]
    time: str = ""
    group: str = ""
    title: str = ""
    details: tuple[str, ...] = ()

    def __str__(self) -> str:
        known_as = self.key or next(filter(None, self.aliases), "")
        return f"{self.name} ({known_as})" if self.name and known_as else self.name or known_as


@dataclass(frozen=True)
class Gradebook:
    """`rows` run from the header down. `identity`, if set, holds the only other columns to keep."""

    system: str
    columns: list[Column]
    people: list[Person]
    identity: tuple[int, ...] = ()
    comments: int | None = None
    table: Table = Table("", "")
    rows: tuple[Row, ...] = ()


class Header:
    def __init__(self, row: Row) -> None:
        self.cells = row.cells()
        self.folded = [fold(cell.replace("_", " ")) for cell in self.cells]

    def find(self, *names: str) -> int | None:
        """The first column with one of these names, however its words are joined."""
        wanted = {name.replace(" ", "") for name in names}
        joined = (re.sub("[ -]", "", cell) for cell in self.folded)
        return next((index for index, cell in enumerate(joined) if cell in wanted), None)

    def people(self, rows: list[Row], key: int | None, *aliases: str) -> list[Person]:
        names = [self.find("student", "full name"), self.find("first name"), self.find("last name")]
        others = [*map(self.find, aliases), self.find("email", "email address")]
        return [
            Person(
                row,
                row[key],
                " ".join(filter(None, (row[column] for column in names))),
                [row[column].removeprefix("#") for column in others],
            )
            for row in rows
        ]


def _canvas(header: Header, rows: list[Row]) -> Gradebook | None:
    key = header.find("id")
    if key is None or header.find("student", "sis user id", "sis login id") is None:
        return None
    # Rows without an ID come first: Points Possible, in any language, and posting policies.
    first = next((index for index, row in enumerate(rows) if row[key]), len(rows))
    labelled = [row for row in rows if not row[key] and "points possible" in map(fold, row.cells())]
    numeric = [row for row in rows[:first] if any(number(c) is not None for c in row.cells())]
    points = next(iter(labelled + numeric), Row([], 0))
    columns = []
    for index, text in enumerate(header.cells):
        match = _CANVAS_TITLE.fullmatch(text)
        is_detail = _CANVAS_DETAILS.fullmatch(header.folded[index]) or index == key
        if (match or not is_detail) and not points[index].startswith("("):  # (read only)
            columns.append(Column(index, text, match[1] if match else text, points[index]))
    # Beside real assignments, a column with neither an id nor points is the instructor's own.
    columns = [c for c in columns if c.title != c.header or c.maximum] or columns
    students = [row for row in rows if row[key]]
    people = header.people(students, key, "sis user id", "sis login id", "integration id")
    # Canvas takes every cell that differs from its own as a change, however stale the cell is.
    identity = (n for n, text in enumerate(header.folded) if _CANVAS_IDENTITY.fullmatch(text))
    return Gradebook("canvas", columns, people, tuple(identity))


def _blackboard(header: Header, rows: list[Row]) -> Gradebook | None:
    matches = {i: m for i, text in enumerate(header.cells) if (m := _BLACKBOARD.fullmatch(text))}
    key = header.find("username")
    if key is None and any(match["id"] and index > 2 for index, match in matches.items()):
        raise UserError("this Blackboard gradebook has no Username column. Export it in English.")
    if key is None or not matches:
        return None
    columns = []
    for index, match in matches.items():
        problem = ""
        if not match["id"]:
            problem = "has lost its id (|12345), so Blackboard would make a new column of it"
        elif fold(match["kind"]) in ("text", "letter", "percentage", "complete/incomplete"):
            problem = f"is shown as {match['kind']}: set its primary display to Score"
        if not match["calculated"]:  # "up to 100" marks a total.
            columns.append(Column(index, match.string, match["title"], match["maximum"], problem))
    people = header.people([row for row in rows if row[key]], key, "student id")
    return Gradebook("blackboard", columns, people, comments=header.find("feedback to learner"))


def _brightspace(header: Header, rows: list[Row]) -> Gradebook | None:
    matches = {i: m for i, text in enumerate(header.cells) if (m := _BRIGHTSPACE.fullmatch(text))}
    if header.find("orgdefinedid", "username") is None:
        return None
    end = header.find("end of line indicator")
    if not matches and end is None:
        return None
    # A row of totals that someone added has no end-of-line mark.
    rows = [row for row in rows if row[end]] or rows
    columns = [Column(i, match.string, match[1], match[2] or "") for i, match in matches.items()]
    # The numbers in a Brightspace download appear nowhere in its gradebook.
    people = header.people(rows, None, "username", "orgdefinedid")
    return Gradebook("brightspace", columns, [p for p in people if any(p.aliases[:2])])


def _moodle(header: Header, rows: list[Row]) -> Gradebook | None:
    key, grade = header.find("identifier"), header.find("grade")
    maximum, translated = header.find("maximum grade"), key is None or grade is None
    if key is None:
        key = next((index for index, text in enumerate(header.cells) if text), 0)
    rows = [row for row in rows if _PARTICIPANT.fullmatch(row[key])]
    if translated:
        maximum = _moodle_maximum_column(header, rows, key)
        grade = maximum and maximum - 1
    if grade is None:
        return None
    problem = "uses a scale, not points" if header.find("scale") is not None else ""
    title = header.cells[grade]
    stated = next(filter(None, (row[maximum] for row in rows)), "")
    column = Column(grade, title, title, stated, problem)
    dates = _moodle_dates(header)
    time = dates[-2] if translated else header.find("last modified (submission)")
    group, people = header.find("group", "groups"), []
    for person in header.people(rows, key, "id number", "username"):
        if translated:
            details = person.row.cells()[key + 2 : grade]
            aliases = [cell for cell in details if re.fullmatch(r"\S*[@\d]\S*", cell)]
            person = replace(
                person, name=person.row[key + 1], aliases=aliases, details=tuple(details)
            )
        title, digits = re.sub(r"\d", "", person.key), re.sub(r"\D", "", person.key)
        row = person.row
        people.append(replace(person, key=digits, time=row[time], group=row[group], title=title))
    return Gradebook("moodle", [column], people)


def _moodle_dates(header: Header) -> list[int]:
    return [index for index, text in enumerate(header.folded) if re.search(r"\(\D+\)$", text)]


def _moodle_maximum_column(header: Header, rows: list[Row], key: int) -> int | None:
    """In every language the worksheet runs: identifier, details, grade, maximum, two dates.

    The dates are headed "Last modified (...)", and the maximum is one number all the way down.
    """
    dates = _moodle_dates(header)
    if len(dates) < 2 or len({fold(re.sub(r"\d", "", row[key])) for row in rows}) != 1:
        return None
    for index in range(dates[-2] - 1, key + 1, -1):
        values = {row[index] for row in rows}
        if len(values) == 1 and re.fullmatch(r"\d[\d.,]*", values.pop()):
            return index
    return None


_READERS: list[Callable[[Header, list[Row]], Gradebook | None]] = [
    _brightspace,
    _blackboard,
    _canvas,
    _moodle,
]


def recognise(table: Table) -> Gradebook:
    """The separator and the header row are whichever make the file some LMS's gradebook."""
    for separator in SEPARATORS:
        table = replace(table, separator=separator)
        top = list(islice(table.rows(), 2 * MAX_TITLE_ROWS))
        for position, row in enumerate(top[: MAX_TITLE_ROWS + 1]):
            header = Header(row)
            for read in _READERS:
                if read(header, top[position + 1 :]):
                    rows = list(table.rows())[position + 1 :]
                    check_widths(row, rows)
                    if gradebook := read(header, rows):
                        return replace(gradebook, table=table, rows=(row, *rows))
    raise UserError(
        "not a gradebook export from Canvas, Blackboard or Brightspace, "
        "nor a Moodle assignment's grading worksheet"
    )


def check_widths(header: Row, rows: list[Row]) -> None:
    """In a row whose cells have shifted, a mark would land in another column."""
    for row in rows:
        if any(row[index] for index in range(len(header.raw), len(row.raw))):
            raise UserError(f"line {row.line} has more cells than the header")
