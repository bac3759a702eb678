"""The figures of lesson 4."""

from collections.abc import Callable, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from gradcheck import plots

BLUE, RED, GREEN = plots.COLOURS[:3]

Place = tuple[float, float]
Function = Callable[..., np.ndarray]


def _canvas(size: tuple[float, float], xlim: Place, ylim: Place) -> Axes:
    _, ax = plots.figure(size=size)
    ax.set(xlim=xlim, ylim=ylim)
    ax.set_axis_off()
    return ax


def _box(ax: Axes, place: Place, text: str, colour: str) -> None:
    box = {"boxstyle": "round,pad=0.45", "fc": "white", "ec": colour, "lw": 1.5}
    ax.text(*place, text, ha="center", va="center", fontsize=11, bbox=box)


def _arrow(ax: Axes, start: Place, end: Place, colour: str, text: str = "") -> None:
    """An arrow between two boxes, which stops short of both."""
    style = {"arrowstyle": "-|>", "color": colour, "lw": 1.5, "shrinkA": 40, "shrinkB": 40}
    ax.annotate("", end, start, arrowprops=style)
    x, y = np.mean([start, end], axis=0)
    ax.text(x, y + 0.08, text, ha="center", va="bottom", color=colour, fontsize=10)


def chain() -> None:
    """The toy computation: its values above, and the slopes to be found below."""
    ax = _canvas((8.5, 3.9), (-0.4, 3.4), (-0.8, 3.1))
    values = ["$w = 0.5$", "$b = 1$", "$z = 2.5$", "$a = 6.25$", r"$\ell = 2$"]
    known = {"w": "?", "b": "?", "z": "?", "a": "2", r"\ell": "1"}
    slopes = [rf"$\partial\ell/\partial {name}$ = {value}" for name, value in known.items()]
    for y, texts, colour, title in [
        (2.2, values, BLUE, "Forwards: the values, with $x = 3$"),
        (0.0, slopes, RED, "Backwards: the slopes"),
    ]:
        places = [(0, y + 0.45), (0, y - 0.45), (1, y), (2, y), (3, y)]
        for place, text in zip(places, texts, strict=True):
            _box(ax, place, text, colour)
        for edge in [(0, 2), (1, 2), (2, 3), (3, 4)]:
            start, end = edge if texts is values else edge[::-1]
            _arrow(ax, places[start], places[end], colour)
        ax.text(2, y + 0.55, title, ha="center", color=colour, fontsize=11)
    plt.show()


def slope(sigmoid: Function, sigmoid_gradient: Function) -> None:
    """The student's slope, against the measured slope of the curve."""
    z = np.linspace(-7, 7, 281)
    claimed, measured = sigmoid_gradient(z), np.gradient(sigmoid(z), z)
    _, ax = plots.figure(size=(7, 3.5))
    ax.plot(z, claimed, color=BLUE, lw=2, label="your sigmoid_gradient")
    ax.plot(z[::10], measured[::10], "o", color="black", ms=4, label="measured on the curve")
    ax.set(title="A formula must match the measurement", xlabel="$z$", ylabel="slope of $g$")
    ax.legend(loc="upper left", fontsize=9)
    plt.show()


def output_errors(sigmoid: Function, output_delta: Function) -> None:
    """An output's δ when its target is 1, beside what a squared error would give."""
    z = np.linspace(-7, 7, 281)
    a = sigmoid(z)
    errors = output_delta(a[:, None], np.ones((len(z), 1)))
    _, ax = plots.figure(size=(7, 3.5))
    ax.plot(z, errors, color=BLUE, lw=2, label="cross-entropy: your output_delta")
    ax.plot(z, np.gradient((1 - a) ** 2 / 2, z), "--", color=RED, label="half the squared error")
    ax.set(
        title="A badly wrong output keeps a strong error",
        xlabel="$z$, for a target of 1 (very wrong on the left, correct on the right)",
        ylabel=r"$\delta = \partial\ell/\partial z$",
    )
    ax.legend(loc="lower right", fontsize=9)
    plt.show()


def two_paths() -> None:
    """The edges by which one hidden unit reaches the loss."""
    _, ax = plots.figure(size=(6.5, 4))
    plots.network(ax, [2, 3, 2], highlight=[(2, 1, 2), (2, 2, 2)])
    ax.set_title("One hidden unit reaches the loss by two paths")
    plt.show()


def both_passes() -> None:
    """Which list entries meet at each weight matrix of a four-layer network."""
    ax = _canvas((9, 3.3), (-0.35, 3.35), (-0.35, 2.5))
    for n, role in enumerate(["input", "hidden", "hidden", "output"]):
        ax.text(n, 2.35, f"layer {n + 1}: {role}", ha="center")
        _box(ax, (n, 1.85), f"Zs[{n}]\nAs[{n}]" if n else "As[0]", BLUE)
    for n in range(3):
        _arrow(ax, (n, 1.85), (n + 1, 1.85), BLUE, f"Thetas[{n}]")
        _box(ax, (n + 1, 0), rf"$\delta^{{({n + 2})}}$", RED)
        _box(ax, (n + 0.5, 0.9), f"Deltas[{n}]", GREEN)
        for source in [(n + 0.1, 1.55), (n + 0.92, 0.2)]:
            style = {"arrowstyle": "-|>", "color": GREEN, "shrinkB": 24}
            ax.annotate("", (n + 0.5, 0.9), source, arrowprops=style)
        if n:
            _arrow(ax, (n + 1, 0), (n, 0), RED, f"Thetas[{n}]")
    _arrow(ax, (3, 2.0), (3, -0.3), RED)
    ax.text(3.04, 0.85, "compare\nwith Y", color=RED, va="center")
    plt.show()


def learning(accuracies: Sequence[float]) -> None:
    """Held-out accuracy before training and after each pass."""
    _, ax = plots.figure(size=(6.5, 3.2))
    ax.plot(100 * np.array(accuracies), "o-", color=BLUE)
    ax.grid(alpha=0.3)
    ax.set(title="Learning with your gradient", xlabel="passes through the training digits")
    ax.set(ylabel="held-out accuracy (%)", ylim=(0, 100), xticks=range(len(accuracies)))
    plt.show()


def hidden_units(Theta: np.ndarray) -> None:
    """The twenty hidden units with the largest incoming weights, as images."""
    weights = Theta[:, 1:]
    strongest = np.argsort(-np.linalg.norm(weights, axis=1))[:20]
    plots.image_grid(weights[strongest]).suptitle("What twenty of the hidden units look for")
    plt.show()


def slopes_by_layer(gradients: Sequence[np.ndarray]) -> None:
    """The mean size of a slope in each weight matrix."""
    layers = range(1, len(gradients) + 1)
    _, ax = plots.figure(size=(6.5, 3.3))
    ax.semilogy(layers, [np.abs(D).mean() for D in gradients], "o-", color=BLUE)
    ax.set_xticks(layers, [rf"$\Theta^{{({layer})}}$" for layer in layers])
    ax.grid(alpha=0.3)
    ax.set(title="Slopes fade on their way back", ylabel="mean absolute slope")
    ax.set_xlabel("weight matrix, from the input to the output")
    plt.show()
