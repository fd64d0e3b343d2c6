"""What a command such as `npm run ci`, `make test` or `tox` goes on to run."""

import configparser
import posixpath
import re
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from crewline.crew.detect.ci.shell import Call, calls, is_inside
from crewline.crew.detect.ci.tools import use_of
from crewline.crew.detect.project import ProjectFiles
from crewline.crew.detect.tree import is_aside, joined

_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_FOLDER_FLAGS = ("--prefix", "-C", "--dir", "--cwd")
_FILTER_FLAGS = ("--filter", "-F", "--workspace", "-w", "workspace")
_EVERYWHERE = re.compile(
    r" (-r|--recursive|--workspaces?|-ws|--filter|-F|workspaces?)[ =]|^npm .* -w |^(turbo|lerna|nx) "
)
_OWN_FOLDER = re.compile(r"""\$\(dirname (-- )?"?\$(0|\{0\}|\{BASH_SOURCE(\[0\])?\})"?\)|\$\{0%/\*\}""")
_INSTALL = re.compile(r"(npm|pnpm|bun) (ci|install|i)( |$)|yarn( install| -|$)")
_HOOKS = ("preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare")


@dataclass(frozen=True)
class Script:
    name: str
    calls: list[Call]
    in_packages: bool = False
    """It runs the script of this name in a monorepo's packages."""
    is_runner: bool = False
    """It builds environments of its own, so only the commands in it are of use."""


def script_of(root: Path, call: Call) -> Script | None:
    program, *rest = call.words
    if not is_inside(root, call.dir):
        return None
    files = ProjectFiles(root / call.dir)
    if program in (*_MANAGERS, "turbo", "lerna", "nx"):
        program_call = replace(call, typed=call.typed[1:])  # as in `pnpm vitest`
        is_program = program in _MANAGERS and rest and use_of(root, program_call)
        return _package_script(root, call) or (
            Script("", [program_call], is_runner=True) if is_program else None
        )
    if program in ("run-s", "run-p", "npm-run-all"):
        known = files.json("package.json").at("scripts").names
        chosen = [name for word in rest for name in known if Path(word).parts and Path(name).match(word)]
        return Script("", [replace(call, typed=("npm", "run", name)) for name in chosen], is_runner=True)
    if program == "make":
        return _make_target(files, call)
    if program == "tox":
        return _tox(files, call)
    is_shell = posixpath.basename(program) in ("bash", "sh", "zsh", "dash", "source", ".")
    named = (
        word
        for before, word in pairwise(call.words)
        if not re.match(r"[-+]\w*o [^-+]|\S* [-+]", f"{before} {word}")
    )
    file = next(named, program) if is_shell else program
    if (is_shell or "/" in file or file.endswith(".sh")) and is_inside(root, posixpath.join(call.dir, file)):
        body = _OWN_FOLDER.sub(lambda _: posixpath.dirname(file) or ".", files.text(file))
        if is_shell or file.endswith(".sh") or re.match(r"#!.*\b(ba)?sh\b", body):
            return Script(Path(file).stem, _calls(body.replace('"$@"', ""), call)) if body else None
    return None


def install_hooks(root: Path, call: Call) -> list[Call]:
    """What installing a Node project runs of its own scripts, and of its workspaces'."""
    if not _INSTALL.match(str(call)) or "--ignore-scripts" in call.words:
        return []
    moved = [value for flag, value in pairwise(call.words) if flag in _FOLDER_FLAGS]
    if not is_inside(root, folder := posixpath.join(call.dir, *moved)):
        return []
    files, places = ProjectFiles(root / folder), {"."}
    if files.first("pnpm-workspace.yaml") or files.json("package.json").at("workspaces"):
        places.update(each for each in files.tree.folders_with("package.json") if not is_aside(each))
    return [
        each
        for place in sorted(places)
        for name in _HOOKS
        for each in _calls(
            files.under(place).json("package.json").at("scripts", name).text,
            replace(call, dir=joined(folder, place)),
        )
    ]


def with_shell(root: Path, call: Call) -> Call:
    """A script with no `#!` line is read by the shell that starts it. CI's is bash, and a gate's is not."""
    file = call.words[0]
    is_script = file.endswith(".sh") and is_inside(root, posixpath.join(call.dir, file))
    body = ProjectFiles(root / call.dir).text(file) if is_script else ""
    return replace(call, typed=("bash", *call.typed)) if body and not body.startswith("#!") else call


def _calls(body: str, caller: Call) -> list[Call]:
    return [each for each in calls(body, caller.dir, caller.env) if each.typed]


def _package_script(root: Path, call: Call) -> Script | None:
    words, folder, name = call.words[1:], call.dir, ""
    for flag, value in pairwise(words):
        folder = posixpath.normpath(posixpath.join(folder, value)) if flag in _FOLDER_FLAGS else folder
    while words and not name:
        word = words.pop(0)
        if word in (*_FOLDER_FLAGS, *_FILTER_FLAGS):
            words = words[1:]
        elif word not in ("run", "run-script", "run-many", "workspaces", "foreach") and word[:1] != "-":
            name = "test" if word == "t" else word
    if not is_inside(root, folder) or call.words[:2] in (["npm", "ci"], ["bun", "test"]) or name == "install":
        return None
    in_packages = bool(_EVERYWHERE.search(f"{call} "))
    depths = ("*/", "*/*/", "*/*/*/") if in_packages else ("",)
    found: list[Call] = []
    for manifest in (
        each for depth in depths for each in sorted((root / folder).glob(f"{depth}package.json"))
    ):
        if "node_modules" in manifest.relative_to(root).parts:
            continue
        scripts = ProjectFiles(root).json(manifest.relative_to(root).as_posix()).at("scripts")
        if body := scripts.at(name).text:
            more = (
                "" if in_packages or folder != call.dir else " ".join(each for each in words if each != "--")
            )
            parts = (scripts.at(f"pre{name}").text, f"{body} {more}", scripts.at(f"post{name}").text)
            place = replace(call, dir=manifest.parent.relative_to(root).as_posix())
            found += [each for part in parts for each in _calls(part, place)]
    return Script(name, found, in_packages) if found else None


def _make_target(files: ProjectFiles, call: Call) -> Script | None:
    text = files.text(files.first("GNUmakefile", "Makefile", "makefile") or "Makefile").replace("\\\n", " ")
    targets = [word for word in call.words[1:] if not re.fullmatch(r"-j\d*|-s|-k|\w+=.*", word)]
    if len(targets) > 1 and all(re.fullmatch(r"\w[\w-]*", each) for each in targets):
        return Script("", [replace(call, typed=("make", each)) for each in targets], is_runner=True)
    values = {"MAKE": "make"} | dict(re.findall(r"(?m)^(\w+) *[:?]?= *(.*)", text))
    text = re.sub(r"(?m)^\t\$\(info [^$\n]*\)$", "\t", text)
    if not re.search(r"(?m)^-?include ", text):  # a variable that is set nowhere is empty
        used = re.findall(r"\$[({](\w+)[)}]", text)
        values |= {
            name: "" for name in used if name not in values and not re.search(rf"\b{name}\b(?![)}}])", text)
        }
    for _ in range(3):
        text = re.sub(r"\$[({](\w+)[)}]", lambda found: values.get(found[1], found[0])[:500], text)
    rules: dict[str, list[tuple[str, str]]] = {}
    for heads, needs, recipe in re.findall(
        r"(?m)^(\w[\w ./-]*)::?(?!:?=)(.*)((?:\n(?:\t.*|#.*|if.*|e(?:lse|ndif).*|$))*)", text
    ):
        for head in heads.split():
            rules.setdefault(head, []).append((needs, recipe))
    if len(targets) != 1 or targets[0] not in rules:
        return None
    lines = []
    for needs, recipe in rules[targets[0]]:
        needed, _, inline = needs.partition("#")[0].partition(";")
        lines += [f"make {each}" for each in needed.split() if not files.first(each) or each in rules]
        lines += [line.strip().lstrip("@-+") for line in [inline, *recipe.splitlines()]]
    return Script(targets[0], [each for line in lines for each in _calls(line, call)])


def _tox_commands(ini: configparser.ConfigParser, name: str) -> list[str]:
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


def _tox(files: ProjectFiles, call: Call) -> Script | None:
    asked = re.search(r" -e ?(\S+)", " ".join(call.words))
    ini = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        ini.read_string(files.text("tox.ini"))
    except configparser.Error:
        return None
    table = files.toml("tox.toml") or files.toml("pyproject.toml").at("tool", "tox")
    lines: list[str] = []
    for name in (asked[1] if asked else call.env.get("TOXENV", "")).split(","):
        lines += _tox_commands(ini, name)
        listed = (table.at("env", name, "commands") or table.at("env_run_base", "commands")).value
        for words in listed if isinstance(listed, list) else []:
            lines += (
                [" ".join(each for each in words if isinstance(each, str))] if isinstance(words, list) else []
            )
    body = re.sub(r"\{posargs:?([^}]*)\}", r"\1", "\n".join(lines))
    body = re.sub(r"\S*\{env_?tmp_?dir\}\S*", "", re.sub(r"\{env_?python\}", "python", body))
    found = _calls(re.sub(r"\{tox_?(inidir|root)\}", ".", body), call)
    return Script("", found, is_runner=True) if found else None
