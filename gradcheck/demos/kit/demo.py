"""The base of every demo: state, events in, and a scene out. It knows nothing of the browser."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gradcheck.demos.kit.answers import Waiting
from gradcheck.demos.kit.controls import Button, Control
from gradcheck.demos.kit.scene import Panel, Scene

ARROWS = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowUp": (0, -1), "ArrowDown": (0, 1)}


@dataclass
class Gesture:
    """A press ("down"), "move", release ("up") or "key" on a panel.

    `xy` is in data coordinates; a marker within `reach` pixels of it counts as hit.
    """

    kind: str
    panel: Panel
    xy: np.ndarray = field(default_factory=lambda: np.zeros(2))
    key: str = ""
    shift: bool = False
    secondary: bool = False
    reach: float = 14

    def nudged(self, xy: np.ndarray, pixels: float = 5) -> np.ndarray:
        """Where an arrow key takes a position: five times as far with Shift."""
        step = np.multiply(ARROWS.get(self.key, (0, 0)), pixels * (5 if self.shift else 1))
        return self.panel.clip(self.panel.data(self.panel.pixels(xy) + step))

    def followed(self, xy: np.ndarray) -> np.ndarray:
        """The new position of a lone marker that goes wherever the pointer or keys take it."""
        return self.nudged(xy) if self.kind == "key" else self.panel.clip(self.xy)


class Demo:
    title = ""
    hint = ""
    keys = ""
    # Rows of controls.
    controls: list[Sequence[Control | Button]]
    # While this is true the browser calls `tick` after each frame, so a headless run never does.
    playing = False

    def draw(self, scene: Scene) -> None:
        """Fill the scene. Add every panel before calling a function that may be unsolved."""
        raise NotImplementedError

    def gesture(self, gesture: Gesture) -> None:
        """React to the pointer or a key on a panel."""

    def tick(self) -> None:
        """Advance an animation."""

    def pause(self) -> None:
        self.playing = False

    def scene(self) -> Scene:
        scene = Scene()
        with warnings.catch_warnings(action="ignore"):
            try:
                self.draw(scene)
            except Waiting as waiting:
                scene.message, scene.waiting = str(waiting), True
                self.pause()
        return scene
