"""npm, pnpm and Yarn."""

import re
import shutil

from crewline.crew.detect.project import COVERAGE, JUNIT, Found, ProjectFiles

_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
_SCRIPTS = (
    # gate, the scripts that check, the scripts that fix
    ("format", ("format:check", "check:format", "prettier:check"), ("format", "format:write", "format:fix")),
    ("lint", ("lint",), ("lint:fix", "lint-fix", "fix")),
    ("types", ("typecheck", "type-check", "check-types", "check:types"), ()),
)
# Node ignores flags that follow a script's file names, so these go in by the environment.
_NODE_REPORTERS = (
    'NODE_OPTIONS="--test-reporter=spec --test-reporter-destination=stdout'
    ' --test-reporter=junit --test-reporter-destination=\\"$CREWLINE_JUNIT\\"{}"'
)
_NODE_LCOV = ' --test-reporter=lcov --test-reporter-destination=\\"$CREWLINE_COVERAGE\\"'


def detect(project: ProjectFiles) -> Found | None:
    if not project.first("package.json"):
        return None
    manifest = project.json("package.json")
    manager, _, version = manifest.at("packageManager").text.partition("@")
    if manager not in _LOCKS.values():
        manager = _LOCKS.get(project.first(*_LOCKS) or "", "npm")
    lock = project.first(*(name for name, owner in _LOCKS.items() if owner == manager))
    through_corepack = manager != "npm" and not shutil.which(manager) and shutil.which("corepack")
    program = f"corepack {manager}" if through_corepack else manager

    found = Found(lock or "package.json", setup=[f"{program} {_install(project, manager, version, lock)}"])
    scripts = manifest.at("scripts")
    more = " --" if manager == "npm" else ""  # the others would hand the "--" to the script
    for name, checks, fixes in _SCRIPTS:
        if check := next((script for script in checks if scripts.at(script).text), None):
            run = f"{program} run {check}"
            fix = next((f"{program} run {script}" for script in fixes if scripts.at(script).text), None)
            if fix is None and _last_command(scripts.at(check).text).startswith("eslint"):
                fix = f"{run}{more} --fix"
            found.gate(name, run, "package.json", fix=fix)
    if test := _test(project, scripts.at("test").text, f"{program} test", more):
        found.gate("test", test, "package.json")
    return found


def _install(project: ProjectFiles, manager: str, version: str, lock: str | None) -> str:
    """Never one that writes a lock file, which would end up in a task's commit."""
    if manager == "npm":
        return f"{'ci' if lock else 'install --no-package-lock'} --no-audit --no-fund"
    modern_yarn = project.first(".yarnrc.yml") or (version and not version.startswith("1."))
    if manager == "yarn" and modern_yarn:
        return "install --immutable" if lock else "install"
    return "install --frozen-lockfile" if lock else "install --no-lockfile"


def _test(project: ProjectFiles, script: str, run: str, more: str) -> str | None:
    if not script.strip() or "no test specified" in script:  # what `npm init` writes
        return None
    last = _last_command(script)
    if "reporter" in script:
        return run
    measures = project.with_coverage and not _has_own_coverage_rules(project, script)
    if last.startswith("vitest"):
        once = "" if re.search(r"\brun\b", last) else " --run"
        run = f"{run}{more}{once} --reporter=default --reporter=junit --outputFile.junit={JUNIT}"
        if measures and "@vitest/coverage-" in project.text("package.json"):
            run += f" --coverage.enabled --coverage.reporter=lcovonly --coverage.reportsDirectory={COVERAGE}"
        return run
    if re.match(r"(?:node|tsx)\b.* --test(?:\s|$)", last):
        # NODE_OPTIONS refuses this flag, so it works only with a script that names no files.
        if measures and all(word.startswith("-") for word in last.split()[1:]):
            return f"{_NODE_REPORTERS.format(_NODE_LCOV)} {run}{more} --experimental-test-coverage"
        return f"{_NODE_REPORTERS.format('')} {run}"
    # Jest has no report of its own, but it can name its tests.
    if re.search(r"(^|[ /])jest(\.js)?( |$)|^react-scripts test", last):
        flags = "" if "--verbose" in last else " --verbose"
        flags += (
            f" --coverage --coverageReporters=lcovonly --coverageDirectory={COVERAGE}" if measures else ""
        )
        run += f"{more}{flags}" if flags else ""
    return f"CI=true {run}" if last.startswith("react-scripts") else run  # else it watches


def _has_own_coverage_rules(project: ProjectFiles, script: str) -> bool:
    """Turning coverage on would make a goal hold the gate, and moving its report could break a later step."""
    names = [file.name for file in project.root.glob("*.config.*")]
    settings = " ".join(map(project.text, ["package.json", *names]))
    return "coverage" in script or bool(re.search(r"coverageThreshold|\bthresholds\b", settings))


def _last_command(script: str) -> str:
    """The one that gets added arguments."""
    return re.split(r"&&|\|\||[;|]", script)[-1].strip()
