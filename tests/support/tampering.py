"""Changing a journal behind the table's back."""

import sqlite3
from contextlib import closing

from controller.journal.records import FIRST_HASH, Record, chained


def sql(path, statement, *values):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("PRAGMA synchronous = OFF")
        return db.execute(statement, values).fetchall()


def record_id(path, kind, nth=0):
    return sql(path, "SELECT id FROM records WHERE type = ? ORDER BY id", kind)[nth][0]


def rechain(path, *, heads=False):
    """Number and hash every record afresh. With `heads`, mend each `shoe-ended` to suit."""
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        records = [Record(*row) for row in db.execute("SELECT * FROM records ORDER BY id")]
        db.execute("DELETE FROM records")
        db.execute("DELETE FROM marks")
        previous = before_input = FIRST_HASH
        for number, record in enumerate(records, 1):
            content = record.content
            if record.kind == "input":
                before_input = previous
            elif heads and record.type == "shoe-ended":
                content = content._replace(body=f'{record.body[:-66]}{before_input.hex()}"}}')
            previous = chained(previous, number, content)
            db.execute(
                "INSERT INTO records VALUES (?,?,?,?,?,?,?,?,?)", (number, *content, previous)
            )


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)
