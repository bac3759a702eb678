"""A gradient compared with finite differences, weight by weight."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.spatial.distance import canberra

from gradcheck.demos import network
from gradcheck.demos.differences import library_gradient, powers_of_ten
from gradcheck.demos.kit.answers import Function
from gradcheck.demos.kit.controls import Menu, Slider, decades, number
from gradcheck.demos.kit.demo import Demo
from gradcheck.demos.kit.scene import Cells, Lines, Panel, Scene, Text, boxes
from gradcheck.errors import UserError

SIZES = (3, 4, 3, 2)
EXAMPLES = 7
TOLERANCE = 1e-5
_LOWEST = -8


def _right(Thetas: network.Weights, X: np.ndarray, Y: np.ndarray, lam: float) -> list[np.ndarray]:
    return network.cost_and_gradient(Thetas, X, Y, lam)[1]


def _first_layer_off(Thetas: network.Weights, X: np.ndarray, Y: np.ndarray, lam: float) -> list:
    first, *rest = _right(Thetas, X, Y, lam)
    return [first + 0.05 * _right(Thetas, X, Y, 0)[0], *rest]


PLANTED = {
    "penalty not divided by m": lambda Thetas, X, Y, lam: _right(Thetas, X, Y, lam * len(X)),
    "first layer's δ is 5% too large": _first_layer_off,
    "last example left out": lambda Thetas, X, Y, lam: _right(Thetas, X[:-1], Y[:-1], lam),
    "correct": _right,
}


class GradientHeatmap(Demo):
    title = "Where is the gradient wrong?"
    hint = "Each cell is one weight. A relative error of 1e−8 is good, and 0.01 is a bug."

    def __init__(self, numerical_gradient: Any, gradients: Any) -> None:
        gradients = PLANTED if gradients is None else gradients
        if not isinstance(gradients, Mapping) or not gradients:
            raise UserError("gradients must be a dict from a label to a function, and not empty.")
        self.numerical = Function("numerical_gradient", numerical_gradient, library_gradient)
        self.gradients = {
            label: Function(f"gradient “{label}”", given, _right)
            for label, given in gradients.items()
        }
        self.choice = Menu("Gradient", list(gradients), next(iter(gradients)))
        self.lam = Slider("λ", [0, *decades(-2, 3)], 1)
        self.eps = Slider("ε", [float(f"1e{power}") for power in range(-12, 1)], 1e-5)
        self.controls = [[self.choice, self.lam, self.eps]]
        rng = np.random.default_rng(3)
        self.Thetas = [rng.normal(size=shape) for shape in network.shapes(SIZES)]
        self.X = rng.normal(size=(EXAMPLES, SIZES[0]))
        self.Y = rng.multinomial(1, (0.5, 0.5), EXAMPLES).astype(float)
        self.measured = lru_cache(maxsize=None)(self._measure)

    def _measure(self, lam: float, eps: float) -> list[np.ndarray]:
        record = network.layout(SIZES)
        theta = network.flat(self.Thetas, record)

        def cost(theta: np.ndarray) -> float:
            return network.cost_and_gradient(network.matrices(theta, record), self.X, self.Y, lam)[
                0
            ]

        return network.matrices(self.numerical(cost, theta, eps, returns=theta.shape), record)

    def draw(self, scene: Scene) -> None:
        shapes = network.shapes(SIZES)
        for name, (rows, columns) in zip(("Θ¹", "Θ²", "Θ³"), shapes, strict=True):
            panel = Panel(name, (0, columns), (rows, 0), "from unit", "to unit", left=40)
            panel.size = (58 * columns, 58 * rows)
            panel.xticks = [(column + 0.5, str(column or "bias")) for column in range(columns)]
            panel.yticks = [(row + 0.5, str(row + 1)) for row in range(rows)]
            scene.add(panel)
        key = Panel("", (0, 1), (_LOWEST, 0), "", "relative error", (18, 232), [], left=62)
        key.yticks = powers_of_ten(range(_LOWEST, 1, 2))
        key.add(Cells(_shade(np.arange(_LOWEST, 0)[:, None] + 0.5), y=_LOWEST, colour="second"))
        key.marks[0].label = "larger error"
        scene.add(key)

        lam = self.lam.value
        measured = self.measured(lam, self.eps.value)
        claimed = self.gradients[self.choice.value](
            self.Thetas, self.X, self.Y, lam, returns=shapes
        )
        each = np.vectorize(lambda a, b: canberra([a], [b]), otypes=[float])
        errors = [each(*pair) for pair in zip(claimed, measured, strict=True)]
        for panel, error in zip(scene.panels, errors, strict=False):
            y, x = np.indices(error.shape).reshape(2, -1)
            panel.add(
                Cells(_shade(np.log10(error.clip(1e-16))), colour="second"),
                Lines(boxes(x, x + 1, y, y + 1), 2, colour="paper"),
            )
            for (row, column), value in np.ndenumerate(error):
                text = number(value, ".2f" if value >= 0.01 else ".0e")
                panel.add(Text(column + 0.5, row + 0.5, text, size=14))
        every = np.concatenate(errors, axis=None)
        suspects = (every > TOLERANCE).sum()
        scene.readouts = {
            "Largest relative error": number(every.max(), ".1e"),
            "Median": number(np.median(every), ".1e"),
            "Weights above 10⁻⁵": f"{suspects} of {len(every)}",
        }
        if not 1e-6 <= self.eps.value <= 1e-3:
            scene.message = "With ε this far from 10⁻⁵, the finite differences may be at fault."
        elif suspects:
            scene.message = "The gradient disagrees. Which layers and columns? Does λ change that?"
        else:
            scene.message = "The gradient agrees at this λ. A bug may still show at another."


def _shade(powers: np.ndarray) -> np.ndarray:
    return 0.65 * (1 - powers / _LOWEST).clip(0) ** 1.5
