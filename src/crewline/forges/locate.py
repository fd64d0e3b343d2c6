"""Works out which forge a repository is on, from its remote and the settings."""

import re
from urllib.parse import urlsplit

from crewline.git.repository import Repository
from crewline.model.errors import BadInput
from crewline.model.forge import ForgeKind, ForgeSettings, Place

GITHUB_HOST = "github.com"
GITLAB_HOST = "gitlab.com"
_GITEA_HOSTS = ("gitea.com", "codeberg.org")
_ALIASES = {
    "ssh.github.com": GITHUB_HOST,
    "www.github.com": GITHUB_HOST,
    "altssh.gitlab.com": GITLAB_HOST,
    "www.gitlab.com": GITLAB_HOST,
}
# A host of one letter is a Windows drive.
_SCP_LIKE = re.compile(r"(?:[^@/]+@)?([^:/\\]{2,}):(?!//)(.+)")
_REPO = re.compile(r"(?!\.+/)[\w.-]+/(?!\.+$)[\w.-]+", re.ASCII)
_NESTED_REPO = re.compile(rf"(?:(?!\.+/)[\w.-]+/)*{_REPO.pattern}", re.ASCII)
_SETTINGS = ".ai/crewline.yaml"


def locate(repo: Repository, settings: ForgeSettings) -> Place:
    remote = _remote(repo, settings)
    given_site = web_address(settings.url or "")
    if settings.url and not given_site:
        raise BadInput(f"`forge.url` in {_SETTINGS} must be an address like https://git.example.com.")
    kind = settings.kind or _kind_of(given_site or _site_and_repo(remote)[0])
    has_subgroups = kind is ForgeKind.GITLAB
    remote_site, remote_repo = (
        _site_and_nested_repo(remote, given_site) if has_subgroups else _site_and_repo(remote)
    )
    site, name = given_site or remote_site, settings.repo or remote_repo
    if not (site and name):
        cause = "does not lead to a forge" if remote else "does not exist"
        raise BadInput(
            f'the git remote "{settings.remote}" {cause}. '
            f"Point it at your forge, or set `forge.url` and `forge.repo` in {_SETTINGS}."
        )
    if not (_NESTED_REPO if has_subgroups else _REPO).fullmatch(name):
        raise BadInput(
            f'the repository "{name}" is not of the form OWNER/NAME. Set `forge.repo` in {_SETTINGS}.'
        )
    if not kind:
        raise BadInput(
            f"crewline can't tell which kind of forge {site} is. "
            f"Set `forge.kind` to github, gitlab or gitea in {_SETTINGS}."
        )
    return Place(kind=kind, url=site, repo=name)


def _remote(repo: Repository, settings: ForgeSettings) -> str:
    """The remote's URL. An alias such as `gh:team/shop` is expanded by git's `insteadOf` rules."""
    remote = repo.remote_url(settings.remote)
    kind = _kind_of(_site_and_repo(remote)[0])
    if not remote or kind in (ForgeKind.GITHUB, ForgeKind.GITEA):
        return remote
    expanded = repo.git.text("ls-remote", "--get-url", "--", settings.remote)
    site = _site_and_repo(expanded)[0]
    # A gitlab.com URL may be rewritten to an ssh alias, which is ignored, or to another forge, which counts.
    is_same_forge = kind and (settings.kind or _kind_of(site) or kind) is kind
    return expanded if site and not is_same_forge else remote


def git_url(repo: Repository, settings: ForgeSettings, place: Place) -> str:
    return repo.remote_url(settings.remote) or f"{place.url}/{place.repo}.git"


def is_hosted_by_github(host: str) -> bool:
    return host == GITHUB_HOST or host.endswith(".ghe.com")


def _kind_of(site: str) -> ForgeKind | None:
    host = urlsplit(site).netloc
    if is_hosted_by_github(host):
        return ForgeKind.GITHUB
    if host == GITLAB_HOST:
        return ForgeKind.GITLAB
    return ForgeKind.GITEA if host in _GITEA_HOSTS else None


def _site_and_repo(remote: str) -> tuple[str, str]:
    """The forge's web address and OWNER/NAME, or two empty strings."""
    origin, folders, over_ssh = _parts(remote)
    # Over ssh, the path before the owner is a folder on the server, not part of its web address.
    prefix = [] if over_ssh else folders[:-2]
    return "/".join([origin, *prefix]), "/".join(folders[-2:])


def _site_and_nested_repo(remote: str, site: str) -> tuple[str, str]:
    """The same with GitLab's subgroups. Every folder is a group, except the path of `site`."""
    origin, folders, over_ssh = _parts(remote)
    prefix = "" if over_ssh else urlsplit(site).path
    return origin, f"/{'/'.join(folders)}".removeprefix(f"{prefix}/").lstrip("/")


def _parts(remote: str) -> tuple[str, list[str], bool]:
    """A remote's host as a web address, its folders, and whether it uses ssh. Empty if not a forge's."""
    if scp := _SCP_LIKE.fullmatch(remote):
        remote = f"ssh://{scp[1]}/{scp[2]}"
    over_ssh = re.fullmatch(r"(?:ssh|git|git\+ssh)://(?:[^/]*@)?([^/]+?)(?::\d+)?(/.*)", remote)
    url = urlsplit(web_address(f"https://{over_ssh[1]}{over_ssh[2]}" if over_ssh else remote))
    folders = [each for each in url.path.removesuffix(".git").split("/") if each]
    if len(folders) < 2:
        return "", [], False
    return f"{url.scheme}://{url.netloc}", folders, bool(over_ssh)


def web_address(address: str) -> str:
    """The URL without its user, password and default port. Empty if it is not a web address."""
    try:
        url = urlsplit(address)
        port = "" if url.port in (None, 443 if url.scheme == "https" else 80) else f":{url.port}"
    except ValueError:
        return ""
    if url.scheme not in ("http", "https") or not url.hostname:
        return ""
    host = f"[{url.hostname}]" if ":" in url.hostname else _ALIASES.get(url.hostname, url.hostname)
    scheme = "https" if is_hosted_by_github(host) or host == GITLAB_HOST else url.scheme
    return f"{scheme}://{host}{port}{url.path.rstrip('/')}"
