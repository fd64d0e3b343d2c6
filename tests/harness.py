"""A real repository, the real command line, and a scripted agent."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import patch

import clis
import psutil
import pytest
from forks import Fork, run_forked
from in_process import run_command
from scripted_executor import ScriptedExecutor

AGENT = Path(__file__).with_name("agent.py")
CREWLINE = (sys.executable, "-P", "-m", "crewline")
GREEN_UNLESS_BROKEN = {"name": "check", "run": "test ! -e broken || { echo 'it is broken'; exit 1; }"}


def need(program):
    """Its path. Skips the test where it is missing, and fails it in CI."""
    if found := shutil.which(program):
        return found
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up(f"{program} is not installed. Run scripts/test.")


def until(condition, seconds=60):
    deadline = (asked := time.monotonic()) + seconds
    while not (found := condition()):
        now = time.monotonic()
        assert now < deadline, "it never happened"
        # A costly condition is asked less often, or it would take a core from the work that it waits for.
        time.sleep(min(0.02 + 2 * (now - asked), 0.5))
        asked = time.monotonic()
    return found


class Outcome:
    """What a command with --json printed. The document's fields are attributes."""

    def __init__(self, done):
        self.code, self.log = done.returncode, done.stderr
        assert done.stdout, done.stderr
        self.document = json.loads(done.stdout)
        vars(self).update(self.document)

    def __repr__(self):
        return f"exit {self.code}\n{self.log}"

    @property
    def states(self):
        return {task["id"]: task["state"] for task in self.tasks}

    def task(self, id_):
        return next(task for task in self.tasks if task["id"] == id_)

    @property
    def item(self):
        assert len(self.waiting) == 1, self
        return self.waiting[0]


class Shop:
    """Every crewline command that it runs is checked to leave the user's checkout as it was."""

    def __init__(self, folder, *, in_process=False, scripted=False, forked=False):
        """`scripted` gives the jobs of a run that is driven in this process to the scripted executor."""
        self.in_process, self.scripted, self.forked = in_process, scripted, forked
        self.folder, self.root, self.stage = folder, folder / "shop", folder / "stage"
        self.home = folder / "home"
        for each in (self.root, self.stage, self.home, folder / "tmp"):
            each.mkdir(parents=True)
        # The rest is left out, so that no key or setting of this machine reaches an agent.
        wanted = ("PATH", "LANG", "SSL_CERT_FILE", "SYSTEMROOT")
        self.env = {name: os.environ[name] for name in wanted if name in os.environ}
        self.env |= {"HOME": str(self.home), "TMPDIR": str(folder / "tmp"), "GIT_CONFIG_NOSYSTEM": "1"}
        self.env |= clis.THRIFT | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}  # our plug-ins are not a project's
        (self.home / ".gitconfig").write_text("[user]\nname = Ada\nemail = ada@example.com\n")
        self._script, self._started = {}, []
        self.script("developer")
        self.git("init", "-q", "-b", "trunk")
        self.settings()
        self.commit({"README.md": "A shop\n", ".gitignore": "*.ignored\n"})

    def git(self, *args, cwd=None):
        done = subprocess.run(
            ["git", *args], cwd=cwd or self.root, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_text(text)

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "-m", "By hand")

    def settings(self, **changes):
        """With no sandbox, since the agent keeps its log of calls outside the workspace."""
        agent = {"kind": "command", "run": [sys.executable, "-I", "-S", str(AGENT), str(self.stage)]}
        usual = {
            "backends": {"scripted": agent},
            "gates": [GREEN_UNLESS_BROKEN],
            "review": [],
            "sandbox": "none",
        }
        self.write({".ai/crewline.yaml": json.dumps(usual | changes, indent=1)})

    def tasks(self, **front_matter):
        """Commits a task file for each name. A list stands for its `depends_on`."""
        files = {}
        for id_, front in front_matter.items():
            keys = {"depends_on": front} if isinstance(front, list) else front
            lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items())
            files[f"tasks/{id_}.md"] = f"---\n{lines}---\n# Build {id_}\n"
        self.commit(files)

    def script(self, role, by_task=None, **more):
        """See agent.py. The task "*" stands for any, and "" for a step outside a task."""
        self._script[role] = (by_task or {}) | more
        (self.stage / "script.json").write_text(json.dumps(self._script))

    def calls(self, role=None, task=None, log="started"):
        """From the agent's own log, not from the journal."""
        file = self.stage / f"{log}.jsonl"
        calls = map(json.loads, file.read_text().splitlines() if file.exists() else [])
        return [call for call in calls if role in (None, call["role"]) and task in (None, call["task"])]

    def checkout(self):
        """All that is the user's."""
        git_dir = common = self.root / ".git"
        if not git_dir.is_dir():
            folders = self.git("rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir")
            git_dir, common = map(Path, folders.splitlines())
        paths = [path for path in self.root.iterdir() if path.name != ".git"]
        paths += [below for path in paths if not path.is_symlink() for below in path.rglob("*")]
        paths += [git_dir / "index", git_dir / "HEAD", common / "config", common / "logs" / "refs" / "stash"]
        paths += [*(common / "hooks").glob("*"), *(common / "info").glob("*"), self.home / ".gitconfig"]
        refs = self.git("for-each-ref", "--format=%(refname) %(objectname)").splitlines()
        ours = ("refs/crewline/", "refs/heads/crewline/")
        files = {str(path): (path.stat().st_mode, path.read_bytes()) for path in paths if path.is_file()}
        return files | {"refs": [ref for ref in refs if not ref.startswith(ours)]}

    def crewline(self, *args, cwd=None, may_write=()):
        before = self.checkout()
        done = self.unchecked(*args, cwd=cwd)
        after = self.checkout()
        for name in may_write:
            before.pop(str(self.root / name), None)
            after.pop(str(self.root / name), None)
        assert after == before
        assert (
            'Traceback (most recent call last):\n  File "' + str(Path(__file__).parents[1]) not in done.stderr
        )
        assert "crewline hit a bug" not in done.stderr, next(self.home.rglob("crash.log")).read_text()
        return done

    def unchecked(self, *args, cwd=None):
        """For a command whose job is to write to the checkout, such as `sync`."""
        cwd = cwd or self.root
        if self.forked:
            return run_forked(args, cwd, self.env)
        if not self.in_process:
            return subprocess.run(
                [*CREWLINE, *args], cwd=cwd, env=self.env, input="", capture_output=True, text=True
            )
        executor = patch("crewline.runs.sharing.LocalExecutor", ScriptedExecutor)
        with executor if self.scripted else contextlib.nullcontext():
            return run_command(args, cwd, self.env)

    def says(self, *args, code=0, **options):
        done = self.crewline(*args, **options)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    def run(self, *args, **options):
        return Outcome(self.crewline("run", *(args or ("tasks", "tasks")), "--json", **options))

    def resume(self, *args):
        return Outcome(self.crewline("resume", *args, "--json"))

    def status(self, *args):
        return Outcome(self.crewline("status", *args, "--json"))

    @contextlib.contextmanager
    def driving(self, *args):
        """A command in the background, always as a process. The block must end it, or wait for it."""
        self.scripted = False  # only the real executor can adopt the calls that it leaves
        before = self.checkout()
        log = self.folder / f"driver-{len(self._started)}.log"
        process = self.start(args or ("run", "tasks", "tasks"), self.env, log)
        self._started.append(process)
        yield process
        process.wait(120)
        assert self.checkout() == before

    def start(self, args, env, log):
        """A command as a process with a session of its own. The caller ends it."""
        if self.in_process or self.forked:
            return Fork(args, self.root, env, log)
        with log.open("w") as output:
            return subprocess.Popen(
                [*CREWLINE, *args],
                cwd=self.root,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def files(self, ref):
        return self.git("ls-tree", "-r", "--name-only", ref).splitlines()

    def read(self, ref, path):
        return self.git("show", f"{ref}:{path}")

    def landed(self, outcome):
        """The subjects of the run's commits, oldest first."""
        return self.git("log", "--reverse", "--format=%s", f"HEAD..{outcome.branch}").splitlines()

    def processes(self):
        """Those that were started for this repository's workspaces."""
        return [
            each
            for each in psutil.process_iter(["environ"])  # one that has ended has none
            if (each.info["environ"] or {}).get("CREWLINE_WORKSPACE", "").startswith(f"{self.folder}/")
        ]

    def close(self):
        for process in self._started:
            process.kill()
            process.wait()
        until(lambda: not self.processes(), 15)
