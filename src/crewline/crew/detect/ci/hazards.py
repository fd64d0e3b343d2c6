"""Commands that are never taken, whether they stand in a step or in a script that it starts."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from crewline.crew.detect.ci.installs import is_install
from crewline.crew.detect.ci.scripts import install_hooks, script_of
from crewline.crew.detect.ci.shell import Call, calls, is_inside
from crewline.crew.detect.ci.steps import DEPLOYS
from crewline.crew.detect.ci.tools import use_of
from crewline.crew.detect.project import ProjectFiles

_DEEPEST = 8
_PUSHES = "it pushes"
_UNRESOLVED = "it starts a script that can't be found, so what it does is not known"
_WRAPPER = re.compile(r"(sh )?(\S*/)?(mvnw?|gradlew?)( |$)")
_PACKAGE = re.compile(r" (-pl|--filter|--workspace)[ =]\S+| :\S*:")
"""Chooses a package, which may have any name."""
_SHIPPING_NAME = re.compile(r"(?<![a-z])(deploy|publish|and.(release|upload))(?![a-z])")
_STARTED = re.compile(
    r"\b(?:make|(?:npm|pnpm|yarn|bun)(?: run)?) [\w:.-]+|(?<![\w.])(?:ba)?sh(?: -[abd-z]+)* \w[\w./-]*"
    r"|[\w./-]+\.sh\b|(?<![\w./])\./[\w./-]+"
)
_BY_VARIABLE = re.compile(r"""((ba)?sh( -\w+)* |source |\. |exec )?"?\$(\(.*?\)|\S*?)"?/(?!\S*\bbin/|bin/)""")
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


def hazard(root: Path, call: Call, depth: int = 0, *, only_shipping: bool = False) -> str:
    """Why this must not be run, or nothing. `only_shipping` asks only whether it publishes or pushes."""
    bare = call.bare()
    is_wrapper = _WRAPPER.match(str(bare))
    # A check's or an install's arguments are names, such as the marker in `pytest -m "not release"`.
    has_names = call.is_plain and not is_wrapper and (use_of(root, bare) or is_install(bare))
    for reason, pattern in _HAZARDS.items():
        is_asked = reason in (_PUSHES, DEPLOYS) or not only_shipping
        line = str(call) if reason != DEPLOYS else "" if has_names else _PACKAGE.sub(" ", str(call))
        if is_asked and re.search(pattern, line):
            return reason
    if is_wrapper and call.is_plain and only_shipping:
        return ""  # its tasks say what it does
    if depth > _DEEPEST:
        return "" if only_shipping else "its scripts call each other too deeply"
    for hook in install_hooks(root, bare):
        if reason := hazard(root, hook, depth + 3, only_shipping=True):
            return reason
    if script := script_of(root, bare):
        if _SHIPPING_NAME.search(script.name):
            return DEPLOYS
        inner = script.calls
    else:
        inner = list(_among_words(root, call))
        if not only_shipping and (reason := _unknown(root, call)):
            return reason
    each = (hazard(root, each, depth + 1, only_shipping=only_shipping) for each in inner)
    return next(filter(None, each), "")


def _unknown(root: Path, call: Call) -> str:
    if call.words[0] == "make":
        return "its target is not in the Makefile, so what it does is not known"
    scripts = re.findall(r"[\w./-]+\.sh\b", str(call))
    is_lost = any(not _is_file(root, call, each) for each in scripts) or _BY_VARIABLE.match(str(call))
    return _UNRESOLVED if is_lost and not use_of(root, call.bare()) else ""


def _is_file(root: Path, call: Call, name: str) -> bool:
    path = posixpath.join(call.dir, name)
    return is_inside(root, path) and bool(ProjectFiles(root).first(path))


def _among_words(root: Path, call: Call) -> Iterator[Call]:
    """A pipe, a block or a quoted command may start scripts too."""
    if not (call.is_plain and use_of(root, call.bare())):
        for found in _STARTED.findall(str(call)):
            if found != str(call) and (" " in found or _is_file(root, call, found)):
                yield Call(tuple(found.split()), call.dir)


def hazard_in(root: Path, script: str, folder: str, *, only_shipping: bool = False) -> str:
    in_folder = r"\((cd [^()\n]*)\)"
    parts = [*re.findall(in_folder, script), re.sub(in_folder, "true", script)]
    found = (call for part in parts for call in calls(part, folder, {}) if call.typed)
    return next(filter(None, (hazard(root, call, only_shipping=only_shipping) for call in found)), "")
