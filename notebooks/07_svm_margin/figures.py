"""The figures of lesson 7."""

from collections.abc import Callable, Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from gradcheck import plots
from gradcheck.data import Table

Line = tuple[np.ndarray, float]
Points = tuple[np.ndarray, np.ndarray]

_LINE_COLOURS = (plots.COLOURS[2], "black", plots.COLOURS[3])
_RING = {"s": 170, "facecolors": "none", "edgecolors": "black", "zorder": 4}


def thin_clouds() -> Points:
    """Two long, parallel clouds of 20 points each, staggered along their length."""
    rng = np.random.RandomState(0)
    y = np.repeat([-1, 1], 20)
    along = rng.uniform(-1.8, 1.8, 40) + 0.8 * y
    across = rng.uniform(-0.15, 0.15, 40) + 0.45 * y
    return np.column_stack([along, 0.5 * along + across]), y


def _scatter(ax: Axes, X: np.ndarray, y: np.ndarray, names: Table | None = None) -> None:
    plots.scatter_classes(ax, X, y, names.class_names if names else ["y = −1", "y = +1"])
    across, up = names.feature_names if names else ["first feature", "second feature"]
    ax.set(xlabel=across, ylabel=up, aspect=1)
    ax.set(xlim=(X[:, 0].min() - 0.8, X[:, 0].max() + 0.8))
    ax.set(ylim=(X[:, 1].min() - 0.8, X[:, 1].max() + 0.8))


def _legend_beside(ax: Axes) -> None:
    ax.legend(fontsize=9, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def boundaries(
    X: np.ndarray,
    y: np.ndarray,
    lines: Mapping[str, Line] | None = None,
    names: Table | None = None,
    new_point: tuple[float, float] | None = None,
) -> None:
    """Two classes, with up to three named lines and an unlabelled point."""
    _, ax = plots.figure(size=(6, 4.2))
    _scatter(ax, X, y, names)
    styles = zip((lines or {}).items(), _LINE_COLOURS, ("--", "-", ":"), strict=False)
    for (name, line), colour, dashes in styles:
        plots.separating_line(ax, *line, label=f"line {name}", color=colour, linestyle=dashes)
    if new_point:
        ax.scatter(*new_point, marker="*", s=160, color=plots.COLOURS[4], label="a new point")
    _legend_beside(ax)
    plt.show()


def centroid_lines(
    centroid_line: Callable[..., Line], penguins: Points, clouds: Points, names: Table
) -> None:
    """The student's centroid line on both sets, with the examples that it gets wrong ringed."""
    lines = [centroid_line(*points) for points in (penguins, clouds)]
    _, axes = plots.figure(2, size=(10, 4.4))
    panels = zip(axes, (penguins, clouds), lines, (names, None), strict=True)
    for ax, (X, y), (beta, b), labels in panels:
        _scatter(ax, X, y, labels)
        plots.separating_line(ax, beta, b, label="centroid line")
        wrong = np.sign(X @ beta + b) != y
        if wrong.any():
            ax.scatter(*X[wrong].T, label="misclassified", **_RING)
        title = "Penguins" if labels else "Thin clouds"
        ax.set_title(f"{title}: {wrong.sum()} of {len(y)} wrong", fontsize=11)
        ax.legend(fontsize=8, loc="lower right" if labels else "center left")
    plt.show()


def walk_to_the_line() -> None:
    """A point, the nearest point to it on a line, and the direction of β."""
    _, ax = plots.figure(size=(5, 4))
    ax.set(xlim=(0, 6), ylim=(0, 5), aspect=1, xlabel="first feature", ylabel="second feature")
    plots.separating_line(ax, [3, 4], -14)
    ax.plot([2, 3.5], [2, 4], "o--", color=plots.COLOURS[0])
    ax.plot([2.15, 2.35, 2.2], [2.2, 2.05, 1.85], color="grey", linewidth=0.8)
    arrow = {"arrowstyle": "-|>", "color": plots.COLOURS[1], "lw": 2, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", (4.2, 1.6), (3.6, 0.8), arrowprops=arrow)
    ax.text(4.25, 1.6, r"$\beta\,/\,\Vert\beta\Vert$", color=plots.COLOURS[1], fontsize=12)
    for place, name in [((3.65, 4.05), "$x$"), ((1.7, 1.7), "$p$"), ((2.5, 3.1), "$t$")]:
        ax.text(*place, name, color=plots.COLOURS[0], fontsize=13)
    ax.text(0.3, 0.4, "negative scores")
    ax.text(4.0, 3.0, "positive scores")
    plt.show()


def bands(X: np.ndarray, y: np.ndarray, lines: Mapping[str, Line]) -> None:
    """One panel for each line, with its band between the scores −1 and +1."""
    _, axes = plots.figure(len(lines), size=(10.5, 3.2))
    for ax, (name, (beta, b)), colour in zip(axes, lines.items(), _LINE_COLOURS, strict=True):
        _scatter(ax, X, y)
        plots.separating_line(ax, beta, b, band=True, color=colour)
        ax.set_title(rf"Line {name}: $\Vert\beta\Vert$ = {np.hypot(*beta):.3f}", fontsize=11)
        ax.get_legend().remove()
    _legend_beside(axes[-1])
    plt.show()


def widest_band(
    X: np.ndarray, y: np.ndarray, line: Line, touching: np.ndarray, names: Table
) -> None:
    """The optimal line and its band, with the examples that touch the band ringed."""
    _, ax = plots.figure(size=(6.8, 4.8))
    _scatter(ax, X, y, names)
    plots.separating_line(ax, *line, band=True, label="optimal line")
    ax.scatter(*X[touching].T, label="touches the band", **_RING)
    _legend_beside(ax)
    plt.show()
