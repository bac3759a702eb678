"""The few lines that close a run in the terminal."""

from collections.abc import Iterator
from pathlib import Path

from autograder.reports.class_report import ClassReport

_SHOWN, _CHANGES_SHOWN = 12, 100


def summary_lines(report: ClassReport, out: Path) -> Iterator[str]:
    for name, lesson in sorted(report.lessons.items()):
        yield (
            f"{name}: {len(lesson.scores)} graded; the median is {lesson.median:g} "
            f"of {lesson.automatic_maximum:g} automatic points."
        )
    if repaired := report.statuses["repaired"]:
        yield f"{repaired} needed a repair first; grades.csv says how."
    flags = [
        f"{', '.join(filter(None, (who, lesson)))}: {flag}"
        for who, lesson, flag in report.attention
    ]
    yield from change_lines(report)
    yield from listing("Needs your attention", [*report.remarks, *flags], "report.html")
    yield from listing("Not used", [f"{file}: {why}" for file, why in report.unused], "unused.csv")
    yield f"\nMarks are in {out / 'grades.csv'}, and the class report is {out / 'report.html'}."


def change_lines(report: ClassReport) -> Iterator[str]:
    return listing("Marks that changed", report.changes, "changes.csv", _CHANGES_SHOWN)


def printable(text: str) -> str:
    """Names and code could hold a terminal's control characters."""
    return "".join(c if c.isprintable() else "?" for c in text)


def listing(title: str, lines: list[str], rest_in: str = "", most: int = _SHOWN) -> Iterator[str]:
    """With `rest_in`, a long list is cut short."""
    shown = lines[:most] if rest_in else lines
    if lines:
        yield f"\n{title}:"
    yield from (f"  {printable(line)}" for line in shown)
    if len(lines) > len(shown):
        yield f"  and {len(lines) - len(shown)} more, in {rest_in}"
