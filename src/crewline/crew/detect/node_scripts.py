"""Expands a package.json's scripts into commands, and finds which packages' tests they run."""

import re
import shlex
from fnmatch import fnmatchcase

from crewline.crew.detect.folders import inside, joined
from crewline.crew.detect.project import ProjectFiles, Table

_CALL = re.compile(r"(?:\w+=\S* +)*(?:corepack )?(?:(?:npm|pnpm|yarn)(?: run)?|bun run|node --run) (\S+)(.*)")
_SEVERAL = re.compile(r"(?:run-[sp]|npm-run-all|concurrently)\b(.*)")
_FAN_OUT = re.compile(
    r"\b(turbo|lerna|nx|wsrun|moon|rush)\b|\byarn workspaces?\b"
    r"|\b(npm|pnpm|bun)\b.* (-r|--recursive|-ws|--ws|--workspaces?|-w|--filter|-F|--prefix|-C|--cwd)\b"
)
"""A command that runs a script in other packages."""
_FILTER = re.compile(r"(?:--filter|-F|--workspace|-w|--scope|--prefix|-C|--cwd|yarn workspace)[ =](\S+)")
_FAN_OUT_WORDS = {"npm", "pnpm", "yarn", "bun", "turbo", "lerna", "run", "workspaces", "foreach", "recursive"}
_COLLECTS = re.compile(r"\b(?:vitest|jest|bun test|node\b.* --test|ava)(?=\s|$)(.*)")
"""A runner that searches folders for tests. The group is its arguments."""


def commands(manifest: Table, line: str, seen: frozenset[str] = frozenset()) -> list[str]:
    """The simple commands of a line, with each call of a script replaced by that script's own."""
    scripts, found = manifest.at("scripts"), []
    for command in filter(None, map(str.strip, re.split(r"&&|\|\||[;|]", line))):
        names = []
        if (call := _CALL.fullmatch(command)) and not _FAN_OUT.search(command):
            names = [f"pre{call[1]}", call[1]]
        elif several := _SEVERAL.match(command):
            globs = [word.removeprefix("npm:") for word in words(several[1])]
            names = [name for name in scripts.names if any(fnmatchcase(name, glob) for glob in globs)]
        names = [name for name in names if scripts.at(name).text and name not in seen]
        for name in names:
            found += commands(manifest, scripts.at(name).text, seen | {name})
        if not names:
            found.append(command)
    return found


def words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return command.split()


def fans_out(command: str) -> bool:
    """Whether the command runs the packages' own test scripts."""
    return bool(_FAN_OUT.search(command) and re.search(r"(?<![\w/-])test", command))


def only_fans_out(steps: list[str]) -> bool:
    """Whether the commands do nothing but run the `test` script of some packages."""

    def is_plain(step: str) -> bool:
        bare = [word for word in words(_FILTER.sub("", step)) if not word.startswith("-")]
        return fans_out(step) and "--" not in words(step) and set(bare) - _FAN_OUT_WORDS == {"test"}

    return bool(steps) and all(map(is_plain, steps))


def excludes(root: ProjectFiles, steps: list[str], folder: str) -> bool:
    """Whether these commands leave the package out on purpose."""
    names = (folder, root.under(folder).json("package.json").at("name").text)
    unwanted = [each[1:] for step in steps for each in _filters(step) if each.startswith("!")]
    return _any_match(names, unwanted) and not reaches(root, steps, folder)


def _filters(step: str) -> list[str]:
    """The globs by which a command chooses packages. One that starts with "!" excludes."""
    bare = (each.strip("'\"") for each in _FILTER.findall(step))
    return [re.sub(r"[{}]|\.\.\.|\./|/$", "", each) for each in bare]


def reaches(root: ProjectFiles, steps: list[str], folder: str) -> bool:
    """Whether these commands, started in `root`, run the tests of the package in `folder`."""
    manifest = root.under(folder).json("package.json")
    names = (folder, manifest.at("name").text)
    return any(
        _fan_out_reaches(manifest, names, step)
        if fans_out(step)
        else _runner_reaches(root, manifest, folder, step)
        for step in steps
    )


def _fan_out_reaches(manifest: Table, names: tuple[str, str], step: str) -> bool:
    filters = _filters(step)
    wanted = [each for each in filters if not each.startswith("!")] or ["*"]
    unwanted = [each[1:] for each in filters if each.startswith("!")]
    has_script = any(manifest.at("scripts", word).text for word in words(step) if "test" in word)
    return has_script and _any_match(names, wanted) and not _any_match(names, unwanted)


def _runner_reaches(root: ProjectFiles, manifest: Table, folder: str, step: str) -> bool:
    places = [joined(".", re.split(r"[*{]", word)[0] or ".") for word in words(step)[1:] if word]
    places = [place for place in places if root.has(place)]
    if runner := _COLLECTS.search(step):
        own = " ".join(commands(manifest, "npm test")) if manifest.at("scripts", "test") else step
        names_a_runner = re.search(r"\b(vitest|jest|mocha|ava|playwright|karma)\b", own)
        if names_a_runner and runner[0].split()[0] not in own:
            return False  # the package's tests are written for another runner
        places = [place for place in places if ".config." not in place] or ["."]
        if places == ["."] and not _may_collect(root, folder, runner[0]):
            return False
    elif not re.search(r"^cd |test|spec|mocha|tap|uvu", step):
        return False
    return any(inside(folder, place) or inside(place, folder) for place in places)


def _any_match(names: tuple[str, ...], globs: list[str]) -> bool:
    return any(fnmatchcase(name, glob) for name in names for glob in globs)


def _may_collect(root: ProjectFiles, folder: str, command: str) -> bool:
    """Whether a runner looks in `folder`. It looks everywhere, unless its settings list the places."""
    files = sorted(root.root.glob("jest.config.*" if "jest" in command else "vite*.*.*"))
    settings = " ".join(root.text(file.name) for file in files)
    lists = re.findall(r"\b(?:projects|workspace|include|roots|testMatch)\W{0,2}\s*\[([^\]]*)", settings)
    places = [
        place for each in lists for place in re.findall(r"""["'](?:<rootDir>/)?([^"'*{]*)[^"']*["']""", each)
    ]
    places = [joined(".", place or ".") for place in places]
    return not places or any(inside(folder, place) or inside(place, folder) for place in places)
