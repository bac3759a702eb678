"""Tells which lessons a notebook holds."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

from gradcheck.errors import Unreadable
from gradcheck.runner.lesson import DEMO_TAG, Lesson, defined_names, squeezed
from gradcheck.runner.notebook import Cell

NOT_A_LESSON = "the notebook is not a lesson of this course"
# In code, or in a notebook's raw JSON.
_NAMED_LESSON = re.compile(r"""Checks\(\s*\\?["']([^"'\\]+)""")


def recognise(cells: list[Cell], lessons: Iterable[Lesson]) -> Lesson:
    """Tell from its content which lesson a notebook is."""
    by_name = {lesson.name: lesson for lesson in lessons}
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    named = set(_NAMED_LESSON.findall(code))
    if len(named) == 1 and named <= by_name.keys():
        return by_name[named.pop()]
    texts = {squeezed(cell.source) for cell in cells}
    defined = defined_names(code)
    likeness: Counter[str] = Counter()
    for name, lesson in by_name.items():
        shared = len(texts & lesson.texts) / len(lesson.texts)
        answered = len(defined & lesson.exercises.keys()) / max(len(lesson.exercises), 1)
        if shared >= 0.25 or answered >= 0.6:
            likeness[name] = round(100 * (shared + answered))
    if not likeness:
        raise Unreadable(NOT_A_LESSON)
    return by_name[likeness.most_common(1)[0][0]]


def split_lessons(cells: list[Cell], lessons: Collection[Lesson]) -> dict[str, list[Cell]]:
    """Each lesson that a notebook holds, with the cells on which it is to be marked."""
    first = recognise(cells, lessons)
    texts = {squeezed(cell.source) for cell in cells} - first.texts
    joined = [first, *(one for one in lessons if len(texts & one.texts) >= len(one.texts) / 4)]
    if len(joined) == 1:
        return {first.name: cells}
    return {lesson.name: _own_part(cells, lesson, joined) for lesson in joined}


def _own_part(cells: list[Cell], lesson: Lesson, joined: list[Lesson]) -> list[Cell]:
    """The other lessons' cells count as demos, less those that give this lesson's answers away."""
    foreign = frozenset().union(*(other.texts for other in joined)) - lesson.texts
    part = []
    for cell in cells:
        if squeezed(cell.source) not in foreign:
            part.append(cell)
        elif cell.kind == "code" and defined_names(cell.source).isdisjoint(lesson.exercises):
            part.append(replace(cell, tags=(DEMO_TAG,)))
    return part


def meant_as(name: str, content: bytes, lessons: Collection[Lesson]) -> str:
    """The lesson that a damaged file was meant to be, by what is left of it or else by its name."""
    start = content[: 2**16].decode(errors="replace")
    stated = set(_NAMED_LESSON.findall(start))
    words = " ".join(re.findall(r"[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))

    def is_in_name(lesson: Lesson) -> bool:
        letters = re.findall("[a-z]", lesson.notebook.lower())
        return bool(letters and re.search(rf"\b{' ?'.join(letters)}\b", words))

    found = (
        [lesson for lesson in lessons if lesson.name in stated]
        or [lesson for lesson in lessons if lesson.title and f"# {lesson.title}\\n" in start]
        or [lesson for lesson in lessons if is_in_name(lesson)]
    )
    return max(found, key=lambda lesson: len(lesson.notebook)).name if found else ""
