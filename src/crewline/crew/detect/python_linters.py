"""Python's lint, format and type gates."""

import re

from crewline.crew.detect.findings import Findings
from crewline.crew.detect.project import ProjectFiles
from crewline.model.text import typed


def config_file(project: ProjectFiles, tool: str, ini_files: tuple[str, ...] = ()) -> str | None:
    """The file that contains this tool's settings."""
    if project.toml("pyproject.toml").at("tool", tool):
        return "pyproject.toml"
    section = rf"(?m)^\[(?:tool:)?{tool}\]"
    return next((name for name in ini_files if re.search(section, project.text(name))), None)


def formatter(project: ProjectFiles) -> str | None:
    """The program that the project's `format` gate runs."""
    found = Findings(".")
    add_linters(project, found, "")
    return next((typed(gate.run).split()[0] for gate, _ in found.gates if gate.name == "format"), None)


def add_linters(project: ProjectFiles, found: Findings, programs: str) -> list[str]:
    """Adds the lint, format and type gates that the project configures. Returns the tools that they need."""
    tools = []
    own_file = project.first("ruff.toml", ".ruff.toml")
    ruff = project.toml(own_file) if own_file else project.toml("pyproject.toml").at("tool", "ruff")
    if config := own_file or config_file(project, "ruff"):
        # With `fix = true` in the project's settings, a plain check would fix the gate's copy and pass.
        check = f"{programs}ruff check --no-fix ." if ruff.at("fix") else f"{programs}ruff check ."
        found.add_gate("lint", check, config, fix=f"{programs}ruff check --fix .")
        tools.append("ruff")
    elif config := config_file(project, "flake8", (".flake8", "setup.cfg", "tox.ini")):
        # Given only a folder, flake8 would walk into .venv.
        found.add_gate("lint", f"git ls-files -z '*.py' | xargs -0 {programs}flake8", config)
        tools.append("flake8")
    if ruff.at("format"):
        found.add_gate(
            "format",
            f"{programs}ruff format --check .",
            own_file or "pyproject.toml",
            fix=f"{programs}ruff format .",
        )
    elif config := config_file(project, "black"):
        found.add_gate("format", f"{programs}black --check .", config, fix=f"{programs}black .")
        tools.append("black")
    if config := config_file(project, "mypy", ("mypy.ini", ".mypy.ini", "setup.cfg")):
        if config == "pyproject.toml":
            keys = project.toml(config).at("tool", "mypy").names
        else:
            keys = re.findall(
                r"(?m)^(\w+) *=", project.text(config).partition("[mypy]")[2].partition("\n[")[0]
            )
        target = " src" if (project.root / "src").is_dir() else " ."
        has_target = {"files", "packages", "modules"} & set(keys)
        found.add_gate("types", f"{programs}mypy{'' if has_target else target}", config)
        tools.append("mypy")
    return tools
