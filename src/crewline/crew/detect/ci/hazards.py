"""Commands that are never taken, whether they stand in a step or in a script that it starts."""

import posixpath
import re
from pathlib import Path

from crewline.crew.detect.ci.scripts import script_of
from crewline.crew.detect.ci.shell import Call, calls, is_inside
from crewline.crew.detect.ci.steps import DEPLOYS
from crewline.crew.detect.project import ProjectFiles

_DEEPEST = 8
_HAZARDS = {
    "it needs sudo": r"\b(sudo|doas)\s",
    "it pushes": r"\bgit\b.*\spush\b",
    DEPLOYS: r"(?<![\w/.-])(publish\w*|deploy|upload|release)(?![\w/.-])|\b(twine|semantic-release|release-it"
    r"|goreleaser|gh-pages|gh-deploy|coveralls|codecov|pkg-pr-new)\b"
    r"|(^|\s)(gh|glab|aws|gcloud|az|kubectl|helm|terraform|vercel|netlify|wrangler|flyctl|ssh|scp|rsync)\s",
    "it installs outside the workspace": r"\b(apt|apt-get|brew|choco|apk|yum|dnf|snap|pipx|nvm|rustup|gem"
    r"|conda|cargo|go|tool|playwright|cypress|mvnw?)\s+(-\S+\s+)*(install|binstall|add|update|toolchain|component)\b"
    r"|\b(npm|pnpm|yarn|bun|composer)\b.*\s(-\w?g|--global|global|link)(\s|$)|\bcorepack (enable|prepare)"
    r"|\bpip3? install\b.*\s--(user|system|target|prefix|root|break-system-packages)\b",
    "it needs Docker": r"(^|\s)(docker|docker-compose|podman)\s",
    "it calls a server": r"(^|[\s(])(curl|wget)\s",
}


def hazard(root: Path, call: Call, depth: int = 0) -> str:
    """Why this must not be run, or nothing."""
    for reason, pattern in _HAZARDS.items():
        if re.search(pattern, str(call)):
            return reason
    if depth > _DEEPEST:
        return "its scripts call each other too deeply"
    if script := script_of(root, call.bare()):
        return next(filter(None, (hazard(root, each, depth + 1) for each in script.calls)), "")
    if call.words[0] == "make":
        return "its target is not in the Makefile, so what it does is not known"
    return _among_words(root, call, depth)


def _among_words(root: Path, call: Call, depth: int) -> str:
    """A pipe, a block or a quoted command may start scripts too."""
    for found in re.findall(r"\b(?:make|(?:npm|pnpm|yarn|bun)(?: run)?) [\w:.-]+|[\w./-]+\.sh\b", str(call)):
        if found == str(call):
            continue
        is_file = is_inside(root, path := posixpath.join(call.dir, found)) and ProjectFiles(root).first(path)
        if (is_file or " " in found) and (
            reason := hazard(root, Call(tuple(found.split()), call.dir), depth + 1)
        ):
            return reason
    return ""


def hazard_in(root: Path, script: str, folder: str) -> str:
    each = (hazard(root, call) for call in calls(script, folder, {}) if call.typed)
    return next(filter(None, each), "")
