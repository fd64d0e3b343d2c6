"""Formatters that pre-commit runs, as gates that need neither pre-commit nor its hooks' repositories."""

import re
import shlex

from crewline.crew.detect import node, python_linters
from crewline.crew.detect.findings import Findings
from crewline.crew.detect.project import ProjectFiles
from crewline.model.errors import BadInput
from crewline.model.syntax.yamltext import Node, parse

_INSTALL_FOLDER = ".venv/formatters"
_PYTHON_HOOKS = {
    # hook: package, the command that formats, its flag to only check
    "ruff-format": ("ruff", "ruff format --force-exclude", "--check"),
    "black": ("black", "black -q", "--check --diff"),
    "isort": ("isort", "isort --filter-files", "--check --diff"),
}
_TYPES = {
    "javascript": "js mjs cjs",
    "ts": "ts mts cts",
    "yaml": "yaml yml",
    "markdown": "md",
    "python": "py",
    "jupyter": "ipynb",
    "file": "*",
    "text": "*",
}
"""The file endings of pre-commit's types. Any other type is taken for an ending."""


def add_formatters(project: ProjectFiles, found: Findings, config: str) -> None:
    """Adds a gate for each formatter hook that the project has no gate for, at the hook's own version."""

    def has_gate(tool: str) -> bool:
        if any(gate.name == f"format-{tool}" for gate, _ in found.gates):
            return True
        return (
            node.has_format_gate(project) if tool == "prettier" else python_linters.formatter(project) == tool
        )

    try:
        settings = parse(project.text(config), project.named(config))
    except BadInput as error:  # pre-commit's own reader allows more, such as a repeated key
        found.remarks.append(f"no formatter gate is made from pre-commit's settings: {error}")
        return
    for repository in settings.at("repos").items:
        version = re.fullmatch(r"v?(\d+(?:\.\d+)+(?:-[\w.]+)?)", _text(repository, "rev"))
        for hook in repository.at("hooks").items:
            name = _text(hook, "id")
            if name not in (*_PYTHON_HOOKS, "prettier") or _texts(hook, "stages") == ["manual"]:
                continue
            tool = name.removesuffix("-format")
            if has_gate(tool):
                continue  # a second version of it could undo the work of the project's own
            files = _files(settings, hook, ["*"] if name == "prettier" else ["python", "pyi"])
            if version is None or files is None:
                found.remarks.append(
                    f"{name} runs only in the gate pre-commit. It gets no gate of its own, "
                    "since crewline can't tell its version or which files it formats."
                )
            else:
                run, fix = _install(found, name, version[1], hook)
                found.add_gate(f"format-{tool}", f"{files} {run}", config, fix=f"{files} {fix}")


def _install(found: Findings, name: str, version: str, hook: Node) -> tuple[str, str]:
    """Adds the formatter's install to `setup`. Returns the command that checks and the one that fixes."""
    more, place = _texts(hook, "additional_dependencies"), f"{_INSTALL_FOLDER}/{name}"
    arguments = [each for each in _texts(hook, "args") if each not in ("--check", "--diff", "--write")]
    if name == "prettier":
        pinned = [] if any(each.startswith("prettier@") for each in more) else [f"prettier@{version}"]
        found.setup.append(f"npm install --no-audit --no-fund --prefix {place} {shlex.join(pinned + more)}")
        command = shlex.join([f"{place}/node_modules/.bin/prettier", "--ignore-unknown", *arguments])
        return f"{command} --check", f"{command} --write"
    package, command, check = _PYTHON_HOOKS[name]
    found.setup.append(f"python3 -m venv {place}")
    found.setup.append(f"{place}/bin/pip install -q {shlex.join([f'{package}=={version}', *more])}")
    command = f"{place}/bin/{command} {shlex.join(arguments)}".strip()
    return f"{command} {check}", command


def _files(settings: Node, hook: Node, usual: list[str]) -> str | None:
    """The start of a pipeline that passes the hook's files to a command. None if a pipeline can't say it."""
    types = _texts(hook, "types_or") or _texts(hook, "types") or usual
    endings = [ending for each in types for ending in _TYPES.get(each, each).split()]
    globs = [] if "*" in endings else [f"*.{ending}" for ending in endings]
    steps = [shlex.join(["git", "ls-files", "-z", *globs])]
    if hook.get("exclude_types") or hook.get("entry"):
        return None
    for owner in (settings, hook):
        for key, flags in (("files", "-zE"), ("exclude", "-zvE")):
            if pattern := _text(owner, key).strip():
                if pattern.startswith("(?x)"):
                    pattern = re.sub(r"\s|#.*", "", pattern.removeprefix("(?x)"))
                pattern = pattern.replace("(?:", "(")
                if re.search(r"\(\?|\\[A-Za-z]|[*+]\?|\(\||\|\)", pattern):  # beyond what every grep reads
                    return None
                steps.append(f"grep {flags} -e {shlex.quote(pattern)}")
    return " | ".join([*steps, "xargs -0 -r"])


def _text(entry: Node, key: str) -> str:
    child = entry.get(key)
    return child.value if child and isinstance(child.value, str) else ""


def _texts(entry: Node, key: str) -> list[str]:
    child = entry.get(key)
    return [item.value for item in child.items if isinstance(item.value, str)] if child else []
