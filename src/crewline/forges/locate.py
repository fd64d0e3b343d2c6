"""Which forge a repository is on, and the token for it."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlsplit

from crewline.git.repository import Repository
from crewline.model.errors import BadInput
from crewline.model.forge import ForgeKind, ForgeSettings, Place
from crewline.model.secrets import learn

_GITHUB = "github.com"
_GITLAB = "gitlab.com"
_GITEA_HOSTS = ("gitea.com", "codeberg.org")
_ALIASES = {
    "ssh.github.com": _GITHUB,
    "www.github.com": _GITHUB,
    "altssh.gitlab.com": _GITLAB,
    "www.gitlab.com": _GITLAB,
}
_OWN_VARIABLE = "CREWLINE_FORGE_TOKEN"
_GITHUB_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN")
_ENTERPRISE_VARIABLES = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_GITEA_VARIABLES = ("GITEA_TOKEN", "FORGEJO_TOKEN")
_GITLAB_VARIABLES = ("GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN")
_GITLAB_HOST_VARIABLES = ("GITLAB_HOST", "GITLAB_URI", "GL_HOST", "CI_SERVER_URL")
# A host of one letter is a Windows drive.
_SCP_LIKE = re.compile(r"(?:[^@/]+@)?([^:/\\]{2,}):(?!//)(.+)")
_REPO = re.compile(r"(?!\.+/)[\w.-]+/(?!\.+$)[\w.-]+", re.ASCII)
_NESTED_REPO = re.compile(rf"(?:(?!\.+/)[\w.-]+/)*{_REPO.pattern}", re.ASCII)
_SETTINGS = ".ai/crewline.yaml"


class NoToken(BadInput):
    pass


def locate(repo: Repository, settings: ForgeSettings) -> Place:
    remote = _remote(repo, settings)
    given_site = _site(settings.url or "")
    if settings.url and not given_site:
        raise BadInput(f"`forge.url` in {_SETTINGS} must be an address like https://git.example.com.")
    kind = settings.kind or _kind_of(given_site or _split(remote)[0])
    has_subgroups = kind is ForgeKind.GITLAB
    remote_site, remote_repo = _split_nested(remote, given_site) if has_subgroups else _split(remote)
    site, name = given_site or remote_site, settings.repo or remote_repo
    if not (site and name):
        cause = "does not lead to a forge" if remote else "does not exist"
        raise BadInput(
            f'the remote "{settings.remote}" {cause}. '
            f"Add one, or set `forge.url` and `forge.repo` in {_SETTINGS}."
        )
    if not (_NESTED_REPO if has_subgroups else _REPO).fullmatch(name):
        raise BadInput(f'"{name}" is not OWNER/NAME. Set `forge.repo` in {_SETTINGS}.')
    if not kind:
        raise BadInput(
            f"the kind of forge at {site} is unknown. "
            f"Set `forge.kind` to github, gitlab or gitea in {_SETTINGS}."
        )
    return Place(kind=kind, url=site, repo=name)


def _remote(repo: Repository, settings: ForgeSettings) -> str:
    """An alias such as `gh:team/shop` means nothing until git has applied `insteadOf`."""
    remote = repo.remote_url(settings.remote)
    kind = _kind_of(_split(remote)[0])
    if not remote or kind in (ForgeKind.GITHUB, ForgeKind.GITEA):
        return remote
    expanded = repo.git.text("ls-remote", "--get-url", "--", settings.remote)
    site = _split(expanded)[0]
    # gitlab.com may be led through an ssh alias, or be the old address of a project that is now elsewhere.
    stays = kind and (settings.kind or _kind_of(site) or kind) is kind
    return expanded if site and not stays else remote


def git_url(repo: Repository, settings: ForgeSettings, place: Place) -> str:
    return repo.remote_url(settings.remote) or f"{place.url}/{place.repo}.git"


def token(place: Place) -> str:
    host = urlsplit(place.url).netloc
    names = (_OWN_VARIABLE, *_usual_variables(place.kind, host))
    name = next((name for name in names if os.environ.get(name, "").strip()), None)
    cli = _CLIS.get(place.kind)
    found = os.environ[name].strip() if name else cli.token(host) if cli else ""
    if not found:
        log_in = f", or run `{cli.name} auth login --hostname {host}`" if cli else ""
        unbound = place.kind is ForgeKind.GITLAB and len(names) == 1
        usual = [f"both GITLAB_TOKEN and GITLAB_HOST={host}"] if unbound else names[1:2]
        raise NoToken(f"there is no token for {host}. Set {' or '.join([_OWN_VARIABLE, *usual])}{log_in}.")
    learn({name or _CLIS[place.kind].variable: found})
    if not re.fullmatch(r"[!-~]+", found):
        source = name or f"what `{_CLIS[place.kind].name}` keeps"
        raise BadInput(f"{source} is no token: it holds a space or an odd character.")
    return found


def is_hosted_by_github(host: str) -> bool:
    return host == _GITHUB or host.endswith(".ghe.com")


def _usual_variables(kind: ForgeKind, host: str) -> tuple[str, ...]:
    if kind is ForgeKind.GITEA:
        return _GITEA_VARIABLES
    if kind is ForgeKind.GITLAB:
        return _GITLAB_VARIABLES if host == _gitlab_issuer() else ()
    # GH_TOKEN is for github.com, unless Actions or gh's own setting says whose it is.
    chosen = os.environ.get("GH_HOST", "").lower()
    issuer = urlsplit(_site(os.environ.get("GITHUB_SERVER_URL", ""))).netloc
    issuer = issuer or (chosen if is_hosted_by_github(chosen) else _GITHUB)
    if host == _GITHUB:
        return _GITHUB_VARIABLES if issuer == host else ()
    return (*_ENTERPRISE_VARIABLES, *(_GITHUB_VARIABLES if issuer == host else ()))


def _gitlab_issuer() -> str:
    """GITLAB_TOKEN is for gitlab.com, unless glab's own setting or a CI job says whose it is."""
    given = next(filter(None, (os.environ.get(name, "").strip() for name in _GITLAB_HOST_VARIABLES)), _GITLAB)
    return urlsplit(_site(given if "://" in given else f"https://{given}")).netloc


def _from_gh(host: str) -> str:
    return _printed("gh", ["auth", "token", "--hostname", host], (*_GITHUB_VARIABLES, *_ENTERPRISE_VARIABLES))


def _from_glab(host: str) -> str:
    hidden, ask = (*_GITLAB_VARIABLES, "OAUTH_TOKEN"), ["config", "get", "token", "--host"]
    found = _printed("glab", [*ask, host], hidden)
    # A token that was stored with no host is handed back for every host.
    is_unbound = (
        found and host != _gitlab_issuer() and found == _printed("glab", [*ask, "none.invalid"], hidden)
    )
    return "" if is_unbound else found


class _Cli(NamedTuple):
    name: str
    variable: str
    token: Callable[[str], str]


_CLIS = {
    ForgeKind.GITHUB: _Cli("gh", "GH_TOKEN", _from_gh),
    ForgeKind.GITLAB: _Cli("glab", "GITLAB_TOKEN", _from_glab),
}


def _printed(program: str, arguments: list[str], hidden: tuple[str, ...]) -> str:
    """Without the `hidden` variables, or it would hand back one that is meant for another host."""
    if not (path := shutil.which(program)):
        return ""
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    env |= {"GLAB_CHECK_UPDATE": "false", "GLAB_SEND_TELEMETRY": "false"}
    try:
        done = subprocess.run([path, *arguments], env=env, input=b"", capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else done.stdout.decode(errors="replace").strip()


def _kind_of(site: str) -> ForgeKind | None:
    host = urlsplit(site).netloc
    if is_hosted_by_github(host):
        return ForgeKind.GITHUB
    if host == _GITLAB:
        return ForgeKind.GITLAB
    return ForgeKind.GITEA if host in _GITEA_HOSTS else None


def _split(remote: str) -> tuple[str, str]:
    """The forge's address and OWNER/NAME, or two empty texts."""
    origin, folders, over_ssh = _parts(remote)
    # Over ssh, what stands before the owner is a folder on the server, and no part of its web address.
    prefix = [] if over_ssh else folders[:-2]
    return "/".join([origin, *prefix]), "/".join(folders[-2:])


def _split_nested(remote: str, site: str) -> tuple[str, str]:
    """Every folder is a group, except for the path under which `site` says that the forge is served."""
    origin, folders, over_ssh = _parts(remote)
    prefix = "" if over_ssh else urlsplit(site).path
    return origin, f"/{'/'.join(folders)}".removeprefix(f"{prefix}/").lstrip("/")


def _parts(remote: str) -> tuple[str, list[str], bool]:
    """Its host as a web address, its folders, and whether it goes over ssh. Empty if it is no forge's."""
    if scp := _SCP_LIKE.fullmatch(remote):
        remote = f"ssh://{scp[1]}/{scp[2]}"
    over_ssh = re.fullmatch(r"(?:ssh|git|git\+ssh)://(?:[^/]*@)?([^/]+?)(?::\d+)?(/.*)", remote)
    url = urlsplit(_site(f"https://{over_ssh[1]}{over_ssh[2]}" if over_ssh else remote))
    folders = [each for each in url.path.removesuffix(".git").split("/") if each]
    if len(folders) < 2:
        return "", [], False
    return f"{url.scheme}://{url.netloc}", folders, bool(over_ssh)


def _site(address: str) -> str:
    """A web address without its user and password, or nothing if it is none."""
    try:
        url = urlsplit(address)
        port = "" if url.port in (None, 443 if url.scheme == "https" else 80) else f":{url.port}"
    except ValueError:
        return ""
    if url.scheme not in ("http", "https") or not url.hostname:
        return ""
    host = f"[{url.hostname}]" if ":" in url.hostname else _ALIASES.get(url.hostname, url.hostname)
    scheme = "https" if is_hosted_by_github(host) or host == _GITLAB else url.scheme
    return f"{scheme}://{host}{port}{url.path.rstrip('/')}"
