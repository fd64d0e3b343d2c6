"""The git remote through which a run's commits travel between machines."""

import threading
import time
from collections.abc import Iterable

from crewline.git import commits
from crewline.git.command import ONLY_FETCH, ONLY_PUSH, branch_names, complaint
from crewline.git.repository import Repository
from crewline.model.errors import BadInput, Fault

_PAUSES_S = (0.2, 1, 2, 4, 8)
_REFS_PER_PUSH = 200
_NO_SUCH_REF = b"couldn't find remote ref"
FETCHED_REFS = "refs/crewline/_remote"
"""Where a worker keeps the remote's branches and tags, so that the clone's own refs never move."""


class Exchange:
    """Sends and fetches one run's commits.

    The remote is reached by its URL, so that the user's remote-tracking refs never move.
    """

    def __init__(self, repo: Repository, remote: str, run: str) -> None:
        self._repo, self._remote, self._url = repo, remote, repo.remote_url(remote)
        if not self._url:
            raise BadInput(
                f'with a shared database, machines exchange commits through the remote "{remote}", '
                f"which this repository does not have. Add it: git remote add {remote} URL"
            )
        self._git = repo.git.but("-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=120")
        self._fetching = threading.Lock()
        self._on_both_sides: set[str] = set()
        self._has_refs = False
        self.folder = f"refs/crewline/{run}/_shared"

    def send(self, *wanted: str) -> None:
        """Push commits to the remote, each under a ref of its own."""
        if new := sorted(set(wanted) - self._on_both_sides):
            self._push(f"{commit}:{self.folder}/{commit}" for commit in new)
            self._on_both_sides.update(new)

    def get(self, commit: str, ref: str) -> None:
        """Fetch a commit that was sent, to the local `ref`. That ref also lets later fetches leave it out."""
        if commit not in self._on_both_sides:
            if not self._fetch(f"+{self.folder}/{commit}:{ref}"):
                raise Fault(
                    f'the commit {commit[:12]} is not on the remote "{self._remote}". '
                    "Check with `git remote -v` that every machine's clone uses the same remote."
                )
            self._on_both_sides.add(commit)

    def get_all(self) -> None:
        """Fetch every commit that was sent for this run."""
        self._fetch(f"+{self.folder}/*:{self.folder}/*")

    def get_refs(self) -> None:
        """Fetch the remote's branches and tags to `FETCHED_REFS`, once."""
        with self._fetching:
            if not self._has_refs:
                specs = (f"+refs/{kind}/*:{FETCHED_REFS}/{kind}/*" for kind in ("heads", "tags"))
                wanted = ("--prune", "--", self._url, *specs, "^refs/heads/crewline/*")
                self._with_retries("fetch", "-q", *ONLY_FETCH, *wanted, refusal=_NO_SUCH_REF)
                self._has_refs = True

    def check(self) -> None:
        """Raise `BadInput` if the remote can't be reached."""
        if (done := self._git.run("ls-remote", "--", self._url, "HEAD", ok=None)).returncode:
            raise BadInput(f'the remote "{self._remote}" can\'t be reached: {complaint(done.stderr)}')

    def branches(self) -> list[str]:
        done = self._git.run("ls-remote", "--heads", "--", self._url)
        return branch_names(done.stdout)

    def create(self, ref: str, commit: str) -> bool:
        """Create a ref on the remote. False if it exists already, even at this very commit."""
        lease = f"--force-with-lease={ref}:"
        done = self._git.run("push", *ONLY_PUSH, lease, "--", self._url, f"{commit}:{ref}", ok=None)
        if done.returncode and b"[rejected]" not in done.stdout:
            cause = complaint(done.stderr + done.stdout)
            raise Fault(f'git push failed with the remote "{self._remote}": {cause}')
        return b"[new branch]" in done.stdout

    def tip(self, ref: str) -> str | None:
        """Fetch the remote's `ref`, and give its commit. None if the remote has no such ref."""
        copy = f"{self.folder}/head"
        return self._repo.resolve(copy) if self._fetch(f"+{ref}:{copy}") else None

    def move(self, ref: str, commit: str, expected: str | None) -> bool:
        """Move the remote's `ref` to `commit` if it is at `expected`. True also if it has moved already."""
        return self._push([f"{commit}:{ref}"], f"--force-with-lease={ref}:{expected or ''}")

    def bundle(self) -> str | None:
        """One commit from which every sent commit can be reached. None if nothing was sent."""
        self.get_all()
        sent = list(dict.fromkeys(self._refs().values()))
        if len(sent) < 2:
            return next(iter(sent), None)
        tree = self._repo.objects.tree_of(sent[0])
        return commits.commit(self._repo, tree, sent[0], "Keep the commits of a run\n", sent[1:])

    def tidy(self) -> None:
        """Replace the refs of the sent commits by one ref that reaches them all.

        Call it when the run ends.
        """
        if bundle := self.bundle():
            self.send(bundle)
            self._repo.objects.update_ref(f"{self.folder}/{bundle}", bundle)
            obsolete = [
                ref for ref, commit in self._refs().items() if commit != bundle and ref.endswith(commit)
            ]
            for start in range(0, len(obsolete), _REFS_PER_PUSH):
                self._push(f":{ref}" for ref in obsolete[start : start + _REFS_PER_PUSH])
            self._git.run(
                "update-ref", "--stdin", stdin="".join(f"delete {ref}\n" for ref in obsolete).encode()
            )

    def _refs(self) -> dict[str, str]:
        return self._repo.refs_under(self.folder, self.folder)

    def _fetch(self, spec: str) -> bool:
        with self._fetching:
            return self._with_retries("fetch", "-q", *ONLY_FETCH, "--", self._url, spec, refusal=_NO_SUCH_REF)

    def _push(self, specs: Iterable[str], *options: str) -> bool:
        return self._with_retries(
            "push", *ONLY_PUSH, *options, "--", self._url, *specs, refusal=b"[rejected]"
        )

    def _with_retries(self, *args: str, refusal: bytes) -> bool:
        """Run a git command that is safe to repeat, and retry it if it fails.

        False if its output contains `refusal`, which is an answer and not a failure.
        """
        for pause in (0, *_PAUSES_S):
            time.sleep(pause)
            done = self._git.run(*args, ok=None)
            output = done.stderr + done.stdout
            if not done.returncode or refusal in output:
                return not done.returncode
        raise Fault(f'git {args[0]} failed with the remote "{self._remote}": {complaint(output)}')
