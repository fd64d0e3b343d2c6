"""A Makefile's conventional targets."""

import re

from crewline.crew.detect.findings import Findings
from crewline.crew.detect.project import ProjectFiles

MAKEFILES = ("GNUmakefile", "Makefile", "makefile")


def detect(project: ProjectFiles) -> Findings | None:
    makefile = project.first(*MAKEFILES)
    if makefile is None:
        return None
    rules = re.findall(r"(?m)^(\w[\w .-]*+):(?!:?=)", project.text(makefile))
    targets = {target for rule in rules for target in rule.split()}

    def command(*names: str) -> str | None:
        return next((f"make {name}" for name in names if name in targets), None)

    found = Findings(makefile)
    if lint := command("lint"):
        found.add_gate("lint", lint, makefile, fix=command("lint-fix"))
    if test := command("test", "tests", "check"):
        found.add_gate("test", test, makefile)
    return found
