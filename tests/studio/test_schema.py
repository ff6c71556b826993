"""The schema, its roles, and the commands that make them."""

import tomllib

import psycopg
import pytest

from controller.errors import CannotRun
from controller.journal.records import FIRST_HASH, Content, Record, chained
from controller.studio import connecting, schema
from controller.studio.database import Database
from controller.studio.messages import Away, Copy, Look, Take
from tests.support.rig import tableside


def chain(*contents):
    previous, records = FIRST_HASH, []
    for record_id, (kind, name, body) in enumerate(contents, 1):
        content = Content(kind, name, 1, 1, None, None, body)
        previous = chained(previous, record_id, content)
        records.append(Record(record_id, *content, previous))
    return records


TWO_SHOES = chain(
    ("input", "Booted", '{"at":[1,2]}'),
    ("note", "carried", "{}"),
    ("note", "burnt", '{"card":"2C"}'),
    ("input", "Scanned", '{"at":[3,4],"card":"9H"}'),
    ("note", "carried", "{}"),
    ("note", "burnt", '{"card":"9H"}'),
    ("event", "void", '{"round":"r","time":"2026","reason":"\\u0000\\ud800"}'),
    ("input", "TailLost", '{"at":[5,6]}'),
    ("note", "carried", "{}"),
)


def fill(url, table):
    database = Database(url, table, "a")
    database.ask(Take(0, 0))
    answer = database.ask(Copy(1, 0, FIRST_HASH, TWO_SHOES, [(6, 7)], 0, b""))
    database.close()
    return answer


def rows(url, query):
    with psycopg.connect(url) as db:
        return db.execute(query).fetchall()


def test_init_is_safe_to_repeat_and_keeps_a_password_out_of_its_errors(postgres):
    url = postgres.url(postgres.new_database())
    assert "run `tableside studio init" in fill(url, "t1").detail
    assert tableside("studio", "init", url).stdout == "created the schema, at version 1\n"
    assert fill(url, "t1").last_id == len(TWO_SHOES)
    assert schema.upgrade(url) == (1, 1)
    assert len(rows(url, "SELECT * FROM tableside.records")) == len(TWO_SHOES)
    for user in ("nobody:hunter2", "nobody:hunter2%", "nobody:a@hunter2", "nobody:hunter2/x"):
        with pytest.raises(CannotRun) as refusal:
            schema.upgrade(postgres.url("postgres", user))
        assert "hunter2" not in str(refusal.value)


def test_a_migration_is_all_or_nothing_and_says_whom_it_still_serves(postgres, monkeypatch):
    url, first = postgres.new_studio(), list(schema.migrations())

    def upgrade(*later):
        monkeypatch.setattr(schema, "migrations", lambda: [*first, *later])
        return schema.upgrade(url)

    adds = (2, 1, "CREATE TABLE extra ()")
    with pytest.raises(CannotRun, match="syntax error"):
        upgrade(adds, (3, 1, "nonsense"))
    assert upgrade(adds) == (1, 2)
    assert fill(url, "t1").last_id
    with monkeypatch.context() as later_release:
        later_release.setattr(connecting, "VERSION", 3)
        assert upgrade(adds, (3, 3, "DROP TABLE extra")) == (2, 3)
    assert "upgrade tableside" in fill(url, "t2").detail


def test_a_tables_role_adds_only_its_own_records_and_nobody_changes_any(postgres):
    owner = postgres.new_studio()
    said = tableside("studio", "add-table", owner, "salon 1").stdout
    own = tomllib.loads(said)["studio"]["database"]
    assert fill(own, "salon 1").last_id == fill(owner, "t2").last_id == len(TWO_SHOES)
    for request in (Look(0), Take(1, 99), Copy(1, 0, FIRST_HASH, [], [], 0, b"")):
        assert Database(own, "t2", "a").ask(request) == Away(
            "the studio's database refuses: the role salon 1 may not run table t2; "
            "see `tableside studio add-table`",
            lasting=True,
        )
    for view in ("records", "landmarks", "withdrawn"):
        assert rows(own, f"SELECT DISTINCT table_name FROM tableside.{view}") == [("salon 1",)]
    for change in ("DELETE FROM {}", "UPDATE {} SET id = 0", "TRUNCATE {}"):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            rows(own, change.format("tableside.stored_records"))
        with pytest.raises(psycopg.Error, match="never changed"):
            rows(owner, change.format("tableside.stored_records"))


def test_an_auditor_sees_no_hidden_card_of_the_shoe_in_play(postgres):
    owner = postgres.new_studio()
    fill(owner, "t1")
    auditor = tableside("studio", "add-auditor", owner, "audit").stdout.strip()
    seen = rows(auditor, "SELECT id, body, hash FROM tableside.records ORDER BY id")
    assert seen[:3] == [(record.id, record.body, record.hash) for record in TWO_SHOES[:3]]
    assert [(row[0], row[2]) for row in seen[3:]] == [(at, None) for at in (4, 5, 7, 8, 9)]
    assert seen[3][1] == '{"at":[3,4]}'
    assert rows(auditor, "SELECT last_hash FROM tableside.tables") == [(None,)]
    assert rows(auditor, "SELECT id FROM tableside.landmarks WHERE round = 'r'") == [(7,)]
    assert "may not run" in Database(auditor, "t1", "a").ask(Look(0)).detail
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        rows(auditor, "SELECT * FROM tableside.stored_records")
    with pytest.raises(CannotRun, match="can see hidden cards"):
        schema.add_role(owner, "postgres", None)
