"""Keeps track of what roles with a `writes` list have changed, for the proof's scope check."""

from crewline.engine.scope import Scope
from crewline.model.globs import matches
from crewline.model.jobs import AgentOutcome
from crewline.model.role import Role
from crewline.proof.protected import names_protected


def note_writes(scope: Scope, role: Role, outcome: AgentOutcome) -> None:
    if outcome.commit == outcome.read or (role.writes is None and not scope.entrusted | scope.pinned):
        return
    for path in scope.run.repo.changed(outcome.read, outcome.commit):
        if names_protected(role.writes or [], path, scope.run.settings.protect):
            scope.entrusted.add(path)
            continue
        scope.entrusted.discard(path)
        if path in scope.pinned or (role.writes is not None and not matches(role.writes, path)):
            scope.trespasses.setdefault(path, (role.name, outcome.read))


def trespasses(scope: Scope) -> dict[str, str]:
    """Those that were not undone, with the role."""
    commits = {commit for _, commit in scope.trespasses.values()}
    differing = {commit: scope.run.repo.changed(commit, scope.commit) for commit in commits}
    return {path: role for path, (role, commit) in scope.trespasses.items() if path in differing[commit]}
