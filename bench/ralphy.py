"""ralphy's parallel mode, with no network and a stand-in for its agent."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from project import Place, independent

VERSION = "4.7.2"
TOOLS = Path(__file__).resolve().parents[1] / ".tools/ralphy"
PACKAGE = TOOLS / "node_modules/ralphy-cli/package.json"
OFFLINE = (("bwrap", "--unshare-net", "--dev-bind", "/", "/"), ("unshare", "--map-root-user", "--net"))
TRIES = 5
spoiled: list[Path] = []
"""The folder of each run that had to be repeated."""
# The prompt is the last argument. ralphy merges only what its agent has committed.
STAND_IN = """\
#!/bin/sh
for prompt; do :; done
task=${prompt#*TASK: }
task=${task%%[!t0-9]*}
FIRST
echo done > "$task.txt"
git add "$task.txt" && git commit -qm "$task" || exit 1
echo '{"type": "result", "result": "done"}'
"""


def install() -> None:
    if PACKAGE.exists() and json.loads(PACKAGE.read_text())["version"] == VERSION:
        return
    if not shutil.which("npm"):
        sys.exit("ralphy is installed with npm, which is missing. Install it, or give --no-ralphy.")
    TOOLS.mkdir(parents=True, exist_ok=True)
    flags = ["--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    command = ["npm", "install", "--prefix", TOOLS, *flags, f"ralphy-cli@{VERSION}"]
    subprocess.run(command, stdout=sys.stderr, check=True)


def offline() -> tuple[str, ...]:
    for prefix in OFFLINE:
        if shutil.which(prefix[0]) and not subprocess.run([*prefix, "true"], capture_output=True).returncode:
            return prefix
    sys.exit("ralphy is only run with no network, which takes a working bwrap or unshare. Give --no-ralphy.")


class Ralphy(Place):
    """The same tasks and the same agent's work as a `Project`. ralphy runs no gate."""

    def __init__(self, parent: Path, tasks: int, first: str = ":") -> None:
        super().__init__(parent)
        install()
        self.command = (*offline(), str(TOOLS / "node_modules/.bin/ralphy"))
        self.tasks = list(independent(tasks))
        stand_in = self.home / "bin/claude"
        stand_in.parent.mkdir()
        stand_in.write_text(STAND_IN.replace("FIRST", first))
        stand_in.chmod(0o755)
        self.env["PATH"] = f"{stand_in.parent}{os.pathsep}{self.env['PATH']}"
        rows = [{"title": id_, "completed": False, "parallel_group": 1} for id_ in self.tasks]
        self.commit({"tasks.yaml": json.dumps({"tasks": rows}, indent=1)})

    def run(self, parallel: int) -> float:
        """It exits 0 whatever landed, so the files on the branch are counted."""
        flags = ("--yaml", "tasks.yaml", "--parallel", "--max-parallel", str(parallel))
        seconds = self.seconds(*self.command, *flags)
        said, files = self.printed, self.git("ls-tree", "--name-only", "main").splitlines()
        if (landed := sum(f"{id_}.txt" in files for id_ in self.tasks)) != len(self.tasks):
            sys.exit(f"{said[-4000:]}\nralphy landed {landed} of {len(self.tasks)} tasks.")
        return seconds


def whole_run(parent: Path, tasks: int, parallel: int, first: str = ":") -> float:
    """The time of a run that landed every task. One that did not is repeated in a new repository.

    ralphy adds its worktrees side by side, and git fails when it reads one that is half made. ralphy then
    commits that task in the main checkout, where its own edit of tasks.yaml is in the way.
    """
    for _ in range(TRIES - 1):
        ralphy = Ralphy(parent, tasks, first)
        try:
            return ralphy.run(parallel)
        except SystemExit as failure:
            print(f"{failure}\nThis run of ralphy is repeated.", file=sys.stderr)
            spoiled.append(ralphy.home)
    return Ralphy(parent, tasks, first).run(parallel)
