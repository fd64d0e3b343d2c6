"""Finds the token for a forge. A token that was meant for one host is never sent to another."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlsplit

from crewline.forges.locate import GITHUB_HOST, GITLAB_HOST, is_hosted_by_github, web_address
from crewline.model.errors import BadInput
from crewline.model.forge import ForgeKind, Place
from crewline.model.secrets import learn

_OWN_VARIABLE = "CREWLINE_FORGE_TOKEN"
_GITHUB_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN")
_ENTERPRISE_VARIABLES = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_GITEA_VARIABLES = ("GITEA_TOKEN", "FORGEJO_TOKEN")
_GITLAB_VARIABLES = ("GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN")
_GITLAB_HOST_VARIABLES = ("GITLAB_HOST", "GITLAB_URI", "GL_HOST", "CI_SERVER_URL")


class NoToken(BadInput):
    """No token is set for the forge's host."""


def token(place: Place) -> str:
    """The token from CREWLINE_FORGE_TOKEN, from the forge's usual variables, or from `gh` or `glab`."""
    host, cli = urlsplit(place.url).netloc, _CLIS.get(place.kind)
    usual = _usual_variables(place.kind, host)
    variable = next((name for name in (_OWN_VARIABLE, *usual) if os.environ.get(name, "").strip()), None)
    if variable:
        found, source = os.environ[variable].strip(), variable
    elif cli and (found := cli.token(host)):
        variable, source = cli.variable, f"the token stored by `{cli.name}`"
    else:
        log_in = f", or run `{cli.name} auth login --hostname {host}`" if cli else ""
        needs_host = place.kind is ForgeKind.GITLAB and not usual
        others = [f"both GITLAB_TOKEN and GITLAB_HOST={host}"] if needs_host else usual[:1]
        raise NoToken(f"there is no token for {host}. Set {' or '.join([_OWN_VARIABLE, *others])}{log_in}.")
    learn({variable: found})
    if not re.fullmatch(r"[!-~]+", found):
        raise BadInput(f"{source} is not a valid token: it contains a space or an unusual character.")
    return found


def _usual_variables(kind: ForgeKind, host: str) -> tuple[str, ...]:
    if kind is ForgeKind.GITEA:
        return _GITEA_VARIABLES
    if kind is ForgeKind.GITLAB:
        return _GITLAB_VARIABLES if host == _gitlab_issuer() else ()
    # GH_TOKEN is for github.com, unless Actions or gh's own setting names another host.
    chosen = os.environ.get("GH_HOST", "").lower()
    issuer = urlsplit(web_address(os.environ.get("GITHUB_SERVER_URL", ""))).netloc
    issuer = issuer or (chosen if is_hosted_by_github(chosen) else GITHUB_HOST)
    if host == GITHUB_HOST:
        return _GITHUB_VARIABLES if issuer == host else ()
    return (*_ENTERPRISE_VARIABLES, *(_GITHUB_VARIABLES if issuer == host else ()))


def _gitlab_issuer() -> str:
    """GITLAB_TOKEN is for gitlab.com, unless glab's own setting or a CI job names another host."""
    given = next(
        filter(None, (os.environ.get(name, "").strip() for name in _GITLAB_HOST_VARIABLES)), GITLAB_HOST
    )
    return urlsplit(web_address(given if "://" in given else f"https://{given}")).netloc


def _from_gh(host: str) -> str:
    return _output_of(
        "gh", ["auth", "token", "--hostname", host], (*_GITHUB_VARIABLES, *_ENTERPRISE_VARIABLES)
    )


def _from_glab(host: str) -> str:
    hidden, ask = (*_GITLAB_VARIABLES, "OAUTH_TOKEN"), ["config", "get", "token", "--host"]
    found = _output_of("glab", [*ask, host], hidden)
    # A token that was stored with no host is handed back for every host.
    is_unbound = (
        found and host != _gitlab_issuer() and found == _output_of("glab", [*ask, "none.invalid"], hidden)
    )
    return "" if is_unbound else found


class _ForgeCli(NamedTuple):
    name: str
    variable: str
    token: Callable[[str], str]


_CLIS = {
    ForgeKind.GITHUB: _ForgeCli("gh", "GH_TOKEN", _from_gh),
    ForgeKind.GITLAB: _ForgeCli("glab", "GITLAB_TOKEN", _from_glab),
}


def _output_of(program: str, arguments: list[str], hidden: tuple[str, ...]) -> str:
    """Run `gh` or `glab` without the `hidden` variables, or it would print a token meant for another host."""
    if not (path := shutil.which(program)):
        return ""
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    env |= {"GLAB_CHECK_UPDATE": "false", "GLAB_SEND_TELEMETRY": "false"}
    try:
        done = subprocess.run([path, *arguments], env=env, input=b"", capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else done.stdout.decode(errors="replace").strip()
