"""Lays out the output folder as an nbgrader course."""

import filecmp
import json
import re
import shutil
from pathlib import Path

from autograder.collect import Upload
from autograder.files import replacing, write_file
from autograder.gradebook.database import COURSE_ID
from autograder.gradebook.lessons import KERNEL
from autograder.results import Marks, TestResult
from autograder.source import Source
from gradcheck.runner.lesson import role
from gradcheck.runner.notebook import Cell

_CONFIG = f'''\
"""Makes this folder an nbgrader course."""

from autograder.nbgrader_plugins import configure

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "{COURSE_ID}"
configure(c)
'''
_NOT_FOUND = "*No answer was found here. Look at the other cells, at the end.*"


class CourseFolder:
    def __init__(self, root: Path, uploads: list[Upload]) -> None:
        self.root = root.absolute()
        # Files that were handed in from inside the folder, as after `nbgrader collect`.
        submitted = (root / "submitted").resolve()
        self._in_place = {
            upload.path: Path("submitted", upload.path.relative_to(submitted))
            for upload in uploads
            if upload.path.is_relative_to(submitted)
        }
        config = root / "nbgrader_config.py"
        if not config.exists():
            write_file(config, _CONFIG.encode())

    def add_lesson(self, source: Source) -> None:
        """Formgrader lists the lessons that have a source. A course's own root has them already."""
        if not source.folder.is_relative_to(self.root.resolve()):
            ignored = shutil.ignore_patterns(".*", "__pycache__", "mistakes.py")
            target = self.root / "source" / source.name
            shutil.copytree(
                source.folder, target, False, ignored, shutil.copyfile, dirs_exist_ok=True
            )

    def keep_copy(self, source: Source, upload: Upload, digest: str) -> str:
        """Return the path, within the folder, of the file as it was handed in."""
        if upload.path in self._in_place:
            return self._in_place[upload.path].as_posix()
        place = Path(upload.student.id, source.name)
        name = Path("submitted", place, f"{source.authored.notebook}.ipynb")
        if name in self._in_place.values():
            name = name.with_stem(f"{name.stem}-{digest[:8]}")
        target = self.root / name
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
        elif filecmp.cmp(upload.path, target, shallow=False):
            return name.as_posix()
        else:
            kept = self.root / "superseded" / place
            write_file(kept / f"{len(list(kept.glob('*.ipynb'))) + 1}.ipynb", target.read_bytes())
        with replacing(target) as copy, upload.path.open("rb") as original:
            shutil.copyfileobj(original, copy)
        return name.as_posix()

    def autograded_path(self, source: Source, student: str) -> Path:
        return self.root / f"autograded/{student}/{source.name}/{source.authored.notebook}.ipynb"

    def write_autograded(self, source: Source, upload: Upload, marks: Marks) -> None:
        """The lesson with the student's answers and their results, as Formgrader shows it."""
        cells = [_graded_cell(cell, marks) for cell in source.lesson.cells if role(cell) != "demo"]
        if marks.other_cells:
            cells.append(_cell("markdown", "## Other cells in the submitted notebook"))
            cells += [_student_cell(kind, text) for kind, text in marks.other_cells]
        metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
        notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
        path = self.autograded_path(source, upload.student.id)
        write_file(path, json.dumps(notebook).encode())
        # nbgrader's exchange finds the student to whom feedback goes through these.
        for extra in upload.extras:
            for step in ("submitted", "autograded", "feedback"):
                target = self.root / step / upload.student.id / source.name / extra.name
                if step != "submitted" or upload.path not in self._in_place:
                    write_file(target, extra.read_bytes())


def _graded_cell(cell: Cell, marks: Marks) -> dict:
    name = cell.grade_id
    match role(cell):
        case "answer":
            built = _cell("code", marks.exercises[name].code or "# No answer was found.")
        case "essay":
            essay = marks.essays[name]
            built = _cell("markdown", _NOT_FOUND) if essay is None else _student_cell("", essay)
        case "test":
            (test,) = (one.tests[name] for one in marks.exercises.values() if name in one.tests)
            built = _cell("code", cell.source) | {"outputs": [_output(test)]}
        case _:
            return _cell(cell.kind, cell.source)
    return built | {"metadata": {"nbgrader": cell.nbgrader}}


def _cell(kind: str, source: str) -> dict:
    cell = {"cell_type": kind, "metadata": {}, "source": source}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def _student_cell(kind: str, source: str) -> dict:
    return _cell("code", source) if kind == "code" else _cell("markdown", inert_markdown(source))


def _output(test: TestResult) -> dict:
    if test.status == "passed":
        return {"output_type": "stream", "name": "stdout", "text": f"Passed. {test.message}"}
    name = "WrongAnswer" if test.status == "wrong" else "NotAttempted"
    lines = test.message.splitlines()
    return {"output_type": "error", "ename": name, "evalue": "", "traceback": lines}


def inert_markdown(text: str) -> str:
    """Formgrader renders Markdown unchecked, so leave no way to spell a tag, a link or an image."""
    parts = re.split(r"(\$\$.+?\$\$|\$[^$\n]+\$)", text.replace("```", "` ` `"), flags=re.DOTALL)
    for n, part in enumerate(parts):
        less, gap = (r"\\lt ", " ") if n % 2 else ("&lt;", "&#8203;")
        part = re.sub(r"<(?![ =\d])", less, part)
        parts[n] = re.sub(r"\](?=[(:])", f"]{gap}", part)
    # MathJax can make links and attributes too, and a macro could spell their names.
    risky = r"\\(?=href|url|style|class|cssId|mmlToken|unicode|bbox|require|def|let|(re)?new)"
    return re.sub(risky, r"\\backslash ", "".join(parts)).replace("~~~", "~ ~ ~")
