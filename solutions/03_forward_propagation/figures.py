"""The figures of lesson 3."""

from collections.abc import Callable, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from gradcheck import plots

BLUE, RED = plots.COLOURS[:2]
CORNERS = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])

Gate = Callable[..., np.ndarray]


def pixels(example: np.ndarray) -> None:
    """A digit, beside the numbers in one patch of it."""
    image, side = example.reshape(28, 28), 8
    top, left = int(np.flatnonzero(image.any(axis=1))[0]), 14
    _, (whole, patch) = plots.figure(2, size=(8.5, 4.2))
    for ax, title in ((whole, "What you see"), (patch, "What the computer gets, inside the box")):
        ax.imshow(image, cmap="gray_r", vmin=0, vmax=1)
        ax.set(title=title, xlabel="pixel column", ylabel="pixel row")
    whole.add_patch(Rectangle((left - 0.5, top - 0.5), side, side, fill=False, ec=RED, lw=2))
    patch.set(xlim=(left - 0.5, left + side - 0.5), ylim=(top + side - 0.5, top - 0.5))
    for (row, column), ink in np.ndenumerate(image[top : top + side, left : left + side]):
        colour = "white" if ink > 0.5 else "black"
        patch.text(left + column, top + row, f"{ink:.1f}", ha="center", va="center", color=colour)
    plt.show()


def sigmoid_curve(sigmoid: Callable[[np.ndarray], ArrayLike]) -> None:
    """The student's sigmoid, from off to on."""
    z = np.linspace(-10, 10, 201)
    values = sigmoid(z)
    _, ax = plots.figure(size=(5.5, 3))
    ax.plot(z, values, lw=2)
    ax.grid(alpha=0.3)
    ax.set(title="Your sigmoid", xlabel="weighted sum $z$", ylabel="activation $g(z)$")
    ax.set(xticks=range(-10, 11, 5), yticks=[0, 0.5, 1])
    plt.show()


def one_gate(gate: Gate, weights: Sequence[float]) -> None:
    """The AND unit, and where it is on."""
    _, (diagram, plane) = plots.figure(2, size=(8.5, 3.8))
    plots.network(diagram, [2, 1], labels=False, weights=[[weights]])
    _name_units(diagram, ["+1", "$x_1$", "$x_2$", "AND"])
    _shade(plane, lambda x1, x2: gate(weights, x1, x2), CORNERS.all(axis=1))
    plane.set_title("One unit draws one line")
    plt.show()


def three_gates(gate: Gate, weights: ArrayLike) -> None:
    """The student's XNOR network, and where its output is on."""
    first, second, last = np.asarray(weights, dtype=float)
    _, (diagram, plane) = plots.figure(2, size=(10.5, 3.9), width_ratios=[3, 2])
    plots.network(diagram, [2, 2, 1], labels=False, weights=[[first, second], [last]])
    _name_units(diagram, ["+1", "$x_1$", "$x_2$", "+1", "both", "neither", "either"])
    equal = CORNERS[:, 0] == CORNERS[:, 1]
    _shade(plane, lambda x1, x2: gate(last, gate(first, x1, x2), gate(second, x1, x2)), equal)
    plane.set_title("Your three units")
    plt.show()


def _name_units(ax: Axes, names: Sequence[str]) -> None:
    """Write in the circles, which are drawn layer by layer from the top."""
    for circle, name in zip(ax.patches, names, strict=True):
        x, y = circle.get_patch_transform().transform((0, 0))
        ax.text(x, y, name, ha="center", va="center", fontsize=10, zorder=6)


def _shade(ax: Axes, output: Gate, wanted: ArrayLike) -> None:
    plots.decision_regions(ax, lambda X: output(*X.T) > 0.5, [(-0.3, -0.3), (1.3, 1.3)])
    plots.scatter_classes(ax, CORNERS, wanted, ["should be off", "should be on"])
    for points in ax.collections:
        points.set(sizes=[130])
    ax.legend(loc="center", fontsize=9)
    ax.set(xlabel="$x_1$", ylabel="$x_2$", xticks=[0, 1], yticks=[0, 1], aspect=1)


def layers() -> None:
    """A network with one row of its first matrix picked out."""
    _, ax = plots.figure(size=(6.5, 5))
    plots.network(ax, [3, 5, 2], highlight=[(1, 2, j) for j in range(4)])
    ax.set_title("$L = 3$ layers, with $s_1 = 3$, $s_2 = 5$ and $s_3 = 2$")
    plt.show()


def one_vs_all() -> None:
    """Four output units, with what each should say about a car."""
    _, ax = plots.figure(size=(8.5, 4.2))
    plots.network(ax, [3, 4, 4, 4])
    edge = ax.get_xlim()[1]
    for k, name in enumerate(["pedestrian", "car", "motorcycle", "lorry"]):
        is_car = name == "car"
        weight = "bold" if is_car else "normal"
        ax.text(edge + 0.1, 1.5 - k, f"{is_car:d}   class {k}: {name}", va="center", weight=weight)
    ax.text(edge + 0.1, 2.2, "Target for a car", style="italic")
    ax.set_xlim(right=edge + 2.8)
    plt.show()


def misread(X: np.ndarray, y: np.ndarray, predicted: np.ndarray) -> None:
    """The first ten digits that were read wrongly."""
    wrong = np.flatnonzero(predicted != y)[:10]
    plots.image_grid(X[wrong], [f"{y[i]} read as {predicted[i]}" for i in wrong])
    plt.show()


def losses() -> None:
    """What one output is charged, for each of its two possible targets."""
    h = np.linspace(0.005, 0.995, 199)
    _, ax = plots.figure(size=(5.5, 3.3))
    ax.plot(h, -np.log(h), color=RED, lw=2, label=r"target 1: $-\log h$")
    ax.plot(h, -np.log(h[::-1]), "--", color=BLUE, lw=2, label=r"target 0: $-\log(1 - h)$")
    ax.set(title="Confident mistakes are expensive", xlabel="output $h$", ylabel="loss")
    ax.legend(loc="upper center")
    plt.show()


def confidence(factors: np.ndarray, accuracies: Sequence[float], costs: Sequence[float]) -> None:
    """Accuracy and cost as the output weights are scaled."""
    _, (left, right) = plots.figure(2, size=(8.5, 3.3))
    left.plot(factors, 100 * np.array(accuracies), "o-", color=BLUE)
    left.set(title="Accuracy sees no difference", ylabel="held-out accuracy (%)", ylim=(0, 100))
    right.plot(factors, costs, "o-", color=RED)
    right.set(title="The cost does", ylabel=r"held-out cost, with $\lambda = 0$", ylim=(0, None))
    for ax in (left, right):
        ax.set(xscale="log", xlabel="factor on the last matrix")
        ax.set_xticks([0.5, 1, 2], ["0.5", "1", "2"])
        ax.minorticks_off()
    plt.show()
