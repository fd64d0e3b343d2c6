"""The git remote through which a run's commits travel between machines."""

import threading
import time
from collections.abc import Iterable

from crewline.git import commits
from crewline.git.command import ONLY_FETCH, ONLY_PUSH, complaint
from crewline.git.repository import Repository
from crewline.model.errors import BadInput, Fault

_PAUSES_S = (0.2, 1, 2, 4, 8)
_REFS_PER_PUSH = 200


class Exchange:
    """By its address, so that the user's remote-tracking refs never move."""

    def __init__(self, repo: Repository, remote: str, run: str) -> None:
        self._repo, self._remote, self._url = repo, remote, repo.remote_url(remote)
        if not self._url:
            raise BadInput(f'with a shared database, commits travel through the remote "{remote}". Add it.')
        self._git = repo.git.but("-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=120")
        self._fetching = threading.Lock()
        self._in_both: set[str] = set()
        self.folder = f"refs/crewline/{run}/_shared"

    def send(self, *wanted: str) -> None:
        if new := sorted(set(wanted) - self._in_both):
            self._push(f"{commit}:{self.folder}/{commit}" for commit in new)
            self._in_both.update(new)

    def get(self, commit: str, ref: str) -> None:
        """One that was sent. The local ref also tells the next fetch what it can leave out."""
        if commit not in self._in_both:
            if not self._fetch(f"+{self.folder}/{commit}:{ref}"):
                raise Fault(
                    f'the remote "{self._remote}" lacks {commit[:12]}. Do all clones have the same one?'
                )
            self._in_both.add(commit)

    def get_all(self) -> None:
        self._fetch(f"+{self.folder}/*:{self.folder}/*")

    def check(self) -> None:
        if (done := self._git.run("ls-remote", "--", self._url, "HEAD", ok=None)).returncode:
            raise BadInput(f'the remote "{self._remote}" can\'t be reached: {complaint(done.stderr)}')

    def tip(self, ref: str) -> str | None:
        copy = f"{self.folder}/head"
        return self._repo.resolve(copy) if self._fetch(f"+{ref}:{copy}") else None

    def move(self, ref: str, commit: str, expected: str | None) -> bool:
        """Compare and swap. True also if it is there already."""
        return self._push([f"{commit}:{ref}"], f"--force-with-lease={ref}:{expected or ''}")

    def bundle(self) -> str | None:
        """One commit that holds all that were sent."""
        self.get_all()
        sent = list(dict.fromkeys(self._refs().values()))
        if len(sent) < 2:
            return next(iter(sent), None)
        tree = self._repo.objects.tree_of(sent[0])
        return commits.commit(self._repo, tree, sent[0], "Keep the commits of a run\n", sent[1:])

    def tidy(self) -> None:
        """Once nothing more is sent, one ref is enough."""
        if bundle := self.bundle():
            self.send(bundle)
            self._repo.objects.update_ref(f"{self.folder}/{bundle}", bundle)
            spare = [ref for ref, commit in self._refs().items() if commit != bundle and ref.endswith(commit)]
            for start in range(0, len(spare), _REFS_PER_PUSH):
                self._push(f":{ref}" for ref in spare[start : start + _REFS_PER_PUSH])
            self._git.run("update-ref", "--stdin", stdin="".join(f"delete {ref}\n" for ref in spare).encode())

    def _refs(self) -> dict[str, str]:
        lines = self._git.text("for-each-ref", "--format=%(refname) %(objectname)", self.folder).splitlines()
        return dict(line.split() for line in lines)

    def _fetch(self, spec: str) -> bool:
        with self._fetching:
            return self._reach(
                "fetch", "-q", *ONLY_FETCH, "--", self._url, spec, no=b"couldn't find remote ref"
            )

    def _push(self, specs: Iterable[str], *options: str) -> bool:
        return self._reach("push", *ONLY_PUSH, *options, "--", self._url, *specs, no=b"[rejected]")

    def _reach(self, *args: str, no: bytes) -> bool:
        """False if the remote said `no`. Each of these is safe to repeat."""
        for pause in (0, *_PAUSES_S):
            time.sleep(pause)
            done = self._git.run(*args, ok=None)
            if not done.returncode or no in (said := done.stderr + done.stdout):
                return not done.returncode
        raise Fault(f'git {args[0]} failed with the remote "{self._remote}": {complaint(said)}')
