"""A demo as a person meets it: what it shows, and the mouse and keys that act on it."""

import re

import numpy as np


class DemoView:
    """The demo in one cell. Each action returns once its last frame is in the page."""

    def __init__(self, notebook, index):
        self.page = notebook.page
        self.root = notebook.cell(index).locator(".gc-demo")
        self.root.evaluate("demo => demo.scrollIntoView({block: 'center'})")

    def settle(self):
        self.page.wait_for_function(
            "demo => demo.dataset.state === 'idle'", arg=self.root.element_handle()
        )

    @property
    def message(self):
        return self.root.get_by_role("status").inner_text()

    @property
    def readouts(self):
        names, values = (
            self.root.locator(f".gc-readouts {tag}").all_inner_texts() for tag in ("span", "b")
        )
        return dict(zip(names, values, strict=True))

    def number(self, name):
        return float(self.readouts[name].replace("−", "-").replace(",", "").rstrip("%"))

    def panel(self, index=0):
        return self.root.locator(".gc-panel").nth(index)

    def paths(self, selector, panel=0):
        found = self.panel(panel).locator(f"path{selector}")
        return found.evaluate_all("paths => paths.map(path => path.getAttribute('d'))")

    def points(self):
        """X and y (±1), read back from the markers drawn on a plane of ±4 by ±3."""
        area = self.panel().locator("[data-slot=marks0]")
        size = [float(area.get_attribute(side)) for side in ("width", "height")]
        circles, triangles = (
            [
                np.array(re.findall(r"-?[\d.]+", marker), dtype=float)
                for marker in "".join(self.paths(f".gc-grab.gc-{colour}")).split("Z")[:-1]
            ]
            for colour in ("first", "second")
        )
        centres = [(n[0] + n[7] / 2, n[1]) for n in circles]
        centres += [(n[0], (1.45 * n[3] + 0.85 * n[1]) / 2.3) for n in triangles]
        X = np.reshape(centres, (-1, 2)) / size * (8, -6) + (-4, 3)
        return X, np.repeat([-1, 1], [len(circles), len(triangles)])

    def screen(self, xy, panel=0, xlim=(-4, 4), ylim=(-3, 3)):
        """Where positions in a panel's data coordinates are in the window."""
        frame = self.panel(panel).locator(".gc-frame")
        box = frame.evaluate("frame => frame.getBoundingClientRect().toJSON()")
        low, high = np.array([xlim[0], ylim[1]]), np.array([xlim[1], ylim[0]])
        share = (np.asarray(xy) - low) / (high - low)
        return (share * (box["width"], box["height"]) + (box["x"], box["y"])).tolist()

    def drag(self, *path, release=True, **where):
        start, *rest = self.screen(path, **where)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        for position in rest:
            self.page.mouse.move(*position, steps=4)
        if release:
            self.page.mouse.up()
        self.settle()

    def click(self, xy, button="left", **where):
        self.page.mouse.click(*self.screen(xy, **where), button=button)
        self.settle()

    def keys(self, *keys, panel=0):
        self.panel(panel).focus()
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def control(self, label):
        return self.root.get_by_label(label, exact=True)

    def press(self, label):
        self.root.get_by_role("button", name=label, exact=True).click()
        self.settle()

    def tick(self, label):
        """Click a radio button or a checkbox."""
        self.control(label).click()
        self.settle()

    def choose(self, label, option):
        self.control(label).select_option(label=option)
        self.settle()

    def slide(self, label, *keys):
        for key in keys:
            self.control(label).press(key)
        self.settle()
