"""Figures for the first lesson."""

from collections.abc import Sequence

import numpy as np

from gradcheck import plots


def before_and_after(
    y: np.ndarray, raw: np.ndarray, scaled: np.ndarray, names: Sequence[str]
) -> None:
    """Which species are confused, with raw units and with standard deviations."""
    _, axes = plots.figure(2, size=(8.5, 3.6))
    titles = ("In millimetres and grams", "In standard deviations")
    for ax, guesses, title in zip(axes, (raw, scaled), titles, strict=True):
        plots.confusion_matrix(ax, y, guesses, names)
        ax.set(title=title, xlabel="predicted species", ylabel="true species")
