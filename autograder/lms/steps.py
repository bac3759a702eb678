"""What to do with the files that `export` writes, for each LMS."""

from pathlib import Path

_STEPS = {
    "canvas": [
        "Grades > Import: {marks}. If marks in this column have changed in Canvas since you "
        "exported it, export and fill it in again first.",
        "The assignment's page > Re-Upload Submissions: {feedback}.",
    ],
    "moodle": [
        "The assignment's submissions > Upload grading worksheet: {marks}. This must come first: "
        "once feedback is in, Moodle takes the worksheet for older, and skips its rows.",
        "Upload multiple feedback files in a zip: {feedback}.",
    ],
    "blackboard": [
        "Grade Center > Work Offline > Upload: {marks}. Tick only this lesson's column.",
        "Blackboard takes no feedback files in bulk. The pages in {feedback} are named by "
        "username, for you to attach or send.",
    ],
    "brightspace": [
        "The assignment's submissions > Add Feedback Files: {feedback}.",
        "Grades > Enter Grades > Import: {marks}.",
    ],
}


def upload_steps(system: str, marks: Path, feedback: Path) -> list[str]:
    return [step.format(marks=marks, feedback=feedback) for step in _STEPS[system]]
