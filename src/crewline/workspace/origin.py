"""Where a run began, and the branches and tags that its workspaces know because of that."""

from dataclasses import dataclass
from functools import lru_cache

from crewline.git.exchange import FETCHED_REFS
from crewline.git.repository import Repository

_USUAL_DEFAULTS = ("main", "master", "trunk")


@dataclass(frozen=True)
class RunOrigin:
    package: str = ""
    base: str | None = None
    base_ref: str | None = None
    """The branch that `base` was taken from, such as `develop` or `origin/develop`."""
    is_shared: bool = False
    """The run uses workers, which take branches and tags from the remote, and so lack unpushed tags."""


def known_refs(repo: Repository, origin: RunOrigin) -> dict[str, str]:
    """The refs that a workspace gets, so that a gate can run `git diff main...HEAD` or `git describe`.

    They are the tags, and the base and default branches as NAME and origin/NAME. Other branches stay private.
    """
    refs = dict(repo.tags)
    if origin.is_shared:  # a worker's own clone may be behind
        refs |= repo.refs_under(f"{FETCHED_REFS}/tags", "refs/tags")
    base_name = origin.base_ref or ""
    remote, _, rest = base_name.partition("/")
    if rest and (remote == "origin" or f"remote.{remote}.url" in repo.config):
        base_name = rest
    fetched = [f"{FETCHED_REFS}/heads"] if origin.is_shared else []
    places = (*fetched, "refs/heads", "refs/remotes/origin")
    names = {base_name, repo.default_branch, *_USUAL_DEFAULTS} - {""}
    # Read for each job, since a branch may move during the run, and `update` then builds on its new tip.
    ids = repo.objects.ids_of([f"{place}/{name}" for name in names for place in places])
    for name in names:
        tips = {place: ids[ref] for place in places if (ref := f"{place}/{name}") in ids}
        local = next(iter(tips.values()), None)
        on_remote = local if fetched else tips.get("refs/remotes/origin")
        if name == base_name and origin.base:
            # A tip that lacks the base would make others' commits look like the run's.
            local, on_remote = (_tip_or_base(repo, tip, origin.base) for tip in (local, on_remote))
        if local:
            refs |= {f"refs/heads/{name}": local, f"refs/remotes/origin/{name}": on_remote or local}
    for name in (repo.default_branch, *_USUAL_DEFAULTS):
        if tip := refs.get(f"refs/remotes/origin/{name}"):
            refs.setdefault("refs/remotes/origin/HEAD", tip)
    if origin.base_ref and base_name != origin.base_ref and origin.base:
        refs.setdefault(f"refs/remotes/{origin.base_ref}", origin.base)
    return refs


@lru_cache(maxsize=64)  # otherwise each job would start a git process
def _tip_or_base(repo: Repository, tip: str | None, base: str) -> str:
    """`tip` if it contains `base`, and otherwise `base`."""
    return tip if tip and (tip == base or repo.contains(tip, base)) else base
