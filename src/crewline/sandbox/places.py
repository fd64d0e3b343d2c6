"""Where programs keep their credentials, sockets and package caches."""

import contextlib
import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from crewline.model.base import digest
from crewline.model.errors import Fault
from crewline.process.private_folder import claim_private_folder

# Each is a path that starts with a variable, which may have a default here.
_DEFAULTS = {
    "XDG_CACHE_HOME": "$HOME/.cache",
    "XDG_CONFIG_HOME": "$HOME/.config",
    "XDG_DATA_HOME": "$HOME/.local/share",
    "XDG_STATE_HOME": "$HOME/.local/state",
    "CARGO_HOME": "$HOME/.cargo",
    "CLAUDE_CONFIG_DIR": "$HOME/.claude",
    "CODEX_HOME": "$HOME/.codex",
    "GOPATH": "$HOME/go",
    "GRADLE_USER_HOME": "$HOME/.gradle",
}
_CREDENTIALS = (
    *("$HOME/.ssh", "$SSH_AUTH_SOCK", "$HOME/.gnupg", "$GNUPGHOME", "$XDG_DATA_HOME/keyrings"),
    *("$HOME/.git-credentials", "$XDG_CONFIG_HOME/git/credentials", "$HOME/.netrc", "$NETRC"),
    *("$HOME/.git-credential-cache", "$XDG_CACHE_HOME/git/credential", "$HOME/.gcm"),
    *("$XDG_CONFIG_HOME/gh", "$GH_CONFIG_DIR", "$XDG_CONFIG_HOME/hub", "$XDG_CONFIG_HOME/tea", "$HOME/.tea"),
    *("$XDG_CONFIG_HOME/glab-cli", "$GLAB_CONFIG_DIR", "$HOME/.docker", "$DOCKER_CONFIG", "$DOCKER_HOST"),
    *("$HOME/.pgpass", "$PGPASSFILE", "$HOME/.pg_service.conf", "$HOME/.postgresql"),
    *("$XDG_CONFIG_HOME/crewline/crewline.yaml", "$XDG_CONFIG_HOME/crewline/crewline.yml"),
    *(f"$HOME/Library/Application Support/crewline/crewline.{suffix}" for suffix in ("yaml", "yml")),
    *("$HOME/Library/Keychains", "$WSL_INTEROP"),
)
# Whoever can reach one of these can start a process outside the sandbox.
_SOCKETS = [
    Path(path)
    for path in (
        *("/run/docker.sock", "/var/run/docker.sock", "/run/docker", "/run/containerd", "/run/podman"),
        *("/run/dbus", "/run/systemd/private", "/run/screen", "/run/snapd.socket"),
        *("/run/WSL", "/mnt/wsl/docker-desktop", "/mnt/wslg/runtime-dir"),
    )
]


@dataclass(frozen=True)
class _Cache:
    folder: str
    variable: str | None = None
    signs: str = ""
    """Programs in a command, or files in a workspace, for which a missing folder is made."""


_CACHES = (
    _Cache("$XDG_CACHE_HOME/pip", "PIP_CACHE_DIR", "pip pip3"),
    _Cache("$XDG_CACHE_HOME/uv", "UV_CACHE_DIR", "uv uvx uv.lock"),
    _Cache("$XDG_CACHE_HOME/pypoetry", "POETRY_CACHE_DIR", "poetry poetry.lock"),
    _Cache("$XDG_DATA_HOME/virtualenvs", signs="pipenv"),
    _Cache("$XDG_DATA_HOME/hatch", signs="hatch"),
    _Cache("$XDG_CACHE_HOME/pre-commit", "PRE_COMMIT_HOME", "pre-commit"),
    _Cache("$HOME/.npm", "npm_config_cache", "npm npx package.json"),
    _Cache("$XDG_DATA_HOME/pnpm/store", signs="pnpm pnpm-lock.yaml"),
    _Cache("$XDG_CACHE_HOME/yarn", signs="yarn yarn.lock"),
    _Cache("$HOME/.yarn/berry", signs="yarn .yarnrc.yml"),
    _Cache("$HOME/.bun/install/cache", signs="bun bun.lock"),
    _Cache("$XDG_CACHE_HOME/go-build", "GOCACHE", "go go.mod"),
    _Cache("$GOPATH/pkg/mod", "GOMODCACHE", "go go.mod"),
    _Cache("$GOPATH/pkg/sumdb", signs="go go.mod"),
    _Cache("$CARGO_HOME/registry", signs="cargo Cargo.toml"),
    _Cache("$CARGO_HOME/git", signs="cargo Cargo.toml"),
    _Cache("$XDG_CACHE_HOME/composer", "COMPOSER_CACHE_DIR", "composer composer.json"),
    _Cache("$HOME/.m2/repository", signs="mvn mvnw pom.xml"),
    _Cache("$HOME/.m2/wrapper", signs="mvnw"),
    *(_Cache(f"$GRADLE_USER_HOME/{name}", signs="gradle gradlew") for name in ("caches", "daemon", "native")),
    _Cache("$GRADLE_USER_HOME/wrapper", signs="gradlew"),
    *(
        _Cache(f"$XDG_CACHE_HOME/{name}")
        for name in (
            "pdm",
            "pipenv",
            "pnpm",
            "node-gyp",
            "deno",
            "golangci-lint",
            "ccache",
            "ms-playwright",
        )
    ),
)
# Tools that no variable above leads elsewhere.
_CACHES_ON_MACOS = (
    _Cache("$HOME/Library/pnpm/store", signs="pnpm pnpm-lock.yaml"),
    _Cache("$HOME/Library/Caches/pnpm", signs="pnpm pnpm-lock.yaml"),
    _Cache("$HOME/Library/Caches/Yarn", signs="yarn yarn.lock"),
    _Cache("$HOME/Library/Caches/golangci-lint", signs="golangci-lint"),
    _Cache("$HOME/Library/Application Support/hatch", signs="hatch"),
    *(_Cache(f"$HOME/Library/Caches/{name}") for name in ("pdm", "pipenv", "node-gyp", "deno", "ccache")),
)


def place(path: str, env: Mapping[str, str]) -> Path | None:
    """Expand a path that starts with a variable. None if that has no absolute value and no default."""
    variable, _, rest = path[1:].partition("/")
    if (value := env.get(variable)) and (found := _under(value, rest)):
        return found
    return place(f"{_DEFAULTS[variable]}/{rest}", env) if variable in _DEFAULTS else None


@lru_cache(maxsize=512)  # every command asks for the same hundred places
def _under(value: str, rest: str) -> Path | None:
    top = Path(value.removeprefix("unix://").split(os.pathsep)[0])
    return top / rest if top.is_absolute() else None


def credentials(env: Mapping[str, str]) -> set[Path]:
    """The credentials and sockets to hide.

    Their default places are included, in case a variable was set only for crewline.
    """
    both = (dict(env), {"HOME": str(Path.home())})  # a look-up in os.environ itself is slow
    return {*_SOCKETS, *(found for each in both for path in _CREDENTIALS if (found := place(path, each)))}


def caches(
    env: Mapping[str, str], command: str, work: Iterable[Path], spare: Path
) -> tuple[list[Path], dict[str, str]]:
    """The folders to make writable, and variables that lead tools to them, or else into `spare`."""
    signs = {*re.findall(r"[\w.-]+", command), *(name for each in work for name in _names(each))}
    folders, variables = [], {}
    for cache in _CACHES + (_CACHES_ON_MACOS if sys.platform == "darwin" else ()):
        names = (cache.variable, cache.variable.upper()) if cache.variable else ()
        chosen = next((name for name in names if env.get(name)), None)
        folder = place(f"${chosen}" if chosen else cache.folder, env)
        if folder and (chosen or signs.intersection(cache.signs.split())):
            make_folder(folder)
        writable = folder if folder and os.access(folder, os.W_OK) else None
        if writable:
            folders.append(writable)
        if cache.variable and not chosen:  # or a tool's own settings could name a folder that is read-only
            variables[cache.variable] = str(writable or f"{spare}/{cache.variable.lower()}")
    return folders, variables


def _names(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208
    except OSError:
        return []


def short_path(owner: Path) -> Path:
    """A place for the job whose folder is `owner`, with a name short enough for a socket's path."""
    return Path("/tmp").resolve() / f"crewline-of-{os.getuid()}" / digest(str(owner), length=12)


def short_folder(owner: Path) -> Path:
    """Make the folder at `short_path`, where no other user can reach it."""
    folder = short_path(owner)
    if not claim_private_folder(folder.parent):
        raise Fault(f"{folder.parent} is not a folder of yours alone. Remove it, and try again.")
    folder.mkdir(exist_ok=True)
    return folder


def make_folder(folder: Path) -> None:
    """Make the folder if that is possible. The home folder may be read-only."""
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
