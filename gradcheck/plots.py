"""What the lessons' figures share. Nothing here changes matplotlib's global settings."""

from collections.abc import Callable, Collection, Sequence
from itertools import pairwise, product
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Circle, PathPatch
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from gradcheck.errors import UserError

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#F0E442", "#000000")
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*")

_INK = "#222222"
_GREY = "#9AA3AD"
_STYLE: dict[Any, Any] = {
    "figure.facecolor": "white",
    "axes.facecolor": "white",
    "axes.edgecolor": _GREY,
    "axes.labelcolor": _INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": plt.cycler(color=COLOURS),
    "text.color": _INK,
}
_UNIT_RADIUS = 0.38


def figure(
    ncols: int = 1, nrows: int = 1, size: tuple[float, float] | None = None, **subplots_kwargs: Any
) -> tuple[Figure, Any]:
    """`plt.subplots` in the course's style. `size` is the whole figure's, in inches."""
    size = size or (1.5 + 4 * ncols, 0.5 + 3.5 * nrows)
    options: dict[str, Any] = {"figsize": size, "layout": "constrained"}
    # This loads the backend. Inside rc_context, its switch to interactive mode would be undone.
    plt.draw_if_interactive()
    with plt.rc_context(_STYLE):
        fig, axes = plt.subplots(nrows, ncols, **options | subplots_kwargs)
    for ax in fig.axes:
        ax.tick_params(color=_GREY, labelcolor=_INK, labelsize=9)
    return fig, axes


def _tint(colour: str, strength: float = 0.16) -> tuple[float, ...]:
    return tuple(1 - strength * (1 - channel) for channel in to_rgb(colour))


def _class_index(labels: ArrayLike) -> np.ndarray:
    """Number the labels from 0, so that -1/+1 and 0/1 get the same two colours."""
    return np.maximum(np.asarray(labels).astype(int), 0)


def scatter_classes(ax: Axes, X: ArrayLike, y: ArrayLike, names: Sequence[str]) -> None:
    """Plot the rows of X with a shape and a colour for each class, 0..K-1 or -1/+1."""
    points, classes = np.asarray(X), _class_index(y)
    for k, name in enumerate(names):
        ax.scatter(
            points[classes == k, 0],
            points[classes == k, 1],
            color=COLOURS[k % len(COLOURS)],
            marker=MARKERS[k % len(MARKERS)],
            edgecolors="white",
            linewidths=0.5,
            label=name,
            zorder=3,
        )
    ax.legend(fontsize=9)


def decision_regions(ax: Axes, predict: Callable[[np.ndarray], ArrayLike], X: ArrayLike) -> None:
    """Shade the plane around X by the class that `predict` gives to each row of an (m, 2) array."""
    points = np.asarray(X, dtype=float)
    spans = np.ptp(points, axis=0)
    padding = 0.08 * np.where(spans > 0, spans, 1)
    xs, ys = np.linspace(points.min(axis=0) - padding, points.max(axis=0) + padding, 300).T
    grid = np.stack(np.meshgrid(xs, ys), axis=-1)
    classes = _class_index(predict(grid.reshape(-1, 2))).reshape(grid.shape[:2])
    tints = np.array([_tint(colour) for colour in COLOURS])
    extent = (xs[0], xs[-1], ys[0], ys[-1])
    image = tints[classes % len(tints)]
    ax.imshow(image, extent=extent, origin="lower", aspect=ax.get_aspect(), zorder=0)
    ax.set(xlim=extent[:2], ylim=extent[2:])


def separating_line(
    ax: Axes, beta: ArrayLike, b: float, band: bool = False, label: str | None = None, **style: Any
) -> None:
    """Draw β·x + b = 0 and, with `band`, the strip out to β·x + b = ±1.

    Plot the points first: the view stays as they set it.
    """
    normal = np.asarray(beta, dtype=float).ravel()
    if normal.size != 2 or not normal.any():
        raise UserError(f"A line needs a beta of two numbers, not both zero; this is {normal}.")
    view = np.array([ax.get_xlim(), ax.get_ylim()])
    centre, length = view.mean(axis=1), np.linalg.norm(normal)
    # Far longer than the view, so that the line still crosses it if the limits are widened.
    reach = 10 * np.ptp(view, axis=1).max() * np.array([-normal[1], normal[0]]) / length

    def ends(level: float) -> np.ndarray:
        foot = centre + (level - b - normal @ centre) * normal / length**2
        return np.array([foot - reach, foot + reach])

    (line,) = ax.plot(
        *ends(0).T, label=label, **(style if "c" in style else {"color": _INK} | style)
    )
    if band:
        for level in (-1, 1):
            ax.plot(*ends(level).T, color=line.get_color(), linestyle="--", linewidth=0.9)
        corners = np.vstack([ends(-1), ends(1)[::-1]])
        ax.fill(*corners.T, color=line.get_color(), alpha=0.08, linewidth=0)
    ax.set(xlim=view[0], ylim=view[1])
    if label:
        ax.legend(fontsize=9)


def image_grid(images: ArrayLike, titles: Sequence[object] | None = None) -> Figure:
    """Show images, or rows that unroll square images, ten to a line.

    Images with negative values, such as weights, are blue below zero and red above.
    """
    stack = np.asarray(images, dtype=float)
    if stack.ndim == 2:
        side = round(stack.shape[1] ** 0.5)
        stack = stack.reshape(len(stack), side, side) if side**2 == stack.shape[1] else stack
    if stack.ndim != 3 or not stack.size:
        raise UserError(f"Expected one or more square images, not the shape {stack.shape}.")
    ncols = min(len(stack), 10)
    nrows = -(-len(stack) // ncols)
    size = (0.95 * ncols, (0.95 if titles is None else 1.2) * nrows)
    fig, _ = figure(ncols, nrows, size, subplot_kw={"xticks": [], "yticks": [], "frame_on": False})
    signed = stack.min() < 0
    for ax, image in zip(fig.axes, stack, strict=False):
        top = np.abs(image).max() or 1
        ax.imshow(image, cmap="RdBu_r" if signed else "gray_r", vmin=-top * signed, vmax=top)
    for ax, title in zip(fig.axes, () if titles is None else titles, strict=False):
        ax.set_title(str(title), fontsize=9)
    return fig


def confusion_matrix(ax: Axes, y_true: ArrayLike, y_pred: ArrayLike, names: Sequence[str]) -> None:
    """Count the examples by true class (rows) and predicted class (columns)."""
    counts = np.zeros((len(names), len(names)), dtype=int)
    np.add.at(counts, (_class_index(y_true), _class_index(y_pred)), 1)
    ax.imshow(counts, cmap="Blues", vmin=0)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if count > 0.6 * counts.max() else _INK if count else _GREY
        ax.text(column, row, str(count), ha="center", va="center", color=colour, fontsize=9)
    ax.set_xticks(range(len(names)), names)
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel="predicted class", ylabel="true class")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def network(
    ax: Axes,
    layer_sizes: Sequence[int],
    bias: bool = True,
    labels: bool = True,
    weights: Sequence[ArrayLike] | None = None,
    highlight: Collection[tuple[int, int, int]] | None = None,
) -> None:
    """Draw a network of a few units a layer.

    `weights` is a `Thetas` list, whose values are written on the edges. `highlight` holds edges
    (l, i, j) numbered as in Θ^(l)_ij: from unit j of layer l to unit i of layer l + 1. Layers and
    units count from 1 and the bias is unit 0, so that weight is `Thetas[l - 1][i - 1, j]`.
    """
    if len(layer_sizes) < 2 or not all(1 <= size <= 30 for size in layer_sizes):
        raise UserError(f"Can draw two or more layers of 1 to 30 units, not {layer_sizes}.")
    shapes = [(after, before + 1) for before, after in pairwise(layer_sizes)]
    if weights is not None and [np.shape(Theta) for Theta in weights] != shapes:
        raise UserError(f"Layers of {layer_sizes} units need weights of the shapes {shapes}.")
    depth = len(layer_sizes)
    units = [
        range(0 if bias and layer < depth else 1, size + 1)
        for layer, size in enumerate(layer_sizes, 1)
    ]
    height = max(map(len, units))
    gap = max(2.2, 1.2 * height / (depth - 1)) * (1 if weights is None else 1.4)
    places = {
        (layer, unit): np.array([gap * layer, (len(column) - 1) / 2 - row])
        for layer, column in enumerate(units, 1)
        for row, unit in enumerate(column)
    }
    for layer, (sources, targets) in enumerate(pairwise(units), 1):
        for j, i in product(sources, targets[1:] if targets[0] == 0 else targets):
            weight = None if weights is None else np.asarray(weights[layer - 1])[i - 1, j]
            lit = (layer, i, j) in highlight if highlight else None
            _draw_edge(ax, places[layer, j], places[layer + 1, i], weight, lit, len(targets))
        if labels:
            x, name = gap * (layer + 0.5), rf"$\Theta^{{({layer})}}$"
            _write(ax, x, -height / 2 - 0.15, name, size=0.38)
    for (layer, unit), place in places.items():
        role = 0 if layer == 1 else 3 if layer == depth else 2
        name = f"$a^{{({layer})}}_{{{unit}}}$" if unit else "+1"
        _draw_unit(ax, place, COLOURS[role] if unit else _GREY, name if labels else "")
    ax.set(xlim=(gap - 0.5, gap * depth + 0.5), ylim=(-height / 2 - 0.5, height / 2), aspect=1)
    ax.set_axis_off()


def _draw_unit(ax: Axes, place: np.ndarray, colour: str, name: str) -> None:
    x, y = place
    ax.add_patch(Circle((x, y), _UNIT_RADIUS, fc=_tint(colour), ec=colour, lw=1.5, zorder=4))
    if name:
        _write(ax, x, y, name, size=0.29)


def _write(ax: Axes, x: float, y: float, text: str, size: float) -> None:
    """Centre text whose size is in data units, so that it fits its circle in any figure."""
    outline = TextPath((0, 0), text, size=10)
    centred = Affine2D().translate(*-outline.get_extents().get_points().mean(axis=0))
    placed = outline.transformed(centred.scale(size / 10).translate(x, y))
    ax.add_patch(PathPatch(placed, color=_INK, linewidth=0, zorder=5))


def _draw_edge(
    ax: Axes, start: np.ndarray, end: np.ndarray, weight: float | None, lit: bool | None, fan: int
) -> None:
    """`lit` is None when no edge at all is highlighted; `fan` is the size of the next layer."""
    colour = _GREY if weight is None else COLOURS[int(weight < 0)]
    if lit and weight is None:
        colour = COLOURS[4]
    alpha = 0.45 if lit is False else 0.9
    ax.plot(*np.array([start, end]).T, color=colour, lw=3 if lit else 1, alpha=alpha, zorder=2)
    if weight is not None:
        # Edges from one unit have parted by here, and have not yet met those of the next.
        x, y = start + (0.45 if fan == 1 else 0.3) * (end - start)
        box = {"boxstyle": "round,pad=0.1", "fc": "white", "ec": "none"}
        text = f"{weight:.3g}".replace("-", "−")
        ax.text(x, y, text, ha="center", va="center", fontsize=8, color=colour, bbox=box, zorder=3)
