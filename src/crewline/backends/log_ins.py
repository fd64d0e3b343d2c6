"""Keeps one valid log-in for every call and the user's own sessions.

A refresh token of claude's or codex's works once, and each saves the next by a rename in its own folder. A
sandbox that allowed this would let an agent plant hooks there. So a sandboxed CLI only reads the user's file
(see homes.py), and the same CLI renews it outside the sandbox, as any of the user's sessions would.
"""

import asyncio
import base64
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import JsonValue

from crewline.backends.claude import ClaudeStream
from crewline.backends.codex import CodexStream
from crewline.backends.events import LooseJson
from crewline.backends.failures import misconfigured
from crewline.backends.homes import clis_of, log_in_file, replaced_log_ins
from crewline.backends.programs import locate
from crewline.model.base import Command
from crewline.model.calls import Failure, FailureKind
from crewline.model.settings import BackendSettings
from crewline.model.text import typed

_LARGEST = 1_000_000
_DUE_S = 280  # both renew a token only in its last five minutes
_LOOK_S = 1
_POLL_S = 0.05
_RETRY_S = 30
_PATIENCE_S = 90


def _claude_expiry(saved: LooseJson) -> float | None:
    tokens = saved["claudeAiOauth"]
    return (tokens["expiresAt"].count / 1000 or None) if tokens["refreshToken"].text else None


def _codex_expiry(saved: LooseJson) -> float | None:
    if not saved["tokens"]["refresh_token"].text:
        return None
    _, claims, _ = saved["tokens"]["access_token"].text.split(".")
    return LooseJson(json.loads(base64.urlsafe_b64decode(f"{claims}==")))["exp"].count or None


@dataclass(frozen=True)
class _Cli:
    renew: tuple[str, ...]
    """Calls no model. Most other commands exit before a slow renewal is saved, which loses the log-in."""
    expiry: Callable[[LooseJson], float | None]
    other_keys: tuple[str, ...]
    """With one of these variables, the log-in is not used."""
    remedy: str


_CLIS = {
    "claude": _Cli(
        (
            *("--print", "/cost", "--no-session-persistence", "--strict-mcp-config", "--tools", ""),
            *("--setting-sources", "user", "--settings", '{"disableAllHooks": true}'),
        ),
        _claude_expiry,
        (
            *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"),
            *(f"CLAUDE_CODE_USE_{cloud}" for cloud in ("BEDROCK", "FOUNDRY", "VERTEX")),
        ),
        ClaudeStream.log_in,
    ),
    "codex": _Cli(("debug", "models"), _codex_expiry, ("CODEX_API_KEY",), CodexStream.log_in),
}


def _renewer(backend: BackendSettings, name: str) -> Command:
    """A relative path or `npx` finds its program in a workspace, and none of that may run unconfined."""
    if backend.kind != name or not backend.run:
        return name
    program = typed(backend.run).lstrip("'\"").partition(" ")[0]
    return backend.run if program == name or Path(program).is_absolute() else name


class LogIns:
    """The log-ins of one call. `env` is the user's own, so it leads to nothing in a workspace."""

    def __init__(self, backend: BackendSettings, env: Mapping[str, str], folder: Path) -> None:
        self._env, self._folder = env, folder
        self._subscriptions = [
            _Subscription(name, _renewer(backend, name), file, env)
            for name in clis_of(backend)
            if name in _CLIS
            and not any(map(env.get, _CLIS[name].other_keys))
            and (file := log_in_file(name, env))
        ]

    @contextlib.asynccontextmanager
    async def kept_valid(self) -> AsyncIterator[None]:
        for each in self._subscriptions:
            await each.renew_if_due()
            each.first_expiry = each.expiry()
        tending = asyncio.ensure_future(self._tend())
        try:
            yield
        finally:
            tending.cancel()
            self.copy_back()

    def excuse(self, failure: Failure) -> Failure:
        """A token that ran out under the call, as in a laptop's sleep, is no reason to log in again."""
        for each in self._subscriptions if failure.kind is FailureKind.CONFIGURATION else []:
            if failure.message.endswith(each.cli.remedy) and each.has_lapsed():
                if not each.is_installed():
                    remedy = f"Put `{each.name}` on PATH, or give its absolute path in the backend's `run`."
                    return misconfigured(f"{each.name}'s log-in ran out, and can't be renewed", remedy)
                message = (
                    f"{each.name}'s log-in ran out, and was not renewed in time. If that keeps happening: "
                )
                return Failure(kind=FailureKind.TRANSIENT, message=message + each.cli.remedy)
        return failure

    def copy_back(self) -> None:
        """Gemini CLI saves its log-in in place of our link to it, and so do older releases of claude."""
        for new, old in replaced_log_ins(self._env, self._folder):
            with contextlib.suppress(OSError, ValueError, RecursionError):
                if new.stat().st_size < _LARGEST and _is_better(content := new.read_bytes(), new, old):
                    _save(old.resolve(), content)

    async def _tend(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_S)
            self.copy_back()
            for each in self._subscriptions:
                await each.renew_if_due()


class _Subscription:
    def __init__(self, name: str, run: Command, file: Path, env: Mapping[str, str]) -> None:
        self.name, self.cli = name, _CLIS[name]
        self._run, self._file, self._env = run, file, env
        self.first_expiry: float | None = None
        self._next_try = 0.0

    def expiry(self) -> float | None:
        """When the token runs out. None if there is none that could be renewed."""
        try:
            return self.cli.expiry(LooseJson(json.loads(self._file.read_bytes())))
        except (OSError, ValueError, RecursionError):
            return None

    def is_installed(self) -> bool:
        return Path(locate(self._run, self._env)[0]).is_absolute()

    def has_lapsed(self) -> bool:
        first, expiry = self.first_expiry, self.expiry()
        return first is not None and expiry is not None and (expiry < time.time() or expiry != first)

    def _is_due(self) -> bool:
        expiry = self.expiry()
        return expiry is not None and expiry - time.time() < _DUE_S

    async def renew_if_due(self) -> None:
        if sys.platform == "win32" or time.monotonic() < self._next_try or not self._is_due():
            return
        with contextlib.suppress(OSError):
            folder = os.open(self._file.parent, os.O_RDONLY)
            try:
                await self._renew_alone(folder)
            finally:
                os.close(folder)
        if self._is_due():
            self._next_try = time.monotonic() + _RETRY_S

    async def _renew_alone(self, folder: int) -> None:
        """With a lock on the folder, since codex would let several processes spend one token."""
        import fcntl

        deadline = time.monotonic() + _PATIENCE_S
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
        # It and the lock must outlive us, even after a kill: it may hold the only copy of the new token.
        cli = subprocess.Popen(
            [*locate(self._run, self._env), *self.cli.renew],
            cwd=self._file.anchor,
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            pass_fds=[folder],
        )
        deadline = time.monotonic() + _PATIENCE_S
        while cli.poll() is None and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_S)
        cli.terminate()
        fcntl.flock(folder, fcntl.LOCK_UN)


def _is_better(content: bytes, new: Path, old: Path) -> bool:
    """A user who has logged out stays so: a missing `old` raises."""
    document, current = json.loads(content), old.read_bytes()
    try:
        known = _worth(json.loads(current))
    except ValueError:
        known = _worth(None)
    is_newer = (_worth(document), new.stat().st_mtime) >= (known, old.stat().st_mtime)
    return bool(document) and content != current and is_newer


def _worth(document: JsonValue) -> tuple[bool, bool, float]:
    """Whether a log-in can be renewed, whether it has any secret, and how recent it is by its own word."""
    if isinstance(document, dict):  # claude keeps MCP servers' tokens in the same file
        document = document.get("claudeAiOauth") or {**document, "mcpOAuth": None}
    fields = {name.lower().replace("_", ""): value for name, value in _fields(document) if value}
    stamp = fields.get("expiresat") or fields.get("expirydate") or fields.get("lastrefresh")
    if isinstance(stamp, str):
        stamp = datetime.fromisoformat(stamp).timestamp()
    has_secret = any(name.endswith(("token", "key")) for name in fields)
    return "refreshtoken" in fields, has_secret, stamp if has_secret and isinstance(stamp, int | float) else 0


def _fields(document: JsonValue) -> Iterator[tuple[str, JsonValue]]:
    for name, value in document.items() if isinstance(document, dict) else ():
        yield from _fields(value) if isinstance(value, dict) else [(name, value)]


def _save(file: Path, content: bytes) -> None:
    """Whole or not at all, and readable only by the user."""
    descriptor, draft = tempfile.mkstemp(dir=file.parent, prefix=f"{file.name}.")
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(content)
        Path(draft).replace(file)
    finally:
        Path(draft).unlink(missing_ok=True)
