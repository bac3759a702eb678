"""Find a student's row in a gradebook."""

from collections import defaultdict
from collections.abc import Sequence

from autograder.collect import Student
from autograder.collect.spelling import identifier, name_key, share_a_word
from autograder.lms.systems import Gradebook, Person


class Directory:
    def __init__(self, gradebook: Gradebook) -> None:
        self._system, self._people = gradebook.system, gradebook.people
        self._keys: dict[str, set[int]] = defaultdict(set)
        self._aliases: dict[str, set[int]] = defaultdict(set)
        self._names: dict[str, set[int]] = defaultdict(set)
        for index, person in enumerate(gradebook.people):
            self._keys[identifier(person.key)].add(index)
            self._names[name_key(person.name)].add(index)
            for alias in (person.key, *person.aliases):
                self._aliases[identifier(alias)].add(index)
                self._aliases[identifier(alias.partition("@")[0])].add(index)
        for table in (self._keys, self._aliases, self._names):
            table.pop("", None)

    def candidates(self, accounts: Sequence[Student]) -> set[int]:
        """The position of everyone in the gradebook whom the owner of these accounts could be."""
        # Never fall back on the name: whoever has it now may be a namesake.
        if own := [one for one in accounts if one.system == self._system != "brightspace"]:
            found = {n for one in own for n in self._keys.get(identifier(one.lms_id), ())}
            if self._system != "moodle":
                return found
            return {n for n in found if is_participant(accounts, self._people[n])}
        found = set()
        for label in (label for account in accounts for label in _labels(account)):
            found |= self._aliases.get(identifier(label), set())
            found |= self._names.get(name_key(label), set())
        return found


def is_participant(accounts: Sequence[Student], row: Person) -> bool:
    """Moodle numbers its teams as well as its participants, so the name must fit the row too."""
    names = [row.name, row.title]
    if row.group:
        return any(name_key(one.name) in map(name_key, names) for one in accounts)
    return not row.name or any(share_a_word(one.name, name) for one in accounts for name in names)


def _labels(account: Student) -> list[str]:
    if account.system == "brightspace":
        # Some sites write "username - Name".
        return account.name.split(" - ")
    return [account.name, *[account.lms_id] * (account.system == "blackboard")]
