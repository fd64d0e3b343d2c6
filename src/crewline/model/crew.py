"""A crew with its layers already merged."""

from crewline.model.base import Record
from crewline.model.errors import BadInput, suggestion
from crewline.model.role import Role
from crewline.model.settings import BackendKind, BackendSettings, Settings
from crewline.model.workflow import Workflow

AGENT_CLIS = (BackendKind.CLAUDE, BackendKind.CODEX, BackendKind.OPENCODE)


class Crew(Record):
    settings: Settings
    roles: dict[str, Role]
    workflows: dict[str, Workflow]
    rules: dict[str, str] = {}
    gates_detected: bool = False
    """No file names the gates, so nobody has chosen or tried them."""

    def backend(self, name: str | None) -> BackendSettings:
        known = {kind.value: BackendSettings(kind=kind) for kind in AGENT_CLIS} | self.settings.backends
        if name is None:
            raise BadInput(
                "no agent CLI was found on PATH. Install claude, codex or opencode, "
                "or set `backend` in .ai/crewline.yaml."
            )
        if name not in known:
            raise BadInput(f'unknown backend "{name}".{suggestion(name, known)}')
        return known[name]
