"""The dual: a multiplier for each point, and how nearly the KKT conditions hold."""

from typing import Any

import numpy as np

from gradcheck.demos.geometry import Line, hard_svm
from gradcheck.demos.hard_margin import STUDENT_LIMIT, Margin, SeparableDemo, draw_band
from gradcheck.demos.kit.answers import Function, Waiting
from gradcheck.demos.kit.controls import Slider, evenly, number
from gradcheck.demos.kit.scene import CLASS_COLOURS, CLASS_MARKERS, Dots, Lines, Panel, Scene, Text


class Dual(SeparableDemo):
    title = "One multiplier for each point"

    def __init__(self, fit_dual: Any, beta_from_alpha: Any) -> None:
        self.fit_dual = Function("fit_dual", fit_dual, self._library_alpha)
        self.beta_from_alpha = Function("beta_from_alpha", beta_from_alpha, self._library_beta)
        if fit_dual is not None:
            self.limit = STUDENT_LIMIT
        super().__init__(Margin.presets)
        self.scale = Slider("Multiply every α by", evenly(0.3, 2, 0.05), 1)
        self.controls.append([self.scale])

    def _library_alpha(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        alpha = np.zeros(len(y))
        alpha[self.svm.support_] = np.abs(self.svm.dual_coef_[0])
        return alpha

    def _library_beta(self, alpha: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self.svm.coef_[0] * self.scale.value

    def draw(self, scene: Scene) -> None:
        scene.add(self.plane("A point's area grows with its α", (480, 360)))
        slack = scene.add(
            Panel(
                "Complementary slackness",
                (-0.2, 5),
                (-0.08, 1.12),
                "y (β·x + b)",
                "α, as a share of the largest",
                (290, 360),
            )
        )
        allowed = [(1, 1.12), (1, 0), (5, 0)]
        slack.add(Lines([allowed], 9, colour="green", opacity=0.25, label="where KKT holds"))
        if not self.is_separable(scene):
            return
        X, y = self.X, self.signs
        self.svm = hard_svm(X, y)
        alpha = self.fit_dual(X, y, returns=y.shape) * self.scale.value
        if alpha.max() <= 0:
            raise Waiting("fit_dual", "it returned no positive α")
        beta = self.beta_from_alpha(alpha, X, y, returns=(2,))
        if (length := np.hypot(*beta)) < 1e-9:
            raise Waiting("beta_from_alpha", "it returned β = 0, which is no line")

        behind, ahead = Line.towards(np.zeros(2), beta).room(X, y > 0)
        line = Line.towards(beta / length * (ahead - behind) / 2, beta)
        heights = y * line.offsets(X) * length
        share = alpha / alpha.max()
        radius = 4 + 11 * np.sqrt(share.clip(0))
        scene.panels[0] = plane = self.plane(scene.panels[0].title, (480, 360), radius)
        draw_band(plane, line, 1 / length)
        for point in np.argsort(-share)[: min((share > 1e-4).sum(), 4)]:
            x, top = X[point] + (0, (1.4 * radius[point] + 10) / 60)
            plane.add(Text(x, top, f"α = {number(alpha[point])}", halo=True))
        for c, (colour, marker) in enumerate(zip(CLASS_COLOURS, CLASS_MARKERS, strict=True)):
            xy = np.column_stack([heights.clip(-0.1, 4.9), share])[self.y == c]
            slack.add(Dots(xy, 6, marker, colour=colour))

        optimum = np.abs(self.svm.dual_coef_).sum() / 2
        residuals = {
            "Balance |Σ α y|": abs(alpha @ y),
            "Primal infeasibility": max(1 - heights.min(), 0),
            "Most negative α": min(alpha.min(), 0),
            "Slackness residual": np.abs(alpha * (heights - 1)).max(),
            "Duality gap": optimum - alpha.sum() + length**2 / 2,
        }
        scene.readouts = {name: number(value, ".3f") for name, value in residuals.items()}
        if max(map(abs, residuals.values())) < 5e-3 * max(optimum, 1):
            scene.message = (
                f"The KKT conditions hold and the gap is closed. Only {(share > 1e-4).sum()} of "
                f"the {len(y)} points have α > 0."
            )
        else:
            scene.message = "These α break a KKT condition, so they are not the optimum."
