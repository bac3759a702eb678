"""The lecturer's notebook in JupyterLab: act on each demo, and see what changed."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from gradcheck.paths import NOTEBOOKS
from tests.browser.demo_view import DemoView

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)

BOUNDARY = ".gc-line.gc-ink"
WIDEST = "Widest margin M"


@pytest.fixture(scope="module")
def notebook(lab):
    shutil.copy(NOTEBOOKS / "demos" / "demos.ipynb", lab.root)
    notebook = lab.open("demos.ipynb", has_touch=True)
    notebook.run(notebook.find("import demos"))
    yield notebook
    assert notebook.errors == []
    assert notebook.page.locator("[data-mime-type$='stderr']").count() == 0
    notebook.close()


@pytest.fixture
def show(notebook):
    def fresh(name):
        index = notebook.find(f"demos.{name}(")
        notebook.run(index)
        return DemoView(notebook, index)

    return fresh


@pytest.fixture
def margin(show):
    return show("margin")


def fitted(view):
    X, y = view.points()
    return X, y, SVC(kernel="linear", C=1e6, tol=1e-6).fit(X, y)


def assert_margin_is_scikit_learns(view):
    # The points are read back to a tenth of a pixel.
    expected = 1 / np.linalg.norm(fitted(view)[2].coef_)
    assert view.number(WIDEST) == pytest.approx(expected, abs=3e-3)


def has_point(view, xy):
    return np.hypot(*(view.points()[0] - xy).T).min() < 0.03


def test_the_margin_follows_a_support_vector_during_the_drag(margin):
    X, _, svm = fitted(margin)
    before, start = margin.number(WIDEST), X[svm.support_[0]]
    margin.drag(start, start + (0.6, 0.3), release=False)
    assert margin.number(WIDEST) < before - 0.1
    assert "is a support vector" in margin.message
    margin.page.mouse.up()
    margin.settle()
    assert has_point(margin, start + (0.6, 0.3))
    assert_margin_is_scikit_learns(margin)
    assert margin.readouts["Support vectors"] == f"{len(fitted(margin)[2].support_)} of 24"


def test_moving_another_point_changes_nothing(margin):
    before = margin.readouts, margin.paths(BOUNDARY)
    margin.drag(margin.points()[0][0], (-3.3, 2))
    assert has_point(margin, (-3.3, 2))
    assert (margin.readouts, margin.paths(BOUNDARY)) == before
    assert "changes nothing" in margin.message


def test_points_can_be_added_relabelled_and_removed(margin):
    margin.click((3.4, -1))
    assert margin.points()[1].tolist().count(-1) == 13
    margin.drag((3.4, -1), (3.6, 1.5))
    assert margin.message.startswith("No straight line separates")
    margin.tick("Relabel")
    margin.click((3.6, 1.5))
    assert margin.points()[1].tolist().count(1) == 13
    assert_margin_is_scikit_learns(margin)
    margin.click((3.6, 1.5), button="right")
    assert len(margin.points()[1]) == 24
    assert margin.page.locator(".lm-Menu").count() == 0
    margin.tick("Remove")
    margin.click(margin.points()[0][0])
    assert len(margin.points()[1]) == 23
    margin.press("Reset")
    assert len(margin.points()[1]) == 24


def test_the_keyboard_edits_points_and_not_the_notebook(margin):
    cells, start = margin.page.locator(".jp-Cell").count(), margin.points()[0][0]
    margin.keys("n", "ArrowRight", "Shift+ArrowUp")
    assert has_point(margin, start + np.array([5, 25]) / 70)
    margin.keys("a", "r")
    assert margin.points()[1].tolist().count(1) == 13
    margin.keys("Delete")
    assert len(margin.points()[1]) == 24
    assert margin.page.locator(".jp-Cell").count() == cells


def test_a_finger_drags_a_point_without_scrolling(margin):
    start = margin.points()[0][0]
    path = margin.screen(np.linspace(start, (0, -2.5), 5))
    touch = margin.page.context.new_cdp_session(margin.page)
    for kind, (x, y) in zip(["touchStart", *["touchMove"] * 4], path, strict=True):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    margin.settle()
    assert has_point(margin, (0, -2.5))
    assert margin.screen(start) == path[0]
    assert_margin_is_scikit_learns(margin)


def test_a_burst_of_moves_is_drawn_at_most_twice(margin):
    start = margin.points()[0][0]
    margin.drag(start, release=False)
    margin.panel().evaluate(
        """(panel, path) => {
            window.updates = 0;
            new MutationObserver(records => { updates += records.length; })
                .observe(panel.querySelector("[data-slot=marks0]"), {childList: true});
            for (const [clientX, clientY] of path) {
                const details = {clientX, clientY, pointerId: 1};
                panel.dispatchEvent(new PointerEvent("pointermove", details));
            }
        }""",
        margin.screen(np.linspace(start, (-3, 2), 300)),
    )
    margin.settle()
    assert has_point(margin, (-3, 2))
    assert margin.page.evaluate("updates") <= 2
    margin.page.mouse.up()


def test_beat_the_margin(show):
    view = show("beat_the_margin")
    assert view.number("Your margin") < 0
    (a, b), (c,) = (svm := fitted(view)[2]).coef_[0], svm.intercept_
    for handle, x in (((-1.2, 2.3), -3), ((0.6, -2.3), 3)):
        view.drag(handle, (x, -(a * x + c) / b))
    assert view.number("Your margin") == pytest.approx(view.number(WIDEST), abs=0.02)
    assert view.paths(BOUNDARY) == []
    view.tick("Optimum")
    assert len(view.paths(BOUNDARY)) == 1


def test_dual(show):
    view = show("dual")
    assert view.number("Duality gap") == 0
    view.slide("Multiply every α by", "End")
    assert view.number("Duality gap") > 0.1
    assert "break a KKT condition" in view.message


def test_soft_margin(show):
    view = show("soft_margin")
    view.slide("C", *["ArrowLeft"] * 3)
    X, y = view.points()
    supports = int(view.readouts["Support vectors"].split()[0])
    assert supports == pytest.approx(len(SVC(C=1, gamma=0.5).fit(X, y).support_), abs=1)
    view.tick("linear")
    right = (SVC(C=1, kernel="linear").fit(X, y).predict(X) == y).sum()
    assert view.readouts["Classified correctly"] == f"{right} of 60"


def test_three_classifiers(show):
    view = show("three_classifiers")
    view.choose("Data", "XOR")
    bayes, network, svm = (int(text.split()[0]) for text in view.readouts.values())
    assert bayes < 45 and min(network, svm) >= 58
    before = [view.paths(BOUNDARY, panel) for panel in range(3)]
    view.drag(view.points()[0][0], (0.3, 0.8), panel=2)
    assert has_point(view, (0.3, 0.8))
    assert all(view.paths(BOUNDARY, panel) != before[panel] for panel in range(3))


def test_spam_evidence(show):
    view = show("spam_evidence")
    assert view.readouts["Verdict"] == "spam"
    recall = view.number("Held-out recall")
    view.slide("Threshold", "End")
    assert view.number("Held-out recall") < recall
    text = "<b>linux</b> patch, he wrote"
    view.control("Email").clear()
    view.control("Email").press_sequentially(text)
    view.settle()
    assert view.control("Email").input_value() == text
    assert view.number("p(spam | your email)") < 0.01
    assert "linux" in view.panel().locator("text").all_text_contents()
    view.choose("Example", "a question")
    assert view.control("Email").input_value().startswith("Thanks for the patch")


def test_class_densities(show):
    view = show("class_densities")
    ellipses = view.paths(".gc-line.gc-first")
    view.drag(view.points()[0][0], (3, -2.5))
    X, y = view.points()
    right = (GaussianNB().fit(X, y).predict(X) == y).sum()
    assert view.readouts["Classified correctly"] == f"{right} of 50"
    assert view.paths(".gc-line.gc-first") != ellipses


def test_bend_boundary(show):
    view = show("bend_boundary")
    view.tick("OR")
    assert view.readouts["Corners right"] == "4 of 4"
    view.slide("bias → out", "End")
    assert view.readouts["Corners right"] == "3 of 4"
    view.drag((0.7, 0.3), (0, 0), xlim=(-0.3, 1.3), ylim=(-0.3, 1.3))
    assert view.panel(1).locator("text").all_text_contents().count("0.00") == 2


def test_draw_digit(show):
    view = show("draw_digit")
    view.drag((7, 6), (21, 6), (12, 24), xlim=(0, 28), ylim=(28, 0))
    assert view.readouts["The network reads"] == "7"
    view.press("Clear")
    assert view.readouts["The network reads"] == "nothing yet"
    view.keys("Space", *["Shift+ArrowUp"] * 4, "Space")
    assert view.readouts["The network reads"] == "1"


def test_backprop_steps(show):
    view = show("backprop_steps")
    assert view.readouts["Prediction"] == "?"
    for _ in range(4):
        view.press("Next")
    (delta,) = view.panel().get_by_text("δ = ").all_text_contents()
    assert delta == f"δ = −{1 - view.number('Prediction'):.3f}"
    loss = view.number("Loss ℓ")
    view.press("Learn")
    assert view.number("Loss ℓ") < loss


def test_secant(show):
    view = show("secant")
    view.click((-5, -6), panel=1, xlim=(-14.5, 0.5), ylim=(-14, 1))
    assert view.control("ε").get_attribute("aria-valuetext") == "1e−5"
    assert view.number("Error, central") < 1e-9 < view.number("Error, one-sided")
    view.slide("ε", "Home")
    assert view.number("Error, central") > 1e-4
    assert view.message.startswith("Rounding")


def test_gradient_heatmap(show):
    view = show("gradient_heatmap")
    assert view.readouts["Weights above 10⁻⁵"] == "30 of 39"
    view.slide("λ", "Home")
    assert view.readouts["Weights above 10⁻⁵"] == "0 of 39"
    view.choose("Gradient", "first layer's δ is 5% too large")
    assert view.readouts["Weights above 10⁻⁵"] == "16 of 39"


def test_training_plays_until_the_user_turns_elsewhere(show):
    view = show("training")
    start = view.number("Cost J")
    view.root.get_by_role("button", name="Play").click()
    expect(view.root.locator(".gc-readouts")).to_contain_text("60 of 60")
    view.page.locator("#jp-top-panel").click(position={"x": 900, "y": 10})
    expect(view.root.get_by_role("button", name="Play")).to_be_visible()
    view.settle()
    assert view.number("Cost J") < start / 2
    steps = view.number("Steps")
    view.press("Step")
    assert view.number("Steps") == steps + 10


def test_the_dark_theme_has_light_lines(notebook, margin):
    def brightness():
        line = margin.panel().locator(BOUNDARY)
        return line.evaluate("line => Number(getComputedStyle(line).stroke.match(/\\d+/)[0])")

    assert brightness() < 60
    notebook.theme("Dark")
    assert brightness() > 200
    notebook.theme("Light")


def test_a_demo_waits_for_an_answer_and_leaves_a_still_without_its_kernel(lab):
    sources = ["from gradcheck import demos\ndemos.margin(fit_primal=lambda X, y: None)"]
    notebook = lab.new("still.ipynb", sources)
    notebook.run(0)
    view = DemoView(notebook, 0)
    assert view.message.startswith("Waiting for your fit_primal: it returned nothing.")
    expect(notebook.output(0).locator("img")).to_be_hidden()
    notebook.save()
    notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    view.root.get_by_role("button", name="Reset").click()
    expect(view.root.get_by_role("alert")).to_contain_text("No answer from the kernel")
    notebook.close()

    notebook = lab.open("still.ipynb")
    expect(notebook.output(0).locator("img")).to_be_visible()
    expect(notebook.page.get_by_text("model not found")).to_have_count(1)
    expect(notebook.page.get_by_text("model not found")).to_be_hidden()
    notebook.close()


def test_run_all_leaves_every_demo_alive_in_a_browser_too_busy_for_anywidget(lab):
    shutil.copy(NOTEBOOKS / "demos" / "demos.ipynb", lab.root / "all.ipynb")
    notebook = lab.open("all.ipynb")
    notebook.page.evaluate(
        "{ const t = AbortSignal.timeout; AbortSignal.timeout = () => t.call(AbortSignal, 0); }"
    )
    notebook.run_all()
    expect(notebook.page.locator(".gc-demo")).to_have_count(13)
    view = DemoView(notebook, notebook.find("demos.margin("))
    X, _, svm = fitted(view)
    before, start = view.number(WIDEST), X[svm.support_[0]]
    view.drag(start, start + (0.6, 0.3))
    assert view.number(WIDEST) < before - 0.1
    notebook.close()
