"""A studio's day from an auditor's role, against merely fetching and parsing its settlements.

One table is dealt through the real procedure, and its records are copied under each table's name.
`python -m tests.benchmarks.bench_day 5` is a quicker run, with five tables.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psycopg

from controller.studio.schema import add_role
from tests.support.journals import OPENING_MS, Croupier
from tests.support.postgres import Postgres, join_studio
from tests.support.rig import TABLESIDE

SHOES, COUPS, SLIPS = 27, 75, 10  # a table's day
DAY_MS = 86_400_000
COPIES = {
    "holds": "epoch, holder, expires, last_id, last_hash, joined_at, in_play_from",
    "stored_records": "id, kind, type, shoe, coup, number, key, body, hash",
    "stored_landmarks": "id, type, shoe, coup, round, time",
}


def studio(postgres, tables, days, shoes):
    """Gives an auditor's URL."""
    owner = postgres.new_studio()
    with tempfile.TemporaryDirectory() as folder:
        with Croupier(Path(folder), display={"currency": "HK$"}) as table:
            for day in range(days):
                table.wait(max(0, OPENING_MS + day * DAY_MS - table.now.wall_ms) / 1000)
                table.deal_shoes(shoes, coups=COUPS, slips=SLIPS, mishaps=50)
        join_studio(table.config, owner)
    with psycopg.connect(owner, autocommit=True) as db:
        db.execute("SET search_path = tableside")
        db.execute("UPDATE day SET closes = '18:00'")
        for name, columns in COPIES.items():
            key = "name" if name == "holds" else "table_name"
            copy = f"INSERT INTO {name} ({key}, {columns}) SELECT %s, {columns} FROM {name}"
            for number in range(2, tables + 1):
                db.execute(f"{copy} WHERE {key} = 't1'", (f"t{number}",))
        db.execute("VACUUM ANALYZE")
    database = owner.rpartition("/")[2]
    return postgres.url(database, f"audit_{database}:{add_role(owner, f'audit_{database}', None)}")


def run(url, command, *arguments):
    """Its seconds, and the most memory that any one of its processes had."""
    with tempfile.TemporaryDirectory() as folder:
        began, line = time.monotonic(), [*TABLESIDE, command, "--studio", url, *arguments]
        with subprocess.Popen(
            line, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as process:
            said = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, said
        return time.monotonic() - began, usage.ru_maxrss / 1024


def floor(url):
    began, count = time.monotonic(), 0
    query = "SELECT body FROM tableside.records WHERE type = 'settlement'"
    with psycopg.connect(url) as db, db.cursor("settlements") as rows:
        rows.itersize = 5000
        for (body,) in rows.execute(query):
            count += json.loads(body)["cause"] != "correction"
    return time.monotonic() - began, count


def main(tables=50):
    first, tenth = ("--day", "2026-03-02"), ("--day", "2026-03-11")
    with closing(Postgres()) as postgres:
        postgres.start()
        url = studio(postgres, tables, 1, SHOES)
        baseline, slips = floor(url)
        print(f"{tables} tables, {tables * SHOES * COUPS:,} coups, {slips:,} slips")
        print(f"{'floor':22}{baseline:7.1f} s")
        for name, arguments in {
            "report, of one table": ("report", "--table", "t1"),
            "report": ("report",),
            "history --json": ("history", "--json"),
            "export": ("export", "day.csv"),
            "export --ledger": ("export", "--ledger", "day.csv"),
            "verify": ("verify",),
        }.items():
            seconds, memory = run(url, *arguments, *first)
            ratio = seconds / baseline
            print(f"{name:22}{seconds:7.1f} s {ratio:6.1f}x {memory:5.0f} MB", flush=True)

        short, long = (studio(postgres, tables, days, 3) for days in (1, 10))
        times = [
            (run(short, "report", *first)[0], run(long, "report", *tenth)[0]) for _ in range(3)
        ]
        alone, among = map(min, zip(*times, strict=True))
        print(f"a day of 3 shoes a table: {alone:.2f} s alone, {among:.2f} s as the last of ten")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
