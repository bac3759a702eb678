"""Reads a column of times, as an LMS or a spreadsheet spells them."""

import re
import warnings
from collections.abc import Mapping
from datetime import datetime

from dateutil import parser

from gradcheck.errors import UserError

_NONE = re.compile(r"\W*|n/?a|none|null|missing|no submission|not submitted", re.IGNORECASE)
_SLASHED = re.compile(r"(?<![\d./-])\d\d?([/.-])\d\d?\1(\d\d|\d{4})(?![\d./-])")
_CLOCK = re.compile(r"\d[:h]\d\d|\d\s*[ap]\.?m", re.IGNORECASE)


def read_times(texts: Mapping[int, str]) -> dict[int, datetime]:
    """By line, leaving out those that are empty. All must have the day and month in one order."""
    filled = {
        line: " ".join(text.split()) for line, text in texts.items() if not _NONE.fullmatch(text)
    }
    readings: list[dict[int, datetime | None]] = []
    has_order = any(_SLASHED.search(text) for text in filled.values())
    for day_first in (True, False) if has_order else (False,):
        known = {text: _read(text, day_first) for text in set(filled.values())}
        readings.append({line: known[text] for line, text in filled.items()})
    whole = [
        {line: time for line, time in reading.items() if time}
        for reading in readings
        if all(reading.values())
    ]
    if not whole:
        best = max(readings, key=lambda reading: sum(map(bool, reading.values())))
        line = next(line for line, time in best.items() if not time)
        raise UserError(
            f"line {line}: {filled[line]!r} is not a date with a time, such as 2027-02-28 17:00"
        )
    if unclear := [line for line in filled if whole[0][line] != whole[-1][line]]:
        raise UserError(
            f"line {unclear[0]}: in {filled[unclear[0]]!r}, either the day or the month may come "
            "first. Write the times as 2027-02-28 17:00"
        )
    return whole[0]


def _read(text: str, day_first: bool) -> datetime | None:
    slashed = _SLASHED.search(text)
    if not _CLOCK.search(text) or not (slashed or re.search(r"\d{4}|\d-\w{3}-\d\d", text)):
        return None
    try:
        # An abbreviation such as CST stands for several zones.
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            time = parser.parse(text, dayfirst=day_first and bool(slashed), default=datetime.min)
    except parser.UnknownTimezoneWarning:
        return None
    except (ValueError, OverflowError):
        return None if slashed else _in_another_language(text)
    if slashed:
        # The parser swaps day and month where it must, and dots always mean that the day is first.
        first = int(slashed[0].partition(slashed[1])[0])
        fits = first == (time.day if day_first else time.month) and (day_first or slashed[1] != ".")
        return time if fits else None
    return time if time.year > 1 else None


def _in_another_language(text: str) -> datetime | None:
    import dateparser

    return dateparser.parse(text, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
