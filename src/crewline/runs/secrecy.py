"""Keeps secrets out of the copy of the crew that a run stores, and reads them again when it is driven."""

from collections.abc import Callable

from crewline.crew.load import load_crew
from crewline.git.repository import Repository
from crewline.model import secrets
from crewline.model.frozen import Frozen
from crewline.model.settings import KEPT_OUT, BackendSettings, Settings
from crewline.runs.project import Project
from crewline.workspace.dotenv import carried_variables


def learn_secrets(repo: Repository, settings: Settings) -> None:
    """Register the secrets in the settings and in carried files, so that they are masked.

    The journal registers those of the environment itself.
    """
    for backend in settings.backends.values():
        secrets.learn({name: value for name, value in backend.env.items() if value != KEPT_OUT}, private=True)
    for server in settings.mcp_servers.values():
        secrets.learn(server.env, private=True)
    for name, value in carried_variables(repo.root, settings.carry):
        secrets.learn({name: value}, private=True)


def freeze(frozen: Frozen) -> str:
    """The JSON to store, with a placeholder for each secret."""
    kept = _with_backends(frozen, lambda _, backend: backend.without_secrets())
    return secrets.seal(kept.model_dump_json())


def thaw(project: Project, stored: str, workflow: str, warn: Callable[[str], None]) -> Frozen:
    """The reverse of `freeze`: fill in the secrets from the current settings and environment."""
    repo = project.repo
    crew = Frozen.model_validate_json(stored).crew
    settings = crew.settings
    learn_secrets(repo, settings.model_copy(update={"mcp_servers": {}}))  # the servers' are placeholders
    current_backends: dict[str, BackendSettings] = {}
    has_secrets = any(KEPT_OUT in backend.env.values() for backend in settings.backends.values())
    if has_secrets or any(server.env for server in settings.mcp_servers.values()):
        current = load_crew(repo.root, workflow, crew.package).settings
        current_backends = current.backends
        learn_secrets(repo, current.model_copy(update={"carry": []}))

    def with_secrets(name: str, backend: BackendSettings) -> BackendSettings:
        whole, lacking = backend.with_secrets_of(current_backends.get(name))
        for key in lacking:
            warn(
                f"the backend {name} no longer has {key} in its `env`, and a run stores no secrets. "
                "Put it back."
            )
        return whole

    text, unknown = secrets.unseal(stored)
    for name in unknown:
        warn(
            f"this run's settings or tasks use the value of {name}, which has changed or is unset. "
            "A run stores no secrets. Restore the variable and resume, or start a new run."
        )
    frozen = Frozen.model_validate_json(text)
    return frozen if project.is_shared else _with_backends(frozen, with_secrets)  # workers have their own


def _with_backends(frozen: Frozen, change: Callable[[str, BackendSettings], BackendSettings]) -> Frozen:
    backends = {name: change(name, backend) for name, backend in frozen.crew.settings.backends.items()}
    return frozen.with_settings(backends=backends)
