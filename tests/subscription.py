"""A dummy Claude subscription, whose refresh tokens work once.

It is a proxy on loopback that answers every request itself, and forwards nothing. Only the newest
access token is sent on to the scripted model.
"""

import json
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import need

_SCOPES = ["user:inference", "user:profile"]
_EXPIRED = {"type": "error", "error": {"type": "authentication_error", "message": "OAuth token has expired."}}


class Subscription:
    def __init__(self, file):
        self.file, self.renewals, self.refused = file, 0, 0
        self.env, self.outages = {}, 0
        self.may_answer = threading.Event()
        self.may_answer.set()
        self._lock = threading.Lock()

    def save(self, seconds_left):
        tokens = {"accessToken": f"access-{self.renewals}", "refreshToken": f"refresh-{self.renewals}"}
        more = {"expiresAt": int((time.time() + seconds_left) * 1000), "scopes": _SCOPES}
        self.file.parent.mkdir(parents=True, exist_ok=True)
        (draft := self.file.with_name("draft")).write_text(
            json.dumps({"claudeAiOauth": tokens | more | {"subscriptionType": "max"}})
        )
        draft.replace(self.file)

    @property
    def is_valid(self):
        saved = json.loads(self.file.read_text())["claudeAiOauth"]
        return saved["refreshToken"] == f"refresh-{self.renewals}" and saved["expiresAt"] > time.time() * 1000

    def renew(self, token):
        with self._lock:
            if self.outages:
                self.outages -= 1
                return 503, {}
            if token != f"refresh-{self.renewals}":
                self.refused += 1
                return 400, {"error": "invalid_grant", "error_description": "Refresh token not found"}
            self.renewals += 1
            tokens = {"access_token": f"access-{self.renewals}", "refresh_token": f"refresh-{self.renewals}"}
        self.may_answer.wait(60)
        return 200, tokens | {"expires_in": 8 * 3600, "scope": " ".join(_SCOPES), "token_type": "Bearer"}


def _certificate(folder):
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    names = "subjectAltName=DNS:platform.claude.com,DNS:api.anthropic.com"
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=dummy"
    files = ("-addext", names, "-keyout", key, "-out", certificate)
    subprocess.run([need("openssl"), *options.split(), *files], check=True, capture_output=True)
    return certificate, key


@contextmanager
def subscribed(file, model_url, folder):
    """`folder` gets the proxy's certificate."""
    subscription = Subscription(file)
    certificate, key = _certificate(folder)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)

    class Handler(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            self.send_response(200)
            self.end_headers()
            with suppress(OSError), tls.wrap_socket(self.connection, server_side=True) as inner:
                Handler(inner, self.client_address, self.server)

        def respond(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body = 404, {}
            if self.path == "/v1/oauth/token":
                status, body = subscription.renew(json.loads(sent)["refresh_token"])
            elif self.path.startswith("/v1/messages"):
                is_good = self.headers["Authorization"] == f"Bearer access-{subscription.renewals}"
                status, body = (307, {}) if is_good and subscription.is_valid else (401, _EXPIRED)
            data = json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Location", f"{model_url}{self.path}")
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", len(data))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        proxy = f"http://127.0.0.1:{server.server_port}"
        subscription.env = dict.fromkeys(("HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"), proxy)
        subscription.env |= {"NO_PROXY": "127.0.0.1", "NODE_EXTRA_CA_CERTS": str(certificate)}
        subscription.env |= {"ANTHROPIC_BASE_URL": proxy}
        try:
            yield subscription
        finally:
            server.shutdown()
