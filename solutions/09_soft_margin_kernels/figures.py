"""Figures for the lesson on soft margins and kernels."""

from collections.abc import Callable, Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from gradcheck import plots
from gradcheck.data import Table

Scorer = Callable[[np.ndarray], np.ndarray]

RING_NAMES = ("y = −1", "y = +1")


def _penguins(ax: Axes, table: Table) -> None:
    plots.scatter_classes(ax, table.X, table.y, table.class_names)
    ax.set(xlabel=table.feature_names[0], ylabel=table.feature_names[1])


def _rings(ax: Axes, X: np.ndarray, y: np.ndarray) -> None:
    plots.scatter_classes(ax, X, y, RING_NAMES)
    ax.set(xlabel="$u$", ylabel="$v$", xlim=(-3, 3), ylim=(-3, 3), aspect=1)


def overlap(table: Table) -> None:
    """Two species that a line almost separates."""
    _, ax = plots.figure()
    _penguins(ax, table)
    ax.set_title("The two species overlap")
    plt.show()


def hinge() -> None:
    """What a point pays, by where it lies."""
    _, ax = plots.figure(size=(6.5, 3.2))
    ax.plot([-2, 1, 3], [3, 0, 0], color="black", linewidth=2.5)
    zones = (
        (-2, 0, "misclassified", plots.COLOURS[1]),
        (0, 1, "right, but\ninside the\nband", plots.COLOURS[4]),
        (1, 3, "room to spare", plots.COLOURS[0]),
    )
    for left, right, name, colour in zones:
        ax.axvspan(left, right, color=colour, alpha=0.13, linewidth=0)
        ax.text((left + right) / 2, 3.2, name, ha="center", va="top")
    ax.set(xlabel="label times score, $y_i f(x_i)$", ylabel=r"slack $\xi_i$")
    ax.set(xlim=(-2, 3), ylim=(-0.15, 3.4), title="The hinge loss")
    plt.show()


def soft_margins(table: Table, lines: Mapping[float, tuple[np.ndarray, float]]) -> None:
    """The margin for each value of C; `lines` maps C to (beta, b)."""
    _, axes = plots.figure(len(lines), sharey=True)
    for ax, (C, (beta, b)) in zip(axes, lines.items(), strict=True):
        _penguins(ax, table)
        plots.separating_line(ax, beta, b, band=True)
        ax.set_title(f"C = {C}: margin M = {1 / np.linalg.norm(beta):.2f}")
        ax.label_outer()
    plt.show()


def lifted_rings(X: np.ndarray, y: np.ndarray) -> None:
    """Two rings, and the same points against their squared distance from the centre."""
    _, (flat, lifted) = plots.figure(2)
    cut = 1.9
    _rings(flat, X, y)
    angle = np.linspace(0, 2 * np.pi, 100)
    flat.plot(cut**0.5 * np.cos(angle), cut**0.5 * np.sin(angle), "k--", linewidth=1)
    flat.set_title("A circle here…")
    plots.scatter_classes(lifted, np.column_stack([X[:, 0], (X**2).sum(axis=1)]), y, RING_NAMES)
    lifted.axhline(cut, color="black", linestyle="--", linewidth=1)
    lifted.set(xlabel="$u$", ylabel="$u^2 + v^2$", title="…is a straight line here")
    plt.show()


def kernel_boundaries(
    machines: Mapping[float, Scorer],
    X: np.ndarray,
    y: np.ndarray,
    X_new: np.ndarray,
    y_new: np.ndarray,
) -> None:
    """The boundary for each value of γ; `machines` maps γ to a function that scores points."""
    ticks = np.linspace(-3, 3, 90)
    grid = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    _, axes = plots.figure(len(machines), size=(11, 4.2), sharey=True)
    for ax, (gamma, score) in zip(axes, machines.items(), strict=True):
        field = score(grid).reshape(len(ticks), -1)
        ax.contourf(ticks, ticks, field, [-1e9, 0, 1e9], colors=plots.COLOURS[:2], alpha=0.16)
        ax.contour(ticks, ticks, field, [0], colors="black", linewidths=1.2)
        _rings(ax, X, y)
        seen, new = np.mean(np.sign(score(X)) == y), np.mean(np.sign(score(X_new)) == y_new)
        ax.set_title(f"γ = {gamma}\ntraining {seen:.0%}, new points {new:.0%}")
        ax.label_outer()
    plt.show()


def spam_errors(predictions: Mapping[str, np.ndarray], y: np.ndarray) -> None:
    """Each classifier's two kinds of error; ham is -1 and spam is +1."""
    _, ax = plots.figure(size=(7, 3))
    rows = np.arange(len(predictions))
    for label, name, hatch in ((-1, "ham marked as spam", ""), (1, "spam let through", "//")):
        errors = [np.sum(predicted[y == label] != label) for predicted in predictions.values()]
        ax.bar_label(ax.barh(rows + 0.19 * label, errors, 0.36, label=name, hatch=hatch), padding=3)
    ax.set_yticks(rows, list(predictions))
    ax.invert_yaxis()
    ax.margins(x=0.1)
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel=f"errors among {len(y):,} held-out emails", ylabel="classifier")
    ax.legend(fontsize=9, loc="upper left", bbox_to_anchor=(1, 1))
    plt.show()
