"""Opening a connection to the studio's database. No message from here holds a password."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote, urlencode

from controller.errors import CannotRun

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict, make_conninfo
except ImportError as error:
    raise CannotRun(
        "a studio needs PostgreSQL's driver: install tableside[studio], or run install.sh --studio"
    ) from error

Connection = psycopg.Connection[tuple[Any, ...]]

VERSION = 1

# Without these, a dead server blocks for minutes. The URL may set its own.
_DEFAULTS = {
    "application_name": "tableside",
    "client_encoding": "UTF8",
    "connect_timeout": "2",
    "keepalives_count": "3",
    "keepalives_idle": "2",
    "keepalives_interval": "1",
    "tcp_user_timeout": "5000",
}


class NotSetUp(CannotRun):
    """The database was reached, and lacks the schema or the role's rights."""


def parameters(url: str) -> dict[str, Any]:
    try:
        return conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        # libpq's own message would quote the URL.
        raise CannotRun(
            "the database's URL cannot be read. It has the form postgresql://ROLE@HOST/DATABASE; "
            "in a password, write @ / % as %40 %2F %25"
        ) from None


def url_for(url: str, user: str) -> str:
    """The same database for another role. `user` is as a URL has it, with any password."""
    given = parameters(url)
    hosts, ports = given.get("host", "").split(","), given.get("port", "").split(",")
    ports *= len(hosts) if len(ports) == 1 else 1
    places = ",".join(
        (f"[{host}]" if ":" in host else quote(host, safe="")) + (f":{port}" if port else "")
        for host, port in zip(hosts, ports, strict=False)
    )
    name = quote(given.get("dbname") or given.get("user", ""), safe="")
    query = urlencode([(key, given[key]) for key in ("sslmode", "sslrootcert") if key in given])
    return f"postgresql://{user}@{places}/{name}?{query}".removesuffix("?")


def in_words(error: psycopg.Error) -> str:
    """One line. The detail of a server's error is left out, as it may quote a hidden card."""
    text = error.diag.message_primary or str(error).partition("Multiple connection attempts")[0]
    return re.sub(r"\s+", " ", text).strip().removeprefix("connection failed: ")


def open_connection(url: str, *, writing: bool = False) -> Connection:
    """In autocommit mode. Of several hosts, a writer gets the one that is the primary."""
    given = parameters(url)
    if "@" in given.get("host", "").removeprefix("@") + given.get("port", ""):
        raise CannotRun("the database's URL has a second @; in a password, write it as %40")
    wanted = {"target_session_attrs": "read-write"} if writing else {}
    try:
        return psycopg.connect(make_conninfo("", **(_DEFAULTS | wanted | given)), autocommit=True)
    except psycopg.Error as error:
        raise CannotRun(f"cannot reach the studio's database: {in_words(error)}") from None
    except UnicodeError:
        raise CannotRun("the database's URL has a host name that cannot be looked up") from None


def schema_version(db: Connection) -> int:
    """0 for a database that has none."""
    if db.execute("SELECT to_regclass('tableside.version')").fetchone() == (None,):
        return 0
    return int(one(db.execute("SELECT max(version) FROM tableside.version"))[0])


def check_schema(db: Connection) -> None:
    """A later schema will do while it says that it still serves this release."""
    version = schema_version(db)
    if version < VERSION:
        state = f"a version {version} schema" if version else "no tableside schema"
        raise NotSetUp(f"the studio's database has {state}; run `tableside studio init URL`")
    if one(db.execute("SELECT max(serves_from) FROM tableside.version"))[0] > VERSION:
        raise NotSetUp(f"the studio's schema is version {version}; upgrade tableside")


@contextmanager
def reporting() -> Iterator[None]:
    try:
        yield
    except psycopg.errors.InsufficientPrivilege as error:
        raise NotSetUp(f"the studio's database refuses: {in_words(error)}") from None
    except psycopg.Error as error:
        raise CannotRun(f"the studio's database failed: {in_words(error)}") from None


@contextmanager
def connect(url: str, *, writing: bool = False) -> Iterator[Connection]:
    """For a command: the schema is checked, and any failure becomes `CannotRun`."""
    with reporting(), open_connection(url, writing=writing) as db:
        check_schema(db)
        yield db


def one(rows: psycopg.Cursor[tuple[Any, ...]]) -> tuple[Any, ...]:
    (row,) = rows.fetchall()
    return row
