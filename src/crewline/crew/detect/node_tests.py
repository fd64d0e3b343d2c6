"""The flags by which a Node or Bun test runner reports its tests and their coverage."""

import re

from crewline.crew.detect.findings import COVERAGE, JUNIT
from crewline.crew.detect.project import ProjectFiles

BUN_REPORT = f" --reporter=junit --reporter-outfile={JUNIT}"
# Node ignores flags that follow a script's file names, so these go in by the environment.
_NODE_REPORTERS = (
    'NODE_OPTIONS="--test-reporter=spec --test-reporter-destination=stdout'
    ' --test-reporter=junit --test-reporter-destination=\\"$CREWLINE_JUNIT\\"{}"'
)
_NODE_LCOV = ' --test-reporter=lcov --test-reporter-destination=\\"$CREWLINE_COVERAGE\\"'


def test_command(project: ProjectFiles, script: str, run: str, separator: str) -> str | None:
    """`run`, with the flags for a report added. None if the test `script` is only a placeholder.

    `separator` is what the package manager needs before a script's arguments.
    """
    if not script.strip() or "no test specified" in script:  # what `npm init` writes
        return None
    last = last_command(script)
    if "reporter" in script:
        return run
    if re.match(r"bun test\b", last):
        return f"{run}{separator}{BUN_REPORT}"
    measures = project.with_coverage and not _has_own_coverage_rules(project, script)
    if last.startswith("vitest"):
        once = "" if re.search(r"\brun\b", last) else " --run"
        run = f"{run}{separator}{once} --reporter=default --reporter=junit --outputFile.junit={JUNIT}"
        if measures and "@vitest/coverage-" in project.text("package.json"):
            run += f" --coverage.enabled --coverage.reporter=lcovonly --coverage.reportsDirectory={COVERAGE}"
        return run
    if re.match(r"(?:node|tsx)\b.* --test(?:\s|$)", last):
        # NODE_OPTIONS refuses this flag, so it works only with a script that names no files.
        if measures and all(word.startswith("-") for word in last.split()[1:]):
            return f"{_NODE_REPORTERS.format(_NODE_LCOV)} {run}{separator} --experimental-test-coverage"
        return f"{_NODE_REPORTERS.format('')} {run}"
    # Jest has no report of its own, but it can name its tests.
    if re.search(r"(^|[ /])jest(\.js)?( |$)|^react-scripts test", last):
        flags = "" if "--verbose" in last else " --verbose"
        if measures:
            flags += f" --coverage --coverageReporters=lcovonly --coverageDirectory={COVERAGE}"
        run += f"{separator}{flags}" if flags else ""
    return f"CI=true {run}" if last.startswith("react-scripts") else run  # else it watches


def _has_own_coverage_rules(project: ProjectFiles, script: str) -> bool:
    """Whether the project measures coverage itself, so that we must leave it alone.

    Turning coverage on would make its threshold fail the gate, and moving its report could break a later
    step.
    """
    names = [file.name for file in project.root.glob("*.config.*")]
    settings = " ".join(map(project.text, ["package.json", *names]))
    return "coverage" in script or bool(re.search(r"coverageThreshold|\bthresholds\b", settings))


def last_command(script: str) -> str:
    """A script's last command, to which the package manager appends arguments."""
    return re.split(r"&&|\|\||[;|]", script)[-1].strip()
