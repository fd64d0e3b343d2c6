"""Keeps one valid log-in, shared by every call and by the user's own sessions."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Mapping
from pathlib import Path

from crewline.backends import log_in_files
from crewline.backends.failures import misconfigured
from crewline.backends.renewal import subscriptions_of
from crewline.model.calls import Failure, FailureKind
from crewline.model.settings import BackendSettings

_CHECK_EVERY_S = 1


class LogIns:
    """The log-ins of one call. `env` must be the user's own, so that it points at nothing in a workspace."""

    def __init__(self, backend: BackendSettings, env: Mapping[str, str], folder: Path) -> None:
        self._env, self._folder = env, folder
        self._subscriptions = subscriptions_of(backend, env)

    @contextlib.asynccontextmanager
    async def kept_valid(self) -> AsyncIterator[None]:
        for each in self._subscriptions:
            await each.renew_if_due()
            each.first_expiry = each.expiry()
        renewing = asyncio.ensure_future(self._keep_renewing())
        try:
            yield
        finally:
            renewing.cancel()
            self.copy_back()

    def excuse(self, failure: Failure) -> Failure:
        """Make a log-in failure transient if the token expired during the call, as when a laptop sleeps."""
        if failure.kind is not FailureKind.CONFIGURATION:
            return failure
        for each in self._subscriptions:
            if not (failure.message.endswith(each.method.remedy) and each.has_lapsed()):
                continue
            expired = f"{each.name}'s log-in expired"
            if not each.is_installed():
                remedy = f"Put `{each.name}` on PATH, or give its absolute path in the backend's `run`."
                return misconfigured(f"{expired}, and crewline can't find the program to renew it", remedy)
            message = f"{expired} before it could be renewed. If this keeps happening: {each.method.remedy}"
            return Failure(kind=FailureKind.TRANSIENT, message=message)
        return failure

    def copy_back(self) -> None:
        log_in_files.copy_back(self._env, self._folder)

    async def _keep_renewing(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_EVERY_S)
            self.copy_back()
            for each in self._subscriptions:
                await each.renew_if_due()
