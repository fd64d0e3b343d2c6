"""npm, pnpm, Yarn and Bun."""

import re
import shutil
from dataclasses import dataclass

from crewline.crew.detect.node_scripts import commands, excludes, only_fans_out, reaches
from crewline.crew.detect.node_tests import BUN_REPORT, last_command, test_command
from crewline.crew.detect.node_workspace import Workspace
from crewline.crew.detect.packages import MOST_GATES, in_each, needed, paths
from crewline.crew.detect.project import Found, ProjectFiles, within
from crewline.crew.detect.tree import is_aside, is_sample, joined, nearest, relative
from crewline.model.text import typed

MANIFESTS = ("package.json", "pnpm-workspace.yaml")
_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "yarn.lock": "yarn",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
_SIGNS = {"pnpm-workspace.yaml": "pnpm", "bunfig.toml": "bun", ".yarnrc.yml": "yarn"}
_SHARED = (
    *("package.json", *_LOCKS, *_SIGNS, "patches", "turbo.json", "tsconfig*.json"),
    *("*.js", "*.cjs", "*.mjs", "*.ts", "*.mts", ".*rc", ".*rc.*", "biome.json*", "*.config.json"),
)
_MOST_CHECKS = 5
"""Where more packages have the same lint, format or types script, one gate runs them all."""
_READS_SOURCES = r"alias|moduleNameMapper|[tT]sconfigPaths|conditions"
_SCRIPTS = (
    # gate, the scripts that check, the scripts that fix
    ("format", ("format:check", "check:format", "prettier:check"), ("format", "format:write", "format:fix")),
    ("lint", ("lint",), ("lint:fix", "lint-fix", "fix")),
    ("types", ("typecheck", "type-check", "check-types", "check:types"), ()),
)


def detect(project: ProjectFiles) -> Found | None:
    if not project.first("package.json", "pnpm-workspace.yaml"):
        return None
    for above, folder in project.above():
        if folder in (workspace := Workspace(above)).members and not project.first(*_LOCKS):
            manager = _manager(above)
            found = _package(workspace, folder, manager)
            found.source = joined(relative(".", folder), manager.source)
            found.setup = within(relative(".", folder), [manager.install])
            return found
    workspace, manager = Workspace(project), _manager(project)
    found = _package(workspace, ".", manager)
    found.source, found.setup = manager.source, [manager.install]
    found.needs, found.claims = needed(".", workspace.needs), list(workspace.members)
    steps = (
        commands(workspace.manifest("."), "npm test") if any(gate.is_test for gate, _ in found.gates) else []
    )
    if workspace.members:
        _add_members(workspace, manager, found, steps)
    # With no lock file and no tests, a package.json below only says how a folder is imported.
    found.claims += [
        folder
        for folder in project.tree.folders_with("package.json")
        if not is_aside(folder)
        and not project.under(folder).first(*_LOCKS)
        and '"test"' not in project.text(f"{folder}/package.json")
    ]
    return found


@dataclass(frozen=True)
class _Manager:
    name: str
    program: str
    install: str
    source: str

    @property
    def more(self) -> str:
        """Goes before a script's arguments. Any but npm would hand the "--" to the script."""
        return " --" if self.name == "npm" else ""

    @property
    def test(self) -> str:
        """`bun test` is Bun's own runner, whatever the script says."""
        return f"{self.program} {'run test' if self.name == 'bun' else 'test'}"


def _manager(project: ProjectFiles) -> _Manager:
    name, _, version = project.json("package.json").at("packageManager").text.partition("@")
    if name not in _LOCKS.values():
        name = _LOCKS.get(project.first(*_LOCKS) or "") or _SIGNS.get(project.first(*_SIGNS) or "", "npm")
    lock = project.first(*(file for file, owner in _LOCKS.items() if owner == name))
    through_corepack = name in ("pnpm", "yarn") and not shutil.which(name) and shutil.which("corepack")
    program = f"corepack {name}" if through_corepack else name
    return _Manager(
        name, program, f"{program} {_install(project, name, version, lock)}", lock or "package.json"
    )


def _package(workspace: Workspace, folder: str, manager: _Manager) -> Found:
    project, program = workspace.project.under(folder), manager.program
    found, scripts = Found("package.json"), workspace.manifest(folder).at("scripts")
    for name, checks, fixes in _SCRIPTS:
        if check := next((script for script in checks if scripts.at(script).text), None):
            run = f"{program} run {check}"
            fix = next((f"{program} run {script}" for script in fixes if scripts.at(script).text), None)
            if fix is None and last_command(scripts.at(check).text).startswith("eslint"):
                fix = f"{run}{manager.more} --fix"
            found.gate(name, run, "package.json", fix=fix)
    test = test_command(project, scripts.at("test").text, manager.test, manager.more)
    if not scripts.at("test") and manager.name == "bun" and _has_bun_tests(workspace, folder):
        test = f"bun test{BUN_REPORT}"
    if test and project.folder != "." and _needs_browser(workspace, folder):
        found.remarks.append(f"{project.folder}: its tests drive a browser: add a gate if they can run here")
    elif test:
        found.gate("test", _builds(workspace, folder, program) + test, "package.json")
    return found


def has_format_gate(project: ProjectFiles) -> bool:
    scripts = project.json("package.json").at("scripts")
    return any(scripts.at(script) for name, checks, _ in _SCRIPTS if name == "format" for script in checks)


def _has_bun_tests(workspace: Workspace, folder: str) -> bool:
    """Bun needs no script. Tests in a workspace's members are theirs."""
    tests = workspace.project.tree.tests_in(folder, "node")
    own = (file for file in tests if nearest(file, [".", *workspace.members]) == folder)
    return any("bun:test" in workspace.project.text(file) for file in own)


def _needs_browser(workspace: Workspace, folder: str) -> bool:
    steps = commands(workspace.manifest(folder), "npm test")
    return all(re.search(r"\b(playwright test|cypress (run|open))", step) for step in steps)


def _builds(workspace: Workspace, folder: str, program: str) -> str:
    if folder != ".":
        return workspace.builds(folder, program, with_own="build" in _before_tests(workspace))
    steps = " ".join(commands(workspace.manifest("."), "npm test"))
    configs = [file for file in workspace.project.tree.files if re.fullmatch(r"(vite|jest)[^/]*", file)]
    settings = " ".join(map(workspace.project.text, configs))
    if re.search(r"build|\b(tsc|turbo|nx)\b", steps) or re.search(_READS_SOURCES, settings):
        return ""
    members = [each for each in workspace.members if not is_sample(each)]
    used = [each for member in [".", *members] for each in needed(member, workspace.needs) if each in members]
    wanted = [
        *filter(workspace.is_unbuilt, dict.fromkeys(used)),
        *filter(workspace.imports_own_build, members),
    ]
    if wanted and workspace.script(".", "build"):
        wanted = ["."]
    return workspace.build_steps([*dict.fromkeys(wanted)], ".", program)


def _before_tests(workspace: Workspace) -> set[str]:
    """The tasks that Turborepo runs first. Its file may have comments, so it is not parsed."""
    task = re.search(
        r'"test"\s*:\s*\{[^{}]*?"dependsOn"\s*:\s*\[([^\]]*)', workspace.project.text("turbo.json")
    )
    return set(re.findall(r'"([^"]+)"', task[1])) if task else set()


def _add_members(workspace: Workspace, manager: _Manager, found: Found, steps: list[str]) -> None:
    """`steps` are those of the root's test script."""
    project = workspace.project
    members = {
        folder: _package(workspace, folder, manager)
        for folder in workspace.members
        if not is_sample(folder) and not excludes(project, steps, folder)
    }
    tested = [each for each in members if _has_tests(workspace, each, members[each])]
    root_gates = {gate.name for gate, _ in found.gates}
    is_split = only_fans_out(steps) and _before_tests(workspace) <= {"build", "^build"}
    if is_split and len(tested) <= MOST_GATES and (tested or any(each.remarks for each in members.values())):
        found.gates = [(gate, source) for gate, source in found.gates if gate.name != "test"]
    else:
        tested = [each for each in tested if not reaches(project, steps, each)]
    if len(tested) > MOST_GATES:
        run = _builds(workspace, ".", manager.program) + in_each(tested, manager.test)
        found.gate("test-packages" if "test" in root_gates else "test", run, "package.json")
        tested = []
    checks: dict[tuple[str, str], list[str]] = {}
    for folder, member in members.items():
        for gate, _ in member.gates:
            if gate.name not in {"test", *root_gates}:
                checks.setdefault((gate.name, typed(gate.run)), []).append(folder)
    crowded = {name for (name, _), folders in checks.items() if len(folders) > _MOST_CHECKS}
    for (name, run), folders in checks.items():
        if name in crowded:
            found.gate(name, in_each(folders, run), "package.json")
    for folder, member in members.items():
        member.gates = [
            (gate, source)
            for gate, source in member.gates
            if (folder in tested if gate.name == "test" else gate.name not in root_gates | crowded)
        ]
        found.add(folder, member, paths(project, folder, workspace.uses, _SHARED) if member.gates else [])


def _has_tests(workspace: Workspace, folder: str, found: Found) -> bool:
    """A runner that finds no test file fails."""
    script = workspace.script(folder, "test").strip()
    is_idle = re.fullmatch(r"(vitest|jest|bun test)( run)?", script) and not workspace.project.tree.tests_in(
        folder, "node"
    )
    is_stub = re.fullmatch(r"(echo\b[^&;|]*|true)( *(&&|;) *exit \d)?|exit \d", script)
    return any(gate.name == "test" for gate, _ in found.gates) and not (is_idle or is_stub)


def _install(project: ProjectFiles, manager: str, version: str, lock: str | None) -> str:
    """Never one that writes a lock file, which would end up in a task's commit."""
    if manager == "npm":
        return f"{'ci' if lock else 'install --no-package-lock'} --no-audit --no-fund"
    modern_yarn = project.first(".yarnrc.yml") or (version and not version.startswith("1."))
    if manager == "yarn" and modern_yarn:
        return "install --immutable" if lock else "install"
    unlocked = "--no-save" if manager == "bun" else "--no-lockfile"
    return f"install {'--frozen-lockfile' if lock else unlocked}"
