"""One example's way forwards through a network, and its δ's way back, a layer at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import approx_fprime
from scipy.special import expit, logit
from scipy.stats import bernoulli

from gradcheck.demos import network
from gradcheck.demos.kit.answers import Function
from gradcheck.demos.kit.controls import Button, Choice, Slider, evenly, number
from gradcheck.demos.kit.demo import Demo
from gradcheck.demos.kit.scene import Areas, Dots, Lines, Panel, Scene, boxes

SIZES = (2, 3, 2, 1)
START = (
    [(0.3, 1.6, -1.1), (-0.4, -1.3, 0.7), (0.1, 0.8, 1.9)],
    [(-0.2, 2.1, -1.5, 0.9), (0.5, -1.8, 1.2, 1.7)],
    [(0.3, -2.6, 1.9)],
)
STEPS = (
    "The example enters as a¹. Nothing else is known yet.",
    "Forwards: each unit of layer 2 weighs the inputs, adds its bias and squashes the sum.",
    "Forwards: layer 3 does the same with the activations of layer 2.",
    "Forwards: the output is the prediction, and the loss ℓ compares it with y.",
    "Backwards: the output's δ says how fast the loss changes with that unit's z.",
    "Backwards: δ returns to layer 3 along the same weights that carried the activations.",
    "Backwards: and on to layer 2. Each δ is built from those of the layer after it.",
    "Each edge now shows its gradient. Press Learn to step against it, and watch the loss.",
)
UNIT_NAMES = ("δ²₁", "δ²₂", "δ²₃", "δ³₁", "δ³₂", "δ⁴₁")


def _slope(f: Callable[[np.ndarray], float], Z: np.ndarray) -> np.ndarray:
    return approx_fprime(Z[0], lambda z: f(z[None]))[None]


def _loss(later: network.Weights, Y: np.ndarray, Z: np.ndarray) -> float:
    """The loss, given one layer's z and the weights that come after it."""
    if later:
        return network.cost_and_gradient(later, expit(Z), Y, 0)[0]
    return -bernoulli.logpmf(Y, expit(Z)).sum()


def _z(Thetas: network.Weights, A: np.ndarray) -> np.ndarray:
    return network.activations(Thetas, A, "identity")[-1]


def library_output_delta(A: np.ndarray, Y: np.ndarray) -> np.ndarray:
    return _slope(partial(_loss, [], Y), logit(A))


def library_hidden_delta(delta_next: np.ndarray, Theta: np.ndarray, Z: np.ndarray) -> np.ndarray:
    return _slope(lambda z: np.vdot(delta_next, _z([Theta], expit(z))), Z)


class BackpropSteps(Demo):
    title = "Forwards, then backwards"
    hint = "A circle holds its unit's activation. Bias units are not drawn."

    def __init__(self, output_delta: Any, hidden_delta: Any) -> None:
        self.output_delta = Function("output_delta", output_delta, library_output_delta)
        self.hidden_delta = Function("hidden_delta", hidden_delta, library_hidden_delta)
        self.step = Slider("Step", range(1, len(STEPS) + 1), 1)
        self.inputs = [Slider(name, evenly(-2, 2, 0.1), x) for name, x in (("x₁", 1), ("x₂", -0.5))]
        self.label = Choice("y", (0, 1), 1)
        back, on = Button("Back", partial(self.go, -1)), Button("Next", partial(self.go, 1))
        self.controls = [
            [back, on, self.step, Button("Learn", self.learn), Button("Reset", self.reset)],
            [*self.inputs, self.label],
        ]
        self.reset()

    def reset(self) -> None:
        self.Thetas = [np.array(Theta) for Theta in START]

    def go(self, steps: int) -> None:
        self.step.set(min(max(self.step.position + steps, 0), len(STEPS) - 1))

    def example(self) -> tuple[np.ndarray, np.ndarray]:
        return np.array([[x.value for x in self.inputs]]), np.array([[float(self.label.value)]])

    def learn(self) -> None:
        record = network.layout(SIZES)
        gradient = network.cost_and_gradient(self.Thetas, *self.example(), 0)[1]
        slope, theta = network.flat(gradient, record), network.flat(self.Thetas, record)
        self.Thetas = network.matrices(
            network.descend(lambda _: (0, slope), theta, 0.3, 1)[0], record
        )
        self.step.set(len(STEPS) - 1)

    def draw(self, scene: Scene) -> None:
        diagram = network.Diagram("", SIZES, (560, 350))
        bars = Panel("Each δ, and a test of it", (-1, 1), (5.6, -0.6), "∂ℓ/∂z", "unit", (220, 350))
        bars.yticks = list(enumerate(UNIT_NAMES))
        bars.add(Lines([[(0, -1), (0, 6)]], 1, colour="muted"))
        scene.panels += [diagram, bars]
        step, (X, Y), Thetas = self.step.position, self.example(), self.Thetas
        A = network.activations(Thetas, X)
        loss, gradient = network.cost_and_gradient(Thetas, X, Y, 0)
        for layer, Theta in enumerate(Thetas):
            if step == 7:
                diagram.edges(layer, gradient[layer], 14, "gradient")
            else:
                diagram.edges(layer, Theta, 1.6, "weight", step in (0, 4, layer + 1, 7 - layer))
        for layer, (values,) in enumerate(A):
            texts = [number(value, ".2f") if step >= layer else "?" for value in values]
            diagram.units(layer, texts, "ink" if step in (layer, 7 - layer) else "muted")

        Z = {layer: _z(Thetas[:layer], X) for layer in (1, 2, 3)}
        deltas = {3: self.output_delta(A[3], Y, returns=(1, 1))}
        for layer in (2, 1):
            arguments = deltas[layer + 1], Thetas[layer], Z[layer]
            deltas[layer] = self.hidden_delta(*arguments, returns=Z[layer].shape)
        worst = 0.0
        for layer in range(max(7 - step, 1), 4):
            (delta,), (nudged,) = deltas[layer], _slope(partial(_loss, Thetas[layer:], Y), Z[layer])
            rows = sum(SIZES[1:layer]) + np.arange(SIZES[layer])
            diagram.captions(layer, [f"δ = {number(value, '.3f')}" for value in delta], "first")
            bars.add(
                Areas(boxes(0, delta, rows - 0.3, rows + 0.3), colour="first", label="δ"),
                Dots(np.column_stack([nudged, rows]), 5, "D", label="measured by nudging z"),
            )
            worst = max(worst, np.abs(delta - nudged).max())
        scene.readouts = {
            "Prediction": number(A[3].item(), ".3f") if step >= 3 else "?",
            "Loss ℓ": number(loss, ".3f") if step >= 3 else "?",
        }
        scene.message = STEPS[step] + " A δ disagrees with its measurement." * bool(worst > 1e-4)
