"""A student in JupyterLab, and an instructor in Formgrader."""

import pytest
from playwright.sync_api import expect
from support import ESSAY, ROOT, SAMPLE, code, gradcheck, grades, save, solved

from autograder.source import Source
from gradcheck.workspace import CONTENTS, prepare
from tests.browser.driver import running_lab

pytestmark = pytest.mark.browser


def test_a_student_reads_a_diagnosis_and_mends_the_answer(lab):
    prepare(lab.root / "work", ROOT / "notebooks")
    notebook = lab.open(f"work/{CONTENTS}")
    notebook.page.get_by_role("link", name="4. Backpropagation").click()
    notebook.page.get_by_role("tab", name="backpropagation.ipynb", selected=True).wait_for()
    notebook.wait_until_ready()
    notebook.page.evaluate("[...jupyterapp.shell.widgets('main')][0].dispose()")
    for given in ("Checks(", "def cost(", "def forward_with_sums(", "def random_problem("):
        notebook.run(notebook.find(given))
    answer, test = notebook.find("def backprop("), notebook.find("def test_backprop_penalty(")

    def outcome(expected):
        notebook.run(answer)
        notebook.run(test)
        expect(notebook.output(test)).to_contain_text(expected)
        return notebook.output(test).inner_text()

    outcome("not attempted")
    solutions = Source.read(ROOT / "solutions/04_backpropagation").solutions
    needed = ("sigmoid_gradient", "output_delta", "hidden_delta", "backprop")
    right = "\n".join(solutions[name] for name in needed)
    notebook.type(
        answer, right.replace("D[:, 1:] += lam / m * Theta[:, 1:]", "D += lam / m * Theta")
    )
    diagnosis = outcome("not right yet")
    assert "everywhere except column 0, where it is off by (λ/m)·Θ" in diagnosis
    assert "Should the bias be penalised?" in diagnosis
    assert "Traceback" not in diagnosis
    notebook.type(answer, right)
    outcome("backprop: passed")
    notebook.close()


def test_a_mark_saved_in_formgrader_survives_a_regrade(lab, own_course, sample):
    script = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
    essay = f"{script} $a < b$ `{script}` [link](javascript:window.ran=1) ${script}$"
    failing = f"def softplus(z): raise ValueError({script!r})"
    notebook = solved(sample, softplus=failing, **{ESSAY: essay})
    notebook["cells"] += [code(f"print({script!r})"), code(f"<div>\n{script}\n</div>", "markdown")]
    save(own_course / "in/ann/sample.ipynb", notebook)
    gradcheck("grade", "in", cwd=own_course)
    out = own_course / "graded"

    with running_lab(out, lab.browser) as formgrader, lab.browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{formgrader.url}login")
        page.locator("#password_input").fill(formgrader.token)
        page.locator("#login_submit").click()
        page.goto(f"{formgrader.url}formgrader/gradebook/{SAMPLE}/sample")
        page.goto(page.get_by_role("link", name="Submission #1").evaluate("link => link.href"))
        box = page.locator(f"input#{ESSAY}")
        page.wait_for_function("document.querySelector('input#test_slope').placeholder == '1'")
        assert script in page.locator("body").inner_text()
        assert page.evaluate("window.ran") is None
        assert page.locator("#notebook a[href^=javascript], #notebook img").count() == 0
        with page.expect_response(lambda response: response.request.method == "PUT"):
            box.fill("1.5")
            box.blur()

    save(own_course / "in/ann/sample.ipynb", solved(sample, **{ESSAY: essay}))
    gradcheck("grade", "in", cwd=own_course)
    assert [grades(out)["ann"][key] for key in ("score", "pending_points")] == ["13.5", "0"]
