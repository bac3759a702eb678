"""Works out which accounts are one person. It joins them on evidence, and never on a name alone."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from autograder.collect import Student
from autograder.collect.spelling import identifier, name_key, share_a_word, squashed_names


@dataclass(eq=False)
class Person:
    """`id` is that of their first account, so that it lasts, and `name` that of their latest."""

    accounts: list[Student]
    name: str
    aliases: list[str]
    lessons: set[str]

    @property
    def id(self) -> str:
        return self.accounts[0].id

    def __str__(self) -> str:
        return self.name if self.name == self.id else f"{self.name} ({self.id})"


class People:
    """`links` are the instructor's word on pairs of accounts, which outranks all else."""

    def __init__(
        self,
        sightings: list[Student],
        aliases: Mapping[str, list[str]],
        links: Mapping[frozenset[str], bool],
        lessons: Mapping[str, set[str]],
        teams: Collection[str],
    ) -> None:
        self._aliases, self._lessons, self._teams = aliases, lessons, teams
        self._sightings, accounts = sightings, _current(sightings)
        self._apart = [pair for pair, same in links.items() if not same]
        groups = {account.id: {account.id} for account in accounts}
        stated = [tuple(pair) for pair, same in links.items() if same]
        for one, other in [*stated, *self._evident_pairs(accounts)]:
            joined = groups[one] | groups[other]
            if not any(pair <= joined for pair in self._apart):
                groups.update(dict.fromkeys(joined, joined))
        members = defaultdict(list)
        for account in accounts:
            members[min(groups[account.id])].append(account)
        self.everyone = [self._person(own) for own in members.values()]
        self.of = {account.id: person for person in self.everyone for account in person.accounts}

    def find(self, who: str) -> list[Person]:
        """Everyone who goes by this id, number or address, or else by this name."""
        return self.identified_by(who) or self.named(who)

    def identified_by(self, who: str) -> list[Person]:
        return [self.of[who]] if who in self.of else self._by_identifier.get(identifier(who), [])

    def named(self, who: str) -> list[Person]:
        keys = (name_key(who), *squashed_names(who))
        return list(dict.fromkeys(one for key in keys for one in self._by_name.get(key, ())))

    def doubts(self) -> list[list[Person]]:
        """Groups who may be one person, though nothing shows it."""
        groups = [*self._by_name.values(), *self._by_number.values()]
        doubtful = (
            group
            for group in groups
            if len(group) > 1 and not any(self._differ(*pair) for pair in combinations(group, 2))
        )
        return [list(group) for group in dict.fromkeys(map(tuple, doubtful))]

    def label(self, person: Person, lesson: str) -> str:
        """The name, with the id wherever it could be taken for somebody else's."""
        others = (one for one in self._by_name.get(name_key(person.name), ()) if one is not person)
        is_unclear = any(lesson in one.lessons or self._differ(person, one) for one in others)
        return f"{person.name} ({person.id})" if is_unclear else person.name

    def _person(self, accounts: list[Student]) -> Person:
        active = [account for account in accounts if account.id in self._lessons] or accounts
        return Person(
            accounts,
            active[-1].name,
            [alias for account in accounts for alias in self._aliases.get(account.id, ())],
            {lesson for account in accounts for lesson in self._lessons.get(account.id, ())},
        )

    def _evident_pairs(self, accounts: list[Student]) -> Iterator[tuple[str, str]]:
        by_number, by_alias = defaultdict(list), defaultdict(list)
        for account in accounts:
            if account.lms_id and account.name != "anon":
                by_number[account.system, account.lms_id].append(account)
            for alias in self._aliases.get(account.id, ()):
                by_alias[identifier(alias)].append(account.id)
        for first, *others in by_alias.values():
            yield from ((first, other) for other in others)
        for same in by_number.values():
            yield from ((a.id, b.id) for a, b in combinations(same, 2) if self._is_renamed(a, b))

    def _is_renamed(self, one: Student, other: Student) -> bool:
        """Only Canvas's number is known to be a person's. Moodle's may be a team's, by chance."""
        if self._lessons.get(one.id, set()) & self._lessons.get(other.id, set()):
            return one.system != "brightspace" or share_a_word(one.name, other.name)
        if (one.id in self._teams) != (other.id in self._teams):
            return False
        return one.system == "canvas" or share_a_word(one.name, other.name)

    def _differ(self, one: Person, other: Person) -> bool:
        """Whether they are known to be two."""
        ids = {account.id for account in (*one.accounts, *other.accounts)}
        systems = [{account.system for account in person.accounts} for person in (one, other)]
        is_team = [any(a.id in self._teams for a in person.accounts) for person in (one, other)]
        numbers = [{account.lms_id for account in person.accounts} for person in (one, other)]
        return (
            any(pair <= ids for pair in self._apart)
            or bool(one.aliases and other.aliases)
            or is_team[0] != is_team[1]
            or bool(systems[0] & systems[1] - {"moodle"} and numbers[0].isdisjoint(numbers[1]))
            or systems[0] == systems[1] == {"folder"}
            or (one.lessons == other.lessons and systems[0] == systems[1])
        )

    @cached_property
    def _by_identifier(self) -> dict[str, list[Person]]:
        def keys(person: Person) -> Iterable[str]:
            own = [key for account in person.accounts for key in (account.id, account.lms_id)]
            mailboxes = (alias.partition("@")[0] for alias in person.aliases)
            return map(identifier, filter(None, [*own, *person.aliases, *mailboxes]))

        return self._index(keys)

    @cached_property
    def _by_name(self) -> dict[str, list[Person]]:
        names = defaultdict(list)
        for account in self._sightings:
            names[self.of[account.id]].append(name_key(account.name))
        return self._index(names.__getitem__)

    @cached_property
    def _by_number(self) -> dict[str, list[Person]]:
        return self._index(lambda p: (f"{a.system} {a.lms_id}" for a in p.accounts if a.lms_id))

    def _index(self, keys: Callable[[Person], Iterable[str]]) -> dict[str, list[Person]]:
        index = defaultdict(list)
        for person in self.everyone:
            for key in set(keys(person)):
                index[key].append(person)
        return dict(index)


def _current(sightings: list[Student]) -> list[Student]:
    """What an LMS says of an account outranks a folder's name, and a full name a bare username."""
    accounts: dict[str, Student] = {}
    for one in sightings:
        if one.id not in accounts or (one.system != "folder" and one.name != one.lms_id):
            accounts[one.id] = one
    return list(accounts.values())
