"""A real PostgreSQL on loopback, with a password, and as durable as it is by default."""

import contextlib
import itertools
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
from harness import need, until

CONDA = Path(__file__).parents[1] / ".tools/conda/bin"
NOBODY = 65534
USER = "crewline"
SIGNALS = {"smart": signal.SIGTERM, "fast": signal.SIGINT, "immediate": signal.SIGQUIT}


def programs():
    """The folder of initdb and postgres. Debian keeps it off PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    path = os.pathsep.join(map(str, [os.environ["PATH"], *debian, CONDA]))
    return Path(shutil.which("initdb", path=path) or need("initdb")).resolve().parent


class Postgres:
    """Its log is `postgres.log` in the folder. As a context manager, it starts and closes itself."""

    def __init__(self, folder):
        self._programs = programs()
        self._password, self._names, self._process = secrets.token_hex(), itertools.count(1), None
        folder = Path(folder).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        self.log = folder / "postgres.log"
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        # PostgreSQL refuses to be root, and another user may not reach root's folder.
        is_root = os.getuid() == 0
        self._home = Path(tempfile.mkdtemp(prefix="postgres-", dir="/tmp" if is_root else folder))
        self._data = self._home / "data"
        self._how = {"cwd": self._home, "env": {"PATH": os.environ["PATH"]}, "stdin": subprocess.DEVNULL}
        if is_root:
            os.chown(self._home, NOBODY, NOBODY)
            self._how |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_):
        self.close()

    def start(self):
        """Returns once it takes connections."""
        assert not self._process, "it is already running"
        if not self._data.exists():
            self._create()
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "max_connections": 300,
        }
        command = [self._programs / "postgres", "-D", self._data]
        command += [f"--{name}={value}" for name, value in settings.items()]
        with self.log.open("a") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._how)
        until(self._is_up, 120)
        return self

    def stop(self, mode="immediate"):
        """The modes are pg_ctl's. After "immediate", the next start recovers as from a crash."""
        if self._process:
            self._process.send_signal(SIGNALS[mode])
            self._process.wait(120)
            self._process = None

    def restart(self):
        self.stop()
        self.start()

    def database(self):
        """The URL of a new, empty database."""
        name = f"crewline{next(self._names)}"
        with self._connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def close(self):
        self.stop()
        shutil.rmtree(self._home, ignore_errors=True)

    def _create(self):
        secret = self._home / "password"
        secret.write_text(self._password)
        secret.chmod(0o644)
        command = [self._programs / "initdb", "-D", self._data, "-U", USER, f"--pwfile={secret}"]
        # --no-sync is for initdb's own files only. The server still syncs each commit.
        command += ["--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync"]
        done = subprocess.run(command, capture_output=True, text=True, **self._how)
        assert done.returncode == 0, done.stdout + done.stderr

    def _url(self, name):
        return f"postgresql://{USER}:{self._password}@127.0.0.1:{self.port}/{name}"

    def _connect(self):
        return psycopg.connect(self._url("postgres"), autocommit=True, connect_timeout=10)

    def _is_up(self):
        assert self._process.poll() is None, self.log.read_text()
        with contextlib.suppress(psycopg.OperationalError), self._connect():
            return True
