"""The course's logistic networks, computed by scikit-learn and drawn as circles and edges.

scikit-learn has no public way to get a perceptron's activations, cost or gradient at given
weights. Every use of its private names is in this file.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.neural_network._stochastic_optimizers import SGDOptimizer

from gradcheck.demos.kit.scene import Dots, Lines, Panel, Text

Weights = Sequence[np.ndarray]
Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]


def shapes(layer_sizes: Sequence[int]) -> list[tuple[int, int]]:
    return [(after, before + 1) for before, after in pairwise(layer_sizes)]


def layout(layer_sizes: Sequence[int]) -> np.dtype:
    """A record of all the weights, which can be viewed as matrices or as one flat vector."""
    return np.dtype([("", float, shape) for shape in shapes(layer_sizes)])


def flat(Thetas: Weights, record: np.dtype) -> np.ndarray:
    return np.array([tuple(Thetas)], record).view(float)


def matrices(theta: np.ndarray, record: np.dtype) -> list[np.ndarray]:
    return list(np.array(theta, dtype=float).view(record)[0])


class Perceptron(MLPClassifier):
    def load(self, Thetas: Weights, output: str = "logistic") -> "Perceptron":
        self.activation, self.out_activation_, self.n_layers_ = "logistic", output, len(Thetas) + 1
        self.coefs_ = [Theta[:, 1:].T for Theta in Thetas]
        self.intercepts_ = [Theta[:, 0] for Theta in Thetas]
        return self


def activations(Thetas: Weights, X: np.ndarray, output: str = "logistic") -> list[np.ndarray]:
    """Every layer's activations. With output="identity", the last is left as z."""
    return Perceptron().load(Thetas, output)._forward_pass([X, *Thetas])


def cost_and_gradient(
    Thetas: Weights, X: np.ndarray, Y: np.ndarray, lam: float
) -> tuple[float, list[np.ndarray]]:
    room = [[None] * len(Thetas) for _ in range(3)]
    model = Perceptron(alpha=lam).load(Thetas)
    cost, weights, biases = model._backprop(X, Y, None, [X, *Thetas], *room)
    return float(cost), [np.column_stack([b, W.T]) for b, W in zip(biases, weights, strict=True)]


def random_weights(layer_sizes: Sequence[int], rng: np.random.Generator) -> list[np.ndarray]:
    model = MLPClassifier()
    model._random_state = rng
    layers = (model._init_coef(*sizes, float) for sizes in pairwise(layer_sizes))
    return [np.column_stack([b, W.T]) for W, b in layers]


def descend(
    objective: Objective, theta: np.ndarray, rate: float, steps: int
) -> tuple[np.ndarray, None]:
    parameters = [theta.copy()]
    optimiser = SGDOptimizer(parameters, rate, momentum=0, nesterov=False)
    for _ in range(steps):
        optimiser.update_params(parameters, [objective(parameters[0])[1]])
    return parameters[0], None


class Diagram(Panel):
    """A network drawn from left to right. `places[l][i]` is the centre of unit i in layer l."""

    def __init__(self, title: str, layer_sizes: Sequence[int], size: tuple[int, int]) -> None:
        last = len(layer_sizes) - 1
        names = ["1: input", *(f"{n}: hidden" for n in range(2, last + 1)), f"{last + 1}: output"]
        ticks = list(enumerate(names))
        super().__init__(title, (-0.35, last + 0.35), (1, 0), "layer", "", size, ticks, [], left=8)
        self.places = [
            np.column_stack([np.full(n, layer), (np.arange(n) + 0.45) / n])
            for layer, n in enumerate(layer_sizes)
        ]

    def edges(
        self, layer: int, Theta: np.ndarray, scale: float, name: str, lit: bool = True
    ) -> None:
        """The edges that leave a layer, as thick as `scale` times their entry of Theta."""
        for (to, origin), weight in np.ndenumerate(Theta[:, 1:]):
            colour, dash, sign = (
                ("pink", "7 4", "negative") if weight < 0 else ("green", "", "positive")
            )
            ends = [self.places[layer][origin], self.places[layer + 1][to]]
            width = min(0.6 + abs(weight) * scale, 9)
            label = f"{sign} {name}" if lit else ""
            self.add(
                Lines([ends], width, dash, colour=colour, opacity=0.9 if lit else 0.2, label=label)
            )

    def units(self, layer: int, texts: Sequence[str], colour: str = "muted") -> None:
        places = self.places[layer]
        self.add(Dots(places, 25, colour="paper"), Dots(places, 25, ring=True, colour=colour))
        self.add(*(Text(x, y, text) for (x, y), text in zip(places, texts, strict=True)))

    def captions(self, layer: int, texts: Sequence[str], colour: str = "muted") -> None:
        below = 38 / self.size[1]
        for (x, y), text in zip(self.places[layer], texts, strict=True):
            self.add(Text(x, y + below, text, colour=colour, halo=True))
