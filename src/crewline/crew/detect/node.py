"""npm, pnpm, Yarn and Bun. The gates for Yarn 2 or later have never been run with Yarn itself."""

import re

from crewline.crew.detect.findings import Findings, within
from crewline.crew.detect.folders import is_auxiliary, is_sample, joined, nearest, relative
from crewline.crew.detect.node_manager import (
    LOCK_FILES,
    MANAGER_FILES,
    PackageManager,
    package_manager,
)
from crewline.crew.detect.node_scripts import commands, excludes, only_fans_out, reaches
from crewline.crew.detect.node_tests import BUN_REPORT, last_command, test_command
from crewline.crew.detect.node_workspace import NodeWorkspace
from crewline.crew.detect.packages import MAX_PACKAGE_GATES, dependencies_of, in_each_folder, paths
from crewline.crew.detect.project import ProjectFiles
from crewline.model.text import typed

MANIFESTS = ("package.json", "pnpm-workspace.yaml")
_SHARED = (
    *("package.json", *LOCK_FILES, *MANAGER_FILES, "patches", "turbo.json", "tsconfig*.json"),
    *("*.js", "*.cjs", "*.mjs", "*.ts", "*.mts", ".*rc", ".*rc.*", "biome.json*", "*.config.json"),
)
"""Files at the top that can affect every package."""
_MAX_GATES_PER_CHECK = 5
"""Where more packages have the same lint, format or types script, one gate runs them all."""
_READS_SOURCES = r"alias|moduleNameMapper|[tT]sconfigPaths|conditions"
"""Settings that make a test runner import a package's sources, so that no build is needed."""
_SCRIPTS = (
    # gate, the scripts that check, the scripts that fix
    ("format", ("format:check", "check:format", "prettier:check"), ("format", "format:write", "format:fix")),
    ("lint", ("lint",), ("lint:fix", "lint-fix", "fix")),
    ("types", ("typecheck", "type-check", "check-types", "check:types"), ()),
)


def detect(project: ProjectFiles) -> Findings | None:
    if not project.first(*MANIFESTS):
        return None
    # A member of a workspace further up is installed from that workspace's top.
    for above, folder in project.above():
        if folder in (workspace := NodeWorkspace(above)).members and not project.first(*LOCK_FILES):
            manager = package_manager(above)
            found = _package(workspace, folder, manager)
            found.source = joined(relative(".", folder), manager.source)
            found.setup = within(relative(".", folder), [manager.install])
            return found
    workspace, manager = NodeWorkspace(project), package_manager(project)
    found = _package(workspace, ".", manager)
    found.source, found.setup = manager.source, [manager.install]
    found.needs, found.covered_folders = dependencies_of(".", workspace.needs), list(workspace.members)
    has_tests = any(gate.is_test for gate, _ in found.gates)
    steps = commands(workspace.manifest("."), "npm test") if has_tests else []
    if workspace.members:
        _add_members(workspace, manager, found, steps)
    # With no lock file and no tests, a package.json below only says how a folder is imported.
    found.covered_folders += [
        folder
        for folder in project.tree.folders_with("package.json")
        if not is_auxiliary(folder)
        and not project.under(folder).first(*LOCK_FILES)
        and '"test"' not in project.text(f"{folder}/package.json")
    ]
    return found


def _package(workspace: NodeWorkspace, folder: str, manager: PackageManager) -> Findings:
    """The gates for one package's scripts."""
    project, program = workspace.project.under(folder), manager.program
    found, scripts = Findings("package.json"), workspace.manifest(folder).at("scripts")
    for name, checks, fixes in _SCRIPTS:
        if check := next((script for script in checks if scripts.at(script).text), None):
            run = f"{program} run {check}"
            fix = next((f"{program} run {script}" for script in fixes if scripts.at(script).text), None)
            if fix is None and last_command(scripts.at(check).text).startswith("eslint"):
                fix = f"{run}{manager.separator} --fix"
            found.add_gate(name, run, "package.json", fix=fix)
    test = test_command(project, scripts.at("test").text, manager.test, manager.separator)
    if not scripts.at("test") and manager.name == "bun" and _has_bun_tests(workspace, folder):
        test = f"bun test{BUN_REPORT}"
    if test and project.folder != "." and _needs_browser(workspace, folder):
        found.remarks.append(
            f"{project.folder}: its tests drive a browser, so it gets no gate. Add one if they can run here."
        )
    elif test:
        found.add_gate("test", _builds_before_tests(workspace, folder, program) + test, "package.json")
    return found


def has_format_gate(project: ProjectFiles) -> bool:
    scripts = project.json("package.json").at("scripts")
    return any(scripts.at(script) for name, checks, _ in _SCRIPTS if name == "format" for script in checks)


def _has_bun_tests(workspace: NodeWorkspace, folder: str) -> bool:
    """Whether the package has tests for Bun's runner, which needs no script. Its members' do not count."""
    tests = workspace.project.tree.tests_in(folder, "node")
    own = (file for file in tests if nearest(file, [".", *workspace.members]) == folder)
    return any("bun:test" in workspace.project.text(file) for file in own)


def _needs_browser(workspace: NodeWorkspace, folder: str) -> bool:
    steps = commands(workspace.manifest(folder), "npm test")
    return all(re.search(r"\b(playwright test|cypress (run|open))", step) for step in steps)


def _builds_before_tests(workspace: NodeWorkspace, folder: str, program: str) -> str:
    """The builds that must run before a package's tests, as the start of a command. It may be empty."""
    if folder != ".":
        return workspace.builds(folder, program, with_own="build" in _turbo_tasks_before_tests(workspace))
    steps = " ".join(commands(workspace.manifest("."), "npm test"))
    configs = [file for file in workspace.project.tree.files if re.fullmatch(r"(vite|jest)[^/]*", file)]
    settings = " ".join(map(workspace.project.text, configs))
    if re.search(r"build|\b(tsc|turbo|nx)\b", steps) or re.search(_READS_SOURCES, settings):
        return ""
    members = [each for each in workspace.members if not is_sample(each)]
    used = [
        each
        for member in [".", *members]
        for each in dependencies_of(member, workspace.needs)
        if each in members
    ]
    wanted = [
        *filter(workspace.is_unbuilt, dict.fromkeys(used)),
        *filter(workspace.imports_own_build, members),
    ]
    if wanted and workspace.script(".", "build"):
        wanted = ["."]
    return workspace.build_steps([*dict.fromkeys(wanted)], ".", program)


def _turbo_tasks_before_tests(workspace: NodeWorkspace) -> set[str]:
    """The tasks that Turborepo runs before `test`. turbo.json may have comments, so it is not parsed."""
    task = re.search(
        r'"test"\s*:\s*\{[^{}]*?"dependsOn"\s*:\s*\[([^\]]*)', workspace.project.text("turbo.json")
    )
    return set(re.findall(r'"([^"]+)"', task[1])) if task else set()


def _add_members(
    workspace: NodeWorkspace, manager: PackageManager, found: Findings, steps: list[str]
) -> None:
    """Adds the gates of a workspace's packages. `steps` are the commands of the root's test script."""
    project = workspace.project
    members = {
        folder: _package(workspace, folder, manager)
        for folder in workspace.members
        if not is_sample(folder) and not excludes(project, steps, folder)
    }
    tested = [each for each in members if _has_tests(workspace, each, members[each])]
    root_gates = {gate.name for gate, _ in found.gates}
    only_starts_packages = only_fans_out(steps) and _turbo_tasks_before_tests(workspace) <= {
        "build",
        "^build",
    }
    # The root's test gate goes if it only starts the packages' tests, since each package gets its own.
    if (
        only_starts_packages
        and len(tested) <= MAX_PACKAGE_GATES
        and (tested or any(each.remarks for each in members.values()))
    ):
        found.gates = [(gate, source) for gate, source in found.gates if gate.name != "test"]
    else:
        tested = [each for each in tested if not reaches(project, steps, each)]
    if len(tested) > MAX_PACKAGE_GATES:
        run = _builds_before_tests(workspace, ".", manager.program) + in_each_folder(tested, manager.test)
        found.add_gate("test-packages" if "test" in root_gates else "test", run, "package.json")
        tested = []
    root_gates |= _merge_common_checks(found, members, root_gates)
    for folder, member in members.items():
        member.gates = [
            (gate, source)
            for gate, source in member.gates
            if (folder in tested if gate.name == "test" else gate.name not in root_gates)
        ]
        found.add_member(
            folder, member, paths(project, folder, workspace.uses, _SHARED) if member.gates else []
        )


def _merge_common_checks(found: Findings, members: dict[str, Findings], root_gates: set[str]) -> set[str]:
    """Gives the root one gate for each check that many packages have. Returns the names of those checks."""
    folders_by_check: dict[tuple[str, str], list[str]] = {}
    for folder, member in members.items():
        for gate, _ in member.gates:
            if gate.name not in {"test", *root_gates}:
                folders_by_check.setdefault((gate.name, typed(gate.run)), []).append(folder)
    common = {name for (name, _), folders in folders_by_check.items() if len(folders) > _MAX_GATES_PER_CHECK}
    for (name, run), folders in folders_by_check.items():
        if name in common:
            found.add_gate(name, in_each_folder(folders, run), "package.json")
    return common


def _has_tests(workspace: NodeWorkspace, folder: str, found: Findings) -> bool:
    """Whether the test script has anything to run. A runner that finds no test file would fail."""
    script = workspace.script(folder, "test").strip()
    has_files = workspace.project.tree.tests_in(folder, "node")
    finds_no_tests = re.fullmatch(r"(vitest|jest|bun test)( run)?", script) and not has_files
    is_stub = re.fullmatch(r"(echo\b[^&;|]*|true)( *(&&|;) *exit \d)?|exit \d", script)
    return any(gate.name == "test" for gate, _ in found.gates) and not (finds_no_tests or is_stub)
