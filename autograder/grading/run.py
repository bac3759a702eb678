"""One run of the grader: decide what needs marking, have it marked, and record the results."""

import hashlib
import sqlite3
import time
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from tqdm import tqdm

from autograder.collect import Student, Upload
from autograder.gradebook import lessons, submissions
from autograder.gradebook.database import upsert
from autograder.gradebook.submissions import Result
from autograder.grading.folders import CourseFolder
from autograder.grading.job import Job, Outcome, Rules
from autograder.grading.pool import Pool
from autograder.grading.versions import Candidate, Choice, choose, unreadable_too
from autograder.results import Marks

# How many students may wait behind a slow one, and how long results wait for their commit.
_WINDOW, _COMMIT_SECONDS = 256, 1.0


@dataclass
class Tally:
    marked: int = 0
    unchanged: int = 0
    faults: int = 0
    unused: list[tuple[str, str]] = field(default_factory=list)


class Run:
    """Files are written before the commit that refers to them, so a run can die at any point."""

    def __init__(self, db: sqlite3.Connection, folder: CourseFolder, rules: Rules) -> None:
        self.db, self.folder, self.rules = db, folder, rules
        self.tally = Tally()
        self._ids: dict[str, lessons.LessonIds] = {}
        self._writes: list[Callable[[], object]] = []
        self._committed = time.monotonic()

    def grade(self, uploads: list[Upload], pool: Pool) -> Tally:
        by_student: dict[Student, list[Upload]] = defaultdict(list)
        for upload in uploads:
            by_student[upload.student].append(upload)
        known = {student.id for student in by_student}
        by_student |= {student: [] for student in self._outdated() if student.id not in known}
        waiting: deque[tuple[Student, list[Candidate]]] = deque()
        with tqdm(total=len(by_student), unit=" students", disable=None, leave=False) as progress:
            for count, (student, own) in enumerate(by_student.items(), 1):
                waiting.append((student, self._start(student, own, pool)))
                while len(waiting) > (_WINDOW if count < len(by_student) else 0):
                    self._finish(*waiting.popleft())
                    progress.update()
        self._commit()
        return self.tally

    def _outdated(self) -> list[Student]:
        """Everybody in a folder is marked by the same rules, whichever files this run was given."""
        rows = self.db.execute(
            """SELECT id, name, system, lms_id, lesson, version FROM gradcheck_student
            JOIN gradcheck_result ON student = id WHERE copy != ''"""
        )
        versions = self.rules.versions
        return [Student(*row[:4]) for row in rows if versions.get(row[4], row[5]) != row[5]]

    def _start(self, student: Student, uploads: list[Upload], pool: Pool) -> list[Candidate]:
        candidates = [Candidate(upload, _digest(upload)) for upload in uploads]
        for result in self._results(student).values():
            if result.copy and result.lesson in self.rules.sources:
                upload = _as_upload(student, result, self.folder.root)
                # The copy is what would be marked again, so it decides the digest then.
                current = result.version == self.rules.versions[result.lesson]
                candidates.append(
                    Candidate(upload, result.digest if current else _digest(upload), result)
                )
        started: dict[str, Candidate] = {}
        for candidate in candidates:
            if twin := started.get(candidate.digest):
                candidate.pending, candidate.outcome = twin.pending, twin.outcome
            elif known := self._known(candidate):
                candidate.outcome = known
            else:
                upload = candidate.upload
                files = {name: path.read_bytes() for name, path in upload.files.items()}
                candidate.pending = pool.submit(Job(Path(upload.origin).name, upload.path, files))
            if candidate.digest:
                started[candidate.digest] = candidate
        return candidates

    def _known(self, candidate: Candidate) -> Outcome | None:
        upload = candidate.upload
        if upload.problem:
            return Outcome(problem=upload.problem)
        if not candidate.digest:
            lesson = candidate.earlier.lesson if candidate.earlier else ""
            return Outcome(lesson, problem=f"{upload.path} cannot be opened")
        row = self.db.execute(
            "SELECT lesson, score, marks, version FROM gradcheck_file WHERE student=? AND digest=?",
            [upload.student.id, candidate.digest],
        ).fetchone()
        current = row and row["version"] == self.rules.versions.get(row["lesson"])
        return Outcome(*row[:3]) if current else None

    def _results(self, student: Student) -> dict[str, Result]:
        rows = self.db.execute("SELECT * FROM gradcheck_result WHERE student = ?", [student.id])
        return {row["lesson"]: Result.from_row(row) for row in rows}

    def _finish(self, student: Student, candidates: list[Candidate]) -> None:
        by_lesson: dict[str, list[Candidate]] = defaultdict(list)
        for candidate in candidates:
            self._await(candidate)
            by_lesson[candidate.outcome.lesson].append(candidate)
        choices = {lesson: choose(own) for lesson, own in by_lesson.items()}
        graded = [c for c in choices.values() if not (c.chosen.outcome.problem or c.chosen.earlier)]
        if graded and "" in choices and not choices[""].chosen.outcome.fault:
            # A stray file beside a lesson is worth a look, but is no submission of its own.
            stray, first = choices.pop("").chosen, graded[0]
            flag = first.flag or unreadable_too(stray)
            choices[first.chosen.outcome.lesson] = replace(first, flag=flag)
        stored = self._results(student)
        self._later(submissions.record_student, student)
        if graded and "" in stored and "" not in choices:
            self._later(_forget_unreadable, student)
        for lesson, choice in choices.items():
            self._record(choice, stored.get(lesson))
        self._list_unused(candidates, [choice.chosen for choice in choices.values()])
        if time.monotonic() - self._committed > _COMMIT_SECONDS:
            self._commit()

    def _await(self, candidate: Candidate) -> None:
        if not candidate.pending:
            return
        outcome = candidate.outcome = candidate.pending.result()[0]
        if candidate.earlier and outcome.fault:
            candidate.outcome = replace(outcome, lesson=candidate.earlier.lesson)
        if outcome.marks:
            row = {"student": candidate.upload.student.id, "digest": candidate.digest}
            row |= {"lesson": outcome.lesson, "version": self.rules.versions[outcome.lesson]}
            self._later(
                upsert, "gradcheck_file", row | {"score": outcome.score, "marks": outcome.marks}
            )

    def _record(self, choice: Choice, stored: Result | None) -> None:
        upload, outcome, digest = choice.chosen.upload, choice.chosen.outcome, choice.chosen.digest
        result = Result(upload.student.id, outcome.lesson, upload.origin)
        if outcome.problem:
            self.tally.faults += outcome.fault
            # An earlier copy stays on record, to be tried again by the next run.
            kept = replace(stored, version="") if stored and stored.copy else result
            self._later(submissions.record_result, replace(kept, problem=outcome.problem))
            return
        source, version = self.rules.sources[outcome.lesson], self.rules.versions[outcome.lesson]
        same = stored and (stored.digest, stored.version) == (digest, version)
        unchanged = same and self.folder.autograded_path(source, result.student).exists()
        in_folder = choice.chosen.earlier or (stored if unchanged else None)
        result = replace(
            result,
            digest=digest,
            version=version,
            copy=in_folder.copy if in_folder else self.folder.keep_copy(source, upload, digest),
            handed_in=upload.timestamp.isoformat() if upload.timestamp else None,
            attempt=upload.attempt,
            late=upload.late,
            remark=choice.remark,
            flag=choice.flag,
        )
        if result != stored:
            self._later(submissions.record_result, result)
        if unchanged and stored and stored.handed_in == result.handed_in:
            self.tally.unchanged += not choice.chosen.earlier
            return
        marks = Marks.from_json(outcome.marks)
        self.folder.write_autograded(source, upload, marks)
        self._later(submissions.record_marks, self._lesson_ids(outcome.lesson), result, marks)
        self.tally.marked += 1

    def _lesson_ids(self, lesson: str) -> lessons.LessonIds:
        if lesson not in self._ids:
            source = self.rules.sources[lesson]
            self.folder.add_lesson(source)
            with self.db:
                self._ids[lesson] = lessons.register(self.db, source, self.rules.versions[lesson])
        return self._ids[lesson]

    def _list_unused(self, candidates: list[Candidate], chosen: list[Candidate]) -> None:
        for candidate in candidates:
            if not candidate.earlier and not any(candidate is one for one in chosen):
                reason = candidate.outcome.problem or "another version counts"
                self.tally.unused.append((candidate.upload.origin, reason))

    def _later(self, write: Callable[..., object], *arguments: object) -> None:
        self._writes.append(partial(write, self.db, *arguments))

    def _commit(self) -> None:
        """One short transaction, so that Formgrader can save marks during a run."""
        with self.db:
            for write in self._writes:
                write()
        self._writes, self._committed = [], time.monotonic()


def _digest(upload: Upload) -> str:
    """Empty if the file cannot be read."""
    if upload.problem:
        return ""
    try:
        with upload.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError:
        return ""


def _as_upload(student: Student, result: Result, root: Path) -> Upload:
    moment = datetime.fromisoformat(result.handed_in) if result.handed_in else None
    return Upload(student, result.origin, root / result.copy, moment, result.attempt, result.late)


def _forget_unreadable(db: sqlite3.Connection, student: Student) -> None:
    db.execute("DELETE FROM gradcheck_result WHERE student = ? AND lesson = ''", [student.id])
