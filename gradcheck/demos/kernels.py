"""A soft-margin SVM, linear or with the RBF kernel."""

from typing import Any

import numpy as np
from sklearn.metrics import pairwise
from sklearn.svm import SVC

from gradcheck.demos.kit.answers import Function, Waiting
from gradcheck.demos.kit.controls import Choice, Slider, decades
from gradcheck.demos.kit.points import PointsDemo
from gradcheck.demos.kit.scene import Dots, Lines, Panel, Scene, Shading

MAX_ITERATIONS = 200_000


def draw_scores(panel: Panel, scores: np.ndarray) -> None:
    panel.add(
        Shading(scores, (0, 0.5, 1)),
        Lines(panel.contour(scores), 2.5, label="decision boundary"),
    )


def tally(predicted: np.ndarray, y: np.ndarray) -> str:
    return f"{(predicted == y).sum()} of {len(y)}"


class SoftMargin(PointsDemo):
    title = "Soft margins and kernels"
    class_names = ("y = −1", "y = +1")

    def __init__(self, rbf_kernel: Any) -> None:
        self.rbf_kernel = Function("rbf_kernel", rbf_kernel, pairwise.rbf_kernel)
        super().__init__(("moons", "blobs", "XOR", "circles", "penguins"))
        self.kernel = Choice("Kernel", ("linear", "RBF"), "RBF")
        self.C = Slider("C", decades(-2, 3), 3)
        self.gamma = Slider("γ", decades(-2, 1), 0.5)
        self.controls.append([self.kernel, self.C, self.gamma])

    def _similarity(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        if self.kernel.value == "linear":
            return pairwise.linear_kernel(A, B)
        return self.rbf_kernel(A, B, self.gamma.value, returns=(len(A), len(B)))

    def draw(self, scene: Scene) -> None:
        panel = scene.add(self.plane(""))
        if not self.has_both_classes(scene):
            return
        gram = self._similarity(self.X, self.X)
        svm = SVC(kernel="precomputed", C=self.C.value, max_iter=MAX_ITERATIONS)
        try:
            svm.fit(gram, self.y)
        except ValueError:
            raise Waiting("rbf_kernel", "no SVM can be fitted to its values") from None
        # Only the support vectors' columns are read.
        similarity = np.zeros((len(panel.grid), len(self.y)))
        similarity[:, svm.support_] = self._similarity(panel.grid, self.X[svm.support_])
        scores = svm.decision_function(similarity)
        draw_scores(panel, scores)
        bound = np.isclose(np.abs(svm.dual_coef_[0]), self.C.value)
        free, inside = self.X[svm.support_[~bound]], self.X[svm.support_[bound]]
        edges = panel.contour(scores, -1) + panel.contour(scores, 1)
        panel.add(
            Lines(edges, 1.3, "6 5", colour="muted", label="edge of the band"),
            Dots(free, 11.5, ring=True, label="on the edge, 0 < α < C"),
            Dots(inside, 11.5, "s", ring=True, colour="pink", label="pays a fine, α = C"),
        )
        scene.readouts = {
            "Support vectors": f"{len(bound)} of {len(self.y)}",
            "Classified correctly": tally(svm.predict(gram), self.y),
        }
        scene.message = "A larger C makes each point inside the band cost more. " + (
            "The linear kernel has no γ."
            if self.kernel.value == "linear"
            else "A larger γ shortens each point's reach."
        )
        if svm.fit_status_:
            scene.message = "The solver stopped before it converged. Try a smaller C."
