"""Gradient descent on a small network, a few steps for each frame."""

from typing import Any

import numpy as np

from gradcheck.data import Table
from gradcheck.demos import network
from gradcheck.demos.kernels import tally
from gradcheck.demos.kit.answers import Function
from gradcheck.demos.kit.controls import Button, Choice, Menu, Slider, decades, number
from gradcheck.demos.kit.points import PointsDemo
from gradcheck.demos.kit.scene import Dots, Lines, Panel, Scene

LAYERS = {"none": (), "2": (2,), "3": (3,), "4": (4,), "8": (8,), "6, 4": (6, 4), "8, 8": (8, 8)}
STEPS_PER_FRAME = 10
PAUSE_EVERY = 5000
DIVERGED = 1e4


class Training(PointsDemo):
    title = "Watch a network learn"

    def __init__(self, initialize: Any, gradient_descent: Any) -> None:
        self.initialize = Function("initialize", initialize, network.random_weights)
        self.descend = Function("gradient_descent", gradient_descent, network.descend)
        self.play = Button("Play", self.toggle)
        self.layers = Menu("Hidden layers", list(LAYERS), "8", self.restart)
        self.start = Choice("Start from", ("random", "zeros"), "random", self.restart)
        self.rate = Slider("Rate", decades(-2, 2), 2)
        self.lam = Slider("λ", [0, *decades(-3, 1)], 0)
        self.seed = 0
        super().__init__(("circles", "moons", "XOR", "blobs", "penguins"))
        buttons = [self.play, Button("Step", self.step), Button("Restart", self.restart)]
        self.controls += [[*buttons, self.layers, self.start], [self.rate, self.lam]]

    def load(self, table: Table) -> None:
        super().load(table)
        self.restart()

    def restart(self) -> None:
        self.seed += 1
        self.sizes = [2, *LAYERS[self.layers.value], 1]
        self.record = network.layout(self.sizes)
        # The student's functions are called only from draw(), which can say when they fail.
        self.theta: np.ndarray | None = None
        self.due = False
        self.costs: list[float] = []

    def toggle(self) -> None:
        self.playing = not self.playing

    def step(self) -> None:
        self.playing, self.due = False, True

    def tick(self) -> None:
        self.due |= self.playing

    def scene(self) -> Scene:
        scene = super().scene()
        self.play.label = "Pause" if self.playing else "Play"
        return scene

    def _objective(self, theta: np.ndarray) -> tuple[float, np.ndarray]:
        Thetas, Y = network.matrices(theta, self.record), self.y[:, None].astype(float)
        cost, gradient = network.cost_and_gradient(Thetas, self.X, Y, self.lam.value)
        return cost, network.flat(gradient, self.record)

    def _stepped(self, theta: np.ndarray, steps: int) -> np.ndarray:
        # A plain function, since a bound method would be copied along with its whole demo.
        arguments = (lambda at: self._objective(at)), theta, self.rate.value, steps
        return self.descend(*arguments, returns=[theta.shape, None])[0]

    def _advance(self) -> np.ndarray:
        if self.theta is None:
            rng = np.random.default_rng(self.seed)
            Thetas = self.initialize(self.sizes, rng, returns=network.shapes(self.sizes))
            theta = network.flat(Thetas, self.record) * (self.start.value == "random")
            # A trial step, so that an unsolved gradient_descent is named before Play is pressed.
            self._stepped(theta, 1)
            self.theta, self.costs = theta, [self._objective(theta)[0]]
        if self.due and self.costs[-1] < DIVERGED:
            self.theta = self._stepped(self.theta, STEPS_PER_FRAME)
            self.costs.append(self._objective(self.theta)[0])
            if (len(self.costs) - 1) * STEPS_PER_FRAME % PAUSE_EVERY == 0:
                self.pause()
        self.due = False
        return self.theta

    def draw(self, scene: Scene) -> None:
        plane = scene.add(self.plane("The network's output", (480, 360)))
        history = scene.add(Panel("The cost", (0, 500), (0, 1), "step", "J", (290, 360)))
        if not self.has_both_classes(scene):
            self.pause()
            return
        theta = self._advance()
        Thetas = network.matrices(theta, self.record)
        plane.add_classifier(network.activations(Thetas, plane.grid)[-1][:, 0])
        path = np.column_stack([np.arange(len(self.costs)) * STEPS_PER_FRAME, self.costs])
        steps = int(path[-1, 0])
        history.xlim = (0, 500 * 2 ** int(np.ceil(np.log2(max(steps / 480, 1)))))
        history.ylim = (0, min(int(max(self.costs)) + 1, 20))
        history.add(
            Lines([path], 2.5, colour="green", label="cost"), Dots(path[-1], 5, colour="green")
        )
        scene.readouts = {
            "Steps": f"{steps:,}",
            "Cost J": number(self._objective(theta)[0], ".4g"),
            "Classified correctly": tally(
                network.activations(Thetas, self.X)[-1][:, 0] > 0.5, self.y
            ),
        }
        if self.costs[-1] >= DIVERGED:
            self.pause()
            scene.message = "The cost has blown up. Lower the rate or λ, then press Restart."
        elif self.start.value == "zeros":
            scene.message = "From zeros, the units of a layer get equal updates and never differ."
        elif (np.diff(self.costs[-6:]) > 0.02).any():
            scene.message = "The cost rose. Unless you have just changed something, lower the rate."
        else:
            scene.message = "Press Play. You can move the points and the sliders while it learns."
