"""npm, pnpm and Yarn."""

import re
import shutil

from crewline.crew.detect.project import JUNIT, Found, ProjectFiles, Table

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
    ' --test-reporter=junit --test-reporter-destination=\\"$CREWLINE_JUNIT\\""'
)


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
    if test := _test(scripts, f"{program} test", more):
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


def _test(scripts: Table, run: str, more: str) -> str | None:
    script = scripts.at("test").text
    if not script.strip() or "no test specified" in script:  # what `npm init` writes
        return None
    last = _last_command(script)
    if "reporter" in script:
        return run
    if last.startswith("vitest"):
        once = "" if re.search(r"\brun\b", last) else " --run"
        return f"{run}{more}{once} --reporter=default --reporter=junit --outputFile.junit={JUNIT}"
    if re.match(r"(?:node|tsx)\b.* --test(?:\s|$)", last):
        return f"{_NODE_REPORTERS} {run}"
    # Jest has no report of its own, but it can name its tests.
    if re.search(r"(^|[ /])jest(\.js)?( |$)|^react-scripts test", last) and "--verbose" not in last:
        run = f"{run}{more} --verbose"
    return f"CI=true {run}" if last.startswith("react-scripts") else run  # else it watches


def _last_command(script: str) -> str:
    """The one that gets added arguments."""
    return re.split(r"&&|\|\||[;|]", script)[-1].strip()
