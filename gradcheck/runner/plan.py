"""Decides which of a notebook's statements run. It needs no cell metadata."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from gradcheck.runner.lesson import DEMO_TAG, Lesson, defined_names, squeezed
from gradcheck.runner.notebook import Cell
from gradcheck.runner.statements import Statement, statements_of, within_limit


@dataclass(frozen=True)
class Plan:
    """The lesson's given code runs first, then `statements`, in the notebook's order.

    The notebook's own tests are among them, but only mark places: they never run.
    """

    lesson: Lesson
    statements: list[Statement]

    @classmethod
    def of(cls, lesson: Lesson, cells: list[Cell]) -> "Plan":
        statements, demos = [], set()
        for cell, source in _code(lesson, cells):
            for statement in statements_of(source):
                statements.append(statement)
                if statement.key in lesson.demo_keys or DEMO_TAG in cell.tags:
                    demos.add(statement)
            within_limit(statements)
        statements = _without_leftover_blanks(lesson, statements)
        # A demo's statement runs only if it is an answer, or alone binds a name that one needs.
        own = [statement for statement in statements if statement not in demos]
        bound = {name for statement in (*lesson.given, *own) for name in statement.binds}
        spare = {s for s in demos if (s.binds | s.alters) - bound}
        spare |= {
            s for s in demos if s.key not in lesson.demo_keys and s.binds & {*lesson.exercises}
        }
        needed = cls(lesson, [s for s in statements if s not in demos or s in spare]).needed
        return cls(lesson, [s for s in statements if s not in demos or s in needed])

    @cached_property
    def needed(self) -> set[Statement]:
        """The statements on which the answers rest."""
        return set(self.behind(self.lesson.exercises))

    def behind(self, names: Iterable[str], stop: Iterable[str] = ()) -> list[Statement]:
        """The statements that make `names`, and those that make whatever they read, in order."""
        ignored, found = set(stop), set()
        pending = [maker for name in names for maker in self._makers.get(name, ())]
        while pending:
            if (statement := pending.pop()) not in found:
                found.add(statement)
                for name in statement.reads - ignored:
                    pending += self._sources(statement, name)
        return [statement for statement in self.statements if statement in found]

    def _sources(self, reader: Statement, name: str) -> list[Statement]:
        """A function reads a name when it is called. Anything else reads its latest value."""
        makers = self._makers.get(name, [])
        if reader.reads_later or len(makers) < 2:
            return makers
        end = bisect_left(makers, self._order[reader], key=self._order.__getitem__)
        # The latest maker leads on to the one before it, if it builds on that one's value.
        latest = makers[end - 1]
        return [latest] if end else makers

    @cached_property
    def _order(self) -> dict[Statement, int]:
        return {statement: n for n, statement in enumerate(self.statements)}

    def names_behind(self, names: Iterable[str]) -> set[str]:
        names = set(names)
        return names.union(*(statement.reads for statement in self.behind(names)))

    @cached_property
    def _makers(self) -> dict[str, list[Statement]]:
        # A call such as np.save(...) does not alter the module, though it looks the same.
        modules = {
            name for s in (*self.lesson.given, *self.statements) if s.imports for name in s.binds
        }
        makers = defaultdict(list)
        # A copied cell repeats its statements, of which the last is kept.
        for statement in sorted(self._order, key=self._order.__getitem__):
            for name in () if statement.is_test else statement.binds | (statement.alters - modules):
                makers[name].append(statement)
        return makers


def _code(lesson: Lesson, cells: list[Cell]) -> Iterator[tuple[Cell, str]]:
    """The code cells, and any answer that stands only in a cell that was turned into text."""
    own = (c.source for c in cells if c.kind == "code" and squeezed(c.source) not in lesson.texts)
    in_code = defined_names("\n".join(own))
    for cell in cells:
        if cell.kind == "code":
            yield cell, cell.source
        elif squeezed(cell.source) not in lesson.texts:
            answers = defined_names(cell.source) & lesson.exercises.keys()
            if answers - in_code:
                yield cell, re.sub(r"^```.*", "", cell.source, flags=re.MULTILINE)


def _without_leftover_blanks(lesson: Lesson, statements: list[Statement]) -> list[Statement]:
    """Drop each untouched copy of a blank, if the exercise is answered somewhere else."""
    for name, exercise in lesson.exercises.items():
        makers = [n for n, statement in enumerate(statements) if name in statement.binds]
        if len(makers) < 2:
            continue
        blank = [statement.key for statement in statements_of(exercise.blank.source)]
        keys = [statement.key for statement in statements]
        starts = [n for n in range(len(keys)) if keys[n : n + len(blank)] == blank]
        copies = {start + offset for start in starts for offset in range(len(blank))}
        if not copies.issuperset(makers):
            statements = [statement for n, statement in enumerate(statements) if n not in copies]
    return statements
