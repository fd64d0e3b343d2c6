"""Lets a tool fetch the version of itself that a project pins.

A job sees the user's installed versions read-only. What it fetches goes to a folder of crewline's, so that no
job can leave a program where the user's own tools would run it.
"""

import contextlib
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from crewline.sandbox.places import make_folder, place
from crewline.sandbox.view import View

_PNPM = "$HOME/Library/pnpm" if sys.platform == "darwin" else "$XDG_DATA_HOME/pnpm"
# For each tool: the variable that names its folder, the default, and globs of the entries to link to.
_REDIRECTED = (
    ("PNPM_HOME", _PNPM, (".tools/*/*",)),
    ("COREPACK_HOME", "$XDG_CACHE_HOME/node/corepack", ("v1/*/*", "lastKnownGood.json")),
    ("RUSTUP_HOME", "$HOME/.rustup", ("toolchains/*", "settings.toml")),
    ("UV_PYTHON_INSTALL_DIR", "$XDG_DATA_HOME/uv/python", ()),
)
# These have no variable of their own, so crewline's folder is mounted over them.
_WRAPPERS = ("$GRADLE_USER_HOME/wrapper", "$HOME/.m2/wrapper")


def redirecting_variables(root: Path, env: Mapping[str, str]) -> dict[str, str]:
    """The variables that point tools into `root`, after linking the user's versions there."""
    variables = {}
    for variable, default, linked in _REDIRECTED:
        users_folder, job_folder = place(f"${variable}", env) or place(default, env), root / variable.lower()
        variables[variable] = str(job_folder)
        if not (users_folder and users_folder.is_dir()):
            continue
        for entry in (each for pattern in linked for each in users_folder.glob(pattern)):
            _link(root, job_folder / entry.relative_to(users_folder), entry)
        if not linked:  # uv ignores links, but finds a Python on PATH
            found = sorted(map(str, users_folder.glob("*/bin")), reverse=True)
            variables["PATH"] = os.pathsep.join(filter(None, [env.get("PATH"), *found]))
    return variables


def mount_over_caches(view: View, root: Path, caches: list[Path], env: Mapping[str, str]) -> None:
    """Mount folders of `root` over the toolchains in writable `caches`, if the sandbox can mount."""
    for wrapper in (place(each, env) for each in _WRAPPERS):
        if wrapper and wrapper in caches:
            ready = (mark.parent for mark in wrapper.glob("dists/*/*/*.ok"))
            installed = [*ready, *(each.parents[1] for each in wrapper.glob("dists/*/*/bin/mvn"))]
            _mount_over(view, wrapper, root / wrapper.parent.name.lstrip("."), installed)
    modules = place("$GOMODCACHE", env)
    if modules and modules in caches:
        for name, folder in (("go", "golang.org"), ("go-zips", "cache/download/golang.org")):
            make_folder(modules / folder / "x")
            _mount_over(view, modules / folder, root / name, list((modules / folder).glob("toolchain@*")))
            view.writable(modules / folder / "x")  # ordinary modules, not toolchains


def _mount_over(view: View, users_folder: Path, job_folder: Path, installed: list[Path]) -> None:
    make_folder(job_folder)
    if not users_folder.is_dir():
        return
    # A mount leaves an empty folder, which Go would take for a toolchain once the user's is gone.
    for stale in job_folder.glob("toolchain@*"):
        if not (users_folder / stale.name).exists():
            with contextlib.suppress(OSError):
                stale.rmdir()
    view.replace(users_folder, job_folder)
    view.readable(*installed)


def _link(root: Path, link: Path, target: Path) -> None:
    """Create the link, unless its path goes through another link. A job could have left one in `root`."""
    with contextlib.suppress(OSError):
        is_direct = link.parent.resolve() == root.resolve() / link.parent.relative_to(root)
        if is_direct and not os.path.lexists(link):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target)
