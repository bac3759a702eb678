"""Find a student's row in a gradebook."""

import re
from collections import defaultdict

from autograder.collect import Student
from autograder.lms.systems import Gradebook
from autograder.lms.table import fold


class Directory:
    def __init__(self, gradebook: Gradebook) -> None:
        self._system = gradebook.system
        self._keys: dict[str, set[int]] = defaultdict(set)
        self._aliases: dict[str, set[int]] = defaultdict(set)
        self._names: dict[str, set[int]] = defaultdict(set)
        for index, person in enumerate(gradebook.people):
            self._keys[_identifier(person.key)].add(index)
            self._names[_name(person.name)].add(index)
            for alias in (person.key, *person.aliases):
                self._aliases[_identifier(alias)].add(index)
                self._aliases[_identifier(alias.partition("@")[0])].add(index)
        for table in (self._keys, self._aliases, self._names):
            table.pop("", None)

    def candidates(self, student: Student) -> set[int]:
        """The position of everyone in the gradebook whom this student could be."""
        if student.system == self._system != "brightspace":
            # Never fall back on the name: whoever has it now may be a namesake.
            return self._keys.get(_identifier(student.lms_id), set())
        # Some Brightspace sites write "username - Name".
        labels = student.name.split(" - ") if student.system == "brightspace" else [student.name]
        if student.system == "blackboard":
            labels.append(student.lms_id)
        found: set[int] = set()
        for label in labels:
            found |= self._aliases.get(_identifier(label), set())
            found |= self._names.get(_name(label), set())
        return found


def _identifier(text: str) -> str:
    """Excel drops the leading zeros of a number, and other tools add `.0`."""
    text = fold(text)
    match = re.fullmatch(r"'?0*(\d+)(?:[.,]0+)?", text)
    return match[1] if match else text


def _name(text: str) -> str:
    """`Lee, Ann`, `Ann Lee` and `ann_lee` are one name. Accents count."""
    return " ".join(sorted(re.sub(r"[,._-]", " ", re.sub("['’]", "", fold(text))).split()))
