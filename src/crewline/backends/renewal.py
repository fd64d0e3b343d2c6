"""Renews claude's and codex's subscription log-ins outside the sandbox.

Their refresh tokens work only once, and each CLI saves the next one by a rename in its own folder. A sandbox
that allowed that rename would also let an agent plant hooks there. So a sandboxed CLI only reads the user's
file (see homes.py), and crewline runs the same CLI outside the sandbox to renew it.
"""

import asyncio
import base64
import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from crewline.backends.claude import ClaudeStream
from crewline.backends.cli_folders import clis_of, log_in_file
from crewline.backends.codex import CodexStream
from crewline.backends.loose_json import LooseJson
from crewline.backends.programs import locate
from crewline.model.base import Command
from crewline.model.settings import BackendSettings
from crewline.model.text import typed

_RENEW_WITHIN_S = 280  # both CLIs renew a token only in its last five minutes
_POLL_S = 0.05
_RETRY_S = 30
_TIMEOUT_S = 90


def _claude_expiry(saved: LooseJson) -> float | None:
    tokens = saved["claudeAiOauth"]
    return (tokens["expiresAt"].count / 1000 or None) if tokens["refreshToken"].text else None


def _codex_expiry(saved: LooseJson) -> float | None:
    if not saved["tokens"]["refresh_token"].text:
        return None
    _, claims, _ = saved["tokens"]["access_token"].text.split(".")
    return LooseJson(json.loads(base64.urlsafe_b64decode(f"{claims}==")))["exp"].count or None


@dataclass(frozen=True)
class _RenewalMethod:
    arguments: tuple[str, ...]
    """A command that renews the log-in and calls no model.

    Most other commands exit before a slow renewal is saved, which loses the log-in.
    """
    expiry: Callable[[LooseJson], float | None]
    other_keys: tuple[str, ...]
    """If one of these variables is set, the CLI does not use its log-in."""
    remedy: str


_METHODS = {
    "claude": _RenewalMethod(
        (
            *("--print", "/cost", "--no-session-persistence", "--strict-mcp-config", "--tools", ""),
            *("--setting-sources", "user", "--settings", '{"disableAllHooks": true}'),
        ),
        _claude_expiry,
        (
            *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"),
            *(f"CLAUDE_CODE_USE_{cloud}" for cloud in ("BEDROCK", "FOUNDRY", "VERTEX")),
        ),
        ClaudeStream.log_in_advice,
    ),
    "codex": _RenewalMethod(
        ("debug", "models"), _codex_expiry, ("CODEX_API_KEY",), CodexStream.log_in_advice
    ),
}


def _renewing_program(backend: BackendSettings, name: str) -> Command:
    """The backend's `run` if that is the CLI's name or an absolute path, otherwise the CLI on PATH.

    A relative path or `npx` would find a program in the workspace, and that must not run outside the sandbox.
    """
    if backend.kind != name or not backend.run:
        return name
    program = typed(backend.run).lstrip("'\"").partition(" ")[0]
    return backend.run if program == name or Path(program).is_absolute() else name


class Subscription:
    """One CLI's log-in file, which is renewed when its token is about to expire."""

    def __init__(self, name: str, run: Command, file: Path, env: Mapping[str, str]) -> None:
        self.name, self.method = name, _METHODS[name]
        self._run, self._file, self._env = run, file, env
        self.first_expiry: float | None = None
        self._next_try = 0.0

    def expiry(self) -> float | None:
        """When the token expires. None if there is no token that could be renewed."""
        try:
            return self.method.expiry(LooseJson(json.loads(self._file.read_bytes())))
        except (OSError, ValueError, RecursionError):
            return None

    def is_installed(self) -> bool:
        return Path(locate(self._run, self._env)[0]).is_absolute()

    def has_lapsed(self) -> bool:
        """Whether the token that the call started with has expired or been replaced."""
        first, expiry = self.first_expiry, self.expiry()
        return first is not None and expiry is not None and (expiry < time.time() or expiry != first)

    def _is_due(self) -> bool:
        expiry = self.expiry()
        return expiry is not None and expiry - time.time() < _RENEW_WITHIN_S

    async def renew_if_due(self) -> None:
        if sys.platform == "win32" or time.monotonic() < self._next_try or not self._is_due():
            return
        with contextlib.suppress(OSError):
            folder = os.open(self._file.parent, os.O_RDONLY)
            try:
                await self._renew_under_lock(folder)
            finally:
                os.close(folder)
        if self._is_due():
            self._next_try = time.monotonic() + _RETRY_S

    async def _renew_under_lock(self, folder: int) -> None:
        """Lock the log-in's folder, because codex would let several processes spend one token.

        With no network connection, this can delay a call by `_TIMEOUT_S`.
        """
        import fcntl

        deadline = time.monotonic() + _TIMEOUT_S
        while time.monotonic() < deadline:
            try:
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                await asyncio.sleep(_POLL_S)
            except OSError:  # Some network file systems can't lock a folder.
                break
            else:
                break
        if not self._is_due():
            return
        # The CLI and the lock must survive a kill of crewline: the CLI may have the only copy of the new
        # token.
        process = subprocess.Popen(
            [*locate(self._run, self._env), *self.method.arguments],
            cwd=self._file.anchor,
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            pass_fds=[folder],
        )
        deadline = time.monotonic() + _TIMEOUT_S
        while process.poll() is None and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_S)
        process.terminate()
        fcntl.flock(folder, fcntl.LOCK_UN)


def subscriptions_of(backend: BackendSettings, env: Mapping[str, str]) -> list[Subscription]:
    """The renewable log-ins that the backend may use. A `command` gets both, whether it uses them or not."""
    return [
        Subscription(name, _renewing_program(backend, name), file, env)
        for name in clis_of(backend)
        if name in _METHODS
        and not any(map(env.get, _METHODS[name].other_keys))
        and (file := log_in_file(name, env))
    ]
