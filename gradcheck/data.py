"""The course's four data sets. Every call returns fresh arrays, so they are safe to change."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from gradcheck.errors import UserError
from gradcheck.paths import DATASETS

MAX_VOCABULARY = 50_000

# Repeats are bounded so that a long run of letters costs linear time.
_PLACEHOLDERS = {
    "httpaddr": re.compile(r"(?:https?://|ftp://|\bwww\.)[^\s<>\"]+", re.IGNORECASE),
    "emailaddr": re.compile(r"[\w.+=%-]{1,64}@[\w-]{1,63}(?:\.[\w-]+)+"),
    "phonenumber": re.compile(
        r"(?<!\d)(?:\+\d(?:[ ().-]{0,2}\d){7,14}"
        r"|(?:1[ .-]?)?\(?\d{3,4}[ ).-]{1,3}\d{3,4}[ .-]{1,3}\d{4})(?!\d)"
    ),
}
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_TOKEN = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?|[$!%]")
_LONGEST_WORD = 20


def redact(text: str) -> str:
    """Replace web addresses, email addresses and phone numbers with placeholder words."""
    for placeholder, pattern in _PLACEHOLDERS.items():
        text = pattern.sub(placeholder, text)
    return text


def tokenize(text: str) -> list[str]:
    """Split text into lower-case words and the signs $, ! and %, as the spam corpus was split.

    Addresses and numbers become `httpaddr`, `emailaddr`, `phonenumber` and `number`.
    """
    text = _NUMBER.sub(" number ", redact(text)).lower().replace("’", "'")
    return [token for token in _TOKEN.findall(text) if len(token) <= _LONGEST_WORD]


def presentable(word: str) -> bool:
    """Whether a word may be shown in a list of the corpus's most telling words."""
    word = word.lower()
    return word.isascii() and word.removesuffix("'s") not in _hidden_words()


@cache
def _hidden_words() -> frozenset[str]:
    lines = (DATASETS / "hidden_words.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


@dataclass(frozen=True)
class Email:
    """A held-out email to display. `label` is 0 for ham and 1 for spam."""

    text: str
    tokens: list[str] = field(repr=False)
    label: int


@dataclass(frozen=True, eq=False, repr=False)
class Spam:
    """Emails as lists of tokens, labelled 0 (ham) or 1 (spam), with a fifth held out."""

    y_train: np.ndarray
    y_test: np.ndarray
    class_names: list[str]
    examples: list[Email]
    # A token's id is its rank in _words, so the vocabulary of n words is the ids below n.
    _words: list[str]
    _train_ids: list[np.ndarray]
    _test_ids: list[np.ndarray]

    @cached_property
    def train_emails(self) -> list[list[str]]:
        return self._spell(self._train_ids)

    @cached_property
    def test_emails(self) -> list[list[str]]:
        return self._spell(self._test_ids)

    def vocabulary(self, n: int = 5000) -> list[str]:
        """The n words found in most training emails, commonest first; ties are alphabetical."""
        if not isinstance(n, int | np.integer) or not 1 <= n <= MAX_VOCABULARY:
            raise UserError(f"A vocabulary has from 1 to {MAX_VOCABULARY:,} words, not {n!r}.")
        return self._words[:n]

    def counts(self, n: int = 5000) -> tuple[np.ndarray, np.ndarray]:
        """(X_train, X_test): how often each word of `vocabulary(n)` occurs in each email.

        The arrays are dense int32: 23 kB a word, so over a gigabyte for the largest vocabulary.
        """
        n = len(self.vocabulary(n))
        return _count(self._train_ids, n), _count(self._test_ids, n)

    def _spell(self, emails: list[np.ndarray]) -> list[list[str]]:
        words = np.array(self._words, dtype=object)
        return [words[ids].tolist() for ids in emails]

    def __repr__(self) -> str:
        return f"Spam({len(self.y_train)} training emails, {len(self.y_test)} held out)"


def _count(emails: list[np.ndarray], n: int) -> np.ndarray:
    X = np.empty((len(emails), n), dtype=np.int32)
    for row, ids in zip(X, emails, strict=True):
        row[:] = np.bincount(ids[ids < n], minlength=n)
    return X


@dataclass(frozen=True, eq=False)
class Split:
    """Shuffled examples in rows, with a fifth of each class held out."""

    X_train: np.ndarray
    y_train: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray
    class_names: list[str]
    feature_names: list[str] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Table:
    """Examples in rows, with nothing held out."""

    X: np.ndarray
    y: np.ndarray
    feature_names: list[str]
    class_names: list[str]


def _read(name: str) -> dict[str, np.ndarray]:
    with np.load(DATASETS / f"{name}.npz") as arrays:
        return dict(arrays)


def _split(name: str, scale: float) -> Split:
    stored = _read(name)
    X, y, test = stored["X"], stored["y"].astype(int), stored["held_out"]
    classes, features = stored["class_names"].tolist(), stored["feature_names"].tolist()
    return Split(X[~test] / scale, y[~test], X[test] / scale, y[test], classes, features)


def spam() -> Spam:
    """The SpamAssassin public corpus: the subject and body of real emails, without duplicates."""
    stored = _read("spam")
    y, test = stored["y"].astype(int), stored["held_out"]
    emails = [stored["ids"][start:end] for start, end in pairwise(stored["offsets"].tolist())]
    shown = json.loads((DATASETS / "spam_examples.json").read_text(encoding="utf-8"))
    return Spam(
        y_train=y[~test],
        y_test=y[test],
        class_names=["ham", "spam"],
        examples=[Email(each["text"], tokenize(each["text"]), each["label"]) for each in shown],
        _words=stored["words"].tobytes().decode().split("\n"),
        _train_ids=[emails[i] for i in np.flatnonzero(~test)],
        _test_ids=[emails[i] for i in np.flatnonzero(test)],
    )


def digits() -> Split:
    """5,000 MNIST digits. A row is a 28 by 28 image, from 0 (paper) to 1 (ink)."""
    return _split("digits", scale=255.0)


def vehicles() -> Split:
    """846 silhouettes of four vehicles, each described by 18 unscaled shape measurements."""
    return _split("vehicles", scale=1.0)


def penguins() -> Table:
    """342 penguins of three species, each with four unscaled measurements."""
    stored = _read("penguins")
    features, classes = stored["feature_names"].tolist(), stored["class_names"].tolist()
    return Table(stored["X"], stored["y"].astype(int), features, classes)


def penguin_pair(
    first: str = "Adelie",
    second: str = "Gentoo",
    features: Sequence[str] = ("bill depth", "body mass"),
) -> Table:
    """Two species, labelled -1 (first) and +1 (second), on two standardised measurements."""
    table = penguins()
    measurements = [name.partition(" (")[0] for name in table.feature_names]
    negative, positive = _two_of(table.class_names, [first, second], "species")
    columns = _two_of(measurements, features, "features")
    rows = np.isin(table.y, [negative, positive])
    X = table.X[rows][:, columns]
    return Table(
        X=(X - X.mean(axis=0)) / X.std(axis=0),
        y=np.where(table.y[rows] == positive, 1, -1),
        feature_names=[f"{name} (standardised)" for name in features],
        class_names=[first, second],
    )


def _two_of(known: list[str], chosen: Sequence[str], kind: str) -> list[int]:
    if len(chosen) != 2 or len(set(chosen) & set(known)) != 2:
        raise UserError(f"Choose two different {kind} from {known}, not {chosen!r}.")
    return [known.index(name) for name in chosen]
