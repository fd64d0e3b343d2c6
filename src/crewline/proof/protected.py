"""Objects to changes to protected files, and to files outside a role's `writes`.

Protected files are those with which an agent could alter its own instructions, its reviewer's, or the CI.
"""

import re

from crewline.model.globs import matches
from crewline.model.proof import Hold, Objection
from crewline.model.text import some
from crewline.proof.subject import Subject

_CI = (
    *("/.github/workflows/", "/.github/actions/", "/.gitea/workflows/", "/.forgejo/workflows/", "/.ci/"),
    *("/.gitlab-ci.yml", "/.gitlab/ci/", "/.circleci/", "/.buildkite/", "/.woodpecker*", "/.drone.yml"),
    *("/.travis.yml", "/azure-pipelines.yml", "/bitbucket-pipelines.yml", "jenkinsfile", "codeowners"),
)
_CODING_TOOLS = (
    *("agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", ".mcp.json"),
    *(".claude/", ".codex/", ".agents/", ".opencode/", "opencode.json", "opencode.jsonc", ".gemini/"),
    *(".cursor/", ".cursorrules", ".roo/", ".roomodes", ".kilo/", ".kilocode*", ".codeassistant*"),
    *("/.github/copilot-instructions.md", "/.github/agents/", "/.github/instructions/", "/.github/hooks/"),
    *("/.github/prompts/", "/.github/skills/", "/.vscode/mcp.json", "/.husky/", "/.githooks/"),
)
_PROTECTED = (".ai/", *_CI, *_CODING_TOOLS)


def is_protected(path: str, protect: list[str]) -> bool:
    # In lower case, since some file systems ignore case. With no final slash, since a folder may be a link.
    return matches([glob.rstrip("/") for glob in _PROTECTED], path.lower()) or matches(protect, path)


def names_protected(writes: list[str], path: str, protect: list[str]) -> bool:
    """Whether a glob in `writes` matches `path` and is aimed at protected files.

    `**` and `*.md` cover a protected file, but don't name it.
    """
    naming = [
        glob
        for glob in writes
        if is_protected(re.sub(r"\*+|/$", lambda m: m[0].strip("*") + "x", glob), protect)
    ]
    return matches(naming, path)


async def stays_in_scope(subject: Subject) -> list[Objection]:
    changed, found = subject.candidate.changed, []
    protected = [
        path
        for path in changed
        if path not in subject.permitted_edits
        and (path in subject.task_files or is_protected(path, subject.settings.protect))
    ]
    if protected:
        text = (
            f"protected files were changed: {some(protected, 20)}.\n"
            "Undo those changes. If the task needs them, say why in your summary, and a person will decide."
        )
        found.append(
            Objection(source="the protected-file check", text=text, hold=Hold.OTHER, about=protected)
        )
    if outside := [path for path in changed if path in subject.forbidden_edits and path not in protected]:
        roles = some(sorted({subject.forbidden_edits[path] for path in outside}))
        text = (
            f"{roles} changed files that are not its to change: {some(outside, 20)}.\n"
            "Undo those changes. A role may change only the files that its `writes` lists."
        )
        found.append(Objection(source="the scope check", text=text, hold=Hold.OTHER, about=outside))
    return found
