"""Chooses which of CI's environment variables a gate gets."""

import re
import shlex
from collections.abc import Mapping

from crewline.model.secrets import is_secret_name

_ABOUT_THE_MACHINE = re.compile(
    r"PATH|HOME|CI|ENV|BASH_ENV|TOXENV|NODE_OPTIONS|GO(PATH|BIN|FLAGS|PROXY|TOOLCHAIN)|RUST_BACKTRACE"
    r"|(LD|DYLD|PIP|UV|NPM|YARN|CARGO|RUSTUP|GIT|GITHUB|TOX|COVERAGE|POETRY)_.*|.*(COLORS?|VERSION|CACHE.*)",
    re.IGNORECASE,
)
_ONLY_VALID_IN_CI = re.compile(r"[$`]|://|^[/~]")
"""A value with an unknown variable, a URL or an absolute path."""


def project_variables(env: Mapping[str, str]) -> list[str]:
    """`NAME=value` for each variable that configures the project, and not CI's machine or its accounts."""
    return [
        f"{name}={shlex.quote(value)}"
        for name, value in env.items()
        if re.fullmatch(r"[A-Za-z_]\w*", name)
        and not (_ABOUT_THE_MACHINE.fullmatch(name) or is_secret_name(name))
        and value
        and not _ONLY_VALID_IN_CI.search(value)
    ]
