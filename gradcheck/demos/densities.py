"""Gaussian Naive Bayes: a bell curve for each class and feature, and the boundary they make."""

from typing import Any

import numpy as np
from scipy.special import softmax
from scipy.stats import norm
from sklearn.naive_bayes import GaussianNB

from gradcheck.demos.kernels import tally
from gradcheck.demos.kit.answers import Function, Waiting
from gradcheck.demos.kit.points import PointsDemo
from gradcheck.demos.kit.scene import CLASS_COLOURS, Areas, Lines, Panel, Scene

_TURN = np.linspace(0, 2 * np.pi, 49)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def library_fit(X: np.ndarray, y: np.ndarray, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    model = GaussianNB(var_smoothing=0).fit(X, y)
    return model.theta_, model.var_


def library_log_joint(
    X: np.ndarray, prior: np.ndarray, means: np.ndarray, variances: np.ndarray
) -> np.ndarray:
    model = GaussianNB()
    model.classes_, model.class_prior_ = np.arange(len(prior)), prior
    model.theta_, model.var_ = means, variances
    return model.predict_joint_log_proba(X)


class ClassDensities(PointsDemo):
    title = "A density for each class"

    def __init__(self, gaussian_fit: Any, gaussian_log_joint: Any) -> None:
        self.fit = Function("gaussian_fit", gaussian_fit, library_fit)
        self.log_joint = Function("gaussian_log_joint", gaussian_log_joint, library_log_joint)
        super().__init__(("tight and wide", "blobs", "slanted", "XOR", "circles", "penguins"))

    def draw(self, scene: Scene) -> None:
        plane = scene.add(self.plane("The product of the two curves", (480, 360)))
        sides = [
            scene.add(Panel(title, limits, (0, 1.2), name, "density", (150, 360)))
            for title, limits, name in zip(
                ("p(x₁ | class)", "p(x₂ | class)"),
                (plane.xlim, plane.ylim),
                self.table.feature_names,
                strict=True,
            )
        ]
        if not self.has_both_classes(scene):
            return
        if min(np.ptp(self.X[self.y == c], axis=0).min() for c in (0, 1)) < 1e-6:
            scene.message = (
                "Each class needs points that differ in both features, to have a spread."
            )
            return
        means, variances = self.fit(self.X, self.y, 2, returns=[(2, 2), (2, 2)])
        if variances.min() <= 0:
            raise Waiting("gaussian_fit", "it returned a variance that is not positive")
        for c, (mean, deviation) in enumerate(zip(means, np.sqrt(variances), strict=True)):
            colour, dash = CLASS_COLOURS[c], ("", "7 4")[c]
            name = (self.table.class_names or self.class_names)[c]
            rings = [mean + k * deviation * _CIRCLE for k in (1, 2)]
            plane.add(Lines(rings, 2, dash, colour=colour, label=f"{name}: 1σ and 2σ"))
            for side, centre, width in zip(sides, mean, deviation, strict=True):
                x = centre + width * np.linspace(-4, 4, 49)
                curve = np.column_stack([x, norm.pdf(x, centre, width)])
                side.add(
                    Areas([curve], colour=colour, opacity=0.2),
                    Lines([curve], 2, dash, colour=colour),
                )
        places = np.vstack([self.X, plane.grid])
        prior = np.array([1 - self.y.mean(), self.y.mean()])
        log_joint = self.log_joint(places, prior, means, variances, returns=(len(places), 2))
        at_points, on_grid = np.split(softmax(log_joint, axis=1)[:, 1], [len(self.y)])
        plane.add_classifier(on_grid)
        scene.readouts["Classified correctly"] = tally(at_points > 0.5, self.y)
        scene.message = (
            "Each class has one bell curve for each feature. The ellipses show their product."
        )
