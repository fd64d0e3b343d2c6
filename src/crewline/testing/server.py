"""The HTTP server that plays the model."""

import json
import os
import re
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice
from pathlib import Path
from typing import Self

from crewline.testing import _chat, _gemini, _messages, _responses
from crewline.testing._api import Json, ModelApi, ToolUse
from crewline.testing._clis import environment
from crewline.testing.script import Action, Finish, HttpError, Request, Say, Stall

_Answer = ToolUse | Say | HttpError | Stall

_APIS: dict[str, ModelApi] = {
    "/v1/messages": _messages,
    "/v1/responses": _responses,
    "/v1/chat/completions": _chat,
}
_GEMINI = re.compile(r"/v1beta/models/([^:]+):streamGenerateContent")
_ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    500: "api_error",
    529: "overloaded_error",
}


class ScriptedModel:
    """A model server that answers each request with the action that `script` returns.

    It serves on a free loopback port for the length of a `with` block. It streams four APIs: Anthropic
    Messages (for `claude`), OpenAI Responses (`codex`), Chat Completions (`opencode` and `api`) and Gemini
    (`gemini`). Each reply counts as 1,000 input tokens and 100 output tokens.

    Agents that work side by side call the script from several threads. If the script raises an exception, the
    agent gets an HTTP 400, and the `with` block raises that exception when it ends.
    """

    def __init__(self, script: Callable[[Request], Action]) -> None:
        self._server = _Server(script)

    @property
    def url(self) -> str:
        """The server's address, such as `http://127.0.0.1:41234`."""
        return f"http://127.0.0.1:{self._server.server_port}"

    @property
    def requests(self) -> list[Request]:
        """Every request that the script has received so far, oldest first."""
        return list(self._server.requests)

    def env(self, kind: str, home: str | os.PathLike[str]) -> dict[str, str]:
        """The environment variables that point an agent CLI at this server. Put them in the backend's `env`.

        They include a dummy key, and turn off slow retries. `kind` is `claude`, `codex`, `opencode`, `api` or
        `gemini` (Gemini CLI as an `acp` backend). `home` becomes the CLI's home folder, where it keeps its
        settings and state, so give a throwaway folder.
        """
        return environment(kind, self.url, Path(home).absolute())

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.closing.set()
        self._server.shutdown()
        self._server.server_close()
        if self._server.errors:
            raise self._server.errors[0]


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, script: Callable[[Request], Action]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.requests: list[Request] = []
        self.errors: list[BaseException] = []
        self.closing = threading.Event()

    def ask(self, request: Request) -> _Answer:
        self.requests.append(request)
        try:
            action = self.script(request)
            if not isinstance(action, Action):
                raise TypeError(
                    f"The script returned {action!r}, which is not an action such as Finish(...)."
                )
            return Say(json.dumps(dict(action.result))) if isinstance(action, Finish) else action
        except BaseException as error:  # What pytest.fail() raises is not an Exception.
            self.errors.append(error)
            return HttpError(400, "The script failed.")


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def handle(self) -> None:
        with suppress(ConnectionError):  # Tests end agents in mid-request.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_POST(self) -> None:
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        gemini_path = _GEMINI.fullmatch(path)
        api = _gemini if gemini_path else _APIS.get(path)
        if api is None:
            return self._refuse(HttpError(404, f"The scripted model does not serve {self.path}."))
        try:
            request = api.request(json.loads(data) | ({"model": gemini_path[1]} if gemini_path else {}))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return self._refuse(HttpError(400, f"The scripted model can't read this request: {error!r}"))
        if api is _responses and (waiting := _responses.wait(request)):
            return self._stream(waiting)
        return self._act(self.server.ask(request), api, request)

    def _act(self, action: _Answer, api: ModelApi, request: Request) -> None:
        if isinstance(action, HttpError):
            self._refuse(action)
        elif isinstance(action, Stall):
            self._stream(islice(api.events(Say(""), request), 1))
            self.server.closing.wait()
        else:
            self._stream(api.events(action, request))
            if api is _chat:
                self.wfile.write(b"data: [DONE]\n\n")

    def _stream(self, events: Iterable[Json]) -> None:
        self._begin(200, {"Content-Type": "text/event-stream"})
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def _refuse(self, error: HttpError) -> None:
        # One shape that all the vendors' clients read.
        kind = _ERROR_TYPES.get(error.status, "invalid_request_error")
        details: dict[str, object] = {"type": kind, "message": error.message}
        if error.status == 429 and "usage limit" in error.message.lower():
            details |= _usage_limit(error)
        body = json.dumps({"type": "error", "error": details}).encode()
        headers = {"content-type": "application/json", "content-length": str(len(body))}
        # opencode's retries can't be turned off, but it lets the server say how long to wait.
        if not any(name.lower().startswith("retry-after") for name in error.headers):
            headers["retry-after-ms"] = "1"
        self._begin(error.status, {**headers, **error.headers})
        self.wfile.write(body)

    def _begin(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()


def _usage_limit(error: HttpError) -> dict[str, object]:
    """Codex ignores the message of a 429, and reads these fields."""
    wait = {name.lower(): value for name, value in error.headers.items()}.get("retry-after", "")
    return {
        "type": "usage_limit_reached",
        "resets_at": int(time.time()) + int(wait) if wait.isdigit() else None,
    }
