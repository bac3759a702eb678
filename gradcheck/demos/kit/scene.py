"""What a demo shows, as plain data: panels of marks, readouts and a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from contourpy import contour_generator
from scipy.special import logit

Range = tuple[float, float]
Ticks = Sequence[tuple[float, str]]

# Colours are names from palette.css. These two, with the markers, tell the classes apart.
CLASS_COLOURS = ("first", "second")
CLASS_MARKERS = ("o", "^")


@dataclass(kw_only=True)
class Mark:
    """Marks are painted in order of `layer`. One with a `label` appears in the legend."""

    colour: str = "ink"
    label: str = ""
    opacity: float = 1.0
    layer: int = 0


@dataclass
class Areas(Mark):
    """Filled polygons."""

    polygons: Any


@dataclass
class Cells(Mark):
    """A grid of values from 0 to 1. Cell (row, column) is the unit square at (x, y) + those."""

    values: np.ndarray
    x: float = 0
    y: float = 0


@dataclass
class Shading(Mark):
    """Values on the panel's grid: a class's colour deepens past each level, below 0 and above."""

    values: np.ndarray
    levels: Sequence[float]


@dataclass
class Lines(Mark):
    paths: Any
    width: float = 2
    dash: str = ""
    layer: int = field(default=1, kw_only=True)


@dataclass
class Dots(Mark):
    """Markers, with radii in pixels. A `ring` is not filled; `grab` ones can be dragged."""

    xy: Any
    radius: Any = 6
    marker: str = "o"
    ring: bool = False
    grab: bool = False
    layer: int = field(default=2, kw_only=True)


@dataclass
class Text(Mark):
    x: float
    y: float
    text: str
    anchor: str = "middle"
    size: int = 14
    halo: bool = False
    layer: int = field(default=3, kw_only=True)


def boxes(left: Any, right: Any, bottom: Any, top: Any) -> np.ndarray:
    """Rectangles, as polygons for `Areas`."""
    left, right, bottom, top = np.broadcast_arrays(*np.atleast_1d(left, right, bottom, top))
    corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
    return np.transpose(corners, (2, 0, 1))


@dataclass
class Panel:
    """One pair of axes. `size` is the plotting area in pixels; ticks are automatic if None.

    `pointer` is "drag" if the panel takes the pointer and keys, and "draw" if it also needs every
    position that the pointer passed through.
    """

    title: str
    xlim: Range
    ylim: Range
    xlabel: str = ""
    ylabel: str = ""
    size: tuple[int, int] = (360, 300)
    xticks: Ticks | None = None
    yticks: Ticks | None = None
    left: int = 52
    pointer: str = ""
    marks: list[Mark] = field(default_factory=list)

    def add(self, *marks: Mark) -> None:
        self.marks.extend(marks)

    def pixels(self, xy: Any) -> np.ndarray:
        """Data coordinates as pixels from the top left corner of the plotting area."""
        return (np.asarray(xy, dtype=float) - self._corner) * self._scale

    def data(self, pixels: Any) -> np.ndarray:
        return np.asarray(pixels) / self._scale + self._corner

    def clip(self, xy: np.ndarray) -> np.ndarray:
        """The nearest position at which a marker is wholly in view."""
        return self.data(np.clip(self.pixels(xy), 8, np.subtract(self.size, 8)))

    @property
    def _corner(self) -> np.ndarray:
        return np.array([self.xlim[0], self.ylim[1]])

    @cached_property
    def _scale(self) -> np.ndarray:
        return np.divide(self.size, [self.xlim[1] - self.xlim[0], self.ylim[0] - self.ylim[1]])

    @cached_property
    def grid_axes(self) -> tuple[np.ndarray, np.ndarray]:
        columns, rows = (side // 9 for side in self.size)
        return np.linspace(*self.xlim, columns), np.linspace(*self.ylim, rows)

    @cached_property
    def grid(self) -> np.ndarray:
        """The (n, 2) positions at which to evaluate a function for `Shading` or `contour`."""
        return np.stack(np.meshgrid(*self.grid_axes), axis=-1).reshape(-1, 2)

    def contours(self, values: np.ndarray) -> Any:
        x, y = self.grid_axes
        return contour_generator(
            x, y, values.reshape(len(y), len(x)), line_type="Separate", fill_type="OuterOffset"
        )

    def contour(self, values: np.ndarray, level: float = 0) -> list[np.ndarray]:
        return self.contours(values).lines(level)

    def add_classifier(self, probability: np.ndarray) -> None:
        """Shade the probability of the second class on the grid, and draw where it is a half."""
        # The log odds are nearly linear between grid points, so their contours come out smooth.
        log_odds = logit(probability.clip(1e-9, 1 - 1e-9))
        self.add(
            Shading(log_odds, (0, 0.5, 1, 2, 3.5)),
            Lines(self.contour(log_odds), 2.5, label="decision boundary"),
        )


@dataclass
class Scene:
    panels: list[Panel] = field(default_factory=list)
    readouts: dict[str, str] = field(default_factory=dict)
    message: str = ""
    waiting: bool = False

    def add(self, panel: Panel) -> Panel:
        self.panels.append(panel)
        return panel

    @property
    def legend(self) -> dict[str, Mark]:
        return {mark.label: mark for panel in self.panels for mark in panel.marks if mark.label}
