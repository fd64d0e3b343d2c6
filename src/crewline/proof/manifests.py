"""Restores the test runner's part of a manifest, and keeps the rest, such as a new dependency."""

import configparser
import difflib
import io
import json
import re
from collections.abc import Callable, Collection, MutableMapping, Sequence
from typing import Any

_PYPROJECT = (
    *("tool.pytest", "tool.tox", "tool.poe", "tool.pdm.scripts", "tool.taskipy"),
    *("project.entry-points.pytest11", "tool.poetry.plugins.pytest11"),
    *("project.scripts.pytest", "tool.poetry.scripts.pytest", "tool.uv.sources.pytest"),
    *("tool.hatch.envs.default.scripts", "tool.hatch.envs.test.scripts"),
)
_CARGO = ("test", "lib.test", "lib.doctest", "lib.harness", "package.autotests", "workspace.default-members")
_PACKAGE = ("jest", "mocha", "ava", "tap", "vitest", "babel", "config")
_INSTALL_HOOKS = ("preinstall", "install", "postinstall", "prepare", "post-install-cmd", "post-autoload-dump")
_JS_RUNNER = re.compile(r"(jest|vitest|mocha|ava|tap|expect|chai)(-.*)?")
_MAVEN = re.compile(
    r"<plugin>(?:(?!</plugin>).)*?maven-(?:surefire|failsafe)-plugin.*?</plugin>"
    r"|<(skipTests|test|groups|excludedGroups|maven\.test\.[\w.]+|surefire\.[\w.]+|testSourceDirectory)>.*?</\1>",
    re.DOTALL,
)
_COMPILED = re.compile(r"[\w./$()-]+\.(o|c|cc|cpp|h|hpp)|\\|-l\w+|-pthread|-std=\S+")
_REPLACED_GO_ASSERTIONS = re.compile(
    r"^.*\b(testify|gomega|ginkgo|go-cmp|gotest\.tools)\b.*=>.*\n?", re.MULTILINE
)

Parsed = MutableMapping[str, Any]


def restored(name: str, old: str, new: str, scripts: Collection[str]) -> str:
    """The `new` manifest with the runner's part as in `old`. Gives `new` itself if that part is unchanged.

    `old` is empty for a new file. `scripts` names the manifest's scripts that a gate starts.
    """
    try:
        return _RESTORERS[name](old, new, scripts)
    except (ValueError, TypeError, AttributeError, configparser.Error):
        return new  # a manifest that can't be read stops the runner too


def is_manifest(name: str) -> bool:
    return name in _RESTORERS


def _restore_key(old: Parsed, new: Parsed, keys: Sequence[str]) -> bool:
    """Give the nested key `keys` in `new` the value that it has in `old`. Gives whether they differed."""
    key, *deeper = keys
    if not deeper:
        if old.get(key) == new.get(key):
            return False
        if key in old:
            new[key] = old[key]
        else:
            del new[key]
        return True
    inner = new.get(key, {})
    differs = _restore_key(old.get(key, {}), inner, deeper)
    if differs and key not in new:
        new[key] = inner
    return differs


def _toml(sections: Sequence[str]) -> Callable[[str, str, Collection[str]], str]:
    def restore(old: str, new: str, _: Collection[str]) -> str:
        import tomlkit  # slow to import, and few changes touch such a file

        try:
            before, after = tomlkit.parse(old).unwrap(), tomlkit.parse(new).unwrap()
            differences = [_restore_key(before, after, section.split(".")) for section in sections]
            return tomlkit.dumps(after) if any(differences) else new
        except tomlkit.exceptions.TOMLKitError as error:
            raise ValueError(error) from error

    return restore


def _json(old: str, new: str, scripts: Collection[str]) -> str:
    before, after = json.loads(old or "{}"), json.loads(new)
    paths = [[key] for key in _PACKAGE if "require" not in after]
    paths += [["scripts", name] for name in (*scripts, *_INSTALL_HOOKS)]
    # A runner may be upgraded, but not swapped for other code of the same name.
    paths += [
        [group, name]
        for group in ("dependencies", "devDependencies", "overrides", "resolutions")
        for name, source in after.get(group, {}).items()
        if _JS_RUNNER.fullmatch(name) and re.search("[:/]", str(source))
    ]
    differences = [_restore_key(before, after, path) for path in paths]
    return json.dumps(after, indent=2) + "\n" if any(differences) else new


def _setup_cfg(old: str, new: str, _: Collection[str]) -> str:
    before, after = configparser.RawConfigParser(), configparser.RawConfigParser()
    before.read_string(old)
    after.read_string(new)
    was, now = ({name: dict(each[name]) for name in each.sections()} for each in (before, after))
    differences = [
        _restore_key(was, now, path) for path in (["tool:pytest"], ["options.entry_points", "pytest11"])
    ]
    result, text = configparser.RawConfigParser(), io.StringIO()
    result.read_dict(now)
    result.write(text)
    return text.getvalue() if any(differences) else new


def _setup_py(old: str, new: str, _: Collection[str]) -> str:
    return new if "pytest11" in old else new.replace("pytest11", "not_loaded")


def _go_mod(old: str, new: str, _: Collection[str]) -> str:
    return _REPLACED_GO_ASSERTIONS.sub(lambda line: line[0] if line[0].strip() in old else "", new)


def _pom(old: str, new: str, _: Collection[str]) -> str:
    """Restores the whole POM if any test setting changed, since its parts can't be moved safely."""
    same = [each[0] for each in _MAVEN.finditer(old)] == [each[0] for each in _MAVEN.finditer(new)]
    return new if same or not old else old


def makefile(old: str, new: str) -> str:
    """The old make file, with only those new lines that change what is compiled and linked.

    Any other line could change what the test target does.
    """
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    lines = []
    for _, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after).get_opcodes():
        was, now = before[start:end], after[new_start:new_end]
        old_words, new_words = set("".join(was).split()), set("".join(now).split())
        only_sources = all(map(_COMPILED.fullmatch, old_words ^ new_words))
        drops_a_test = any("test" in word for word in old_words - new_words)
        same_recipes = sum(line[0] == "\t" for line in was) <= sum(line[0] == "\t" for line in now)
        lines += now if only_sources and same_recipes and not drops_a_test else was
    return "".join(lines)


_RESTORERS: dict[str, Callable[[str, str, Collection[str]], str]] = {
    "pyproject.toml": _toml(_PYPROJECT),
    "Cargo.toml": _toml(_CARGO),
    "package.json": _json,
    "composer.json": _json,
    "setup.cfg": _setup_cfg,
    "setup.py": _setup_py,
    "go.mod": _go_mod,
    "pom.xml": _pom,
}
