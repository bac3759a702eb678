"""Gathers what the class as a whole did, one submission at a time."""

import sqlite3
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from autograder.gradebook.lessons import Outline
from autograder.gradebook.standings import Standing
from autograder.wording import counted

# These patterns say where an answer is wrong, but not what the student did.
_UNEXPLAINED = ("", "partly_wrong", "wrong_on_some_inputs")
BINS = 10


@dataclass
class Group:
    """Students whose answers to one exercise went wrong in the same way, with an example."""

    exercise: str
    mistake: str
    students: list[str] = field(default_factory=list)
    code: str = ""
    message: str = ""
    author: str = ""

    @property
    def phrase(self) -> str:
        words = self.mistake.replace("_", " ")
        return f"were {words}" if words.startswith("off ") else words


@dataclass
class LessonReport:
    outline: Outline
    scores: list[float] = field(default_factory=list)
    outcomes: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    groups: dict[tuple[str, str, str], Group] = field(default_factory=dict)
    waiting: int = 0
    untimed: int = 0

    @property
    def automatic_maximum(self) -> float:
        return sum(item.max_score for item in self.outline.items if not item.guide)

    @property
    def median(self) -> float:
        return statistics.median(self.scores)

    @property
    def histogram(self) -> list[int]:
        top = self.automatic_maximum or 1
        counts = Counter(min(int(BINS * score / top + 1e-9), BINS - 1) for score in self.scores)
        return [counts[n] for n in range(BINS)]

    def commonest(self, recognised: bool) -> list[Group]:
        groups = [group for group in self.groups.values() if bool(group.mistake) == recognised]
        return sorted(groups, key=lambda group: -len(group.students))

    def add(self, standing: Standing) -> None:
        self.scores.append(standing.marks.score)
        self.waiting += standing.pending > 0
        self.untimed += bool(standing.deadline and not standing.handed_in)
        for name, exercise in standing.marks.exercises.items():
            outcome = exercise.outcome
            self.outcomes[name][outcome.status] += 1
            if outcome.status != "wrong":
                continue
            known = outcome.mistake not in _UNEXPLAINED
            mistakes = outcome.mistake.split("+") if known else [""]
            for mistake in mistakes:
                key = (name, mistake, "" if known else outcome.output)
                group = self.groups.setdefault(key, Group(name, mistake))
                group.students.append(standing.label)
                # An answer with this slip alone makes the clearest example.
                clearer = len(mistakes) == 1 and ("\n- " in group.message or not group.code)
                if clearer or not group.author:
                    group.code, group.message = exercise.code, outcome.message
                    group.author = standing.label


@dataclass
class ClassReport:
    unused: list[tuple[str, str]]
    retired: list[tuple[str, str, int]]
    lessons: dict[str, LessonReport] = field(default_factory=dict)
    attention: list[tuple[str, str, str]] = field(default_factory=list)
    statuses: Counter[str] = field(default_factory=Counter)

    @classmethod
    def begin(cls, db: sqlite3.Connection) -> "ClassReport":
        retired = """SELECT lesson, cell, count(DISTINCT student) FROM gradcheck_retired
            GROUP BY lesson, cell"""
        queries = ("SELECT origin, reason FROM gradcheck_unused", retired)
        unused, lost = ([tuple(row) for row in db.execute(query)] for query in queries)
        return cls(unused, lost)

    def add(self, standing: Standing) -> None:
        lesson = standing.result.lesson
        self.statuses[standing.status] += 1
        self.attention += [(standing.label, lesson, flag) for flag in standing.flags]
        if standing.outline and not standing.problem:
            if lesson not in self.lessons:
                self.lessons[lesson] = LessonReport(standing.outline)
            self.lessons[lesson].add(standing)

    @property
    def remarks(self) -> list[str]:
        """What concerns a whole lesson rather than one student."""
        remarks = []
        for name, lesson in sorted(self.lessons.items()):
            if lesson.waiting:
                remarks.append(f"{name}: {counted(lesson.waiting, 'written answer')} to mark.")
            if lesson.untimed:
                remarks.append(
                    f"{name}: {counted(lesson.untimed, 'submission')} came with no time, "
                    "so no late penalty could be applied."
                )
        return remarks + [
            f"{lesson}: {cell} has left the lesson, so {count} students' manual marks or comments "
            "on it no longer count. They are kept in the gradebook's table gradcheck_retired."
            for lesson, cell, count in self.retired
        ]
