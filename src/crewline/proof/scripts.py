"""Finds the files that a gate's command uses at the base: scripts, make files, and a manifest's scripts."""

import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import PurePosixPath

_WORD = re.compile(r"[\w@.][\w./:@+-]*")
# A script also mentions the program under test, which is not harness. So only names like these count.
_HARNESS_NAME = re.compile(
    r"(?<![a-z])(tests?|checks?|ci|lint|verify|setup|run_?tests?|runner)(?![a-z])", re.I
)
_STARTED = re.compile(r"(?:^|[;&|]\s*)(?:\S*(?:sh|python[\d.]*|node|php|perl|ruby)\s+(?:-\w+\s+)*)?(\S+)")
_ENTERED = re.compile(r"(?:cd|-C|--prefix) +(?:\./)?([\w./-]*\w)")
_RUNNER_CALL = re.compile(r"\b(?:pytest|jest|vitest|mocha|phpunit|node|tsx)\b[^;&|\n]*")
_PRELOADED = re.compile(r"\s(?:--require|--import|--loader|--config[\w-]*|-c|-r)[ =]+([\w./-]+)")
_PLUGINS = re.compile(r"""(?<![\w-])-p["', ]+[\w.]+|pytest_plugins *= *[\[(][^\])]*""")
_SETUP_FILES = re.compile(
    r"(?:setupFiles\w*|globalSetup|testEnvironment|runner|require)\W*?[:=] *(\[[^\]]*|.*)"
)
_NO_SCRIPT = (".toml", ".cfg", ".md", ".txt")
_TOOL_FOLDERS = ("scripts", "script", "tools", "hack")
_TASK_FILES = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "rake": ("Rakefile",),
    "pre-commit": (".pre-commit-config.yaml",),
}
_MANIFEST_OF = {**dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "package.json"), "composer": "composer.json"}


@dataclass
class Reach:
    """What a command uses, directly or through other scripts."""

    files: set[str] = field(default_factory=set)
    """Includes make files that don't exist, since a new GNUmakefile would be used in place of Makefile."""
    scripts: set[str] = field(default_factory=set)
    """Names in a manifest's `scripts`."""


def reach(command: str, tracked: Collection[str], read: Callable[[str], str]) -> Reach:
    """Follow a command into the scripts that it starts. `tracked` and `read` give the base's files."""
    found, seen = Reach(), set[str]()
    texts = [(command, True)]
    while texts:
        text, is_command = texts.pop()
        words = set(_WORD.findall(text))
        started = set(_STARTED.findall(text)) if is_command else set()
        preloaded = set(_PRELOADED.findall(" ".join(_RUNNER_CALL.findall(text))))
        found.files |= _plugins(text, tracked)
        folders = ["", *(f"{name}/" for name in _ENTERED.findall(text))]
        for word in words:
            for folder in folders:
                files = [folder + name for name in _TASK_FILES.get(word, ())]
                path = folder + word.removeprefix("./")
                if path in tracked and _is_script(path, word in started, word in preloaded):
                    files.append(path)
                texts += [
                    (read(file), False) for file in files if file in tracked and file not in found.files
                ]
                found.files.update(files)
                if (manifest := folder + _MANIFEST_OF.get(word, "")) in tracked:
                    for name, script in _scripts(read(manifest), words).items():
                        found.scripts.add(name)
                        if script not in seen:
                            seen.add(script)
                            texts.append((script, True))
    return found


def loaded_by(name: str, text: str, tracked: Collection[str]) -> set[str]:
    """The plug-ins and set-up files that a runner's settings name."""
    if name.endswith((".py", ".ini", ".toml", ".cfg")):
        return _plugins(text, tracked)
    named = {word.removeprefix("./") for word in _WORD.findall(" ".join(_SETUP_FILES.findall(text)))}
    if name.startswith("phpunit"):
        named = {word.removeprefix("./") for word in _WORD.findall(text) if _HARNESS_NAME.search(word)}
    return {word + end for word in named for end in ("", ".js", ".ts") if word + end in tracked}


def _plugins(text: str, tracked: Collection[str]) -> set[str]:
    modules = re.findall(r"[\w.]+", " ".join(_PLUGINS.findall(text)))
    paths = (f"{root}{module.replace('.', '/')}.py" for module in modules for root in ("", "src/"))
    return {path for path in paths if path in tracked}


def _is_script(name: str, is_started: bool, is_preloaded: bool) -> bool:
    """Whether a file that a command mentions is part of the harness."""
    path = PurePosixPath(re.sub(r"^(\.\./)+", "", name))
    if path.name in ("setup.py", "pyproject.toml", "setup.cfg") or path.suffix == ".txt":
        return False
    if is_preloaded or path.suffix == ".mk":
        return True
    if is_started and (path.parts[0] in _TOOL_FOLDERS or path.stem in ("run", "manage", "gate")):
        return True
    # Among the sources, `check.c` or `runner.py` is the product.
    is_source = path.parts[0] in ("src", "lib") or path.suffix in (".c", ".cc", ".cpp", ".h", ".go")
    if is_source and "test" not in path.name:
        return False
    return bool(_HARNESS_NAME.search(path.name)) and path.suffix not in _NO_SCRIPT


def _scripts(manifest: str, words: set[str]) -> dict[str, str]:
    """The manifest's scripts that these words name, with their `pre` and `post` hooks."""
    try:
        scripts = dict(json.loads(manifest)["scripts"])
    except (ValueError, LookupError, TypeError):
        return {}
    names = [f"{hook}{word}" for word in words & set(scripts) for hook in ("", "pre", "post")]
    return {name: str(scripts.get(name, "")) for name in names}
