"""Opens an output folder's gradebook, for one process at a time."""

import contextlib
import sqlite3
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from filelock import FileLock, Timeout

from gradcheck.errors import UserError

FILE_NAME = "gradebook.db"
COURSE_ID = "gradcheck"
FORMAT = 1


@contextlib.contextmanager
def open_gradebook(folder: Path, create: bool = False) -> Iterator[sqlite3.Connection]:
    path = folder / FILE_NAME
    if not create and not path.is_file():
        raise UserError(f"{folder} holds no results. Run `gradcheck grade` first, or give --out.")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".gradcheck.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        click.echo(f"Waiting for another gradcheck that is using {folder}.", err=True)
        lock.acquire()
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=60)) as db:
            db.row_factory = sqlite3.Row
            _prepare(db, path)
            yield db
    except sqlite3.DatabaseError as error:
        raise UserError(f"{path}: {error}.") from None
    finally:
        lock.release()


def _prepare(db: sqlite3.Connection, path: Path) -> None:
    (found,) = db.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise UserError(f"{path} was written by a newer gradcheck.")
    if found < FORMAT:
        schema = Path(__file__).with_name("schema.sql").read_text()
        db.executescript(f"BEGIN; {schema} PRAGMA user_version = {FORMAT}; COMMIT;")


def new_id() -> str:
    return uuid.uuid4().hex


def row_id(db: sqlite3.Connection, table: str, key: dict[str, Any], **defaults: Any) -> str:
    """The id of the row with these `key` columns, which is made if need be."""
    condition = " AND ".join(f"{column} = ?" for column in key)
    if row := db.execute(f"SELECT id FROM {table} WHERE {condition}", [*key.values()]).fetchone():
        return row["id"]
    values = {"id": new_id()} | key | defaults
    upsert(db, table, values)
    return values["id"]


def upsert(db: sqlite3.Connection, table: str, values: dict[str, Any]) -> None:
    """Insert a row, or update these columns of the one that it clashes with."""
    columns, marks = ", ".join(values), ", ".join("?" * len(values))
    updates = ", ".join(f"{column} = excluded.{column}" for column in values)
    db.execute(
        f"INSERT INTO {table} ({columns}) VALUES ({marks}) ON CONFLICT DO UPDATE SET {updates}",
        [*values.values()],
    )
