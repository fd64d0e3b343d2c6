"""The forge's git repository. It is used by URL, so that the user's remote-tracking refs never move."""

import os
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from urllib.parse import urlsplit

from crewline.forges.protocol import ForgeError
from crewline.git.command import ONLY_FETCH, ONLY_PUSH, Git, branch_names, complaint
from crewline.git.repository import Repository
from crewline.model.forge import Target


@dataclass(frozen=True)
class Remote:
    repo: Repository
    target: Target
    url: str
    header: str

    @cached_property
    def _git(self) -> Git:
        settings = [("http.lowSpeedLimit", "1"), ("http.lowSpeedTime", "120")]
        ours, forge = urlsplit(self.url), urlsplit(self.target.place.url)
        if (ours.scheme, ours.netloc) == (forge.scheme, forge.netloc):  # the token goes nowhere else
            settings += [(f"http.{self.url}.extraHeader", each) for each in self._headers()]
        # In the environment, since anyone can read a command line.
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        env = {"GIT_CONFIG_COUNT": str(first + len(settings))}
        for number, (name, value) in enumerate(settings, start=first):
            env |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value}
        return self.repo.git.but(cwd=None, **env)

    def _headers(self) -> list[str]:
        """The extra headers to send. CI checkouts leave an Authorization header, and forges refuse two."""
        found = self.repo.git.fields("config", "-z", "--get-regexp", r"^http\.(.*\.)?extraheader$", ok=None)
        entries = [each.partition("\n")[::2] for each in found]
        if not any(_authorizes(header) for _, header in entries):
            return [self.header]
        others: list[str] = []  # such as a proxy's
        for key, header in entries:
            scope = key.removeprefix("http.").removesuffix("extraheader").rstrip("./").lower()
            if not _authorizes(header) and fnmatchcase(f"{self.url.lower()}/", f"{scope or '*'}/*"):
                others = [*others, header] if header else []
        return ["", *others, self.header]  # an empty one clears git's list

    def branches(self) -> list[str]:
        done = self._git.run("ls-remote", "--heads", "--", self.url, ok=None)
        if done.returncode:
            raise ForgeError(f"the forge's branches can't be listed: {complaint(done.stderr)}")
        return branch_names(done.stdout)

    def fetch(self, branch: str, folder: str) -> str | None:
        """Fetch the branch under refs/crewline/, and return its tip. None if there is no such branch."""
        ref = f"refs/crewline/{folder}/remote/{branch}"
        done = self._git.run(
            "fetch", "-q", *ONLY_FETCH, "--", self.url, f"+refs/heads/{branch}:{ref}", ok=None
        )
        if b"couldn't find remote ref" in done.stderr:
            return None
        if done.returncode:
            raise ForgeError(f"{branch} can't be fetched from the forge: {complaint(done.stderr)}")
        return self.repo.resolve(ref)

    def push(self, commit: str, branch: str) -> bool:
        """Push without force. False if the branch has a commit that `commit` lacks."""
        if branch == self.target.default_branch:
            raise ForgeError(f"crewline never pushes to the default branch, {branch}.")
        if branch == self.target.base_branch:
            raise ForgeError(f"crewline never pushes to {branch}, which its pull request goes into.")
        for _ in range(2):  # Perhaps only the answer was lost. Pushing again is harmless.
            done = self._git.run("push", *ONLY_PUSH, "--", self.url, f"{commit}:refs/heads/{branch}", ok=None)
            if not done.returncode or b"[rejected]" in done.stdout:
                return not done.returncode
        raise ForgeError(f"{branch} can't be pushed to the forge: {complaint(done.stderr + done.stdout)}")

    def delete(self, branch: str, tip: str) -> None:
        """Delete the branch, only if it is still at `tip`. A branch that is already gone is not an error."""
        ref = f"refs/heads/{branch}"
        guard = f"--force-with-lease={ref}:{tip}"
        done = self._git.run("push", *ONLY_PUSH, guard, "--", self.url, f":{ref}", ok=None)
        if done.returncode and branch in self.branches():
            has_moved = b"stale info" in done.stdout
            cause = "it has new commits." if has_moved else complaint(done.stderr + done.stdout)
            raise ForgeError(f"the merged branch {branch} was not deleted from the forge: {cause}")


def _authorizes(header: str) -> bool:
    return header.lower().lstrip().startswith("authorization:")
