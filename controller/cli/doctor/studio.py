"""The doctor's look at the studio's database. It changes nothing there."""

from collections.abc import Iterator

from controller.cli.doctor.advice import NO_DATABASE
from controller.cli.doctor.findings import Finding
from controller.errors import CannotRun

_TABLE = "SELECT holder, expires > now(), spare FROM tableside.tables WHERE name = %s"


def check_studio(url: str, table: str) -> Iterator[Finding]:
    try:
        from controller.studio.connecting import connect, one
        from controller.studio.holder import machine

        with connect(url, writing=True) as db:
            (allowed,) = one(db.execute("SELECT tableside.may_run(%s)", (table,)))
            row = db.execute(_TABLE, (table,)).fetchone()
            (standbys,) = one(db.execute("SHOW synchronous_standby_names"))
            encrypted, host = db.pgconn.ssl_in_use, db.info.hostaddr
    except CannotRun as error:
        yield Finding("studio", "fault", str(error), NO_DATABASE)
        return
    if not allowed:
        detail = f"the role in studio.database may not run table {table}"
        yield Finding("studio", "fault", detail, f"tableside studio add-table URL {table}")
        return
    holder, held, spare = row or ("", False, None)
    detail = f"{machine(holder)} holds the table" if held else "nobody holds the table"
    if spare and spare != holder:
        detail += f", and {machine(spare)} is the spare"
    yield Finding("studio", "ok", f"the database answers; {detail}")
    if not encrypted and host not in ("", "127.0.0.1", "::1"):
        detail = "the connection to the database is not encrypted, and it carries hidden cards"
        yield Finding("studio", "warning", detail, "add ?sslmode=verify-full to studio.database")
    if not standbys:
        detail = "the database has no synchronous standby, so its loss would stop all bets"
        yield Finding("studio", "warning", detail, "set synchronous_standby_names in PostgreSQL")
