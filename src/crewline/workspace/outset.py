"""Where a run began: the package that it works on, and the branches that its workspaces know."""

import shlex
from dataclasses import dataclass
from functools import lru_cache

from crewline.git.exchange import FETCHED_REFS
from crewline.git.repository import Repository
from crewline.model.base import Command

_USUAL_DEFAULTS = ("main", "master", "trunk")


@dataclass(frozen=True)
class Outset:
    package: str = ""
    base: str | None = None
    base_ref: str | None = None
    """The branch that `base` was taken from, such as `develop` or `origin/develop`."""
    is_shared: bool = False


def setup_folder(setup: Command | None) -> str:
    """The folder that `setup` begins by entering, as a package's does. Else empty."""
    if not (isinstance(setup, str) and setup.startswith("cd ")):
        return ""
    try:
        _, folder = shlex.split(setup.partition(" && ")[0])
    except ValueError:
        return ""
    return (
        "" if folder.startswith(("/", "~", "$")) or ".." in folder.split("/") else folder.removeprefix("./")
    )


def known_refs(repo: Repository, outset: Outset) -> dict[str, str]:
    """The tags, and the base and default branches as NAME and origin/NAME. Other branches stay private."""
    refs = dict(repo.tags)
    if outset.is_shared:  # a worker's own clone may be behind
        refs |= repo.refs_under(f"{FETCHED_REFS}/tags", "refs/tags")
    base_name = outset.base_ref or ""
    remote, _, rest = base_name.partition("/")
    if rest and (remote == "origin" or f"remote.{remote}.url" in repo.config):
        base_name = rest
    fetched = [f"{FETCHED_REFS}/heads"] if outset.is_shared else []
    for name in filter(None, {base_name, repo.default_branch, *_USUAL_DEFAULTS}):
        places = (*fetched, "refs/heads", "refs/remotes/origin")
        tips = {place: tip for place in places if (tip := repo.objects.id_of(f"{place}/{name}"))}
        local = next(iter(tips.values()), None)
        theirs = local if fetched else tips.get("refs/remotes/origin")
        if name == base_name and outset.base:
            # A tip that lacks the base would make others' commits look like the run's.
            local, theirs = (_holding(repo, tip, outset.base) for tip in (local, theirs))
        if local:
            refs |= {f"refs/heads/{name}": local, f"refs/remotes/origin/{name}": theirs or local}
    for name in (repo.default_branch, *_USUAL_DEFAULTS):
        if tip := refs.get(f"refs/remotes/origin/{name}"):
            refs.setdefault("refs/remotes/origin/HEAD", tip)
    if outset.base_ref and base_name != outset.base_ref and outset.base:
        refs.setdefault(f"refs/remotes/{outset.base_ref}", outset.base)
    return refs


@lru_cache(maxsize=64)  # or each job would start git
def _holding(repo: Repository, tip: str | None, base: str) -> str:
    return tip if tip and (tip == base or repo.contains(tip, base)) else base
