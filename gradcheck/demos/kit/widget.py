"""The widget: it passes the browser's events to a demo, and the demo's scenes back as markup."""

from base64 import b64encode
from pathlib import Path
from typing import Any
from uuid import uuid4

import anywidget
import ipywidgets
import traitlets
from IPython.display import display
from jinja2 import Environment, FileSystemLoader

from gradcheck.demos.kit import svg
from gradcheck.demos.kit.demo import Demo, Gesture

WEB = Path(__file__).parent.parent / "web"
_TEMPLATES = Environment(
    loader=FileSystemLoader(WEB), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.globals["svg"] = svg


class Feed(ipywidgets.Widget):
    """Carries the frames, since an anywidget that is slow to load drops all its own updates."""

    # The markup for each slot, the state of the controls, and the batch of events it answers.
    frame = traitlets.Dict().tag(sync=True)


class DemoWidget(anywidget.AnyWidget):
    _esm = (WEB / "demo.js").read_text(encoding="utf-8")
    _css = "".join((WEB / name).read_text(encoding="utf-8") for name in ("picture.css", "demo.css"))

    # The markup that never changes, with empty slots.
    shell = traitlets.Unicode().tag(sync=True)
    feed_id = traitlets.Unicode().tag(sync=True)

    def __init__(self, demo: Demo) -> None:
        self.demo = demo
        self.uid = uuid4().hex[:12]
        self.controls = [control for row in demo.controls for control in row]
        self.scene = demo.scene()
        shell = _TEMPLATES.get_template("shell.html").render(widget=self)
        self.feed = Feed(frame=self._frame(""))
        super().__init__(shell=shell, feed_id=self.feed.model_id)
        self.on_msg(lambda _, message, buffers: self.receive(**message))

    def receive(self, events: list[dict[str, Any]], batch: str = "") -> None:
        """Apply all that happened since the last frame, then draw once."""
        try:
            for event in events:
                self.apply(**event)
            self.scene = self.demo.scene()
        finally:
            # The browser sends nothing more until it hears back.
            self.feed.frame = self._frame(batch)

    def apply(self, kind: str, target: int = 0, position: Any = None, **details: Any) -> None:
        """`target` is the index of a control or a panel, whose `position` is in its own pixels."""
        if kind == "set":
            self.controls[target].set(position)
        elif kind == "tick":
            self.demo.tick()
        elif kind == "pause":
            self.demo.pause()
        else:
            panel = self.scene.panels[target]
            if position is not None:
                details["xy"] = panel.data((position[0] - panel.left, position[1] - svg.TOP))
            self.demo.gesture(Gesture(kind, panel, **details))

    def _frame(self, batch: str) -> dict[str, Any]:
        parts: Any = _TEMPLATES.get_template("parts.html").module
        slots = {
            "legend": parts.legend(self.scene),
            "readouts": parts.readouts(self.scene),
            "message": parts.message(self.scene),
        }
        for index, panel in enumerate(self.scene.panels):
            slots[f"axes{index}"] = parts.axes(panel)
            slots[f"marks{index}"] = parts.paint(svg.shapes(panel))
        return {
            "batch": batch,
            "slots": slots,
            "controls": [[control.position, control.text] for control in self.controls],
            "playing": self.demo.playing,
        }

    def still(self) -> str:
        """The present scene as an SVG file."""
        template = _TEMPLATES.get_template("still.svg")
        return template.render(widget=self).strip()

    def _ipython_display_(self) -> None:
        # Two outputs, because JupyterLab never falls back from a dead widget to a picture in the
        # same output. The live demo hides the second.
        display(self._repr_mimebundle_()[0], raw=True)  # type: ignore[index]
        picture = self.still()
        page = _TEMPLATES.get_template("still.html").render(
            widget=self, picture=b64encode(picture.encode()).decode()
        )
        display({"text/html": page, "image/svg+xml": picture, "text/plain": repr(self)}, raw=True)

    def __repr__(self) -> str:
        return f"<demo: {self.demo.title}>"
