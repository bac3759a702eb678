"""Live demos. Each function returns a widget: make it the last value of a cell.

The arguments are the student's own functions. Where one is left out, scikit-learn or SciPy does
its work. A demo's module, with its libraries, is imported only when the demo is made.
"""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gradcheck.demos.kit.widget import DemoWidget

Answer = Callable[..., Any] | None


def _make(path: str, *answers: object) -> "DemoWidget":
    from gradcheck.demos.kit.widget import DemoWidget

    module, name = path.split(".")
    return DemoWidget(getattr(import_module(f"{__name__}.{module}"), name)(*answers))


def spam_evidence(
    *,
    bernoulli_likelihood: Answer = None,
    bernoulli_log_joint: Answer = None,
    posterior: Answer = None,
) -> "DemoWidget":
    """Type an email and see each word's evidence, with smoothing and threshold sliders."""
    return _make("spam.SpamEvidence", bernoulli_likelihood, bernoulli_log_joint, posterior)


def class_densities(
    *, gaussian_fit: Answer = None, gaussian_log_joint: Answer = None
) -> "DemoWidget":
    """Gaussian Naive Bayes on draggable points: each class's density, and the boundary."""
    return _make("densities.ClassDensities", gaussian_fit, gaussian_log_joint)


def bend_boundary(*, forward: Answer = None) -> "DemoWidget":
    """Nine sliders set the weights of a 2-2-1 network, and its boundary bends."""
    return _make("bend.BendBoundary", forward)


def draw_digit(*, forward: Answer = None) -> "DemoWidget":
    """Draw a digit and watch the activations of a trained 784-25-10 network."""
    return _make("digit.DrawDigit", forward)


def backprop_steps(*, output_delta: Answer = None, hidden_delta: Answer = None) -> "DemoWidget":
    """Step through the forward and backward pass of a drawn 2-3-2-1 network."""
    return _make("backward.BackpropSteps", output_delta, hidden_delta)


def secant(*, numerical_gradient: Answer = None) -> "DemoWidget":
    """A secant closes on the tangent, beside the error of its slope against ε."""
    return _make("differences.Secant", numerical_gradient)


def gradient_heatmap(
    *, numerical_gradient: Answer = None, gradients: Mapping[str, Callable[..., Any]] | None = None
) -> "DemoWidget":
    """The relative error in each weight's gradient, with λ and ε sliders.

    `gradients` maps a label to a function (Thetas, X, Y, lam) -> a list shaped like Thetas.
    """
    return _make("heatmap.GradientHeatmap", numerical_gradient, gradients)


def training(*, initialize: Answer = None, gradient_descent: Answer = None) -> "DemoWidget":
    """Watch a network learn a boundary: layers, λ, rate, play and pause."""
    return _make("learning.Training", initialize, gradient_descent)


def beat_the_margin(*, margin: Answer = None, fit_primal: Answer = None) -> "DemoWidget":
    """Drag your own line, and compare its margin with the centroid line's and the optimum."""
    return _make("hard_margin.BeatTheMargin", fit_primal, margin)


def margin(*, fit_primal: Answer = None) -> "DemoWidget":
    """Drag, add, remove and relabel points; the widest margin follows."""
    return _make("hard_margin.Margin", fit_primal)


def dual(*, fit_dual: Answer = None, beta_from_alpha: Answer = None) -> "DemoWidget":
    """Points sized by α, with live KKT residuals and the duality gap."""
    return _make("multipliers.Dual", fit_dual, beta_from_alpha)


def soft_margin(*, rbf_kernel: Answer = None) -> "DemoWidget":
    """A soft-margin SVM on draggable points, with C and γ sliders."""
    return _make("kernels.SoftMargin", rbf_kernel)


def three_classifiers() -> "DemoWidget":
    """Gaussian Naive Bayes, a network and an SVM side by side on the same editable points."""
    return _make("classifiers.ThreeClassifiers")
