"""The figures of lesson 6."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np

from gradcheck import plots

MOST_MISREAD = 10


def bowl_paths(paths: Mapping[float, Sequence[float]]) -> None:
    """Draw the points that each rate visits on the bowl J = θ²."""
    _, axes = plots.figure(len(paths), size=(9, 3.2), sharey=True)
    grid = np.linspace(-7.5, 7.5, 100)
    for ax, (rate, path) in zip(axes, paths.items(), strict=True):
        ax.plot(grid, grid**2, color="grey", linewidth=1)
        ax.plot(path, np.square(path), "o-", markersize=4, label="six steps")
        ax.plot(path[0], path[0] ** 2, "s", color=plots.COLOURS[1], label="start")
        ax.set(xlabel="θ", title=f"rate {rate}")
    axes[0].set_ylabel("cost J")
    axes[0].legend(loc="upper center")
    plt.show()


def costs(histories: Mapping[str, Sequence[float]], title: str) -> None:
    """Compare how the cost falls in two runs."""
    _, ax = plots.figure(size=(6.5, 3.6))
    for (name, history), style in zip(histories.items(), ("--", "-"), strict=True):
        ax.plot(np.arange(len(history)) + 1, history, style, label=name)
    ax.set(xlabel="evaluations of the cost and gradient", ylabel="cost J", title=title)
    ax.set_ylim(bottom=0)
    ax.legend()
    plt.show()


def hidden_weights(Theta: np.ndarray) -> None:
    """Show the first matrix, with one row for each hidden unit."""
    fig, ax = plots.figure(size=(5.5, 3.8))
    (units, columns), top = Theta.shape, np.abs(Theta).max() or 1
    extent = (-0.5, columns - 0.5, units + 0.5, 0.5)
    image = ax.imshow(Theta, cmap="RdBu_r", vmin=-top, vmax=top, extent=extent)
    ax.hlines(np.arange(1, units) + 0.5, *extent[:2], color="white", linewidth=1.5)
    ax.set(xticks=range(0, columns, 3), yticks=range(1, units + 1, 3))
    ax.set(xlabel="feature (0 is the bias)", ylabel="hidden unit")
    ax.set_title(r"$\Theta^{(1)}$ after training")
    fig.colorbar(image, label="weight")
    plt.show()


def validation_curve(lambdas: Sequence[float], accuracies: Sequence[float], best: float) -> None:
    """Plot validation accuracy against λ, and mark the choice."""
    _, ax = plots.figure(size=(6, 3.4))
    ax.semilogx(lambdas, 100 * np.array(accuracies), "o-")
    ax.axvline(best, color=plots.COLOURS[1], linestyle="--", label=f"your choice, λ = {best}")
    ax.set(xlabel="λ", ylabel="validation accuracy (%)", title="Too little penalty, and too much")
    ax.legend(loc="lower left")
    plt.show()


def confusion(y_true: np.ndarray, y_pred: np.ndarray, names: Sequence[str]) -> None:
    """Count the held-out examples by true and predicted class."""
    _, ax = plots.figure(size=(4, 3.6))
    plots.confusion_matrix(ax, y_true, y_pred, names)
    plt.show()


def before_and_after(images: np.ndarray, tidied: np.ndarray) -> None:
    """Show 28 by 28 digits above their 14 by 14 versions."""
    enlarged = tidied.reshape(-1, 14, 14).repeat(2, axis=1).repeat(2, axis=2)
    fig = plots.image_grid(np.concatenate([images.reshape(enlarged.shape), enlarged]))
    fig.axes[0].set_ylabel("original")
    fig.axes[len(images)].set_ylabel("tidied")
    plt.show()


def misread(images: np.ndarray, y_true: np.ndarray, y_pred: np.ndarray) -> None:
    """Show the first few digits that were classified wrongly."""
    wrong = np.flatnonzero(y_true != y_pred)[:MOST_MISREAD]
    plots.image_grid(images[wrong], [f"{y_true[i]} read as {y_pred[i]}" for i in wrong])
    plt.show()
