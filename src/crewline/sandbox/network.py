"""Connects a command to sandbox-runtime's proxy, which lets through only the hosts in `network`.

The proxy is the only way out. A program that ignores HTTPS_PROXY and the like reaches nothing.
"""

import shlex
import shutil
import sys
from collections.abc import Sequence

from pydantic import JsonValue

_PROXY_PORT = 3128  # the library's port for its proxy, inside a command's own network on Linux
_LOOPBACK = ("localhost", "127.0.0.1")
_PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy")
# A listening socket is in state 0A.
_WAIT_FOR_PORT = """
listening() {{
  tries=0
  until {grep} -qs ":$(printf %04X "$1") 0*:0000 0A" /proc/net/tcp /proc/net/tcp6; do
    [ $((tries += 1)) -lt 1000 ] || {{ echo "sandbox-runtime: socat can't listen on port $1" >&2; exit 1; }}
    {sleep} 0.01
  done
}}"""


def rules(hosts: Sequence[str] | None, socket_folders: Sequence[str]) -> JsonValue:
    """The library's `network` settings. On macOS, a command may use sockets only in `socket_folders`."""
    # On Linux the library can only forbid all sockets, a test's own too.
    sockets: dict[str, JsonValue] = {"allowAllUnixSockets": sys.platform == "linux"}
    if hosts is None:
        return sockets
    return sockets | {
        "allowedDomains": [*hosts],
        "deniedDomains": [],
        "allowLocalBinding": _opens_loopback(hosts),
        "allowUnixSockets": [*socket_folders],
    }


def connected(argv: list[str], hosts: Sequence[str], *, needs_bridge: bool = False) -> list[str]:
    """Wrap `argv` in a script that first sets up the proxy inside the sandbox.

    `needs_bridge` is true if crewline made the sandbox itself, so the library has not connected the proxy.
    """
    on_linux = sys.platform == "linux"
    direct = "localhost,127.0.0.1,::1" if on_linux or _opens_loopback(hosts) else ""
    lines = [f"export NO_PROXY={direct} no_proxy={direct} NODE_USE_ENV_PROXY=1"]
    if on_linux:
        lines.append(_WAIT_FOR_PORT.format(grep=_program("grep"), sleep=_program("sleep")))
        if needs_bridge:
            address = f'"http://$CREWLINE_PROXY_LOG_IN@127.0.0.1:{_PROXY_PORT}"'
            lines += [f"export {name}={address}" for name in _PROXY_VARIABLES]
            lines.append(_relay(_PROXY_PORT, "UNIX-CONNECT:$CREWLINE_PROXY_SOCKET"))
        # The command has its own loopback, so relay each listed port of the machine's loopback into it.
        local = _local_ports(hosts)
        through = f"proxyport={_PROXY_PORT},proxyauth=$CREWLINE_PROXY_LOG_IN"
        lines += [_relay(port, f"PROXY:127.0.0.1:{host}:{port},{through}") for port, host in local.items()]
        lines += [f"listening {port}" for port in (_PROXY_PORT, *local)]
    lines += ["unset CREWLINE_PROXY_LOG_IN CREWLINE_PROXY_SOCKET", 'exec "$@"']
    return ["/bin/sh", "-c", "\n".join(lines), "sh", *argv]


def _opens_loopback(hosts: Sequence[str]) -> bool:
    """macOS gives a command no loopback of its own, and the library opens all of its ports or none."""
    return any(host.lower() in _LOOPBACK for host in hosts)


def _local_ports(hosts: Sequence[str]) -> dict[int, str]:
    parts = (host.lower().partition(":") for host in hosts)
    return {int(port): name for name, _, port in parts if name in _LOOPBACK and port}


def _relay(port: int, to: str) -> str:
    """A line that starts socat in a subshell, so that a command that waits for its children ignores it."""
    listen = f"TCP4-LISTEN:{port},bind=127.0.0.1,fork,reuseaddr,backlog=128"
    return f'({_program("socat")} {listen} "{to}" </dev/null >/dev/null 2>&1 &)'


def _program(name: str) -> str:
    return shlex.quote(shutil.which(name) or name)
