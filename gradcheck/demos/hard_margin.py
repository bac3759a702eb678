"""The widest margin, beside the centroid line and a line of the student's own."""

from typing import Any

import numpy as np

from gradcheck.data import Table
from gradcheck.demos.geometry import Line, hard_svm, obstacle
from gradcheck.demos.kit.answers import Function, Waiting
from gradcheck.demos.kit.controls import Toggle, number
from gradcheck.demos.kit.demo import Gesture
from gradcheck.demos.kit.points import PointsDemo
from gradcheck.demos.kit.scene import Areas, Dots, Lines, Panel, Scene

# A general-purpose solver, as the student's is, keeps up with a drag to about this many points.
STUDENT_LIMIT = 60


def library_primal(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    svm = hard_svm(X, y)
    return svm.coef_[0], svm.intercept_[0]


def library_margin(X: np.ndarray, y: np.ndarray, beta: np.ndarray, b: float) -> float:
    return min(Line.from_coefficients(beta, b).room(X, y > 0))


def draw_band(panel: Panel, line: Line, half_width: float) -> None:
    panel.add(
        Lines([line.path()], 3, label="boundary"),
        Areas([line.band(half_width)], colour="green", opacity=0.16, label="margin band"),
        Lines([line.path(-half_width), line.path(half_width)], 1.5, "7 5", colour="green"),
    )


class SeparableDemo(PointsDemo):
    class_names = ("y = −1", "y = +1")

    def is_separable(self, scene: Scene) -> bool:
        if not self.has_both_classes(scene):
            return False
        scene.message = obstacle(self.X, self.y == 1)
        return not scene.message


class Margin(SeparableDemo):
    title = "The widest margin"
    presets = ("apart", "slanted", "penguins")
    is_challenge = False

    def __init__(self, fit_primal: Any, margin: Any = None) -> None:
        self.fit_primal = Function("fit_primal", fit_primal, library_primal)
        self.margin = Function("margin", margin, library_margin)
        if fit_primal is not None:
            self.limit = STUDENT_LIMIT
        self.show_best = Toggle("Optimum", not self.is_challenge)
        self.show_own = Toggle("Your line", self.is_challenge, self.deselect)
        self.show_centroid = Toggle("Centroid line", self.is_challenge)
        super().__init__(self.presets)
        self.controls.append([self.show_best, self.show_own, self.show_centroid])

    def load(self, table: Table) -> None:
        super().load(table)
        self.ends = np.array([(-1.2, 2.3), (0.6, -2.3)])
        self.best: Line | None = None
        # The optimum, and the points, as they were when the present move began.
        self.before: tuple[Line, np.ndarray] | None = None

    def deselect(self) -> None:
        self.selected = None

    @property
    def handles(self) -> np.ndarray:
        return self.ends if self.show_own.value else self.ends[:0]

    def gesture(self, gesture: Gesture) -> None:
        if gesture.kind in ("down", "key"):
            self.before = (self.best, self.X.copy()) if self.best else None
        super().gesture(gesture)

    def draw(self, scene: Scene) -> None:
        panel = scene.add(self.plane(""))
        self.best = None
        if self.show_own.value:
            panel.add(Dots(self.ends, 9, "s", grab=True, colour="pink", layer=3))
        if not self.has_both_classes(scene):
            return
        own = self._draw_own(scene, panel) if self.show_own.value else None
        if self.show_centroid.value:
            self._draw_centroid_line(scene, panel)
        if not self.is_separable(scene):
            return
        beta, b = self.fit_primal(self.X, self.signs, returns=[(2,), ()])
        if not beta.any():
            raise Waiting("fit_primal", "it returned β = 0, which is no line")
        self.best = Line.from_coefficients(beta, b)
        widest = min(self.best.room(self.X, self.y == 1))
        scene.readouts = {"Widest margin M": number(widest, ".3f"), **scene.readouts}
        supports = self.signs * self.best.offsets(self.X) <= widest + 1e-3
        if self.show_best.value:
            draw_band(panel, self.best, max(widest, 0))
            panel.add(
                Lines(self.best.feet(self.X[supports]), 1.5, colour="green"),
                Dots(self.X[supports], 13, ring=True, label="support vector"),
            )
            scene.readouts["Support vectors"] = f"{supports.sum()} of {len(supports)}"
        if widest <= 0:
            scene.message = "A line separates these points, but fit_primal did not find one."
        elif own is not None and self.selected_point is None:
            scene.message = _verdict(own, widest)
        else:
            scene.message = self._effect_of_move(panel, self.best, supports)

    def _measure(self, line: Line) -> float:
        # β is not of unit length, so that a functional margin does not pass for the true one.
        beta, b = line.coefficients()
        return float(self.margin(self.X, self.signs, 2 * beta, 2 * b, returns=()))

    def _draw_own(self, scene: Scene, panel: Panel) -> float:
        across = (self.ends[1] - self.ends[0])[::-1] * (-1, 1)
        sides = [Line.towards(self.ends[0], side * across) for side in (1, -1)]
        line = max(sides, key=lambda side: min(side.room(self.X, self.y == 1)))
        panel.add(Lines([line.path()], 3, colour="pink", label="your line"))
        own = self._measure(line)
        scene.readouts["Your margin"] = number(own, ".3f")
        if own > 0:
            panel.add(Areas([line.band(own)], colour="pink", opacity=0.16))
        if (wrong := self.signs * line.offsets(self.X) < 0).any():
            label = "wrong side of your line"
            panel.add(Dots(self.X[wrong], 12, "D", ring=True, colour="pink", label=label))
        return own

    def _draw_centroid_line(self, scene: Scene, panel: Panel) -> None:
        centroids = np.array([self.X[self.y == c].mean(axis=0) for c in (0, 1)])
        line = Line.towards(centroids.mean(axis=0), centroids[1] - centroids[0])
        panel.add(
            Lines([line.path()], 2, "2 4", colour="muted", label="centroid line"),
            Lines([centroids], 1, colour="muted", opacity=0.6),
            Dots(centroids, 5, "D", colour="muted", label="centroid"),
        )
        scene.readouts["Centroid line's margin"] = number(self._measure(line), ".3f")

    def _effect_of_move(self, panel: Panel, best: Line, supports: np.ndarray) -> str:
        point = self.selected_point
        if point is None:
            return "Only the support vectors hold the boundary in place. Try moving each kind."
        if self.before and np.array_equal(self.before[1].shape, self.X.shape):
            line, X = self.before
            moved = not np.allclose(line.offsets(X), best.offsets(X), atol=2e-3)
            if moved and self.grip is not None and self.show_best.value:
                panel.add(Lines([line.path()], 1.5, opacity=0.3, label="boundary before this drag"))
            if moved and not supports[point]:
                return "This point is no longer a support vector: others hold the boundary now."
        if supports[point]:
            return "This point is a support vector: move it and the boundary follows."
        return "This point is not a support vector: outside the band, moving it changes nothing."


class BeatTheMargin(Margin):
    title = "Can you beat the optimum?"
    hint = "Drag the square handles to place your line. " + Margin.hint
    presets = ("slanted", "apart", "penguins")
    is_challenge = True


def _verdict(own: float, widest: float) -> str:
    if own <= 0:
        return "Your line has a point on the wrong side, so its margin is negative."
    if own > widest + 2e-3:
        return "No line can beat the optimum, so margin or fit_primal must have a mistake."
    if own > 0.98 * widest:
        return f"Your margin is {own / widest:.0%} of the widest. No line can do better than 100%."
    return f"Your line separates the classes, with {own / widest:.0%} of the widest margin."
