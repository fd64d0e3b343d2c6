"""Serves the board on loopback."""

import secrets
import socket
from collections.abc import Callable

import uvicorn

from crewline.model.errors import BadInput
from crewline.runs.project import Project
from crewline.web.board import application
from crewline.web.guard import TokenGuard
from crewline.web.site import Site


def serve(project: Project, port: int, announce: Callable[[str], None]) -> None:
    """Serve until stopped. The token is in no file, variable or command line, so no agent can read it."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise BadInput(f"port {port} can't be used: {error.strerror}. Name another with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a page waits 40 ms for an ACK
    token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
    site = Site(project, token)
    app = TokenGuard(application(site, lambda: server.should_exit), token, port)
    server: uvicorn.Server = uvicorn.Server(
        uvicorn.Config(app, log_level="warning", lifespan="off", ws="none")
    )
    announce(f"http://127.0.0.1:{port}{site.url('/')}")
    server.run([listener])
