"""Marks as SVG paths. The live demo and its still picture are both drawn from these."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from matplotlib.ticker import MaxNLocator

from gradcheck.demos.kit.controls import number
from gradcheck.demos.kit.scene import (
    CLASS_COLOURS,
    Areas,
    Cells,
    Dots,
    Lines,
    Mark,
    Panel,
    Range,
    Shading,
    Text,
    Ticks,
    boxes,
)

TOP, RIGHT, BOTTOM = 30, 20, 46
_SHADES = 16
# Outlines of about equal area, for a radius of 1.
_OUTLINES = {
    "^": np.array([(0, -1.45), (1.3, 0.85), (-1.3, 0.85)]),
    "s": np.array([(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)]),
    "D": np.array([(0, -1.25), (1.25, 0), (0, 1.25), (-1.25, 0)]),
}


@dataclass
class Path:
    d: str
    style: str
    colour: str
    opacity: float = 1
    width: float = 0
    dash: str = ""


def outer_size(panel: Panel) -> tuple[int, int]:
    return panel.left + panel.size[0] + RIGHT, TOP + panel.size[1] + BOTTOM


def ticks(panel: Panel, axis: int) -> list[tuple[float, str]]:
    """The pixel and the label of each tick on the x (0) or y (1) axis."""
    given, limits = ((panel.xticks, panel.xlim), (panel.yticks, panel.ylim))[axis]
    chosen = _round_ticks(limits) if given is None else given
    pixels = panel.pixels(np.reshape([(at, at) for at, _ in chosen], (-1, 2)))[:, axis]
    return list(zip(pixels.round(1).tolist(), (label for _, label in chosen), strict=True))


@cache
def _round_ticks(limits: Range) -> Ticks:
    values = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(*limits)
    return [(at, number(at, "g")) for at in values if min(limits) <= round(at, 9) <= max(limits)]


def shapes(panel: Panel) -> list[Path | Text]:
    marks = sorted(panel.marks, key=lambda mark: mark.layer)
    return [shape for mark in marks for shape in _shapes(mark, panel)]


def swatch(mark: Mark) -> list[Path | Text]:
    """A sample of a mark, 26 pixels by 18, for the legend."""
    sample: Mark
    match mark:
        case Dots():
            sample = replace(mark, xy=[(13, 9)], radius=7 if mark.ring else 5.5, grab=False)
        case Lines():
            sample = replace(mark, paths=[[(1, 9), (25, 9)]], width=min(max(mark.width, 2), 3))
        case _:
            sample = Areas(boxes(2, 24, 2, 16), colour=mark.colour, opacity=mark.opacity)
    return shapes(Panel("", (0, 26), (0, 18), size=(26, 18), marks=[sample]))


def _shapes(mark: Mark, panel: Panel) -> Iterator[Path | Text]:
    match mark:
        case Text():
            x, y = panel.pixels((mark.x, mark.y)).round(1)
            yield replace(mark, x=x, y=y)
        case Lines():
            d = _trace(mark.paths, panel)
            yield Path(d, "line", mark.colour, mark.opacity, mark.width, mark.dash)
        case Areas():
            yield Path(_trace(mark.polygons, panel, "Z"), "area", mark.colour, mark.opacity)
        case Dots():
            style = ("ring" if mark.ring else "dot") + (" gc-grab" if mark.grab else "")
            yield Path(_markers(mark, panel), style, mark.colour, mark.opacity)
        case Cells():
            shades = np.rint(mark.values.clip(0, 1) * _SHADES)
            for shade in np.unique(shades[shades > 0]):
                y, x = np.nonzero(shades == shade)
                squares = boxes(mark.x + x, mark.x + x + 1, mark.y + y, mark.y + y + 1)
                yield Path(_trace(squares, panel, "Z"), "cells", mark.colour, shade / _SHADES)
        case Shading():
            for colour, sign in zip(CLASS_COLOURS, (-1, 1), strict=True):
                contours = panel.contours(sign * mark.values)
                for level in mark.levels:
                    regions = zip(*contours.filled(level, np.inf), strict=True)
                    rings = [ring for xy, ends in regions for ring in np.split(xy, ends[1:-1])]
                    yield Path(_trace(rings, panel, "Z"), "area", colour, 0.25 / len(mark.levels))


def _format(pattern: str, numbers: np.ndarray) -> str:
    # One % for a whole path is several times as fast as formatting its points one by one.
    return pattern % tuple(numbers.clip(-1e6, 1e6).ravel().tolist())


def _trace(paths: list | np.ndarray, panel: Panel, end: str = "") -> str:
    if not len(paths):
        return ""
    pattern = "".join("M" + "%.1f,%.1f " * len(path) + end for path in paths)
    return _format(pattern, panel.pixels(np.concatenate(paths)))


def _markers(dots: Dots, panel: Panel) -> str:
    centres = panel.pixels(np.reshape(dots.xy, (-1, 2)))
    radii = np.broadcast_to(dots.radius, len(centres))
    if dots.marker == "o":
        circle = "M%.1f,%.1fa1,1 0 0 0 %.1f,0a1,1 0 0 0 %.1f,0Z"
        numbers = np.column_stack([centres[:, 0] - radii, centres[:, 1], 2 * radii, -2 * radii])
        return _format(circle * len(centres), numbers)
    outline = _OUTLINES[dots.marker]
    corners = centres[:, None] + radii[:, None, None] * outline
    return _format(("M" + "%.1f,%.1f " * len(outline) + "Z") * len(centres), corners)
