"""Finds the commands behind a package script, a Make target, a shell script or tox."""

import configparser
import posixpath
import re
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from crewline.crew.detect.ci.makefile import make_rules
from crewline.crew.detect.ci.shell import ShellCommand, commands_in, is_inside
from crewline.crew.detect.ci.tools import use_of
from crewline.crew.detect.folders import is_auxiliary, joined
from crewline.crew.detect.make import MAKEFILES
from crewline.crew.detect.node_workspace import has_workspaces
from crewline.crew.detect.project import ProjectFiles

_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_FOLDER_FLAGS = ("--prefix", "-C", "--dir", "--cwd")
_FILTER_FLAGS = ("--filter", "-F", "--workspace", "-w", "workspace")
_IN_PACKAGES = re.compile(
    r" (-r|--recursive|--workspaces?|-ws|--filter|-F|workspaces?)[ =]|^npm .* -w |^(turbo|lerna|nx) "
)
"""A command that runs a script in a monorepo's packages."""
_OWN_FOLDER = re.compile(r"""\$\(dirname (-- )?"?\$(0|\{0\}|\{BASH_SOURCE(\[0\])?\})"?\)|\$\{0%/\*\}""")
"""The ways in which a shell script names its own folder."""
_INSTALL = re.compile(r"(npm|pnpm|bun) (ci|install|i)( |$)|yarn( install| -|$)")
_INSTALL_HOOKS = (
    "preinstall",
    "install",
    "postinstall",
    "prepublish",
    "preprepare",
    "prepare",
    "postprepare",
)


@dataclass(frozen=True)
class Script:
    """A named script and the commands in it."""

    name: str
    commands: list[ShellCommand]
    is_runner: bool = False
    """It only starts other commands, as tox and `run-s` do. Those may become gates, but it never does."""


def script_of(root: Path, command: ShellCommand) -> Script | None:
    """The script that a command starts, or None if it starts none that can be read."""
    program, *rest = command.words
    if not is_inside(root, command.dir):
        return None
    files = ProjectFiles(root / command.dir)
    if program in (*_MANAGERS, "turbo", "lerna", "nx"):
        if script := _package_script(root, command):
            return script
        tool = replace(command, typed=command.typed[1:])  # as in `pnpm vitest`
        starts_tool = program in _MANAGERS and rest and use_of(root, tool)
        return Script("", [tool], is_runner=True) if starts_tool else None
    if program in ("run-s", "run-p", "npm-run-all"):
        known = files.json("package.json").at("scripts").names
        chosen = [name for word in rest for name in known if Path(word).parts and Path(name).match(word)]
        return Script("", [replace(command, typed=("npm", "run", name)) for name in chosen], is_runner=True)
    if program == "make":
        return _make_target(files, command)
    if program == "tox":
        return _tox(files, command)
    return _shell_script(root, files, command)


def _shell_script(root: Path, files: ProjectFiles, command: ShellCommand) -> Script | None:
    program = command.words[0]
    is_shell = posixpath.basename(program) in ("bash", "sh", "zsh", "dash", "source", ".")
    # The shell's arguments that are neither options nor the value of `-o`.
    named = (
        word
        for before, word in pairwise(command.words)
        if not re.match(r"[-+]\w*o [^-+]|\S* [-+]", f"{before} {word}")
    )
    file = next(named, program) if is_shell else program
    if (is_shell or "/" in file or file.endswith(".sh")) and is_inside(
        root, posixpath.join(command.dir, file)
    ):
        body = _OWN_FOLDER.sub(lambda _: posixpath.dirname(file) or ".", files.text(file))
        if is_shell or file.endswith(".sh") or re.match(r"#!.*\b(ba)?sh\b", body):
            return (
                Script(Path(file).stem, _inner_commands(body.replace('"$@"', ""), command)) if body else None
            )
    return None


def install_hooks(root: Path, command: ShellCommand) -> list[ShellCommand]:
    """The project's own scripts, such as `postinstall`, that a Node install runs, in its workspaces too."""
    if not _INSTALL.match(str(command)) or "--ignore-scripts" in command.words:
        return []
    moved = [value for flag, value in pairwise(command.words) if flag in _FOLDER_FLAGS]
    if not is_inside(root, folder := posixpath.join(command.dir, *moved)):
        return []
    files, places = ProjectFiles(root / folder), {"."}
    if has_workspaces(files):
        places.update(each for each in files.tree.folders_with("package.json") if not is_auxiliary(each))
    return [
        each
        for place in sorted(places)
        for name in _INSTALL_HOOKS
        for each in _inner_commands(
            files.under(place).json("package.json").at("scripts", name).text,
            replace(command, dir=joined(folder, place)),
        )
    ]


def with_shell(root: Path, command: ShellCommand) -> ShellCommand:
    """Puts `bash` before a script with no `#!` line. CI would run it with bash, and a gate with sh."""
    file = command.words[0]
    is_script = file.endswith(".sh") and is_inside(root, posixpath.join(command.dir, file))
    body = ProjectFiles(root / command.dir).text(file) if is_script else ""
    return replace(command, typed=("bash", *command.typed)) if body and not body.startswith("#!") else command


def _inner_commands(body: str, caller: ShellCommand) -> list[ShellCommand]:
    return [each for each in commands_in(body, caller.dir, caller.env) if each.typed]


def _package_script(root: Path, command: ShellCommand) -> Script | None:
    """The commands of a `package.json` script, with its `pre` and `post` scripts."""
    words, folder, name = command.words[1:], command.dir, ""
    for flag, value in pairwise(words):
        folder = posixpath.normpath(posixpath.join(folder, value)) if flag in _FOLDER_FLAGS else folder
    while words and not name:
        word = words.pop(0)
        if word in (*_FOLDER_FLAGS, *_FILTER_FLAGS):
            words = words[1:]
        elif word not in ("run", "run-script", "run-many", "workspaces", "foreach") and word[:1] != "-":
            name = "test" if word == "t" else word
    if (
        not is_inside(root, folder)
        or command.words[:2] in (["npm", "ci"], ["bun", "test"])
        or name == "install"
    ):
        return None
    in_packages = bool(_IN_PACKAGES.search(f"{command} "))
    depths = ("*/", "*/*/", "*/*/*/") if in_packages else ("",)
    found: list[ShellCommand] = []
    manifests = [each for depth in depths for each in sorted((root / folder).glob(f"{depth}package.json"))]
    passes_arguments = not in_packages and folder == command.dir
    arguments = " ".join(each for each in words if each != "--") if passes_arguments else ""
    for manifest in manifests:
        if "node_modules" in manifest.relative_to(root).parts:
            continue
        scripts = ProjectFiles(root).json(manifest.relative_to(root).as_posix()).at("scripts")
        if body := scripts.at(name).text:
            parts = (scripts.at(f"pre{name}").text, f"{body} {arguments}", scripts.at(f"post{name}").text)
            place = replace(command, dir=manifest.parent.relative_to(root).as_posix())
            found += [each for part in parts for each in _inner_commands(part, place)]
    return Script(name, found) if found else None


def _make_target(files: ProjectFiles, command: ShellCommand) -> Script | None:
    """The commands of a Make target: a `make` for each prerequisite, then its recipe."""
    targets = [word for word in command.words[1:] if not re.fullmatch(r"-j\d*|-s|-k|\w+=.*", word)]
    if len(targets) > 1 and all(re.fullmatch(r"\w[\w-]*", each) for each in targets):
        return Script("", [replace(command, typed=("make", each)) for each in targets], is_runner=True)
    rules = make_rules(files.text(files.first(*MAKEFILES) or "Makefile"))
    if len(targets) != 1 or targets[0] not in rules:
        return None
    lines = []
    for needs, recipe in rules[targets[0]]:
        needed, _, inline = needs.partition("#")[0].partition(";")
        lines += [f"make {each}" for each in needed.split() if not files.first(each) or each in rules]
        lines += [line.strip().lstrip("@-+") for line in [inline, *recipe.splitlines()]]
    return Script(targets[0], [each for line in lines for each in _inner_commands(line, command)])


def _tox_commands(ini: configparser.ConfigParser, name: str) -> list[str]:
    """The commands of one environment in tox.ini. A line such as `py312,!lint: …` depends on its factors."""

    def is_for(section: str) -> bool:
        pattern = re.sub(
            r"\\\{(.*?)\\\}", lambda found: f"({found[1].replace(',', '|')})", re.escape(section)
        )
        return bool(re.fullmatch(pattern, f"testenv:{name}")) and ini.has_option(section, "commands")

    section = next(filter(is_for, ini.sections()), "testenv")
    factors = set(name.split("-")) if name and "$" not in name else {"test", "tests"}
    lines = []
    for line in ini.get(section, "commands", fallback="").splitlines():
        found = re.fullmatch(r"([\w!,.-]+): +(.*)", line)
        options = [each.split("-") for each in found[1].split(",")] if found else [[]]
        if any(
            all((each.lstrip("!") in factors) != each.startswith("!") for each in needed)
            for needed in options
        ):
            lines.append(found[2] if found else line)
    return lines


def _tox(files: ProjectFiles, command: ShellCommand) -> Script | None:
    asked = re.search(r" -e ?(\S+)", " ".join(command.words))
    ini = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        ini.read_string(files.text("tox.ini"))
    except configparser.Error:
        return None
    table = files.toml("tox.toml") or files.toml("pyproject.toml").at("tool", "tox")
    lines: list[str] = []
    for name in (asked[1] if asked else command.env.get("TOXENV", "")).split(","):
        lines += _tox_commands(ini, name)
        listed = (table.at("env", name, "commands") or table.at("env_run_base", "commands")).value
        for words in listed if isinstance(listed, list) else []:
            if isinstance(words, list):
                lines.append(" ".join(each for each in words if isinstance(each, str)))
    body = re.sub(r"\{posargs:?([^}]*)\}", r"\1", "\n".join(lines))
    body = re.sub(r"\S*\{env_?tmp_?dir\}\S*", "", re.sub(r"\{env_?python\}", "python", body))
    found = _inner_commands(re.sub(r"\{tox_?(inidir|root)\}", ".", body), command)
    return Script("", found, is_runner=True) if found else None
