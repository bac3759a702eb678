"""A 2-2-1 network whose nine weights are set by hand."""

from typing import Any

import numpy as np

from gradcheck.demos import network
from gradcheck.demos.kit.answers import Function
from gradcheck.demos.kit.controls import Choice, Slider, evenly, number
from gradcheck.demos.kit.demo import Demo, Gesture
from gradcheck.demos.kit.scene import CLASS_COLOURS, CLASS_MARKERS, Dots, Lines, Panel, Scene

SIZES = (2, 2, 1)
CORNERS = np.array([(0, 0), (0, 1), (1, 0), (1, 1)], dtype=float)
TARGETS = {"AND": (0, 0, 0, 1), "OR": (0, 1, 1, 1), "XNOR": (1, 0, 0, 1)}
START = {"h₁": (-4, 10, -2), "h₂": (-5, -3, 11), "out": (-4, 8, 8)}


class BendBoundary(Demo):
    title = "Bend a boundary by hand"
    hint = "Each row of sliders is one unit. Drag the probe to see the activations at any input."
    keys = "arrows move the probe (further with Shift)."

    def __init__(self, forward: Any) -> None:
        self.forward = Function("forward", forward, network.activations)
        self.target = Choice("Aim for", list(TARGETS), "XNOR")
        self.rows = [
            [
                Slider(f"{source} → {unit}", evenly(-30, 30, 1), weight)
                for source, weight in zip(
                    ("bias", "h₁", "h₂") if unit == "out" else ("bias", "x₁", "x₂"),
                    weights,
                    strict=True,
                )
            ]
            for unit, weights in START.items()
        ]
        self.controls = [[self.target], *self.rows]
        self.probe = np.array([0.7, 0.3])

    def gesture(self, gesture: Gesture) -> None:
        if gesture.kind != "up":
            self.probe = gesture.followed(self.probe)

    def draw(self, scene: Scene) -> None:
        limits = (-0.3, 1.3)
        plane = Panel("The output at every input", limits, limits, "x₁", "x₂", (340, 340))
        plane.pointer = "drag"
        diagram = network.Diagram("The activations at the probe", SIZES, (420, 340))
        scene.panels += [plane, diagram]
        wanted = np.array(TARGETS[self.target.value])
        for c, (colour, marker) in enumerate(zip(CLASS_COLOURS, CLASS_MARKERS, strict=True)):
            plane.add(Dots(CORNERS[wanted == c], 10, marker, colour=colour, label=f"should be {c}"))
        plane.add(Dots(self.probe, 7, "D", grab=True, label="probe"))
        weights = np.array([[slider.value for slider in row] for row in self.rows], dtype=float)
        Thetas = [weights[:2], weights[2:]]
        for layer, Theta in enumerate(Thetas):
            diagram.edges(layer, Theta, 0.28, "weight")

        X = np.vstack([self.probe, CORNERS, plane.grid])
        layers = self.forward(Thetas, X, returns=[(len(X), size) for size in SIZES])
        _, hidden, output = layers
        plane.add_classifier(output[5:, 0])
        for unit, (name, dash) in enumerate((("h₁", "8 5"), ("h₂", "2 4"))):
            half = plane.contour(hidden[5:, unit], 0.5)
            plane.add(Lines(half, 1.6, dash, colour="muted", label=f"{name} = ½"))
        for layer, names in enumerate((("x₁", "x₂"), ("h₁", "h₂"), ("out",))):
            diagram.units(layer, [number(value, ".2f") for value in layers[layer][0]])
            diagram.captions(layer, names)
        right = ((output[1:5, 0] > 0.5) == wanted).sum()
        scene.readouts = {
            "Corners right": f"{right} of 4",
            "Output at the probe": number(output[0, 0], ".3f"),
        }
        scene.message = (
            f"All four corners are right: this network computes {self.target.value}."
            if right == 4
            else "Each hidden unit draws one straight line, and the output unit blends the two."
        )
