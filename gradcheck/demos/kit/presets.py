"""Starting sets of points, inside x₁ = ±4 and x₂ = ±3, with labels 0 and 1."""

from collections.abc import Callable

import numpy as np
from sklearn.datasets import make_circles, make_moons

from gradcheck.data import Table, penguin_pair


def table(X: np.ndarray, y: np.ndarray) -> Table:
    # From left to right, which is the order in which the keyboard visits them.
    order = np.argsort(X[:, 0])
    return Table(X[order].clip((-3.8, -2.8), (3.8, 2.8)), y[order], ["x₁", "x₂"], [])


def clouds(centres: list, spread: object, n: int, seed: int = 0) -> Table:
    """Normal clouds about the centres, which belong to each class in turn."""
    which = np.arange(n) % len(centres)
    noise = np.random.default_rng(seed).normal(size=(n, 2))
    spreads = np.broadcast_to(np.array(spread), (len(centres), 2))
    return table(np.array(centres)[which] + noise * spreads[which], which % 2)


def apart(n: int = 24) -> Table:
    """Two discs of points with a clear gap between them, however many there are."""
    rng = np.random.default_rng(11)
    y = np.arange(n) % 2
    disc = np.sqrt(rng.uniform(size=n)) * np.exp(2j * np.pi * rng.uniform(size=n))
    z = 1.55 * disc + np.where(y, 1, -1) * (1.9 + 1j)
    return table(np.column_stack([z.real, z.imag]), y)


def slanted(n: int = 30) -> Table:
    """Two long, parallel clouds, which the line between their centroids cuts through."""
    rng = np.random.default_rng(2)
    y = np.arange(n) % 2
    side = np.where(y, 1, -1)
    along = np.linspace(-2.2, 2.2, n) + 0.9 * side + rng.uniform(-0.2, 0.2, n)
    z = (along + 1j * side * rng.uniform(0.45, 1.35, n)) * np.exp(-0.45j)
    return table(np.column_stack([z.real, z.imag]), y)


def moons(n: int = 60) -> Table:
    X, y = make_moons(n, noise=0.13, random_state=1)
    return table((X - (0.5, 0.25)) * (2, 2.4), y)


def circles(n: int = 60) -> Table:
    X, y = make_circles(n, noise=0.09, factor=0.4, random_state=1)
    return table(X * 2.3, y)


def penguins(n: int = 50) -> Table:
    pair = penguin_pair()
    rows = np.random.default_rng(0).choice(len(pair.y), n, replace=False)
    sample = table(pair.X[rows], (pair.y[rows] > 0).astype(int))
    return Table(sample.X, sample.y, pair.feature_names, pair.class_names)


PRESETS: dict[str, Callable[..., Table]] = {
    "apart": apart,
    "slanted": slanted,
    "blobs": lambda n=60: clouds([(-1.3, -0.7), (1.3, 0.7)], 0.9, n),
    "tight and wide": lambda n=50: clouds([(-1.3, -0.5), (1.2, 0.4)], [(0.5, 0.5), (1.2, 1.1)], n),
    "XOR": lambda n=60: clouds([(-1.7, -1.4), (-1.7, 1.4), (1.7, 1.4), (1.7, -1.4)], 0.55, n),
    "moons": moons,
    "circles": circles,
    "penguins": penguins,
}
