"""Which forge a repository is on, and the token for it."""

import os
import re
import shutil
import subprocess
from urllib.parse import urlsplit

from crewline.git.repository import Repository
from crewline.model.errors import BadInput
from crewline.model.forge import ForgeKind, ForgeSettings, Place
from crewline.model.secrets import learn

_GITHUB = "github.com"
_GITEA_HOSTS = ("gitea.com", "codeberg.org")
_ALIASES = {"ssh.github.com": _GITHUB, "www.github.com": _GITHUB}
_OWN_VARIABLE = "CREWLINE_FORGE_TOKEN"
_GITHUB_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN")
_ENTERPRISE_VARIABLES = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_GITEA_VARIABLES = ("GITEA_TOKEN", "FORGEJO_TOKEN")
# A host of one letter is a Windows drive.
_SCP_LIKE = re.compile(r"(?:[^@/]+@)?([^:/\\]{2,}):(?!//)(.+)")
_REPO = re.compile(r"(?!\.+/)[\w.-]+/(?!\.+$)[\w.-]+", re.ASCII)
_SETTINGS = ".ai/crewline.yaml"


class NoToken(BadInput):
    pass


def locate(repo: Repository, settings: ForgeSettings) -> Place:
    remote = repo.remote_url(settings.remote)
    remote_site, remote_repo = _split(remote)
    # An alias such as `gh:team/shop` means nothing until git has applied `insteadOf`.
    if remote and not _kind_of(remote_site):
        expanded = _split(repo.git.text("ls-remote", "--get-url", "--", settings.remote))
        remote_site, remote_repo = expanded if expanded[0] else (remote_site, remote_repo)
    site, name = remote_site, settings.repo or remote_repo
    if settings.url and not (site := _site(settings.url)):
        raise BadInput(f"`forge.url` in {_SETTINGS} must be an address like https://git.example.com.")
    if not (site and name):
        cause = "does not lead to a forge" if remote else "does not exist"
        raise BadInput(
            f'the remote "{settings.remote}" {cause}. '
            f"Add one, or set `forge.url` and `forge.repo` in {_SETTINGS}."
        )
    if not _REPO.fullmatch(name):
        raise BadInput(f'"{name}" is not OWNER/NAME. Set `forge.repo` in {_SETTINGS}.')
    if not (kind := settings.kind or _kind_of(site)):
        raise BadInput(
            f"the kind of forge at {site} is unknown. Set `forge.kind` to github or gitea in {_SETTINGS}."
        )
    return Place(kind=kind, url=site, repo=name)


def git_url(repo: Repository, settings: ForgeSettings, place: Place) -> str:
    return repo.remote_url(settings.remote) or f"{place.url}/{place.repo}.git"


def token(place: Place) -> str:
    host = urlsplit(place.url).netloc
    names = (_OWN_VARIABLE, *_usual_variables(place.kind, host))
    name = next((name for name in names if os.environ.get(name, "").strip()), None)
    is_github = place.kind is ForgeKind.GITHUB
    found = os.environ[name].strip() if name else _from_gh(host) if is_github else ""
    if not found:
        log_in = f", or run `gh auth login --hostname {host}`" if is_github else ""
        raise NoToken(f"there is no token for {host}. Set {' or '.join(names[:2])}{log_in}.")
    learn({name or "GH_TOKEN": found})
    if not re.fullmatch(r"[!-~]+", found):
        raise BadInput(
            f"{name or 'what `gh auth token` prints'} is no token: it holds a space or an odd character."
        )
    return found


def is_hosted_by_github(host: str) -> bool:
    return host == _GITHUB or host.endswith(".ghe.com")


def _usual_variables(kind: ForgeKind, host: str) -> tuple[str, ...]:
    if kind is ForgeKind.GITEA:
        return _GITEA_VARIABLES
    # GH_TOKEN is for github.com, unless Actions or gh's own setting says whose it is.
    chosen = os.environ.get("GH_HOST", "").lower()
    issuer = urlsplit(_site(os.environ.get("GITHUB_SERVER_URL", ""))).netloc
    issuer = issuer or (chosen if is_hosted_by_github(chosen) else _GITHUB)
    if host == _GITHUB:
        return _GITHUB_VARIABLES if issuer == host else ()
    return (*_ENTERPRISE_VARIABLES, *(_GITHUB_VARIABLES if issuer == host else ()))


def _from_gh(host: str) -> str:
    if not (gh := shutil.which("gh")):
        return ""
    # Or it would hand back a variable that is meant for another host.
    hidden = (*_GITHUB_VARIABLES, *_ENTERPRISE_VARIABLES)
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    try:
        done = subprocess.run(
            [gh, "auth", "token", "--hostname", host], env=env, input=b"", capture_output=True, timeout=20
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else done.stdout.decode(errors="replace").strip()


def _kind_of(site: str) -> ForgeKind | None:
    host = urlsplit(site).netloc
    if is_hosted_by_github(host):
        return ForgeKind.GITHUB
    return ForgeKind.GITEA if host in _GITEA_HOSTS else None


def _split(remote: str) -> tuple[str, str]:
    """The forge's address and OWNER/NAME, or two empty texts."""
    if scp := _SCP_LIKE.fullmatch(remote):
        remote = f"ssh://{scp[1]}/{scp[2]}"
    over_ssh = re.fullmatch(r"(?:ssh|git|git\+ssh)://(?:[^/]*@)?([^/]+?)(?::\d+)?(/.*)", remote)
    url = urlsplit(_site(f"https://{over_ssh[1]}{over_ssh[2]}" if over_ssh else remote))
    folders = [each for each in url.path.removesuffix(".git").split("/") if each]
    if len(folders) < 2:
        return "", ""
    # Over ssh, what stands before the owner is a folder on the server, and no part of its web address.
    prefix = [] if over_ssh else folders[:-2]
    return "/".join([f"{url.scheme}://{url.netloc}", *prefix]), "/".join(folders[-2:])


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
    scheme = "https" if is_hosted_by_github(host) else url.scheme
    return f"{scheme}://{host}{port}{url.path.rstrip('/')}"
