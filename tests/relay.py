"""A proxy between crewline and a forge. It records each write, and can drop the answer to one."""

import re
import subprocess
from email.parser import BytesHeaderParser
from typing import NamedTuple

from gitea import GIT_ENV, send

_HOP_HEADERS = ("content-length", "transfer-encoding", "connection", "date", "server")
_GIT_PATH = re.compile(r"/(.+)\.git(/(?:info/refs|git-upload-pack|git-receive-pack))")
_REF_UPDATE = re.compile(rb"[0-9a-f]{40} ([0-9a-f]{40}) refs/heads/[^\0]+")
_READS = ("/graphql", "/git-upload-pack")
_PULLS = "(?:pulls|merge_requests)"
_KINDS = {
    r"POST .*/issues/\d+/labels": "add label",
    "POST .*/labels": "label",
    "POST .*/issues": "issue",
    r"POST .*/issues/\d+/(?:comments|notes)": "issue comment",
    r"POST .*/merge_requests/\d+/notes": "pull comment",
    r"(?:PATCH|PUT) .*/issues/\d+": "close",
    f"POST .*/{_PULLS}": "pull request",
    rf"(?:PATCH|PUT) .*/{_PULLS}/\d+": "edit",
    rf"(?:POST|PUT) .*/{_PULLS}/\d+/merge": "merge",
    "DELETE .*/(?:branches|refs/heads)/.+": "branch deletion",
}


class Write(NamedTuple):
    kind: str
    path: str
    content: bytes


class Relay:
    def __init__(self, host):
        self._host = host
        self.writes = []
        """Those that the forge accepted, and every later try at one of those, accepted or not."""
        self.loses = lambda write: False
        """Asked once a write has taken effect for the first time, while its sender waits for the answer."""

    def answer(self, request):
        reply = self._git(request) or self._forward(request)
        if request.method == "GET" or request.path.endswith(_READS):
            return reply
        write = self._write(request)
        is_new = write not in self.writes
        if is_new and reply[0] >= 300:
            return reply
        self.writes.append(write)
        return None if is_new and self.loses(write) else reply

    def _write(self, request):
        if update := request.path.endswith("/git-receive-pack") and _REF_UPDATE.search(request.data):
            return Write("push" if int(update[1], 16) else "branch deletion", request.path, update[0])
        line = f"{request.method} {request.path}"
        kind = next((kind for pattern, kind in _KINDS.items() if re.fullmatch(pattern, line)), line)
        if kind == "close" and "add_labels" in request.body:
            kind = "add label"
        if kind == "issue comment" and self._host.is_pull(int(request.path.split("/")[-2])):
            kind = "pull comment"
        return Write(kind, request.path, request.data)

    def _forward(self, request):
        sent = request.method, request.target, request.data, dict(request.headers)
        status, headers, body = send(self._host.port, *sent)
        return status, body, {name: value for name, value in headers if name.lower() not in _HOP_HEADERS}

    def _git(self, request):
        """Serve git's requests with `git http-backend`, since a stand-in has only an API."""
        found = _GIT_PATH.fullmatch(request.path)
        if not found or self._host.serves_git:
            return None
        if not self._host.lets_git_in(request.headers.get_all("Authorization", [])):
            return 401, b"", {}
        env = {
            **GIT_ENV,
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROJECT_ROOT": str(self._host.repositories[found[1]].bare),
            "PATH_INFO": found[2],
            "QUERY_STRING": request.target.partition("?")[2],
            "REQUEST_METHOD": request.method,
            "REMOTE_USER": "ada",
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        }
        done = subprocess.run(["git", "http-backend"], input=request.data, env=env, capture_output=True)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(BytesHeaderParser().parsebytes(head))
        return int(headers.pop("Status", "200")[:3]), body, headers
