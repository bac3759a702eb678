"""Bulk downloads and matching gradebook exports, shaped as each LMS writes them.

A class is a list of (name, notebook bytes). A student's ids come from their place in the list,
so a name may repeat. With None for the notebook, they are in the gradebook but handed in nothing.
"""

import csv
import io
import re
import zipfile
from datetime import datetime

SYSTEMS = ["canvas", "moodle", "blackboard", "brightspace"]
HANDED_IN = datetime(2024, 9, 20, 13, 20)


def zip_bytes(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_zip(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(zip_bytes(files))
    return path


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def username(position):
    return f"u_{position:03}"


def first_and_last(name):
    first, _, last = name.partition(" ")
    return first, last


def attempt_files(
    system, position, name, content, filename="backpropagation.ipynb", when=HANDED_IN, attempt=0
):
    """The entries that one attempt adds to a download."""
    if system == "canvas":
        squashed = re.sub(r"\W", "", "".join(reversed(first_and_last(name)))).lower()
        late = "LATE_" if when > HANDED_IN else ""
        attachment = 880000 + 10 * position + attempt
        return {f"{squashed}_{late}{4100 + position}_{attachment}_{filename}": content}
    if system == "moodle":
        return {f"{name}_{7300 + position}_assignsubmission_file/{filename}": content}
    if system == "blackboard":
        stem = f"Lab_4 Backpropagation_{username(position)}_attempt_{when:%Y-%m-%d-%H-%M-%S}"
        receipt = (
            f"Name: {name} ({username(position)})\nAssignment: Lab_4 Backpropagation\n"
            f"Date Submitted: {when:%A, %B %d, %Y %I:%M:%S %p} EDT\n\n"
            f"Files:\n\tOriginal filename: {filename}\n\tFilename: {stem}_{filename}\n"
        )
        return {f"{stem}.txt": receipt.encode(), f"{stem}_{filename}": content}
    date = f"{when:%b} {when.day}, {when.year} {when.hour % 12 or 12}{when:%M %p}"
    return {f"{52000 + position}-9917 - {name} - {date}/{filename}": content}


def download_files(system, students, **options):
    files = {"index.html": b"<html></html>"} if system == "brightspace" else {}
    for position, (name, content) in enumerate(students):
        if content is not None:
            files.update(attempt_files(system, position, name, content, **options))
    return files


def write_download(system, folder, students, **options):
    return write_zip(folder / f"{system}.zip", download_files(system, students, **options))


def gradebook_rows(system, students, title="Lab 4: Backpropagation", maximum=20, grades=None):
    """The export's cells. `grades` are the lesson's cells, one for each student."""
    blank = "Needs Grading" if system == "blackboard" else ""
    people = [
        (i, name, *first_and_last(name), username(i), grades[i] if grades else blank)
        for i, (name, _) in enumerate(students)
    ]
    if system == "canvas":
        return [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz 1 (5501)"]
            + [f"{title} (5502)", "Current Score"],
            ["", "", "", "", "", "", "Manual Posting", ""],
            ["    Points Possible", "", "", "", "", "10.00", f"{maximum:.2f}", "(read only)"],
        ] + [
            [
                f"{last}, {first}",
                f"{4100 + i}",
                f"00{900 + i}",
                user,
                "ML 1",
                "7.50",
                grade,
                "75.00",
            ]
            for i, _, first, last, user, grade in people
        ]
    if system == "moodle":
        return [
            ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum grade"]
            + ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
            + ["Feedback comments"]
        ] + [
            [f"Participant {7300 + i}", name, f"{user}@example.edu", "Submitted for grading", grade]
            + [f"{maximum:.2f}", "Yes", "Friday, 20 September 2024, 1:20 PM", "-", ""]
            for i, name, _, _, user, grade in people
        ]
    if system == "blackboard":
        return [
            ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
            + [
                "Total [Total Pts: up to 30 Score] |3202840",
                "Quiz 1 [Total Pts: 10 Score] |3202843",
            ]
            + [f"{title} [Total Pts: {maximum} Score] |3202844"]
        ] + [
            [last, first, user, f"00{900 + i}", "2024-09-20 13:20:00", "Yes", "7.50", "7.50", grade]
            for i, _, first, last, user, grade in people
        ]
    return [
        ["OrgDefinedId", "Username", "Last Name", "First Name", "Email"]
        + ["Quiz 1 Points Grade <Numeric MaxPoints:10>"]
        + [f"{title} Points Grade <Numeric MaxPoints:{maximum} Weight:10>", "End-of-Line Indicator"]
    ] + [
        [f"#00{900 + i}", f"#{user}", last, first, f"{user}@example.edu", "7.5", grade, "#"]
        for i, _, first, last, user, grade in people
    ]


def csv_bytes(rows, encoding="utf-8", **dialect):
    text = io.StringIO(newline="")
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def _decimal_commas(rows):
    return [[re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows]


# How a spreadsheet may save an export again.
RESAVED = {
    "semicolons": lambda rows: csv_bytes(_decimal_commas(rows), delimiter=";"),
    "decimal commas": lambda rows: csv_bytes(_decimal_commas(rows)),
    "bom": lambda rows: csv_bytes(rows, "utf-8-sig"),
    "utf-16": lambda rows: csv_bytes(rows, "utf-16", delimiter="\t"),
    "cp1252": lambda rows: csv_bytes(rows).decode().encode("cp1252", "replace"),
    "old mac": lambda rows: csv_bytes(rows, lineterminator="\r").rstrip(b"\r"),
    "blank rows": lambda rows: csv_bytes([r for row in rows for r in ([], row, [""] * 5)]),
    "upper case": lambda rows: csv_bytes([[cell.upper() for cell in row] for row in rows]),
    "title": lambda rows: csv_bytes([["Machine learning; autumn, 2024"], [], *rows]),
}


def filled_bytes(system, *arguments, **options):
    """What filling in should give. Canvas must not be sent the other assignments' columns."""
    keep = [0, 1, 2, 3, 4, 6] if system == "canvas" else None
    return gradebook_bytes(system, *arguments, keep=keep, **options)


def gradebook_bytes(system, students, resaved=None, keep=None, **options):
    rows = gradebook_rows(system, students, **options)
    rows = [[row[column] for column in keep] for row in rows] if keep else rows
    if resaved:
        return RESAVED[resaved](rows)
    if system == "blackboard":
        return csv_bytes(rows, "utf-16", delimiter="\t", quoting=csv.QUOTE_ALL)
    if system == "moodle":
        return csv_bytes(rows, "utf-8-sig", lineterminator="\n")
    return csv_bytes(rows, lineterminator="\n" if system == "canvas" else "\r\n")


def write_gradebook(system, folder, students, resaved=None, **options):
    name = f"{system}.xls" if system == "blackboard" and not resaved else f"{system}.csv"
    return (
        write_folder(folder, {name: gradebook_bytes(system, students, resaved, **options)}) / name
    )
