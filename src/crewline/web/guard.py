"""Refuses requests without the board's token.

A cookie won't do: browsers send those to every port of a host.
"""

import secrets

from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_LARGEST_FORM = 4_000_000


class TokenGuard:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Request(scope))
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, send)

    def _refusal(self, request: Request) -> str | None:
        host = request.headers.get("host", "")
        if host not in self._hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return (
                "The board accepts requests only from its own pages. "
                "Open the address that `crewline serve` printed."
            )
        if not secrets.compare_digest(request.query_params.get("token", "").encode(), self._token):
            return "Open the address that `crewline serve` printed last, with its token."
        size = request.headers.get("content-length", "")
        if request.method == "POST" and not (size.isdigit() and int(size) <= _LARGEST_FORM):
            return "The form is larger than the limit of 4 MB."
        return None
