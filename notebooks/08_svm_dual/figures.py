"""The figures of lesson 8."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from gradcheck import plots
from gradcheck.data import Table

Line = tuple[np.ndarray, float]


def price_of_a_constraint() -> None:
    """The worked example: the bill at three prices, and the lowest bill at every price."""
    _, (left, right) = plots.figure(2, size=(10, 3.9), sharey=True)
    betas, alphas = np.linspace(-0.2, 1.2, 200), np.linspace(0, 0.55, 200)
    left.axvspan(-0.2, 0.5, color="grey", alpha=0.12, linewidth=0)
    left.text(-0.17, -0.035, "breaks the constraint", fontsize=9)
    right.plot(alphas, alphas - 2 * alphas**2, color="black", label=r"$D(\alpha)$")
    right.axhline(1 / 8, color="grey", linestyle="--", label="true cost, 1/8")
    styles = zip((0.05, 0.25, 0.42), plots.COLOURS, plots.MARKERS, strict=False)
    for alpha, colour, marker in styles:
        lowest, style = alpha - 2 * alpha**2, {"color": colour, "marker": marker, "markersize": 8}
        left.plot(betas, betas**2 / 2 - alpha * (2 * betas - 1), color=colour)
        left.plot(2 * alpha, lowest, label=rf"$\alpha$ = {alpha}", **style)
        right.plot(alpha, lowest, **style)
    left.set(xlabel=r"$\beta$", ylabel="bill", xlim=(-0.2, 1.2), ylim=(-0.05, 0.3))
    left.set_title("The Lagrangian at three prices", fontsize=11)
    right.set(xlabel=r"price $\alpha$", ylabel="lowest bill")
    right.set_title("Its lowest point at each price", fontsize=11)
    left.legend(fontsize=9, loc="lower right")
    right.legend(fontsize=9)
    plt.show()


def _scatter(ax: Axes, X: np.ndarray, y: np.ndarray, names: Table) -> None:
    plots.scatter_classes(ax, X, y, names.class_names)
    ax.set(xlabel=names.feature_names[0], ylabel=names.feature_names[1], aspect=1)


def _ring(ax: Axes, X: np.ndarray, areas: np.ndarray | float, label: str | None = None) -> None:
    ax.scatter(*X.T, s=areas, facecolors="none", edgecolors="black", zorder=4, label=label)


def multipliers(alpha: np.ndarray, X: np.ndarray, y: np.ndarray, line: Line, names: Table) -> None:
    """Every example's multiplier, as a stem and as the area of a ring around the example."""
    alpha = np.asarray(alpha)
    _, (left, right) = plots.figure(2, size=(10, 4.4))
    left.vlines(np.arange(len(y)), 0, alpha, color="grey", linewidth=1)
    for k, name in enumerate(names.class_names):
        (rows,) = np.nonzero(y == 2 * k - 1)
        left.plot(rows, alpha[rows], plots.MARKERS[k], color=plots.COLOURS[k], ms=5, label=name)
    left.set(xlabel="penguin $i$", ylabel=r"price $\alpha_i$")
    left.set_title("One price for each penguin", fontsize=11)
    left.legend(fontsize=9)
    _scatter(right, X, y, names)
    plots.separating_line(right, *line, band=True)
    _ring(right, X, 130 * alpha.clip(0).round(3))
    right.get_legend().remove()
    right.set_title("A ring's area shows the price", fontsize=11)
    plt.show()


def refits(
    X: np.ndarray,
    y: np.ndarray,
    original: Line,
    fits: Sequence[tuple[np.ndarray, Line]],
    names: Table,
) -> None:
    """The line from all the examples beside each fit, which is (indices kept, line)."""
    _, axes = plots.figure(len(fits), size=(10, 4.6))
    for ax, (kept, line) in zip(axes, fits, strict=True):
        _scatter(ax, X, y, names)
        for points in ax.collections:
            points.set_alpha(0.45)
        _ring(ax, X[kept], 170, label="kept")
        broad = {"color": plots.COLOURS[2], "linewidth": 6, "alpha": 0.4}
        plots.separating_line(ax, *original, label=f"from all {len(y)}", **broad)
        plots.separating_line(ax, *line, label="refitted")
        ax.set_title(f"Refitted on {len(kept)} penguins", fontsize=11)
        ax.get_legend().remove()
    axes[-1].legend(fontsize=9, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    plt.show()
