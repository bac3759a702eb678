"""Writes CSV files that a spreadsheet reads as they were meant."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from autograder.files import replacing

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def write_table(path: Path, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    with replacing(path) as file, io.TextIOWrapper(file, "utf-8", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(header)
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, str) and value.startswith(_STARTS_A_FORMULA):
        return f"'{value}"
    return f"{value:.10g}" if isinstance(value, float) else value
