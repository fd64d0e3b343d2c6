"""Finds commands that `init` must never run, in a step or in any script that the step starts.

A hazard is publishing, deploying, pushing, `sudo`, Docker, a download or an install outside the workspace. It
is recognised from a command's text alone, so what `node build.js` does is not seen.
"""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from crewline.crew.detect.ci.installs import is_install
from crewline.crew.detect.ci.scripts import install_hooks, script_of
from crewline.crew.detect.ci.shell import ShellCommand, commands_in, is_inside
from crewline.crew.detect.ci.steps import DEPLOYS
from crewline.crew.detect.ci.tools import use_of
from crewline.crew.detect.project import ProjectFiles

_MAX_DEPTH = 8
_PUSHES = "it pushes"
_UNRESOLVED = "it starts a script that can't be found, so what it does is not known"
_MAVEN_OR_GRADLE = re.compile(r"(sh )?(\S*/)?(mvnw?|gradlew?)( |$)")
_PACKAGE_CHOICE = re.compile(r" (-pl|--filter|--workspace)[ =]\S+| :\S*:")
"""The arguments that choose a package. They are ignored, since a package may be named `deploy`."""
_SHIPPING_NAME = re.compile(r"(?<![a-z])(deploy|publish|and.(release|upload))(?![a-z])")
"""The name of a script that publishes or deploys."""
_NAMED_SCRIPT = re.compile(
    r"\b(?:make|(?:npm|pnpm|yarn|bun)(?: run)?) [\w:.-]+|(?<![\w.])(?:ba)?sh(?: -[abd-z]+)* \w[\w./-]*"
    r"|[\w./-]+\.sh\b|(?<![\w./])\./[\w./-]+"
)
"""A Make target, package script or shell script that is named in the middle of a command."""
_PATH_FROM_VARIABLE = re.compile(
    r"""((ba)?sh( -\w+)* |source |\. |exec )?"?\$(\(.*?\)|\S*?)"?/(?!\S*\bbin/|bin/)"""
)
"""A script whose path starts with a variable, such as `"$HERE/ship"`."""
_HAZARDS = {
    "it needs sudo": r"\b(sudo|doas)\s",
    _PUSHES: r"\bgit\b.*\spush\b",
    DEPLOYS: r"(?<![\w/.-])(publish\w*|deploy|upload|release)(?![\w/.-])|\b(twine|semantic-release|release-it"
    r"|goreleaser|gh-pages|gh-deploy|coveralls|codecov|pkg-pr-new)\b"
    r"|\b(mvnw?|gradlew?)\b.*\s[\w:]*(?i:upload|publish|deploy|push|jib\b)"
    r"|\b(node|tsx|python[\d.]*) (\S*/)?(deploy|publish)\.\w+"
    r"|(^|\s)(gh|glab|aws|gcloud|az|kubectl|helm|terraform|vercel|netlify|wrangler|flyctl|ssh|scp|rsync)\s",
    "it installs outside the workspace": r"\b(apt|apt-get|brew|choco|apk|yum|dnf|snap|pipx|nvm|rustup|gem"
    r"|conda|cargo|go|tool|playwright|cypress|mvnw?)\s+(-\S+\s+)*(install|binstall|add|update|toolchain|component)\b"
    r"|\b(npm|pnpm|yarn|bun|composer)\b.*\s(-\w?g|--global|global|link)(\s|$)|\bcorepack (enable|prepare)"
    r"|\bpip3? install\b.*\s--(user|system|target|prefix|root|break-system-packages)\b",
    "it needs Docker": r"(^|\s)(docker|docker-compose|podman)\s",
    "it calls a server": r"(^|[\s(])(curl|wget)\s",
}
"""The pattern of each hazard, by the reason that the user is shown."""


def hazard(root: Path, command: ShellCommand, depth: int = 0, *, only_shipping: bool = False) -> str:
    """Why the command must not be run, or an empty string.

    With `only_shipping`, only publishing, deploying and pushing count.
    """
    bare = command.bare()
    is_wrapper = _MAVEN_OR_GRADLE.match(str(bare))
    # The arguments of a check or an install are only names, as "release" is in `pytest -m "not release"`.
    has_only_names = command.is_plain and not is_wrapper and (use_of(root, bare) or is_install(bare))
    for reason, pattern in _HAZARDS.items():
        if only_shipping and reason not in (_PUSHES, DEPLOYS):
            continue
        if reason == DEPLOYS and has_only_names:
            continue
        line = _PACKAGE_CHOICE.sub(" ", str(command)) if reason == DEPLOYS else str(command)
        if re.search(pattern, line):
            return reason
    if is_wrapper and command.is_plain and only_shipping:
        return ""  # the arguments of mvnw or gradlew say what it does, so its script is not read
    if depth > _MAX_DEPTH:
        return "" if only_shipping else "its scripts call each other too deeply"
    for hook in install_hooks(root, bare):
        if reason := hazard(root, hook, depth + 3, only_shipping=True):
            return reason
    if script := script_of(root, bare):
        if _SHIPPING_NAME.search(script.name):
            return DEPLOYS
        inner = script.commands
    else:
        inner = list(_scripts_named_in(root, command))
        if not only_shipping and (reason := _unreadable_script(root, command)):
            return reason
    reasons = (hazard(root, each, depth + 1, only_shipping=only_shipping) for each in inner)
    return next(filter(None, reasons), "")


def _unreadable_script(root: Path, command: ShellCommand) -> str:
    """A reason to refuse a command that starts a script or Make target that can't be read, or ""."""
    if command.words[0] == "make":
        return "its target is not in the Makefile, so what it does is not known"
    scripts = re.findall(r"[\w./-]+\.sh\b", str(command))
    is_missing = any(not _is_file(root, command, each) for each in scripts) or _PATH_FROM_VARIABLE.match(
        str(command)
    )
    return _UNRESOLVED if is_missing and not use_of(root, command.bare()) else ""


def _is_file(root: Path, command: ShellCommand, name: str) -> bool:
    path = posixpath.join(command.dir, name)
    return is_inside(root, path) and bool(ProjectFiles(root).first(path))


def _scripts_named_in(root: Path, command: ShellCommand) -> Iterator[ShellCommand]:
    """The scripts that a pipe, a block or a quoted command starts."""
    if not (command.is_plain and use_of(root, command.bare())):
        for found in _NAMED_SCRIPT.findall(str(command)):
            if found != str(command) and (" " in found or _is_file(root, command, found)):
                yield ShellCommand(tuple(found.split()), command.dir)


def hazard_in(root: Path, script: str, folder: str, *, only_shipping: bool = False) -> str:
    """The first hazard in a shell script that runs in `folder`, or an empty string."""
    # `setup` uses `(cd x && …)` for packages. Each such subshell is checked as a script of its own.
    in_folder = r"\((cd [^()\n]*)\)"
    parts = [*re.findall(in_folder, script), re.sub(in_folder, "true", script)]
    found = (command for part in parts for command in commands_in(part, folder, {}) if command.typed)
    return next(filter(None, (hazard(root, command, only_shipping=only_shipping) for command in found)), "")
