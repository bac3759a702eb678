"""Runs the commands as a user would, and edits notebooks as a student would."""

import csv
import json
import subprocess
import sys
from pathlib import Path

from benchmarks.classes import submission

ROOT = Path(__file__).parents[1]
LESSONS = sorted(folder.name for folder in (ROOT / "solutions").glob("[0-9]*"))
SAMPLE = "90_sample"
SAMPLE_POINTS = 12
ESSAY = "why_no_penalty"
GRADCHECK = [sys.executable, "-m", "gradcheck"]


def run(*command, cwd, ok=True, **options):
    done = subprocess.run(
        [*map(str, command)], cwd=cwd, capture_output=True, text=True, timeout=600, **options
    )
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    return done


def gradcheck(*arguments, **options):
    return run(*GRADCHECK, *arguments, **options)


def nbgrader(*arguments, **options):
    return run(sys.executable, "-m", "nbgrader", *arguments, **options)


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def grades(out):
    return {row["student"]: row for row in rows(out / "grades.csv")}


def exercises(out, student):
    return {r["exercise"]: r for r in rows(out / "exercises.csv") if r["student"] == student}


def solved(source, **changes):
    essays = {essay.grade_id: "My own words." for essay in source.lesson.essays}
    return submission(source, source.solutions | essays | changes)


def code(source, kind="code"):
    cell = {"cell_type": kind, "metadata": {}, "source": source}
    return cell | {"outputs": [], "execution_count": None} if kind == "code" else cell


def index_of(notebook, grade_id):
    names = [cell["metadata"].get("nbgrader", {}).get("grade_id") for cell in notebook["cells"]]
    return names.index(grade_id)


def cell_of(notebook, grade_id):
    return notebook["cells"][index_of(notebook, grade_id)]


def save(path, notebook):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode())
    return path
