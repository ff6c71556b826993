"""A real PostgreSQL, on a free port."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest

from controller.config import load
from controller.config.sections import StudioSettings
from controller.studio.joining import join
from controller.studio.schema import upgrade
from tests.support.waiting import free_port, wait_for

# The server refuses to run as root.
_USER = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.geteuid() == 0 else {}


def _program(name):
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}")) or [shutil.which(name)]
    if not found[-1]:
        pytest.skip("PostgreSQL is not installed: sudo apt-get install postgresql")
    return found[-1]


def join_studio(config, url):
    """Copy a stopped table's journal into that studio."""
    join(load(config).model_copy(update={"studio": StudioSettings(database=url)}))


class Postgres:
    """`postgres` needs no password; every other role does. Unless `durable`, it never syncs."""

    def __init__(self, *, durable=False, standby_of=None, settings=""):
        initdb = _program("initdb")
        self.port, self.process = free_port(), None
        self.folder = Path(tempfile.mkdtemp(prefix="tableside-postgres-"))
        self._names = itertools.count(1)
        self.give(self.folder)
        data = self.data = self.folder / "data"
        if standby_of:
            source = f"--dbname={standby_of.url('postgres')}"
            self._run(_program("pg_basebackup"), "-D", data, "-R", "-N", "-c", "fast", source)
        else:
            self._run(
                initdb,
                "-D",
                data,
                "-U",
                "postgres",
                "-E",
                "UTF8",
                "--no-locale",
                "-N",
                "-A",
                "trust",
            )
            (data / "pg_hba.conf").write_text(
                "host all,replication postgres 127.0.0.1/32 trust\n"
                "host all all 127.0.0.1/32 scram-sha-256\n"
            )
        with (data / "postgresql.conf").open("a") as file:
            file.write(
                f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n"
                f"unix_socket_directories = ''\nfsync = {'on' if durable else 'off'}\n{settings}\n"
            )

    def give(self, path):
        if _USER:
            shutil.chown(path, "postgres", "postgres")

    def _run(self, *command):
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=self.folder, **_USER)

    def url(self, database, user="postgres", port=None):
        return f"postgresql://{user}@127.0.0.1:{port or self.port}/{database}"

    def sql(self, statement, *values, database="postgres"):
        with psycopg.connect(self.url(database), autocommit=True) as db:
            rows = db.execute(statement, values or None)
            return rows.fetchall() if rows.description else None

    def new_database(self):
        """Gives the name of an empty one."""
        name = f"studio{next(self._names)}"
        self.sql(f"CREATE DATABASE {name}")
        return name

    def new_studio(self):
        """Gives the owner's URL for a new database that has the schema."""
        url = self.url(self.new_database())
        upgrade(url)
        return url

    def start(self):
        with (self.folder / "log").open("a") as log:
            command = [_program("postgres"), "-D", self.data]
            self.process = subprocess.Popen(command, stderr=log, cwd=self.folder, **_USER)

        def answers():
            assert self.process.poll() is None, (self.folder / "log").read_text()
            with suppress(psycopg.OperationalError):
                return self.sql("SELECT 1")

        wait_for(answers, "PostgreSQL to answer", 60)
        return self

    def stop(self, how=signal.SIGINT):
        """With SIGQUIT it stops as in a crash."""
        self.process.send_signal(how)
        self.process.wait(60)

    def close(self):
        if self.process:
            self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder)
