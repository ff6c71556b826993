"""Making and upgrading the studio's schema, and its roles."""

import secrets
from collections.abc import Iterator
from importlib.resources import files

from psycopg import sql

from controller.errors import CannotRun
from controller.studio.connecting import (
    Connection,
    check_schema,
    connect,
    one,
    open_connection,
    reporting,
    schema_version,
)

_LOCK = int.from_bytes(b"TBLS")
_MOST_ROLE_BYTES = 63

# The first schema that each version still serves. A migration that only adds keeps the last one's,
# so that tables deal on while they are upgraded one by one.
SERVES_FROM = {1: 1}


def migrations() -> Iterator[tuple[int, int, str]]:
    for version, serves_from in SERVES_FROM.items():
        script = files("controller.studio").joinpath(f"migrations/{version}.sql")
        yield version, serves_from, script.read_text()


def upgrade(url: str) -> tuple[int, int]:
    """All or nothing. Gives the version before, and after."""
    with reporting(), open_connection(url, writing=True) as db, db.transaction():
        (encoding,) = one(db.execute("SHOW server_encoding"))
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise CannotRun(f"the database's encoding is {encoding}; create it with UTF8")
        db.execute("SELECT pg_advisory_xact_lock(%s)", (_LOCK,))
        before = schema_version(db)
        if not before:
            db.execute("CREATE SCHEMA IF NOT EXISTS tableside")
            db.execute("CREATE TABLE tableside.version (version int PRIMARY KEY, serves_from int)")
        db.execute("SET LOCAL search_path = tableside, pg_temp")
        for version, serves_from, script in migrations():
            if version > before:
                db.execute(script.encode())
                db.execute("INSERT INTO version VALUES (%s, %s)", (version, serves_from))
        check_schema(db)
        return before, schema_version(db)


def add_role(url: str, role: str, table: str | None) -> str | None:
    """Let it run that table or, with none, audit them all. Gives its password, if it is new."""
    if not role.isprintable() or not 0 < len(role.encode()) <= _MOST_ROLE_BYTES:
        raise CannotRun(f"a role's name is 1 to {_MOST_ROLE_BYTES} bytes of printable text")
    with connect(url, writing=True) as db, db.transaction():
        password = _create_role(db, role)
        db.execute(
            "INSERT INTO tableside.access VALUES (%s, %s, %s) ON CONFLICT DO NOTHING",
            (role, table, table is not None),
        )
        query = """SELECT count(*) FROM tableside.access JOIN pg_roles ON rolname = role
            WHERE trusted AND pg_has_role(%s, pg_roles.oid, 'member')"""
        if table is None and one(db.execute(query, (role,)))[0]:
            raise CannotRun(f"the role {role} can see hidden cards; give an auditor another")
        return password


def _create_role(db: Connection, role: str) -> str | None:
    if db.execute("SELECT FROM pg_roles WHERE rolname = %s", (role,)).rowcount:
        return None
    password = secrets.token_urlsafe(24)
    # Hashed here, so that the server's log cannot hold it.
    hashed = db.pgconn.encrypt_password(password.encode(), role.encode(), b"scram-sha-256")
    statement = sql.SQL("CREATE ROLE {} LOGIN PASSWORD {}")
    db.execute(statement.format(sql.Identifier(role), sql.Literal(hashed.decode())))
    return password
