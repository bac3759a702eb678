"""Short summaries of what an answer did, by which a known mistake is recognised.

A fingerprint holds no code and cannot be turned back into the values that it summarises.
"""

import functools
import re
from typing import Any

import numpy as np

from gradcheck.checks.plain import as_numbers, digest, leaves
from gradcheck.checks.trial import Trial

Fingerprint = list[Any]

# A typed number is compared on a grid this much finer than its tolerance.
_GRID = 4
_SAME = 1e-7


@functools.lru_cache(maxsize=16)
def fingerprint(trial: Trial) -> Fingerprint:
    """Return a label, which must match exactly, followed by sums, which must match closely."""
    seen = trial.observation
    if seen.raised:
        # The same slip gives the same text, whatever the student called their variables.
        return [digest((trial.fixture(), seen.raised.kind, re.sub(r"\s", "", seen.raised.text)))]
    if trial.kind == "number":
        return [trial.fixture(), *seal(seen.result, trial.atol)]
    whole = as_numbers(seen.result)
    layout: list[Any] = [trial.fixture(), seen.changed]
    blocks = [np.zeros(0)]
    for leaf in leaves(seen.result) if whole is None else [whole]:
        array = as_numbers(leaf)
        if array is None:
            layout.append(repr(leaf))
        else:
            layout += [str(array.shape), np.isnan(array), np.isinf(array)]
            blocks.append(np.where(np.isfinite(array), array, 0.0).ravel())
    return [digest(layout), *sums_of(np.concatenate(blocks))]


def sums_of(values: np.ndarray) -> list[float]:
    # arcsinh keeps one huge entry from drowning the others.
    values = np.arcsinh(values)
    weights = np.cos(np.outer([1.0, 2.3], np.arange(1, values.size + 1) ** 1.5))
    return [float(f"{total:.9g}") for total in (np.abs(values).sum(), *(weights @ values))]


def same_sums(own: list[float], known: list[float]) -> bool:
    return all(abs(a - b) <= _SAME * known[0] for a, b in zip(own, known, strict=True))


def matches(trials: list[Trial], own: list[Fingerprint], known: list[Fingerprint]) -> bool:
    """Whether a test's trials, with fingerprints `own`, did what a known answer did."""
    return len(own) == len(known) and all(map(_matches, trials, own, known))


def _matches(trial: Trial, own: Fingerprint, known: Fingerprint) -> bool:
    if own[0] != known[0] or len(own) != len(known):
        return False
    if trial.kind == "number" and not trial.observation.raised:
        return fits_seal(trial.observation.result, known[1:], trial.atol)
    return same_sums(own[1:], known[1:])


def seal(value: Any, tolerance: float) -> list[str]:
    """Hash each number in `value`, so that a by-hand answer can be checked but not read."""
    return [_hash_step(step) for step in _steps(value, tolerance)]


def fits_seal(value: Any, sealed: list[str], tolerance: float) -> bool:
    entries = entries_fitting(value, sealed, tolerance)
    return bool(entries) and all(entries)


def entries_fitting(value: Any, sealed: list[str], tolerance: float, slack: int = 1) -> list[bool]:
    """For each number in `value`, whether it is within `slack` tolerances of the sealed one."""
    steps = _steps(value, tolerance)
    if len(steps) != len(sealed):
        return []
    return [
        any(
            _hash_step(step + offset) == wanted
            for offset in range(-slack * _GRID, slack * _GRID + 1)
        )
        for step, wanted in zip(steps, sealed, strict=True)
    ]


def _steps(value: Any, tolerance: float) -> list[float]:
    array = as_numbers(value)
    return [] if array is None else np.round(array.ravel() * _GRID / tolerance).tolist()


def _hash_step(step: float) -> str:
    return digest(repr(step + 0.0))
