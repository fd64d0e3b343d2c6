"""An HTTP server on loopback whose answers come from one function."""

import contextlib
import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: object
    """What was sent, as JSON. None for git's requests."""
    target: str = ""
    """The path and the query, as they were sent."""
    data: bytes = b""


@contextlib.contextmanager
def serving(answer):
    """Gives its address. `answer` returns a status, a body and headers; or None, to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = dict(parse_qsl(url.query))
            is_git = self.headers.get_content_type().startswith("application/x-git-")
            body = None if is_git else json.loads(sent or "null")
            if reply := answer(Request(self.command, url.path, query, self.headers, body, self.path, sent)):
                with contextlib.suppress(ConnectionError):  # the client may have been killed
                    self.reply(*reply)

        def reply(self, status, body, headers):
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(data), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
