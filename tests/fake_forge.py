"""What the stand-ins for GitHub and GitLab share: a bare repository, scripted mishaps, and stored CI logs."""

import subprocess
import threading
import traceback
from collections import defaultdict

from gitea import GIT_ENV


class FakeForge:
    """A subclass has `kind`, `name` and `token_text`, and answers each request in `_handle`."""

    def __init__(self, bare, refusal):
        """`refusal` is the exception by which this forge's operations answer with an error."""
        self.bare, self.url, self.storage, self._refusal = bare, "", "", refusal
        self.bare.mkdir()
        self.git("init", "-q", "--bare", "-b", "trunk")
        self.logs = {}
        """CI logs, by job id."""
        self.before = defaultdict(list)
        """By operation, the functions to run before its next calls, one for each call."""
        self.drops = []
        """The operations whose next reply is lost."""
        self.calls, self.violations, self._lock = [], [], threading.Lock()

    def connect(self, shop):
        """Makes this the shop's origin, with what the shop has committed."""
        self.configure(shop)
        shop.commit()
        shop.git("remote", "add", "origin", str(self.bare))
        shop.git("push", "-q", "origin", "trunk")
        shop.env["CREWLINE_FORGE_TOKEN"] = self.token_text

    def configure(self, shop, **more):
        forge = {"kind": self.kind, "url": self.url, "repo": self.name, "poll_s": 0.05, "ci_start_s": 30}
        shop.settings(forge=forge | more)

    def git(self, *args, check=True, given=""):
        who = {f"GIT_{role}_{part}": "host" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
        env = GIT_ENV | who
        done = subprocess.run(
            ["git", *args], cwd=self.bare, env=env, input=given, capture_output=True, text=True
        )
        assert not (check and done.returncode), done.stderr
        return None if done.returncode else done.stdout.strip()

    def refuse(self, operation, *refusal):
        """Makes the operation's next call fail with this status, message and headers."""

        def refuse():
            raise self._refusal(*refusal)

        self.before[operation].append(refuse)

    def answer(self, request):
        """A request that the stand-in can't handle is a violation, which fails the test at its end."""
        with self._lock:
            try:
                return self._handle(request)
            except Exception:
                self.violations.append(f"{request.method} {request.path}: {traceback.format_exc(-2)}")
                return 400, {"message": self.violations[-1]}, {}

    def stored_log(self, request):
        if "Authorization" in request.headers:
            self.violations.append("the token was sent to the storage of logs")
        return 200, self.logs[int(request.path[1:])].encode(), {}
