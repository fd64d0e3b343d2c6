"""Tells a test runner to run only some tests. Variables reach it even behind `make` or a script."""

import re
from collections.abc import Mapping

from crewline.model.inventory import title_of
from crewline.model.packages import without_package

_MOST = 200


def selecting(env: Mapping[str, str], tests: list[str]) -> dict[str, str]:
    """For pytest, Go and Maven. The others take no such variable."""
    titles = sorted(set(map(title_of, tests)))
    if not titles or len(titles) > _MOST or not all(title.isidentifier() for title in titles):
        return {}
    wanted = {"PYTEST_ADDOPTS": f"-k '{' or '.join(titles)}'"}
    if "GOFLAGS" in env:
        wanted["GOFLAGS"] = f"-run=^({'|'.join(titles)})$"
    classes = sorted({without_package(name).partition("::")[0].rpartition(".")[2] for name in tests})
    if all(re.fullmatch(r"[A-Z]\w*", name) for name in classes):
        wanted["MAVEN_OPTS"] = f"-Dtest={','.join(classes)} -Dsurefire.failIfNoSpecifiedTests=false"
    return {name: f"{env.get(name, '')} {flags}".strip() for name, flags in wanted.items()}
