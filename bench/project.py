"""Throwaway repositories for the timed benchmarks. The agent is a line of shell."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

CREWLINE = str(Path(sys.executable).with_name("crewline"))
RUN = (CREWLINE, "run", "tasks", "tasks", "--json")
AGENT = """echo done > "$CREWLINE_TASK.txt"; echo '{"status": "done"}' > "$CREWLINE_RESULT" """

Graph = dict[str, list[str]]
"""Each task's id, and those that it depends on."""
Watcher = Callable[[subprocess.Popen], object]


def independent(tasks: int) -> Graph:
    return {f"t{number:04}": [] for number in range(tasks)}


class Place:
    """A folder to work in, with a HOME of its own and none of this machine's settings."""

    def __init__(self, parent: Path) -> None:
        self.home = Path(tempfile.mkdtemp(dir=parent))
        self.root = self.home / "project"
        self.root.mkdir()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "GIT_CONFIG_NOSYSTEM": "1"}
        (self.home / ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.com\n")

    def commit(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)
        self.git("init", "-b", "main")
        self.git("add", "-A")
        # Packing would go on in the background, while something is timed.
        self.git("-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "-qm", "Start")

    def git(self, *args: str) -> str:
        self.seconds("git", *args)
        return self.printed.strip()

    def seconds(self, *command: str, code: int = 0, watch: Watcher = subprocess.Popen.wait) -> float:
        """Leaves its output in `printed`. `watch` returns when the command has ended."""
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+", errors="replace") as log:
            start = time.perf_counter()
            process = subprocess.Popen(
                command, cwd=self.root, env=self.env, stdin=subprocess.DEVNULL, stdout=out, stderr=log
            )
            try:
                watch(process)
                seconds = time.perf_counter() - start
            finally:
                process.kill()
                out.seek(0)
                log.seek(0)
                self.printed = out.read()
                if process.wait() != code:
                    print(self.printed[:2000], log.read()[-4000:], sep="\n", file=sys.stderr)
        if process.returncode != code:
            sys.exit(f"{' '.join(command)} exited with {process.returncode}, not {code}.")
        return seconds


class Project(Place):
    """Committed tasks, one test gate and no reviewers. The agent does `first`, then writes one file."""

    def __init__(
        self, parent: Path, tasks: int | Graph, first: str = ":", gate: str = "true", **settings: object
    ) -> None:
        super().__init__(parent)
        self.tasks = independent(tasks) if isinstance(tasks, int) else tasks
        settings |= {
            "backends": {"sh": {"kind": "command", "run": f"{first}; {AGENT}"}},
            "gates": [{"name": "test", "run": gate}],
            "review": [],
        }
        files = {".ai/crewline.yaml": json.dumps(settings)}
        for id_, needs in self.tasks.items():
            front = f"---\ndepends_on: {json.dumps(needs)}\n---\n" if needs else ""
            files[f"tasks/{id_}.md"] = f"{front}# Task {id_}\n"
        self.commit(files)

    def run(self, watch: Watcher = subprocess.Popen.wait) -> float:
        """The whole command's time."""
        seconds = self.seconds(*RUN, watch=watch)
        self.check(list(self.tasks))
        return seconds

    def check(self, expected: list[str]) -> None:
        """Of the run that was just printed. One that lands too little is an error, not a fast run."""
        self.outcome = json.loads(self.printed)
        branch = self.outcome["branch"]
        trailer = "--format=%(trailers:key=Crewline-Task,valueonly,separator=%x2C)"
        commits = Counter(self.git("log", trailer, f"HEAD..{branch}").splitlines())
        files = set(self.git("ls-tree", "--name-only", branch).splitlines())
        if wrong := [id_ for id_ in expected if commits[id_] != 1 or f"{id_}.txt" not in files]:
            sys.exit(
                f"{len(wrong)} of {len(expected)} tasks lack their file or their one commit: {wrong[:10]}"
            )
        if (total := int(self.git("rev-list", "--count", f"HEAD..{branch}"))) != len(expected):
            sys.exit(f"{branch} has {total} commits for {len(expected)} tasks.")
