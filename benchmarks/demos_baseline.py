"""The usual way to make a demo: `interact` redraws a matplotlib figure. Runs in the kernel.

It replays the events that the live demo received, on a twin of that demo, so both do the same
mathematics and draw the same scenes. Marks become collections, which are matplotlib's fast path.
"""

from collections import deque

import matplotlib.pyplot as plt
import numpy as np
from ipywidgets import IntSlider, interact
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap

from gradcheck import demos
from gradcheck.demos.kit import svg
from gradcheck.demos.kit.presets import PRESETS
from gradcheck.demos.kit.scene import Areas, Cells, Dots, Lines, Shading, Text

COLOURS = {
    "ink": "black",
    "paper": "white",
    "muted": "grey",
    "first": "C0",
    "second": "C1",
    "green": "C2",
    "pink": "C6",
}
DPI, FOOT = 100, 80


def make(name, points=None):
    widget = getattr(demos, name)()
    if points:
        widget.demo.load(PRESETS[widget.demo.preset.value](points))
        widget.receive([])
    return widget


def shadow(live, twin):
    """Show a slider, each step of which replays on `twin` the next input that `live` had."""
    events = deque()
    live.on_msg(lambda _, message, buffers: events.extend(message["events"]))

    @interact(step=IntSlider(max=1000))
    def redraw(step):
        while events:
            event = events.popleft()
            twin.apply(**event)
            if event["kind"] in ("move", "set"):
                break
        draw(twin.demo.scene())


def draw(scene):
    sizes = np.array([svg.outer_size(panel) for panel in scene.panels])
    width, height = sizes[:, 0].sum(), sizes[:, 1].max() + FOOT
    figure = plt.figure(figsize=(width / DPI, height / DPI), dpi=DPI)
    for panel, left in zip(scene.panels, sizes[:, 0].cumsum() - sizes[:, 0], strict=True):
        box = (left + panel.left, height - svg.TOP - panel.size[1], *panel.size)
        axes = figure.add_axes(np.divide(box, (width, height) * 2))
        for mark in panel.marks:
            _draw_mark(axes, panel, mark)
        for axis, ticks in ((axes.xaxis, panel.xticks), (axes.yaxis, panel.yticks)):
            if ticks is not None:
                axis.set_ticks([at for at, _ in ticks], [label for _, label in ticks])
        axes.set(xlim=panel.xlim, ylim=panel.ylim, xlabel=panel.xlabel, ylabel=panel.ylabel)
        axes.set_title(panel.title)
    handles = {a.get_label(): a for axes in figure.axes for a in axes.collections}
    labels = [label for label in scene.legend if label in handles]
    figure.legend([handles[label] for label in labels], labels, loc="lower left", ncols=4)
    readouts = "  ".join(f"{name}: {value}" for name, value in scene.readouts.items())
    figure.text(0, 0, f"{readouts}\n{scene.message}", size=7, va="top")
    plt.show()


def _draw_mark(axes, panel, mark):
    colour = COLOURS[mark.colour]
    style = {"alpha": mark.opacity, "label": mark.label, "zorder": mark.layer}
    match mark:
        case Areas():
            axes.add_collection(PolyCollection(mark.polygons, facecolor=colour, **style))
        case Lines():
            dash = "--" if mark.dash else "-"
            lines = LineCollection(mark.paths, color=colour, lw=mark.width * 0.72, ls=dash, **style)
            axes.add_collection(lines)
        case Dots():
            x, y = np.reshape(mark.xy, (-1, 2)).T
            faces = {"facecolor": "none" if mark.ring else colour, "edgecolor": colour}
            axes.scatter(x, y, 2 * np.square(mark.radius), marker=mark.marker, **faces, **style)
        case Text():
            side = {"start": "left", "middle": "center", "end": "right"}[mark.anchor]
            axes.text(mark.x, mark.y, mark.text, color=colour, ha=side, va="center")
        case Cells():
            rows, columns = mark.values.shape
            extent = (mark.x, mark.x + columns, mark.y + rows, mark.y)
            shades = LinearSegmentedColormap.from_list("", ["white", colour])
            axes.imshow(mark.values, shades, vmin=0, vmax=1, extent=extent, aspect="auto")
        case Shading():
            x, y = panel.grid_axes
            levels = np.union1d(mark.levels, np.negative(mark.levels))
            values = mark.values.reshape(len(y), len(x))
            axes.contourf(x, y, values, levels, cmap="coolwarm", alpha=0.3, extend="both")
