"""A pad to draw on, and a trained network's activations for the drawing."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

from gradcheck.demos import network
from gradcheck.demos.kit.answers import Function
from gradcheck.demos.kit.controls import Button, number
from gradcheck.demos.kit.demo import Demo, Gesture
from gradcheck.demos.kit.scene import Areas, Cells, Dots, Panel, Scene, boxes

SIZES = (784, 25, 10)
WEIGHTS = Path(__file__).with_name("digit_network.npz")
_PIXELS = np.stack(np.meshgrid(np.arange(28), np.arange(28)), axis=-1) + 0.5


def centred(image: np.ndarray) -> np.ndarray:
    """As MNIST was prepared: the longer side is 20 pixels, and the ink's centre is the middle."""
    rows, columns = np.nonzero(image > 0.2)
    if not len(rows):
        return image
    shrink = max(int(np.ptp(rows)) + 1, int(np.ptp(columns)) + 1, 10) / 20
    offset = np.array(ndimage.center_of_mass(image)) - 14 * shrink
    return ndimage.affine_transform(image, np.eye(2) * shrink, offset, order=1)


class DrawDigit(Demo):
    title = "Draw a digit"
    hint = "Draw on the pad. The drawing is centred and scaled before the network sees it."
    keys = "arrows move the pen, Space lowers and lifts it, C clears."

    def __init__(self, forward: Any) -> None:
        self.forward = Function("forward", forward, network.activations)
        with np.load(WEIGHTS) as stored:
            self.Thetas = [stored[name].astype(float) for name in ("hidden", "output")]
            self.examples = stored["examples"] / 255
        self.controls = [[Button("Clear", self.clear), Button("Next example", self.next_example)]]
        self.pen = np.array([14.0, 6.0])
        self.pen_down = self.pen_shown = False
        self.example = 1
        self.next_example()

    def clear(self) -> None:
        self.image, self.is_example = np.zeros((28, 28)), False

    def next_example(self) -> None:
        self.example = (self.example + 1) % len(self.examples)
        self.image, self.is_example = self.examples[self.example], True

    def gesture(self, gesture: Gesture) -> None:
        start, self.pen_shown = self.pen, gesture.kind == "key"
        if gesture.kind == "key":
            self.pen = gesture.nudged(self.pen, pixels=11)
            self.pen_down ^= gesture.key == " "
            if gesture.key.lower() == "c":
                self.clear()
                self.pen_down = False
        elif gesture.kind == "up":
            self.pen_down = False
        else:
            self.pen, self.pen_down = gesture.xy, True
        if self.pen_down:
            self._stroke(self.pen if gesture.kind == "down" else start, self.pen)

    def _stroke(self, start: np.ndarray, end: np.ndarray) -> None:
        if self.is_example:
            self.clear()
        step = end - start
        along = ((_PIXELS - start) @ step / max(step @ step, 1e-9)).clip(0, 1)
        distance = np.linalg.norm(_PIXELS - start - along[..., None] * step, axis=-1)
        self.image = np.maximum(self.image, (1.8 - distance).clip(0, 1))

    def draw(self, scene: Scene) -> None:
        pad = Panel("Input: 784 pixels", (0, 28), (28, 0), "column", "row", (308, 308))
        pad.left, pad.pointer = 46, "draw"
        hidden = Panel("Hidden: 25 units", (0, 1), (25.7, 0.3), "activation", "unit", (170, 308))
        output = Panel("Output: 10 units", (0, 1), (9.6, -0.6), "activation", "digit", (230, 308))
        hidden.xticks = output.xticks = [(0, "0"), (0.5, "0.5"), (1, "1")]
        output.yticks = [(digit, str(digit)) for digit in range(10)]
        scene.panels += [pad, hidden, output]
        pad.add(Cells(self.image, label="ink"))
        if self.pen_shown:
            pad.add(Dots(self.pen, 11, ring=not self.pen_down, colour="pink", label="pen"))

        X = centred(self.image).reshape(1, -1)
        _, (middle,), (last,) = self.forward(self.Thetas, X, returns=[(1, n) for n in SIZES])
        units, digits = np.arange(1, 26), np.arange(10)
        bars = boxes(0, last, digits - 0.38, digits + 0.38)
        hidden.add(Areas(boxes(0, middle, units - 0.38, units + 0.38), colour="first"))
        output.add(Areas(bars, colour="first", label="activation"))
        if not self.image.any():
            scene.readouts = {"The network reads": "nothing yet", "Its output": "–"}
            scene.message = "The pad is empty, so these activations come from the biases alone."
            return
        output.add(Areas(bars[[last.argmax()]], colour="second", label="largest output"))
        scene.readouts = {
            "The network reads": str(last.argmax()),
            "Its output": number(last.max(), ".3f"),
        }
        scene.message = "Each output asks “is it my digit?” on its own, so they need not sum to 1."
