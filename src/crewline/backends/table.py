"""Every backend, by the `kind` that settings name."""

from crewline.backends.acp import AcpBackend
from crewline.backends.api import ApiBackend
from crewline.backends.claude import ClaudeBackend
from crewline.backends.codex import CodexBackend
from crewline.backends.command import CommandBackend
from crewline.backends.opencode import OpencodeBackend
from crewline.backends.protocol import Backend
from crewline.model.settings import BackendKind

BACKENDS: dict[BackendKind, Backend] = {
    BackendKind.CLAUDE: ClaudeBackend(),
    BackendKind.CODEX: CodexBackend(),
    BackendKind.OPENCODE: OpencodeBackend(),
    BackendKind.API: ApiBackend(),
    BackendKind.COMMAND: CommandBackend(),
    BackendKind.ACP: AcpBackend(),
}
