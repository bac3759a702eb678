"""Labelled points on a plane, which the pointer and the keyboard can edit."""

from collections.abc import Callable, Sequence

import numpy as np

from gradcheck.data import Table
from gradcheck.demos.kit.controls import Button, Choice, Menu
from gradcheck.demos.kit.demo import ARROWS, Demo, Gesture
from gradcheck.demos.kit.presets import PRESETS
from gradcheck.demos.kit.scene import CLASS_COLOURS, CLASS_MARKERS, Dots, Panel, Scene

ADD_FIRST, ADD_SECOND, RELABEL, REMOVE = TOOLS = ("Add ●", "Add ▲", "Relabel", "Remove")
ONE_CLASS = "A boundary needs points of both classes. Add one of each."


class PointsDemo(Demo):
    """`X` is (m, 2) and `y` holds 0 or 1. `handles` are other things that can be dragged.

    `selected` counts through the handles and then the points.
    """

    hint = (
        "Drag a point to move it. Tap to use the tool; "
        "Shift-click relabels and right-click removes."
    )
    keys = (
        "N and P select the next and previous point, arrows move it (further with Shift), "
        "A adds, R relabels, Delete removes."
    )
    limit = 500
    class_names = ("class 0", "class 1")

    def __init__(self, presets: Sequence[str]) -> None:
        self.preset = Menu("Data", presets, presets[0], self.reset)
        self.tool = Choice("Tap to", TOOLS, ADD_FIRST)
        self.controls = [[self.preset, self.tool, Button("Reset", self.reset)]]
        self.reset()

    def reset(self) -> None:
        self.load(PRESETS[self.preset.value]())

    def load(self, table: Table) -> None:
        self.table = table
        self.X, self.y = table.X.copy(), table.y.copy()
        self.selected: int | None = None
        self.grip: np.ndarray | None = None
        self.refusal = ""

    @property
    def handles(self) -> np.ndarray:
        return np.empty((0, 2))

    @property
    def signs(self) -> np.ndarray:
        return np.where(self.y == 1, 1, -1)

    @property
    def selected_point(self) -> int | None:
        if self.selected is None or self.selected < len(self.handles):
            return None
        return self.selected - len(self.handles)

    def plane(
        self, title: str, size: tuple[int, int] = (560, 420), radius: np.ndarray | None = None
    ) -> Panel:
        xlabel, ylabel = self.table.feature_names
        panel = Panel(title, (-4, 4), (-3, 3), xlabel, ylabel, size, left=46, pointer="drag")
        usual = (6 if size[0] > 400 else 4.5) * (1 if len(self.y) <= 150 else 0.6)
        radii = np.full(len(self.y), usual) if radius is None else radius
        for c, name in enumerate(self.table.class_names or self.class_names):
            own, colour = self.y == c, CLASS_COLOURS[c]
            panel.add(
                Dots(
                    self.X[own], radii[own], CLASS_MARKERS[c], grab=True, colour=colour, label=name
                )
            )
        if self.selected is not None:
            panel.add(Dots(self._movable()[self.selected], 18, opacity=0.2, layer=1))
        return panel

    def has_both_classes(self, scene: Scene) -> bool:
        both = len(set(self.y.tolist())) == 2
        if not both:
            scene.message = ONE_CLASS
        return both

    def scene(self) -> Scene:
        scene = super().scene()
        scene.message = self.refusal or scene.message
        return scene

    def gesture(self, gesture: Gesture) -> None:
        if gesture.kind in ("down", "key"):
            self.refusal = ""
        if gesture.kind == "down":
            self._press(gesture)
        elif gesture.kind == "key":
            self._type(gesture)
        elif gesture.kind == "up":
            self.grip = None
        elif self.grip is not None:
            self._move(gesture.panel.clip(gesture.xy + self.grip))

    def _press(self, gesture: Gesture) -> None:
        movable, panel = self._movable(), gesture.panel
        distances = np.hypot(*(panel.pixels(movable) - panel.pixels(gesture.xy)).T)
        hit = len(movable) and distances.min() <= gesture.reach
        self.selected = int(distances.argmin()) if hit else None
        tool = REMOVE if gesture.secondary else RELABEL if gesture.shift else self.tool.value
        edits: dict[str, Callable[[], None]] = {RELABEL: self._relabel, REMOVE: self._remove}
        if tool in edits and (self.selected_point is not None or not hit):
            edits[tool]()
            return
        if not hit:
            self._add(panel.clip(gesture.xy))
        if self.selected is not None:
            self.grip = self._movable()[self.selected] - gesture.xy

    def _type(self, gesture: Gesture) -> None:
        key, movable = gesture.key.lower(), self._movable()
        if key == "a":
            beside = np.zeros(2) if self.selected is None else movable[self.selected] + 0.3
            self._add(gesture.panel.clip(beside))
        elif key == "r":
            self._relabel()
        elif key in ("delete", "backspace"):
            self._remove()
        elif not len(movable):
            return
        elif self.selected is None:
            self.selected = 0 if key in ("n", "p") or gesture.key in ARROWS else None
        elif key in ("n", "p"):
            self.selected = (self.selected + (1 if key == "n" else -1)) % len(movable)
        elif gesture.key in ARROWS:
            self._move(gesture.nudged(movable[self.selected]))

    def _movable(self) -> np.ndarray:
        return np.vstack([self.handles, self.X])

    def _move(self, xy: np.ndarray) -> None:
        if self.selected_point is not None:
            self.X[self.selected_point] = xy
        elif self.selected is not None:
            self.handles[self.selected] = xy

    def _add(self, xy: np.ndarray) -> None:
        if len(self.y) >= self.limit:
            self.refusal = f"This demo holds at most {self.limit} points. Remove one first."
            return
        self.X = np.vstack([self.X, xy])
        self.y = np.append(self.y, int(self.tool.value == ADD_SECOND))
        self.selected = len(self.handles) + len(self.y) - 1

    def _relabel(self) -> None:
        if self.selected_point is not None:
            self.y[self.selected_point] ^= 1

    def _remove(self) -> None:
        if (point := self.selected_point) is not None:
            self.X, self.y = np.delete(self.X, point, axis=0), np.delete(self.y, point)
            self.selected = None
