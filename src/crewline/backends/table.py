"""Every backend, by the `kind` that settings name."""

from crewline.backends.command import CommandBackend
from crewline.backends.protocol import Backend
from crewline.model.settings import BackendKind

BACKENDS: dict[BackendKind, Backend] = {
    BackendKind.COMMAND: CommandBackend(),
}
