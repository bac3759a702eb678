"""Compares names and ids as different systems, and spreadsheets, spell them."""

import functools
import re
import unicodedata


def fold(text: str) -> str:
    """For comparing: one letter case, one spelling of accents, single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def identifier(text: str) -> str:
    """Excel drops the leading zeros of a number, and other tools add `.0`."""
    text = fold(text)
    match = re.fullmatch(r"'?0*(\d+)(?:[.,]0+)?", text)
    return match[1] if match else text


@functools.lru_cache(maxsize=2**14)
def name_key(text: str) -> str:
    """`Lee, Ann`, `Ann Lee` and `ann_lee` are one name. Accents count."""
    return " ".join(sorted(_words(text)))


def squashed_names(text: str) -> list[str]:
    """What Canvas may call this person in a download: `leeann`."""
    words = _words(text)
    return ["".join(words[n:] + words[:n]) for n in range(len(words))]


def share_a_word(one: str, other: str) -> bool:
    return any(len(word) > 1 for word in set(_words(one)) & set(_words(other))) or (
        _words(one) == _words(other)
    )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,._-]+", re.sub(r"""['’"&<>`|:/\\]""", "", fold(text)))
