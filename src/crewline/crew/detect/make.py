"""A Makefile's conventional targets."""

import re

from crewline.crew.detect.project import Found, ProjectFiles

MAKEFILES = ("GNUmakefile", "Makefile", "makefile")


def detect(project: ProjectFiles) -> Found | None:
    makefile = project.first(*MAKEFILES)
    if makefile is None:
        return None
    rules = re.findall(r"(?m)^(\w[\w .-]*+):(?!:?=)", project.text(makefile))
    targets = {target for rule in rules for target in rule.split()}

    def command(*names: str) -> str | None:
        return next((f"make {name}" for name in names if name in targets), None)

    found = Found(makefile)
    if lint := command("lint"):
        found.gate("lint", lint, makefile, fix=command("lint-fix"))
    if test := command("test", "tests", "check"):
        found.gate("test", test, makefile)
    return found
