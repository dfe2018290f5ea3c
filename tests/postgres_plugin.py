"""A real PostgreSQL, started when a test first asks for it, on a socket in a temporary folder."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from urllib.parse import quote

import pytest

# This order puts "a" before "B" and ignores punctuation, as most real databases' does.
_LANGUAGE = ["--locale-provider=icu", "--icu-locale=en-u-ka-shifted"]


class Server:
    def __init__(self, programs, folder):
        self._programs, self.folder, self._names = programs, folder, count()
        self._user = {}
        if os.geteuid() == 0:  # PostgreSQL refuses root
            shutil.chown(folder, "nobody")
            self._user = {"user": "nobody"}
        self.data = folder / "data"
        initdb = [programs / "initdb", self.data, "-U", "test", "-E", "UTF8", "--locale=C", "-N"]
        for language in (_LANGUAGE, []):
            made = subprocess.run(
                [*initdb, *language], capture_output=True, cwd=folder, **self._user
            )
            if not made.returncode:
                return
        raise RuntimeError(made.stderr.decode())

    def url(self, database):
        return f"postgresql://test@/{database}?host={quote(str(self.folder))}"

    def start(self):
        import psycopg

        options = ["-D", self.data, "-k", self.folder, "-h", "", "-F", "-c", "autovacuum=off"]
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(
                [self._programs / "postgres", *options], stderr=log, cwd=self.folder, **self._user
            )
        while True:
            try:
                return self.run("SELECT 1")
            except psycopg.OperationalError:
                assert self._process.poll() is None, (self.folder / "log").read_text()
                time.sleep(0.05)

    def stop(self):
        self._process.send_signal(signal.SIGINT)
        self._process.wait()

    def run(self, sql):
        import psycopg

        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(sql)

    @contextmanager
    def database(self, options=""):
        name = f"test{next(self._names)}"
        self.run(f"CREATE DATABASE {name} {options}")
        try:
            yield self.url(name)
        finally:
            self.run(f"DROP DATABASE {name} WITH (FORCE)")


def _find_programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = debian[-1] if debian else shutil.which("initdb")
    return Path(found).resolve().parent if found else None


@pytest.fixture(scope="session")
def postgres():
    if not (os.name == "posix" and (programs := _find_programs()) and find_spec("psycopg")):
        missing = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        missing("PostgreSQL or the `postgres` extra isn't installed")
    # Not under pytest's own folder: that is private to root, and too long for a socket's path.
    with tempfile.TemporaryDirectory(prefix="mindgate-", dir="/tmp") as folder:
        server = Server(programs, Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()


@pytest.fixture
def database_url(postgres):
    """A fresh, empty database."""
    with postgres.database() as url:
        yield url


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def either_url(request):
    """Runs a test on both back ends: the `database_url` setting for each."""
    return request.getfixturevalue("database_url") if request.param == "postgres" else ""
