"""A real Gitea on loopback, and a stand-in for its CI."""

import base64
import contextlib
import http.client
import itertools
import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

from harness import need, until

CONDA = Path(__file__).parents[1] / ".tools/conda/bin"
NOBODY = 65534
# Read once, because a command that runs in the test's process empties os.environ under other threads.
GIT_ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
SETTINGS = """\
RUN_MODE = prod
WORK_PATH = {home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


def send(port, method, path, body=None, headers=None):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request(method, path, body, headers or {})
        reply = connection.getresponse()
        return reply.status, reply.getheaders(), reply.read()


class Server:
    """Ada owns each repository, Bob may write to it, and Eve may only read it."""

    def __init__(self, home, program):
        self.home, self._names = home, itertools.count(1)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        (home / "app.ini").write_text(SETTINGS.format(home=home, port=self.port))
        self._how = {"cwd": home, "env": {"HOME": str(home), "USER": "gitea", "PATH": os.environ["PATH"]}}
        self._how["env"]["GOGC"] = "800"  # each push starts Gitea again for its hooks, which fills a heap
        # Gitea refuses to be root, and another user may not reach the place where it is installed.
        if os.getuid() == 0:
            program = shutil.copy(program, home / "gitea")
            for path in (home, home / "app.ini"):
                os.chown(path, NOBODY, NOBODY)
            self._how |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        self._command = [program, "-w", home, "-c", home / "app.ini"]

    @contextlib.contextmanager
    def running(self):
        self._run("migrate")
        self.tokens = {name: self._add_user(name) for name in ("ada", "bob", "eve")}
        with (self.home / "web.log").open("w") as log:
            self._process = subprocess.Popen([*self._command, "web"], stdout=log, stderr=log, **self._how)
        try:
            until(self._is_up)
            yield self
        finally:
            self._process.kill()
            self._process.wait()

    def _run(self, *args):
        done = subprocess.run([*self._command, *args], capture_output=True, text=True, **self._how)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def _add_user(self, name):
        who = ("--username", name, "--email", f"{name}@example.com", "--password", secrets.token_hex())
        said = self._run("admin", "user", "create", *who, "--must-change-password=false", "--access-token")
        return next(line for line in said.splitlines() if "token" in line).split()[-1]

    def token(self, name, scopes):
        which = ("--username", name, "--token-name", secrets.token_hex(4), "--scopes", scopes)
        return self._run("admin", "user", "generate-access-token", *which, "--raw").split()[-1]

    def _is_up(self):
        assert self._process.poll() is None, (self.home / "web.log").read_text()
        with contextlib.suppress(ConnectionError):
            return send(self.port, "GET", "/api/healthz")[0] == 200

    def call(self, method, path, by="ada", **body):
        headers = {"Authorization": f"token {self.tokens[by]}", "Content-Type": "application/json"}
        status, _, text = send(self.port, method, f"/api/v1{path}", json.dumps(body), headers)
        assert status < 300, (method, path, status, text)
        return json.loads(text) if text else None

    def repository(self):
        made = self.call("POST", "/user/repos", name=f"shop{next(self._names)}", default_branch="trunk")
        return Repository(self, made["full_name"])


@contextlib.contextmanager
def serving():
    program = shutil.which("gitea", path=CONDA) or need("gitea")
    with (
        tempfile.TemporaryDirectory(prefix="gitea-", ignore_cleanup_errors=True) as home,
        Server(Path(home), program).running() as server,
    ):
        yield server


@dataclass
class Bare:
    """Read access to a forge's bare repository."""

    bare: Path

    def git(self, *args):
        command = ["git", f"--git-dir={self.bare}", *args]
        return subprocess.run(command, env=GIT_ENV, capture_output=True, text=True, check=True).stdout.strip()

    def branches(self):
        lines = self.git("for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads").splitlines()
        return dict(map(str.split, lines))

    def files(self, ref):
        return self.git("ls-tree", "-r", "--name-only", ref).splitlines()

    def subjects(self, span):
        return self.git("log", "--reverse", "--format=%s", span).splitlines()


class Repository(Bare):
    """What people do on the forge, and what they see there. None of it goes through crewline."""

    def __init__(self, server, name):
        self.server, self.name = server, name
        super().__init__(server.home / f"data/gitea-repositories/{name}.git")
        self.call("PUT", "/collaborators/bob", permission="write")

    def call(self, method, path, **more):
        more = {"by": self.name.partition("/")[0]} | more
        return self.server.call(method, f"/repos/{self.name}{path}", **more)

    def fork(self, by="eve"):
        return Repository(self.server, self.call("POST", "/forks", by=by)["full_name"])

    def issues(self):
        return sorted(self.call("GET", "/issues?state=all&type=issues"), key=lambda each: each["number"])

    def pulls(self, state="all"):
        return sorted(self.call("GET", f"/pulls?state={state}"), key=lambda each: each["number"])

    def comments(self, number):
        return [each["body"] for each in self.call("GET", f"/issues/{number}/comments")]

    def open_issue(self, title, body="", labels=(), by="ada"):
        number = self.call("POST", "/issues", title=title, body=body, by=by)["number"]
        for name in set(labels) - {each["name"] for each in self.call("GET", "/labels")}:
            self.call("POST", "/labels", name=name, color="cccccc")
        if labels:
            self.call("POST", f"/issues/{number}/labels", labels=list(labels))
        return number

    def commit(self, branch, path, text="", **more):
        """Bob adds a file, on `new_branch` if that is given."""
        content = base64.b64encode(text.encode()).decode()
        more = {"branch": branch, "content": content, "message": f"Add {path} by hand", "by": "bob"} | more
        return self.call("POST", f"/contents/{path}", **more)["commit"]["sha"]

    def merge(self, number):
        until(lambda: self.call("GET", f"/pulls/{number}")["mergeable"])
        self.call("POST", f"/pulls/{number}/merge", Do="merge")

    def status(self, commit, state, description="", context="ci"):
        self.call("POST", f"/statuses/{commit}", state=state, description=description, context=context)

    def connect(self, shop, url=None, **settings):
        """Makes this the shop's origin, with what the shop has committed."""
        url, token = url or self.server.url, self.server.tokens["ada"]
        forge = {"kind": "gitea", "url": url, "repo": self.name, "poll_s": 0.2, "ci_timeout_s": 60}
        shop.settings(**settings | {"forge": forge | settings.get("forge", {})})
        shop.commit()
        shop.env["CREWLINE_FORGE_TOKEN"] = token
        shop.git("remote", "add", "origin", f"{url}/{self.name}.git")
        shop.git("-c", f"http.extraHeader=Authorization: token {token}", "push", "-q", "origin", "trunk")
        until(lambda: not self.call("GET", "")["empty"])

    @contextlib.contextmanager
    def ci(self, judge=lambda branch, commit: None):
        """Gives each new head a status. `judge` returns what is wrong with it, if anything."""
        verdicts, stop = {}, threading.Event()

        def work():
            while not stop.wait(0.1):
                for branch, commit in self.branches().items():
                    if commit not in verdicts:
                        verdicts[commit] = fault = judge(branch, commit)
                        self.status(commit, "failure" if fault else "success", fault or "")

        thread = threading.Thread(target=work)
        thread.start()
        try:
            yield verdicts
        finally:
            stop.set()
            thread.join()
