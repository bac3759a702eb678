"""Input to paint for each demo, beside `interact` with matplotlib: python -m benchmarks.demos

Both run in one JupyterLab, taking turns, so that other load on the machine falls on both. A time
runs from the browser's timestamp on a real mouse or key event to the end of the frame that first
holds the new picture. Give demo names as arguments to measure only those.
"""

import sys
import tempfile
import time
from dataclasses import dataclass
from functools import partial

import numpy as np

from tests.browser.demo_view import DemoView
from tests.browser.driver import running_lab

ROUNDS, INPUTS = 3, 7
DRAG_SECONDS = 3

WATCH = """() => {
    for (const type of ["pointermove", "keydown"]) {
        addEventListener(type, event => { window.inputAt = event.timeStamp; }, true);
    }
    // A message posted from an animation frame is delivered once that frame has been painted.
    const painted = () => new Promise(resolve => requestAnimationFrame(() => {
        const channel = new MessageChannel();
        channel.port1.onmessage = () => resolve(performance.now() - window.inputAt);
        channel.port2.postMessage(null);
    }));
    window.expectPicture = element => {
        const before = element.querySelector("img");
        window.latency = new Promise(resolve => new MutationObserver(async (_, observer) => {
            const image = element.querySelector("img");
            if (before && (!image || image === before)) return;
            observer.disconnect();
            if (image) await image.decode();
            resolve(painted());
        }).observe(element, {childList: true, subtree: true}));
    };
}"""

# Playwright waits for the page after each move, which a hand does not. So this drag is played in
# the page, at a mouse's 125 events a second.
LONG_DRAG = """async (panel, [path, seconds]) => {
    window.counts = {moves: 0, updates: 0, late: 0};
    new MutationObserver(() => { counts.updates++; counts.late++; })
        .observe(panel.querySelector("[data-slot=marks0]"), {childList: true});
    const start = performance.now();
    while (counts.moves < seconds * 125) {
        await new Promise(resolve => setTimeout(resolve, 8));
        const due = Math.min((performance.now() - start) / 8, seconds * 125);
        while (counts.moves < due) {
            const [clientX, clientY] = path[++counts.moves % path.length];
            panel.dispatchEvent(new PointerEvent("pointermove", {clientX, clientY, pointerId: 1}));
            counts.late = 0;
        }
    }
}"""


@dataclass
class Case:
    """`control` is the label of what the keyboard operates; without one, the mouse drags."""

    name: str
    control: str = ""
    points: int | None = None

    @property
    def title(self):
        return f"`{self.name}`" + (f", {self.points} points" if self.points else "")


CASES = [
    Case("margin"),
    Case("beat_the_margin"),
    Case("dual"),
    Case("soft_margin"),
    Case("three_classifiers"),
    Case("spam_evidence", "Smoothing α"),
    Case("class_densities"),
    Case("bend_boundary", "x₂ → h₁"),
    Case("draw_digit"),
    Case("backprop_steps", "Step"),
    Case("secant", "ε"),
    Case("gradient_heatmap", "λ"),
    Case("training", "Step"),
    *(Case(name, points=n) for name in ("margin", "three_classifiers") for n in (20, 500)),
]


def show(notebook, case):
    arguments = f"{case.name!r}, {case.points}"
    notebook.type(1, f"live = make({arguments}); live")
    notebook.run(1)
    notebook.type(2, f"shadow(live, make({arguments}))")
    notebook.run(2)
    notebook.cell(2).locator("img").wait_for()


def timed(page, element, actions):
    times = []
    for action in actions:
        element.evaluate("element => expectPicture(element)")
        action()
        times.append(page.wait_for_function("latency").json_value())
        # Long enough for the kernel to go idle, and uneven so as not to lock to the frame rate.
        time.sleep(np.random.uniform(0.04, 0.06))
    return times


def take_hold(view, case):
    """Press the mouse on something that moves the picture, and return where that is."""
    if case.name == "draw_digit":
        start = np.zeros(2)
    elif case.name == "beat_the_margin":
        start = np.array([-1.2, 2.3])
    else:
        X, y = view.points()
        start = X[y > 0][np.hypot(*X[y > 0].T).argmin()]
    view.drag(start, release=False)
    return start


def inputs(view, case, turn):
    page = view.page
    if case.name == "training":
        view.root.get_by_role("button", name=case.control).focus()
        return [partial(page.keyboard.press, "Enter")] * INPUTS
    if case.control:
        view.control(case.control).focus()
        # Only the step slider, which has just eight stops, turns back. The rest never repeat a
        # value, which a demo might have cached.
        back = case.name == "secant" or (case.name == "backprop_steps" and turn % 2)
        return [partial(page.keyboard.press, "ArrowLeft" if back else "ArrowRight")] * INPUTS
    angles = np.linspace(0.3, 5.5, INPUTS) + turn
    size = 0.8 + 0.6 * turn if case.name == "draw_digit" else 0.2
    path = take_hold(view, case) + size * np.column_stack([np.cos(angles), np.sin(angles)])
    return [partial(page.mouse.move, *position) for position in view.screen(path)]


def compare(notebook, case):
    page, ours, theirs = notebook.page, [], []
    if case.control in ("λ", "Smoothing α"):
        DemoView(notebook, 1).slide(case.control, "Home")
        timed(page, *slider_steps(notebook, 1))
    for turn in range(ROUNDS):
        view = DemoView(notebook, 1)
        ours += timed(page, view.root.locator(".gc-body"), inputs(view, case, turn))
        page.mouse.up()
        view.settle()
        theirs += timed(page, *slider_steps(notebook, INPUTS))
    return ours, theirs


def slider_steps(notebook, count):
    cell = notebook.cell(2)
    cell.evaluate("cell => cell.scrollIntoView({block: 'center'})")
    cell.locator(".noUi-handle").focus()
    step = partial(notebook.page.keyboard.press, "ArrowRight")
    return cell.locator(".widget-output"), [step] * count


def long_drag(notebook, case):
    view = DemoView(notebook, 1)
    start = take_hold(view, case)
    angles = np.arange(60) * np.pi / 30
    circle = start + 0.3 * np.column_stack([np.cos(angles), np.sin(angles)])
    view.panel().evaluate(LONG_DRAG, [view.screen(circle), DRAG_SECONDS])
    view.settle()
    counts = view.page.evaluate("counts")
    arrived = np.hypot(*(view.points()[0] - circle[counts["moves"] % len(circle)]).T).min() < 0.01
    view.page.mouse.up()
    return (
        case.title,
        counts["moves"],
        counts["updates"],
        counts["late"],
        "yes" if arrived else "NO",
    )


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells):
    row(*cells)
    row("---", *["---:"] * (len(cells) - 1))


def main(names):
    drags = []
    with tempfile.TemporaryDirectory() as folder, running_lab(folder) as lab:
        sources = ["from benchmarks.demos_baseline import make, shadow", "", ""]
        notebook = lab.new("benchmark.ipynb", sources)
        notebook.run(0)
        notebook.page.evaluate(WATCH)
        heading("Demo", "Median, ms", "90th centile", "`interact`, ms", "90th centile", "Ratio")
        for case in CASES:
            if names and case.name not in names:
                continue
            show(notebook, case)
            ours, theirs = (np.percentile(times, (50, 90)) for times in compare(notebook, case))
            row(
                case.title, *(f"{ms:.0f}" for ms in (*ours, *theirs)), f"{theirs[0] / ours[0]:.1f}×"
            )
            if case.points:
                drags.append(long_drag(notebook, case))
    print()
    drag = f"A drag of {DRAG_SECONDS} s"
    heading(drag, "Mouse events", "Updates", "Updates after the last event", "Caught up")
    for cells in drags:
        row(*cells)


if __name__ == "__main__":
    main(sys.argv[1:])
