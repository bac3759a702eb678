"""Straight lines on the plane, and whether one can pass between two sets of points."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls
from sklearn.svm import SVC

# Far enough to leave any panel.
_FAR = 30


def _complex(xy: np.ndarray) -> np.ndarray:
    return xy[..., 0] + 1j * xy[..., 1]


@dataclass(frozen=True)
class Line:
    """Through `point`, with the positive class on the side that the unit number `facing` shows."""

    point: complex
    facing: complex

    @classmethod
    def towards(cls, point: np.ndarray, direction: np.ndarray) -> "Line":
        return cls(complex(*point), np.exp(1j * np.angle(complex(*direction))))

    @classmethod
    def from_coefficients(cls, beta: np.ndarray, b: float) -> "Line":
        return cls.towards(np.linalg.lstsq([beta], [-b])[0], beta)

    def coefficients(self) -> tuple[np.ndarray, float]:
        return np.array([self.facing.real, self.facing.imag]), -(self.point / self.facing).real

    def offsets(self, X: np.ndarray) -> np.ndarray:
        """The points' first coordinate, once the plane is turned to stand this line on x₁ = 0."""
        return ((_complex(X) - self.point) / self.facing).real

    def room(self, X: np.ndarray, positive: np.ndarray) -> tuple[float, float]:
        """How far the line could slide towards each class before it met a point."""
        offsets = self.offsets(X)
        return -offsets[~positive].max(), offsets[positive].min()

    def feet(self, X: np.ndarray) -> np.ndarray:
        """A segment from each point to the nearest place on the line."""
        return np.stack([X, X - np.outer(self.offsets(X), self.coefficients()[0])], axis=1)

    def path(self, offset: float = 0) -> np.ndarray:
        ends = self.point + self.facing * (offset + np.array([-_FAR, _FAR]) * 1j)
        return np.column_stack([ends.real, ends.imag])

    def band(self, half_width: float) -> np.ndarray:
        return np.vstack([self.path(-half_width), self.path(half_width)[::-1]])


def obstacle(X: np.ndarray, positive: np.ndarray) -> str:
    """Why no hard margin can be drawn, or "". A line exists unless the convex hulls meet."""
    mixtures = np.vstack([np.where(positive, X.T, -X.T), positive, ~positive])
    gap = nnls(mixtures, [0, 0, 1, 1], maxiter=100 * len(X))[1]
    if gap < 1e-9:
        return "No straight line separates these points, so there is no margin."
    if gap < 2e-3:
        return "The classes all but touch: the margin is too narrow to draw."
    return ""


def hard_svm(X: np.ndarray, y: np.ndarray) -> SVC:
    return SVC(kernel="linear", C=1e9, tol=1e-7, max_iter=1_000_000).fit(X, y)
