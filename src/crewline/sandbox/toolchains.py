"""Lets a tool fetch the version of itself that a project pins.

A job finds the versions that the user has, read-only. What it fetches goes to a folder of ours,
so that no job can leave a program where the user's own tools would start it.
"""

import contextlib
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from crewline.sandbox.places import make_folder, place
from crewline.sandbox.view import View

_PNPM = "$HOME/Library/pnpm" if sys.platform == "darwin" else "$XDG_DATA_HOME/pnpm"
# The variable that names a tool's folder, its default, and the entries that are lent by links.
_LED_ELSEWHERE = (
    ("PNPM_HOME", _PNPM, (".tools/*/*",)),
    ("COREPACK_HOME", "$XDG_CACHE_HOME/node/corepack", ("v1/*/*", "lastKnownGood.json")),
    ("RUSTUP_HOME", "$HOME/.rustup", ("toolchains/*", "settings.toml")),
    ("UV_PYTHON_INSTALL_DIR", "$XDG_DATA_HOME/uv/python", ()),
)
# These have no variable of their own, so ours is shown in their place.
_WRAPPERS = ("$GRADLE_USER_HOME/wrapper", "$HOME/.m2/wrapper")


def lead_elsewhere(own: Path, env: Mapping[str, str]) -> dict[str, str]:
    """The variables that lead tools into the folder `own`."""
    variables = {}
    for variable, default, lent in _LED_ELSEWHERE:
        theirs, ours = place(f"${variable}", env) or place(default, env), own / variable.lower()
        variables[variable] = str(ours)
        if not (theirs and theirs.is_dir()):
            continue
        for entry in (each for pattern in lent for each in theirs.glob(pattern)):
            _link(own, ours / entry.relative_to(theirs), entry)
        if not lent:  # uv passes over links, but takes a Python from PATH
            found = sorted(map(str, theirs.glob("*/bin")), reverse=True)
            variables["PATH"] = os.pathsep.join(filter(None, [env.get("PATH"), *found]))
    return variables


def cover(view: View, own: Path, caches: list[Path], env: Mapping[str, str]) -> None:
    """Cover the toolchains that lie in writable `caches`. Only for a sandbox that can mount."""
    for wrapper in (place(each, env) for each in _WRAPPERS):
        if wrapper and wrapper in caches:
            ready = (mark.parent for mark in wrapper.glob("dists/*/*/*.ok"))
            installed = [*ready, *(each.parents[1] for each in wrapper.glob("dists/*/*/bin/mvn"))]
            _cover(view, wrapper, own / wrapper.parent.name.lstrip("."), installed)
    modules = place("$GOMODCACHE", env)
    if modules and modules in caches:
        for name, folder in (("go", "golang.org"), ("go-zips", "cache/download/golang.org")):
            make_folder(modules / folder / "x")
            _cover(view, modules / folder, own / name, list((modules / folder).glob("toolchain@*")))
            view.writable(modules / folder / "x")  # plain modules


def _cover(view: View, theirs: Path, ours: Path, installed: list[Path]) -> None:
    make_folder(ours)
    if not theirs.is_dir():
        return
    # A mount leaves an empty folder, which Go would take for a toolchain once the user's is gone.
    for stale in ours.glob("toolchain@*"):
        if not (theirs / stale.name).exists():
            with contextlib.suppress(OSError):
                stale.rmdir()
    view.replace(theirs, ours)
    view.readable(*installed)


def _link(own: Path, link: Path, target: Path) -> None:
    """Jobs write in `own`, so no link that they left there is followed."""
    with contextlib.suppress(OSError):
        if not os.path.lexists(link) and link.parent.resolve() == own.resolve() / link.parent.relative_to(
            own
        ):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target)
