"""Detects changes to the user's checkout, for agents that run with no sandbox to prevent them."""

import contextlib
import os

from crewline.git.repository import Repository

CheckoutState = dict[str, object]
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


def checkout_state(repo: Repository) -> CheckoutState:
    """The state of HEAD and of each dirty file, from one `git status`.

    A dirty file's time and size are included, so that a further edit to it shows.
    """
    options = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "-uall")
    seen: CheckoutState = {}
    for line in repo.git.fields("status", *options, ok=None):
        if line.startswith(("# branch.oid", "# branch.head")):
            seen["HEAD"] = (seen.get("HEAD"), line)
        elif line[0] in _FIELDS_BEFORE_PATH:
            *state, path = line.split(" ", _FIELDS_BEFORE_PATH[line[0]])
            seen[path] = state
            with contextlib.suppress(OSError):
                found = (repo.root / path).lstat()
                # The user may have redirected crewline's own output to a file in the checkout.
                if not any(os.path.samestat(found, os.fstat(output)) for output in (1, 2)):
                    seen[path] = (state, found.st_mtime_ns, found.st_size)
    return seen


def changed_since(repo: Repository, before: CheckoutState) -> list[str]:
    """The paths that changed since `before` was taken. "HEAD" stands for a commit or a switch of branch."""
    now = checkout_state(repo)
    return sorted(path for path in before.keys() | now.keys() if before.get(path) != now.get(path))
