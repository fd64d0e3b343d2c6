"""Runs `init` and one scripted task on real repositories, and compares the gates with their CI.

See first_contact.md. The repositories' own commands run with no sandbox when their tests are counted.
Exits 1 if the gates differ from the CI in more than 2 of 15.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path

from ruamel.yaml import YAML

CREWLINE = str(Path(sys.executable).with_name("crewline"))
LEAST_RIGHT = 13 / 15
DONE = """echo '{"status": "done", "summary": "Added it."}' > "$CREWLINE_RESULT" """
# Counted here, and not by crewline, so that a fault in its readers can't hide.
SUMMARIES = (
    r"^=* ?((?:\d+ (?:x?passed|x?failed|skipped|warnings?|subtests passed),? ?)+) in \d",  # pytest
    r"^Ran (\d+) tests? in ",  # unittest
    r"^\s*Tests:? +\d+ \w+.*(?:\((\d+)\)|, (\d+) total)$",  # Vitest, Jest
    r"^\s*(\d+) (?:passing|pending|failing)\b",  # Mocha
    r"^\s*(\d+) tests? (?:passed|failed|skipped)$",  # AVA
    r"^test result: \w+\. (\d+) passed; (\d+) failed",  # Cargo
)


@dataclass(frozen=True)
class Case:
    name: str
    repository: str
    ci: str
    """Installs and tests as the project's CI does."""
    change: str
    """What the scripted developer runs."""


def count_tests(printed: str) -> int:
    """Without those that pytest skipped, as it does when a build step is missing."""
    plain = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", printed)
    plain = re.sub(r"(?m)^(?:\S+ test|\S+:test): ", "", plain)  # pnpm and Turborepo name the package
    total = len(re.findall(r"(?m)^--- (?:PASS|FAIL|SKIP): ", plain))  # Go, without subtests
    for pattern in SUMMARIES:
        for match in re.finditer(pattern, plain, re.MULTILINE):
            numbers = re.sub(
                r"\d+ (?:skipped|warnings?|subtests)", "", " ".join(filter(None, match.groups()))
            )
            total += sum(map(int, re.findall(r"\d+", numbers)))
    return total


def shell(command: str, folder: Path, log: Path, **variables: str) -> tuple[int, str]:
    done = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    with log.open("a", encoding="utf-8") as file:
        file.write(f"$ {command}\n{done.stdout}\n[exit {done.returncode}]\n")
    return done.returncode, done.stdout


def clone(case: Case, folder: Path) -> Path:
    subprocess.run(["git", "clone", "--quiet", "--", case.repository, folder], check=True)
    for key, value in {"user.name": "Bench", "user.email": "bench@example.com"}.items():
        subprocess.run(["git", "config", key, value], cwd=folder, check=True)
    return folder


def tests_of_ci(case: Case, scratch: Path, logs: Path) -> int:
    """Read from the log of an earlier run, if there is one."""
    log = logs / f"{case.name}.ci.log"
    if not log.exists():
        shell(case.ci, clone(case, scratch / "ci"), log, CI="true")
    return count_tests(log.read_text(encoding="utf-8"))


def tests_of_gates(case: Case, settings: dict, scratch: Path, log: Path) -> int:
    root, total = clone(case, scratch / "gates"), 0
    for number, step in enumerate([{"run": settings.get("setup") or ":"}, *(settings.get("gates") or [])]):
        folder = root / step.get("dir", ".")
        programs = [
            str(each / name) for each in (folder, root) for name in (".venv/bin", "node_modules/.bin")
        ]
        _, printed = shell(
            step["run"] if isinstance(step["run"], str) else shlex.join(step["run"]),
            folder,
            log,
            PATH=os.pathsep.join([*programs, os.environ["PATH"]]),
            CREWLINE_JUNIT=str(scratch / f"junit{number}"),
            CREWLINE_COVERAGE=str(scratch / f"coverage{number}"),
            GOFLAGS="-v -count=1",
        )
        total += count_tests(printed)
    return total


def run_task(case: Case, settings: dict, root: Path, log: Path) -> str:
    """Only the agent is changed in the settings."""
    agent = {"kind": "command", "run": f"set -e\n{case.change}\n{DONE}"}
    scripted = settings | {"backend": "scripted", "backends": {"scripted": agent}, "review": []}
    (root / ".ai/crewline.yaml").write_text(json.dumps(scripted))
    result = log.with_suffix(".json")
    command = [CREWLINE, "run", "fix", "Add a function that doubles a number", "--yes", "--json"]
    shell(f"{shlex.join(command)} > {shlex.quote(str(result))}", root, log)
    if not result.read_text():
        return "not started"
    run = json.loads(result.read_text())
    return ", ".join([run["state"], *(task["evidence"] or "none" for task in run["tasks"])])


def measure(case: Case, scratch: Path, logs: Path) -> bool:
    expected, log = tests_of_ci(case, scratch, logs), logs / f"{case.name}.log"
    log.unlink(missing_ok=True)
    root, start = clone(case, scratch / "project"), time.perf_counter()
    code, _ = shell(shlex.join([CREWLINE, "init"]), root, log)
    seconds, written = time.perf_counter() - start, root / ".ai/crewline.yaml"
    found, task = 0, "no settings"
    if written.exists():
        shell("cat .ai/crewline.yaml", root, log)
        settings = YAML(typ="safe").load(written)
        task = run_task(case, settings, root, log)
        found = tests_of_gates(case, settings, scratch, log)
    print(f"| {case.name} | {expected} | {found} | {code} | {seconds:.0f} s | {task} |", flush=True)
    return found == expected > 0 and task.startswith("done")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="a TOML file with a table for each repository")
    parser.add_argument("logs", type=Path, help="a folder for all that the commands print")
    parser.add_argument("--only", action="append", help="one table's name; repeatable")
    options = parser.parse_args()
    options.logs.mkdir(parents=True, exist_ok=True)
    tables = tomllib.loads(options.cases.read_text(encoding="utf-8"))
    cases = [Case(name, **tables[name]) for name in options.only or tables]
    print("| repository | tests in CI | tests in the gates | `init` exits | `init` takes | the task |")
    right = 0
    for case in cases:
        with tempfile.TemporaryDirectory(prefix="crewline-contact-") as scratch:
            right += measure(case, Path(scratch), options.logs.resolve())
    print(f"\nThe same tests, and the task landed: {right} of {len(cases)}")
    sys.exit(right < LEAST_RIGHT * len(cases))


if __name__ == "__main__":
    main()
