"""Keeps one valid log-in for every sandboxed call and the user's own sessions.

A refresh token works once. claude guards it with locks in its own folder, and saves the next by a rename
there. A sandbox that allowed this would let an agent plant hooks. So a sandboxed claude only reads the
user's file, and a claude outside the sandbox renews it, as any of the user's sessions would.
"""

import asyncio
import contextlib
import json
import os
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from datetime import datetime
from pathlib import Path

from pydantic import JsonValue

from crewline.backends.claude import ClaudeStream
from crewline.backends.homes import claude_log_in, may_start_claude, replaced_log_ins
from crewline.backends.programs import locate
from crewline.model.calls import Failure, FailureKind
from crewline.model.settings import BackendKind, BackendSettings

_LARGEST = 1_000_000
_DUE_S = 280  # claude renews a token only in its last five minutes
_LOOK_S = 1
_RETRY_S = 30
_PATIENCE_S = 90
# It calls no model. Most other commands exit before a slow renewal is saved, which loses the log-in.
_RENEW = (
    *("--print", "/cost", "--no-session-persistence", "--strict-mcp-config", "--setting-sources", "user"),
    *("--settings", '{"disableAllHooks": true}', "--tools", ""),
)
_OTHER_KEYS = (
    *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"),
    *(f"CLAUDE_CODE_USE_{cloud}" for cloud in ("BEDROCK", "FOUNDRY", "VERTEX")),
)
_LAPSED = (
    "claude's log-in ran out, and was not renewed in time. "
    "If this happens again, check the network, or run `claude auth login`."
)


class LogIns:
    """The log-ins of one sandboxed call. `env` is the user's own, so it leads to nothing in a workspace."""

    def __init__(self, backend: BackendSettings, env: Mapping[str, str], folder: Path) -> None:
        self._env, self._folder = env, folder
        self._claude = backend.run if backend.run and backend.kind is BackendKind.CLAUDE else "claude"
        is_subscriber = may_start_claude(backend) and not any(map(env.get, _OTHER_KEYS))
        self._file = claude_log_in(env) if is_subscriber else None
        self._next_try = 0.0
        self._first_expiry: float | None = None

    @contextlib.asynccontextmanager
    async def kept_valid(self) -> AsyncIterator[None]:
        await self._renew_if_due()
        self._first_expiry = self._expiry()
        tending = asyncio.ensure_future(self._tend())
        try:
            yield
        finally:
            tending.cancel()
            self.copy_back()

    def excuse(self, failure: Failure) -> Failure:
        """A token that ran out under the call, as in a laptop's sleep, is no reason to log in again."""
        if failure.kind is not FailureKind.CONFIGURATION or not failure.message.endswith(ClaudeStream.log_in):
            return failure
        first, expiry = self._first_expiry, self._expiry()
        if first is not None and expiry is not None and (expiry < time.time() or expiry != first):
            return Failure(kind=FailureKind.TRANSIENT, message=_LAPSED)
        return failure

    def copy_back(self) -> None:
        """A program may save a log-in in place of our link to it, and the user's token is then spent."""
        for new, old in replaced_log_ins(self._env, self._folder):
            with contextlib.suppress(OSError, ValueError, RecursionError):
                if new.stat().st_size < _LARGEST and _is_better(content := new.read_bytes(), new, old):
                    _save(old.resolve(), content)

    async def _tend(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_S)
            self.copy_back()
            await self._renew_if_due()

    def _expiry(self) -> float | None:
        """When claude's token runs out. None if there is none that could be renewed."""
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            if self._file and (saved := json.loads(self._file.read_bytes())["claudeAiOauth"])["refreshToken"]:
                return float(saved["expiresAt"]) / 1000
        return None

    async def _renew_if_due(self) -> None:
        expiry = self._expiry()
        if expiry is None or expiry - time.time() > _DUE_S or time.monotonic() < self._next_try:
            return
        with contextlib.suppress(OSError):
            # It must outlive us, even after a kill: it may hold the only copy of the new token.
            claude = subprocess.Popen(
                [*locate(self._claude, self._env), *_RENEW],
                cwd=self._folder.anchor,
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            deadline = time.monotonic() + _PATIENCE_S
            while claude.poll() is None and time.monotonic() < deadline:
                await asyncio.sleep(0.05)
            claude.terminate()
        self._next_try = time.monotonic() + _RETRY_S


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
