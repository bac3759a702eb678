"""Writes rows, in SQL that SQLite 3.34 reads."""

import sqlite3
import uuid
from typing import Any

from autograder.collect import Student


def insert(db: sqlite3.Connection, table: str, /, **values: Any) -> int:
    """Return the new row's number."""
    statement = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
    return db.execute(statement, [*values.values()]).lastrowid or 0


def row_id(db: sqlite3.Connection, table: str, key: dict[str, Any], **defaults: Any) -> str:
    """The id of the row of nbgrader's with these `key` columns, which is made if need be."""
    condition = " AND ".join(f"{column} = ?" for column in key)
    if row := db.execute(f"SELECT id FROM {table} WHERE {condition}", [*key.values()]).fetchone():
        return row["id"]
    insert(db, table, id=(id := uuid.uuid4().hex), **key, **defaults)
    return id


def record_account(db: sqlite3.Connection, account: Student) -> None:
    values = [account.id, account.name, account.system, account.lms_id]
    db.execute("INSERT OR IGNORE INTO gradcheck_account VALUES (?, ?, ?, ?)", values)


def record_shown(
    db: sqlite3.Connection, student: str, lesson: str, handin: int | None, page: str
) -> None:
    db.execute("REPLACE INTO gradcheck_shown VALUES (?, ?, ?, ?)", [student, lesson, handin, page])


def setting(db: sqlite3.Connection, name: str) -> str | None:
    query = "SELECT value FROM gradcheck_setting WHERE name = ? ORDER BY rowid DESC"
    row = db.execute(query, [name]).fetchone()
    return row and row["value"]


def set_setting(db: sqlite3.Connection, name: str, value: str) -> None:
    if setting(db, name) != value:
        insert(db, "gradcheck_setting", name=name, value=value)
