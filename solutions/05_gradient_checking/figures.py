"""The figures of lesson 5."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np

from gradcheck import plots

AGREES, BUG = 1e-7, 1e-4


def error_against_step(steps: np.ndarray, one_sided: np.ndarray, central: np.ndarray) -> None:
    """Plot the size of both differences' errors against ε, on logarithmic axes."""
    _, ax = plots.figure(size=(6.5, 4))
    ax.loglog(steps, np.abs(one_sided), "--", color=plots.COLOURS[1], label="one-sided")
    ax.loglog(steps, np.abs(central), color=plots.COLOURS[0], label="central (yours)")
    ax.text(0.1, 0.4, "rounding\ndominates", transform=ax.transAxes)
    ax.text(0.83, 0.12, "truncation\ndominates", transform=ax.transAxes)
    ax.set(
        xlabel="step ε", ylabel="error of the slope", title="A smaller step is not always better"
    )
    ax.legend(loc="upper center")
    plt.show()


def error_table(cases: Mapping[str, Sequence[float]]) -> None:
    """Show relative errors, with a row for each case and a column for each matrix."""
    errors = np.array(list(cases.values()), dtype=float)
    rows, columns = errors.shape
    _, ax = plots.figure(size=(1.8 + 1.5 * columns, 1.0 + 0.55 * rows))
    ax.imshow(np.log10(errors.clip(1e-16)), cmap="Oranges", vmin=-8, vmax=3, aspect="auto")
    for (row, column), error in np.ndenumerate(errors):
        verdict = "agrees" if error < AGREES else "look closer" if error <= BUG else "bug"
        ax.text(column, row, f"{error:.0e}\n{verdict}", ha="center", va="center")
    ax.set_xticks(range(columns), [rf"$\Theta^{{({n + 1})}}$" for n in range(columns)])
    ax.set_yticks(range(rows), list(cases))
    ax.set(xlabel="matrix, from input to output", ylabel="case", title="Relative error")
    ax.tick_params(length=0, labelsize=10)
    ax.spines[:].set_visible(False)
    plt.show()


def digits(images: np.ndarray, labels: np.ndarray) -> None:
    """Show digits under their labels."""
    plots.image_grid(images, labels.tolist())
    plt.show()
