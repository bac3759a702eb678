"""A secant's slope as an estimate of a derivative, and its error at every step size."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.optimize import approx_fprime

from gradcheck.demos.kit.answers import Function
from gradcheck.demos.kit.controls import Slider, evenly, number
from gradcheck.demos.kit.demo import Demo, Gesture
from gradcheck.demos.kit.scene import Dots, Lines, Panel, Scene, Ticks

EPSILONS = [float(f"{lead}e{power}") for power in range(-14, -1) for lead in (1, 3)]
EPSILONS += evenly(0.1, 1, 0.1)
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def powers_of_ten(powers: range) -> Ticks:
    return [
        (power, "10" + str(power).translate(_SUPERSCRIPTS) if power else "1") for power in powers
    ]


def library_gradient(f: Callable[[np.ndarray], float], theta: np.ndarray, eps: float) -> np.ndarray:
    return np.mean([approx_fprime(theta, f, step) for step in (eps, -eps)], axis=0)


def curve(theta: Any) -> Any:
    return np.sin(2 * theta) + theta / 2


def true_slope(theta: float) -> float:
    return 2 * np.cos(2 * theta) + 0.5


def _cost(theta: np.ndarray) -> float:
    return float(curve(theta[0]))


class Secant(Demo):
    title = "How small should ε be?"
    hint = "Drag in the left panel to choose θ, and in the right to choose ε."
    keys = "left and right arrows do the same in each panel."

    def __init__(self, numerical_gradient: Any) -> None:
        self.gradient = Function("numerical_gradient", numerical_gradient, library_gradient)
        self.eps = Slider("ε", EPSILONS, 0.7)
        self.theta = Slider("θ", evenly(-2, 2, 0.05), 0.45)
        self.controls = [[self.eps, self.theta]]
        self.slopes = lru_cache(maxsize=None)(self._slopes)

    def _slopes(self, theta: float) -> np.ndarray:
        """The central estimates at every ε, and the one-sided ones."""
        at = np.array([theta])
        central = [self.gradient(_cost, at, eps, returns=(1,)) for eps in EPSILONS]
        return np.reshape([central, [approx_fprime(at, _cost, eps) for eps in EPSILONS]], (2, -1))

    def gesture(self, gesture: Gesture) -> None:
        slider = self.theta if gesture.panel.xlabel == "θ" else self.eps
        places = np.array(slider.options) if slider is self.theta else np.log10(slider.options)
        if gesture.kind == "key":
            step = {"ArrowLeft": -1, "ArrowRight": 1}.get(gesture.key, 0)
            slider.set(min(max(slider.position + step, 0), len(places) - 1))
        elif gesture.kind != "up":
            slider.set(int(np.abs(places - gesture.xy[0]).argmin()))

    def draw(self, scene: Scene) -> None:
        graph = Panel("The secant and the tangent", (-3, 3), (-2.5, 2.5), "θ", "J(θ)", (390, 330))
        errors = Panel("The error of the slope", (-14.5, 0.5), (-14, 1), "ε", "error", (370, 330))
        errors.xticks, errors.yticks = (powers_of_ten(range(-12, 1, 3)) for _ in "xy")
        errors.left, graph.pointer, errors.pointer = 66, "drag", "drag"
        scene.panels += [graph, errors]
        theta, eps, x = self.theta.value, self.eps.value, np.linspace(-3, 3, 90)
        ends = theta + np.array([-eps, eps])
        run, exact = np.array([-6, 6]), true_slope(theta)
        tangent = np.column_stack([theta + run, curve(theta) + exact * run])
        graph.add(
            Lines([np.column_stack([x, curve(x)])], 2.5, label="J"),
            Lines([tangent], 2, "2 4", colour="green", label="tangent"),
            Dots((theta, curve(theta)), 6, "D", grab=True, colour="green", layer=3),
            Dots(np.column_stack([ends, curve(ends)]), colour="first"),
        )

        slopes = self.slopes(theta)
        central, one_sided = slopes[:, self.eps.position]
        secant = np.column_stack([theta + run, curve(ends).mean() + central * run])
        forwards = np.column_stack([theta + run, curve(theta) + one_sided * run])
        styles = (
            ("central", secant, "first", "", "o"),
            ("one-sided", forwards, "second", "7 4", "^"),
        )
        scene.readouts = {
            "True slope": number(exact, ".8f"),
            "Central slope": number(central, ".8f"),
        }
        for (name, line, colour, dash, marker), estimates in zip(styles, slopes, strict=True):
            error = np.abs(estimates - exact)
            path = np.log10(np.column_stack([EPSILONS, error.clip(2e-14)]))
            graph.add(Lines([line], 2, dash, colour=colour, label=f"{name} difference"))
            errors.add(
                Lines([path], 2, dash, colour=colour),
                Dots(path[self.eps.position], 7, marker, grab=True, colour=colour),
            )
            scene.readouts[f"Error, {name}"] = number(error[self.eps.position], ".1e")
        errors.add(Lines([[(np.log10(eps), -14), (np.log10(eps), 1)]], 1, colour="muted"))
        if eps > 1e-4:
            scene.message = "Truncation dominates: the curve bends between the two points."
        elif eps < 1e-6:
            scene.message = "Rounding dominates: the two values of J share most of their digits."
        else:
            scene.message = "Near the best ε for a central difference: the two errors balance."
