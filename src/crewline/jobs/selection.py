"""Tells a test runner to run only some tests, by variables that reach it even through `make` or a script."""

import re
from collections.abc import Mapping

from crewline.model.inventory import title_of
from crewline.model.packages import without_package

_MOST_TESTS = 200


def selecting(env: Mapping[str, str], tests: list[str]) -> dict[str, str]:
    """The variables that select these tests in pytest, Go and Maven. Other runners have no such variable."""
    titles = sorted(set(map(title_of, tests)))
    if not titles or len(titles) > _MOST_TESTS or not all(title.isidentifier() for title in titles):
        return {}
    wanted = {"PYTEST_ADDOPTS": f"-k '{' or '.join(titles)}'"}
    if "GOFLAGS" in env:
        wanted["GOFLAGS"] = f"-run=^({'|'.join(titles)})$"
    classes = sorted({without_package(name).partition("::")[0].rpartition(".")[2] for name in tests})
    if all(re.fullmatch(r"[A-Z]\w*", name) for name in classes):
        wanted["MAVEN_OPTS"] = f"-Dtest={','.join(classes)} -Dsurefire.failIfNoSpecifiedTests=false"
    return with_flags(env, wanted)


def with_flags(env: Mapping[str, str], flags: Mapping[str, str]) -> dict[str, str]:
    """Each variable of `flags`, with its flags appended to the value that it has in `env`."""
    return {name: f"{env.get(name, '')} {added}".strip() for name, added in flags.items()}
