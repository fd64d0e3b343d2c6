"""Reads and checks the Apprise URLs of `notify`. They contain tokens, so no message quotes one."""

import os
import re
from importlib.util import find_spec
from pathlib import Path

from crewline.crew.layers import YAML, folders
from crewline.crew.load import load_settings
from crewline.git.repository import Repository
from crewline.model import secrets
from crewline.model.errors import BadInput, missing_extra
from crewline.model.notify import label, scheme_of, urls_in
from crewline.model.settings import Settings
from crewline.workspace.environment import is_withheld

_VARIABLE = re.compile(r"\$\{(\w+)\}")


def read_urls(root: Path, package: str = "") -> list[str]:
    """The URLs in the current settings, with each `${NAME}` filled in."""
    try:
        urls = urls_in(load_settings(root, package).notify)
    except BadInput:  # its text may quote the URL's line
        raise BadInput("the settings can't be read. See why: crewline doctor") from None
    if urls and not find_spec("apprise"):
        raise BadInput(missing_extra("a URL in `notify`", "notify"))
    if unset := [name for name in _variables(urls) if not os.environ.get(name)]:
        raise BadInput(
            f"`notify` names the variable {unset[0]}, which is not set. Set it, or change the URL."
        )
    return [_VARIABLE.sub(lambda found: os.environ[found[1]], url) for url in urls]


def learn_urls(urls: list[str]) -> None:
    """Register the URLs as secrets, so that they are masked in whatever an agent or a gate prints."""
    for url in urls:
        secrets.learn({"NOTIFY_SECRET": url})


def check_notify(repo: Repository, settings: Settings, package: str = "") -> list[str]:
    """Check the URLs without sending anything. Raises `BadInput`, or returns warnings."""
    if not urls_in(settings.notify):
        return []
    urls = read_urls(repo.root, package)
    from apprise import Apprise

    for number, url in enumerate(urls, start=1):
        if not (scheme_of(url) and Apprise().add(url)):
            raise BadInput(
                f"Apprise can't use {label(number, url)} of `notify`. "
                "Check it against that service's URL format in Apprise's documentation."
            )
    return _exposures(repo, package)


def _variables(urls: list[str]) -> list[str]:
    return list(dict.fromkeys(name for url in urls for name in _VARIABLE.findall(url)))


def _exposures(repo: Repository, package: str) -> list[str]:
    """A warning for each way in which agents could get at a URL's token."""
    written = urls_in(load_settings(repo.root, package).notify)
    warnings = [
        f"agents and gates inherit {name}, which `notify` uses. "
        "Rename it to CREWLINE_NOTIFY_TOKEN, which they never get."
        for name in _variables(written)
        if not is_withheld(name, for_agent=True)
    ]
    paths = {Path(folder, f".ai/crewline{suffix}").as_posix() for folder in ("", package) for suffix in YAML}
    files = [] if repo.is_folder else [repo.read("HEAD", path) or b"" for path in paths]
    if any(url.encode() in file for url in written if not _VARIABLE.search(url) for file in files):
        own = folders(None)[-1].path / "crewline.yaml"
        warnings.append(
            "a URL of `notify` is committed, so agents and anyone with the repository can use it. "
            "Replace its token. "
            f"Then write the new one as ${{CREWLINE_NOTIFY_TOKEN}}, or move `notify` to {own}."
        )
    return warnings
