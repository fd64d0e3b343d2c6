"""Names a new run's branch, and makes sure that no branch of anyone else's is taken over."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from crewline.git.exchange import Exchange
from crewline.model.errors import BadInput, Fault
from crewline.model.events import RunStarted
from crewline.model.frozen import Frozen
from crewline.model.habits import name_fault
from crewline.model.text import headline
from crewline.runs.project import Project

_OTHER_NAME = "Choose another name with --branch."
_PLACES = {"heads": "a branch", "tags": "a tag", "remotes": "a remote branch"}


@dataclass(frozen=True)
class Wish:
    """The name that a run's branch should have."""

    name: str
    is_exact: bool = False
    """True if a person typed the name. If it is taken, the run is refused instead of getting a number."""


def default_name(run: str, is_of_a_snapshot: bool) -> str:
    return f"snapshot/{run}" if is_of_a_snapshot else f"crewline/{run}"


def check_name(name: str) -> None:
    if fault := name_fault(name):
        raise BadInput(f'"{headline(name, 80)}" can\'t be the name of a branch: {fault}. {_OTHER_NAME}')


def check_folder(project: Project, name: str) -> None:
    """Refuse a name that git can't create: refs are files, so a branch `feat` rules out `feat/x`."""
    for folder in _folders_of(name):
        if project.repo.tip(folder):
            raise _no_room(folder, "a branch")


def record_run(
    project: Project,
    run: str,
    frozen: Frozen,
    started: RunStarted,
    head: str,
    wish: Wish,
    record: Callable[[RunStarted], bool],
) -> bool:
    """Make the branch at `head`, and then `record` the run with its name. False if `record` fails.

    The branch comes first, and git makes it only if it does not exist. So no driver ever finds someone else's
    branch under its run's name, and a kill in between leaves only a branch with nothing new on it.
    """
    check_name(wish.name)
    remote = frozen.crew.settings.forge.remote
    # With a forge, the shared copy of the branch is under refs/crewline/.
    exchange = Exchange(project.repo, remote, run) if project.is_shared and not frozen.target else None
    for name in _free_names(project, wish, _taken(project, frozen, exchange)):
        if _make(project, exchange, name, head):
            break
    else:
        raise BadInput(f'a branch named "{wish.name}" was made by another process just now. {_OTHER_NAME}')
    project.journal.note_branch(name, run)
    if record(started.model_copy(update={"branch": name, "is_named": True})):
        return True
    project.repo.delete_refs({f"refs/heads/{name}": head})
    if exchange:
        exchange.move(f"refs/heads/{name}", "", head)
    return False


@contextlib.contextmanager
def one_at_a_time(project: Project) -> Iterator[None]:
    """Lock out other starts.

    A second start with the same key then finds the first run, not just its branch.
    """
    from filelock import FileLock

    project.repo.state.mkdir(parents=True, exist_ok=True)
    with FileLock(project.repo.state / "naming.lock"):
        yield


def _taken(project: Project, frozen: Frozen, exchange: Exchange | None) -> dict[str, str]:
    """The names in use, each with the kind of ref that has it. In lower case, as some disks ignore case."""
    taken = {}
    try:
        if exchange:
            taken = dict.fromkeys(exchange.branches(), "a remote branch")
        if frozen.target:
            from crewline.forges.link import Link

            on_forge = Link.open(project.repo, frozen.crew.settings.forge, frozen.target).remote.branches()
            bases = filter(None, [frozen.target.default_branch, frozen.target.base_branch])
            taken = dict.fromkeys([*on_forge, *bases], "a branch on the forge")
    except Fault as fault:
        raise BadInput(str(fault)) from None
    for place, what in reversed(_PLACES.items()):
        refs = project.repo.git.text("for-each-ref", "--format=%(refname:lstrip=2)", f"refs/{place}")
        names = refs.splitlines()
        if place == "remotes":  # `origin/x` would be ambiguous, and `x` would be pushed onto it
            names += [name.partition("/")[2] for name in names]
        taken |= dict.fromkeys(names, what)
    return {name.lower(): what for name, what in taken.items()}


def _free_names(project: Project, wish: Wish, taken: Mapping[str, str]) -> Iterator[str]:
    """The wished name if it is free, then the free names among NAME-2, NAME-3 and so on."""
    for folder in _folders_of(wish.name):
        if (what := taken.get(folder.lower())) and what != "a tag":
            raise _no_room(folder, what)
    folders = {folder for name, what in taken.items() if what != "a tag" for folder in _folders_of(name)}
    numbered = (f"{wish.name}-{number}" for number in itertools.count(2))
    for name in [wish.name] if wish.is_exact else itertools.chain([wish.name], numbered):
        earlier = project.journal.run_of_branch(name) if project.has_journal else None
        if what := taken.get(name.lower()):
            obstacle = f'there is already {what} named "{name}", and a run always makes a new branch.'
        elif name.lower() in folders:
            obstacle = f'there are branches under {name}/, so git can\'t make one named "{name}".'
        elif earlier and not (wish.is_exact and project.view(earlier).state.ended):
            obstacle = f'"{name}" is the branch of run {earlier}, which has not ended.'
        else:
            yield name
            continue
        if wish.is_exact:
            on_top = f" To build on that branch, also give --base {name}." if project.repo.tip(name) else ""
            raise BadInput(f"{obstacle} {_OTHER_NAME}{on_top}")


def _make(project: Project, exchange: Exchange | None, name: str, head: str) -> bool:
    repo, ref = project.repo, f"refs/heads/{name}"
    if not repo.create_branch(name, head):
        return False
    try:
        if exchange is None or exchange.create(ref, head):
            return True
    except Fault as fault:
        repo.delete_refs({ref: head})
        raise BadInput(str(fault)) from None
    repo.delete_refs({ref: head})
    return False


def _folders_of(name: str) -> list[str]:
    parts = name.split("/")
    return ["/".join(parts[:count]) for count in range(1, len(parts))]


def _no_room(folder: str, what: str) -> BadInput:
    return BadInput(
        f'{what} named "{folder}" keeps git from making branches under {folder}/. Rename it, '
        "or choose another name with --branch, or with git.branch in .ai/crewline.yaml."
    )
