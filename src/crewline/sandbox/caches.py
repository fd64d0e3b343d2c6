"""The package caches that a sandboxed command may write. They are the user's own, so installs stay fast."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from crewline.sandbox.places import make_folder, place


@dataclass(frozen=True)
class _Cache:
    folder: str
    variable: str | None = None
    """The variable that tells the tool where its cache is."""
    signs: str = ""
    """Words that show the tool is in use: programs in the command, or files in the workspace.

    A missing cache folder is created only then.
    """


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
    *(_Cache(f"$XDG_CACHE_HOME/{name}") for name in ("pdm", "pipenv", "pnpm", "node-gyp", "deno")),
    *(_Cache(f"$XDG_CACHE_HOME/{name}") for name in ("golangci-lint", "ccache", "ms-playwright")),
)
# On macOS these tools ignore $XDG_CACHE_HOME, and have no variable above.
_CACHES_ON_MACOS = (
    _Cache("$HOME/Library/pnpm/store", signs="pnpm pnpm-lock.yaml"),
    _Cache("$HOME/Library/Caches/pnpm", signs="pnpm pnpm-lock.yaml"),
    _Cache("$HOME/Library/Caches/Yarn", signs="yarn yarn.lock"),
    _Cache("$HOME/Library/Caches/golangci-lint", signs="golangci-lint"),
    _Cache("$HOME/Library/Application Support/hatch", signs="hatch"),
    *(_Cache(f"$HOME/Library/Caches/{name}") for name in ("pdm", "pipenv", "node-gyp", "deno", "ccache")),
)


def writable_caches(
    env: Mapping[str, str], command: str, project_folders: Iterable[Path], fallback: Path
) -> tuple[list[Path], dict[str, str]]:
    """The cache folders to make writable, and the variables that point tools at them.

    A tool whose cache can't be written is pointed into `fallback`.
    """
    signs = {*re.findall(r"[\w.-]+", command), *(name for each in project_folders for name in _names(each))}
    folders, variables = [], {}
    for cache in _CACHES + (_CACHES_ON_MACOS if sys.platform == "darwin" else ()):
        names = (cache.variable, cache.variable.upper()) if cache.variable else ()
        set_variable = next((name for name in names if env.get(name)), None)
        folder = place(f"${set_variable}" if set_variable else cache.folder, env)
        if folder and (set_variable or signs.intersection(cache.signs.split())):
            make_folder(folder)
        writable = folder if folder and os.access(folder, os.W_OK) else None
        if writable:
            folders.append(writable)
        # Always set it, because the tool's own settings could name a folder that is read-only.
        if cache.variable and not set_variable:
            variables[cache.variable] = str(writable or f"{fallback}/{cache.variable.lower()}")
    return folders, variables


def _names(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208
    except OSError:
        return []
