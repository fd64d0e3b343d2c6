"""Decides, command by command, what CI adds to the detected settings."""

import posixpath
import re
import shlex
import shutil
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from crewline.crew.detect import Detected
from crewline.crew.detect.ci.hazards import hazard
from crewline.crew.detect.ci.installs import is_install, more_setup, unknown_option, within
from crewline.crew.detect.ci.overlap import beyond, includes, narrows, only_widens, searched
from crewline.crew.detect.ci.scripts import script_of, with_shell
from crewline.crew.detect.ci.shell import Call, calls, is_inside
from crewline.crew.detect.ci.steps import Step
from crewline.crew.detect.ci.tools import (
    BUILD,
    BY_ARGUMENTS,
    TEST,
    WITH_FLAGS,
    Use,
    kind_of_script,
    runners_in,
    use_of,
)
from crewline.crew.detect.project import ProjectFiles
from crewline.crew.detect.test_folders import untested_folders
from crewline.model.base import Command
from crewline.model.secrets import is_secret_name
from crewline.model.settings import Gate
from crewline.model.text import headline, typed

_DEEPEST = 8
_OF_THE_SERVER = re.compile(
    r"PATH|HOME|CI|ENV|BASH_ENV|TOXENV|NODE_OPTIONS|GO(PATH|BIN|FLAGS|PROXY|TOOLCHAIN)|RUST_BACKTRACE"
    r"|(LD|DYLD|PIP|UV|NPM|YARN|CARGO|RUSTUP|GIT|GITHUB|TOX|COVERAGE|POETRY)_.*|.*(COLORS?|VERSION|CACHE.*)",
    re.IGNORECASE,
)
_REWRITES = re.compile(
    r" --(fix|write|update-?[sS]napshots?|snapshot-update|test-update-snapshots)( |$)"
    r"|\b(jest|vitest|ava|playwright)\b.* (-u|--update)( |$)"
)
_GOFMT = 'test -z "$(gofmt -l .)"'
_FIXES = {"cargo fmt": "cargo fmt --all", "ruff format": "ruff format .", "gofmt": "gofmt -w ."}


@dataclass(frozen=True)
class Taken:
    """A part of `setup`, or a gate. One with a detected gate's name takes its place."""

    place: str
    what: str | Gate


@dataclass
class _Job:
    installs: list[tuple[Step, Call]] = field(default_factory=list)
    builds: list[tuple[Step, Call]] = field(default_factory=list)
    used_builds: int = 0
    is_followed: bool = False


class Plan:
    def __init__(self, root: Path, detected: Detected) -> None:
        self._root, self._setup = root, detected.setup or ""
        self._detected = {gate.name: gate for gate in detected.gates}
        self._known: dict[Use, str] = {}
        """The gate that makes each use of a tool."""
        for gate in detected.gates:
            for call in calls(typed(gate.run), gate.dir or ".", {}):
                self._known |= dict.fromkeys(self._uses(call, gate.is_test) if call.typed else (), gate.name)
        self._chosen: dict[str, list[tuple[str, tuple[str, ...]]]] = {}
        """For a detected gate, the places at which CI runs its tests, each with the paths that it names."""
        self._job = _Job()
        self.gates: dict[str, Taken] = {}
        self.setup: list[Taken] = []
        self.covered: dict[tuple[str, int], set[str]] = defaultdict(set)
        self.elsewhere: set[str] = set()
        """The places of steps that run above a package, or in its siblings."""
        self.left_out: dict[tuple[str, int, str], str] = {}
        """By file, line and reason."""

    def follow(self, job: list[tuple[Step, Call]]) -> None:
        self._job = _Job()
        for step, call in job:
            self._consider(replace(step, script=str(call)), call)
        for step, call in self._job.builds[self._job.used_builds :]:
            uses = self._uses(call, False) | {Use(BUILD, str(call), call.dir)}
            if not uses <= self._known.keys():
                self._add(step, call, BUILD, uses, "")
        for step, call in self._job.installs:
            if not self._job.is_followed:
                self.leave(step, call, "no check of its job is taken")
            elif step.varies:
                self.leave(step, call, "it differs between the jobs of a matrix")
            elif more := more_setup(self._root, call, self._setup):
                self._setup += f" && {more}"
                self.setup.append(Taken(_place(step), more))

    def leave(self, step: Step, what: object, reason: str) -> None:
        outer = headline(step.script, 40)
        shown = headline(str(what), 60) + ("" if str(what) in step.script else f", in {outer}")
        self.left_out.setdefault((step.file, step.line, reason), shown)

    def _consider(self, step: Step, given: Call, depth: int = 0) -> None:
        call = given.bare()
        if call.dir.startswith("..") and not (self._root / ".git").exists():
            return self.elsewhere.add(_place(step))
        if not is_inside(self._root, call.dir) or not (self._root / call.dir).is_dir():
            return self.leave(step, given, "its folder is not in this project")
        if is_install(call) and call.is_plain and not re.search(r" (-g|--global)\b", str(call)):
            if option := unknown_option(call):
                return self.leave(step, given, f"its option {option} is not known")
            if reason := hazard(self._root, call, only_shipping=True):
                return self.leave(step, given, reason)
            return self._job.installs.append((step, call))
        call = with_shell(self._root, call)
        script = script_of(self._root, call)
        if script and script.is_runner and depth < _DEEPEST:
            return self._each(step, script.calls, depth)
        if reason := hazard(self._root, given):
            return self.leave(step, given, reason)
        if re.search(r"\bgofmt( -s)? -[ld]\b", str(call)):
            call, use = replace(call, typed=(_GOFMT,), is_plain=True), Use("format", "gofmt", call.dir)
            return None if use in self._known else self._add(step, call, "format", {use}, "gofmt")
        if not call.is_plain:
            is_unknown = re.search(r"\$\{?\w", str(call))
            return self.leave(
                step,
                given,
                "it needs a value that only CI has" if is_unknown else "it is more than a plain command",
            )
        if not script:
            return self._tool(step, call)
        kind = kind_of_script(script.name)
        if kind == BUILD:
            return self._job.builds.append((step, call))
        uses = self._uses(call, kind == TEST)
        owners = [self._owner(use) for use in uses if use.kind != BUILD]
        tests = [use for use in uses if use.kind == TEST]
        if step.services and tests:
            return self.leave(step, given, f"it needs the service {', '.join(step.services)}")
        rewrites = any(_REWRITES.search(str(each)) for each in script.calls)
        is_mixed = rewrites or any(owners) or any(use.tool in WITH_FLAGS for use in tests)
        if owners and all(owners):
            for use in uses:
                self._cover(step, call, use)
        elif (is_mixed or not kind) and depth < _DEEPEST:
            self._each(step, script.calls, depth, kind)
        elif kind:
            self._add(step, call, kind, uses, script.name)
        return None

    def _each(self, step: Step, inner: list[Call], depth: int, kind: str | None = None) -> None:
        """A script that the gates run in part is taken apart, so that nothing runs twice."""
        for call in inner:
            use = Use(TEST, str(call.bare()), call.dir)
            if kind == TEST and _starts_file(call) and not use_of(self._root, call.bare()) and call.is_plain:
                if use not in self._known:
                    self._add(step, call, TEST, {use}, "")
            else:
                self._consider(step, call, depth + 1)

    def _tool(self, step: Step, call: Call) -> None:
        use = use_of(self._root, call)
        if use is None:
            self.leave(step, call, "it is not known as a check")
        elif _REWRITES.search(str(call)):
            self.leave(step, call, "it rewrites files")
        elif re.match(r"cargo .* (--target[ =]|-Z)", str(call)):
            self.leave(step, call, "it needs another toolchain")
        elif use.kind == BUILD:
            self._job.builds += [(step, call)] if use.tool == "tsc" else []  # the others' tests build too
        elif use.kind == TEST and step.services:
            self.leave(step, call, f"it needs the service {', '.join(step.services)}")
        elif self._owner(use):
            self._cover(step, call, use)
        elif use.tool in WITH_FLAGS and (base := self._base(use)):
            self._vary(step, call, use, base)
        else:
            self._add(step, call, use.kind, {use}, use.tool.split()[-1])

    def _uses(self, given: Call, is_test: bool, depth: int = 0) -> set[Use]:
        call = given.bare()
        if depth < _DEEPEST and (script := script_of(self._root, call)):
            kind = kind_of_script(script.name)
            is_test = kind == TEST or (is_test and kind is None)
            inner = {use for each in script.calls for use in self._uses(each, is_test, depth + 1)}
            return inner or {Use(kind or "", script.name, call.dir)}
        if use := use_of(self._root, call):
            return {use}
        if not call.is_plain:
            return runners_in(call)
        return {Use(TEST, str(call), call.dir)} if is_test and _starts_file(call) else set()

    def _owner(self, use: Use) -> str | None:
        """The gate that already checks this."""
        return self._known.get(use) or next(
            (name for known, name in self._known.items() if includes(self._root, known, use)), None
        )

    def _base(self, use: Use) -> tuple[Use, Gate] | None:
        """A detected gate that starts this runner itself, so that arguments can be added to it."""
        for known, name in self._known.items():
            gate = self._detected.get(name)
            if gate and (known.tool, known.dir) == (use.tool, use.dir) and use.tool in typed(gate.run):
                return known, gate
        return None

    def _vary(self, step: Step, call: Call, use: Use, base: tuple[Use, Gate]) -> None:
        """CI starts a detected gate's runner, and chooses other tests."""
        known, gate = base
        is_varied = any(name == gate.name and each != known for each, name in self._known.items())
        if narrows(use) and (is_varied or gate.name in self._chosen):
            self._run_whole(gate.name)
            self.covered[step.file, step.line].add(gate.name)
            return
        paths = beyond(self._root, known, use)
        if is_varied or not (narrows(use) or only_widens(use)):
            name = self._name(TEST, " ".join([*use.flags, *paths]))
            gate = gate.model_copy(update={"name": name, "tests": True})
        elif paths:
            paths = [*searched(self._root, known), *paths]
        elif gate.name not in self._chosen:
            paths = list(use.paths)
        more = " ".join([*use.flags, *(shlex.quote(path) for path in paths if path not in known.paths)])
        run = typed(gate.run)
        run = run.replace("go test", f"go test {more}", 1) if use.tool == "go test" else f"{run} {more}"
        self._known[use] = gate.name
        self._take(step, call, gate, run)

    def _run_whole(self, name: str) -> None:
        """CI runs the suite in parts, or also whole, so the gate must not be narrowed to one part."""
        if parts := [use for use, gate in self._known.items() if gate == name and narrows(use)]:
            self.gates.pop(name, None)
            self._known = {use: gate for use, gate in self._known.items() if use not in parts}
        self._chosen.setdefault(name, []).append(("", ()))

    def _cover(self, step: Step, call: Call, use: Use) -> None:
        if not (name := self._owner(use)):
            return
        self._job.is_followed = True
        if use.kind == TEST:
            self._job.used_builds = len(self._job.builds)
        if not (gate := self._detected.get(name)):
            return
        self.covered[step.file, step.line].add(name)
        if use.kind != TEST or use.flags:
            return
        if any(each == name and narrows(known) for known, each in self._known.items()):
            self._run_whole(name)
        self._chosen.setdefault(name, []).append((_place(step), use.paths))
        is_first = len(self._chosen[name]) == 1  # a later job's variables are for a special case
        if name not in self.gates and (self._job.builds or (is_first and _variables(call.env))):
            self._take(step, call, gate, typed(gate.run))

    def finish(self) -> None:
        """Where CI always names pytest's folders, and so passes over others, the gate names them too."""
        for name, chosen in self._chosen.items():
            uses = [use for use, gate in self._known.items() if gate == name]
            if len(uses) != 1 or uses[0].paths or not all(paths for _, paths in chosen):
                continue
            gate = self.gates[name].what if name in self.gates else self._detected[name]
            if isinstance(gate, Gate) and "pytest" in typed(gate.run):
                named = shlex.join(sorted({path for _, paths in chosen for path in paths}))
                narrower = gate.model_copy(update={"run": f"{typed(gate.run)} {named}"})
                if "*" not in named and untested_folders(self._root, [narrower]) != untested_folders(
                    self._root, [gate]
                ):
                    self.gates[name] = Taken(chosen[0][0], narrower)

    def _outdone(self, uses: set[Use]) -> str | None:
        """A detected test gate that runs only a part of these, and that CI does not run itself."""
        for name in self._detected:
            own = [use for use, gate in self._known.items() if gate == name]
            is_free = name not in self._chosen and name not in self.gates
            wider = [
                use for use in uses if use.kind == TEST and all(each.paths or not use.paths for each in own)
            ]
            if own and is_free and all(any(includes(self._root, use, each) for use in wider) for each in own):
                return name
        return None

    def _guessed(self, uses: set[Use]) -> str | None:
        """A detected gate that runs only this check, with other arguments than CI's."""
        checks = {(use.tool, use.dir) for use in uses if use.tool in BY_ARGUMENTS}
        for name in self._detected:
            own = {(use.tool, use.dir) for use, gate in self._known.items() if gate == name}
            is_free = name not in self.gates and not any(name in each for each in self.covered.values())
            if own and own == checks and is_free:
                return name
        return None

    def _add(self, step: Step, call: Call, kind: str, uses: set[Use], label: str) -> None:
        run, program = str(call), call.words[0].split()[0]
        if not self._has(program, call.dir):
            if program not in ("pnpm", "yarn") or not shutil.which("corepack"):
                return self.leave(step, call, f"{program} is not installed")
            run = f"corepack {run}"
        fix: Command | None = next((_FIXES[use.tool] for use in uses if use.tool in _FIXES), None)
        name = self._outdone(uses) or self._guessed(uses) or self._name(kind, label)
        if name in self._detected:
            fix = fix or self._detected[name].fix
            self._known = {use: gate for use, gate in self._known.items() if gate != name}
        paths = next((each.paths for each in self._detected.values() if each.dir == call.dir), [])
        gate = Gate(name=name, run=run, fix=fix, dir=call.dir, paths=paths)
        self._known |= {use: name for use in uses if use not in self._known}
        is_clear = gate.is_test == (kind == TEST)
        return self._take(
            step, call, gate if is_clear else gate.model_copy(update={"tests": kind == TEST}), run
        )

    def _take(self, step: Step, call: Call, gate: Gate, run: str) -> None:
        # A build belongs in the gate: `setup` does not run again when only the code changes.
        needed = self._job.builds if gate.is_test or gate.name.startswith("types") else []
        self._job.used_builds = max(self._job.used_builds, len(needed))
        builds = [within(posixpath.relpath(each.dir, gate.dir or "."), str(each)) for _, each in needed]
        builds = [each for each in dict.fromkeys(builds) if each not in run]
        if "corepack " in self._setup:
            builds = [re.sub(r"\b(pnpm|yarn) ", r"corepack \1 ", each, count=1) for each in builds]
        run = " && ".join([*builds, " ".join([*_variables(call.env), run])])
        self._job.is_followed = True
        self.gates[gate.name] = Taken(_place(step), gate.model_copy(update={"run": run}))

    def _has(self, program: str, folder: str) -> bool:
        """Or will have, after `setup`."""
        if shutil.which(program) or "/" in program:
            return True
        lists = ("package.json", "pyproject.toml", "setup.*", "*requirements*.txt", "requirements/*.txt")
        files = [file for base in {".", folder} for each in lists for file in (self._root / base).glob(each)]
        texts = [ProjectFiles(file.parent).text(file.name) for file in files]
        texts += [self._setup, *(str(call) for _, call in self._job.installs)]
        is_manager = program in ("npm", "pnpm", "yarn", "bun", "go", "cargo", "make")
        package = "typescript" if program == "tsc" else program
        return not is_manager and any(re.search(rf"\b{re.escape(package)}\b", text) for text in texts)

    def _name(self, kind: str, label: str) -> str:
        words = [word for word in re.findall(r"[a-z0-9]+", label.lower()) if word != kind]
        longer = "-".join([kind, *words[:4]])
        free = (
            kind,
            longer,
            *(f"{longer}-{number}" for number in range(2, len(self.gates) + len(self._detected) + 3)),
        )
        return next(name for name in free if name not in self.gates and name not in self._detected)


def _starts_file(call: Call) -> bool:
    return bool(re.match(r"(node|tsx|python[\d.]*|php)( -\S+)* \S*test", str(call.bare())))


def _variables(env: Mapping[str, str]) -> list[str]:
    """Those that say something of the project, and not of CI's machine or its accounts."""
    kept = []
    for name, value in env.items():
        is_elsewhere = re.search(r"[$`]|://|^[/~]", value)
        is_ours = re.fullmatch(r"[A-Za-z_]\w*", name) and not _OF_THE_SERVER.fullmatch(name)
        if value and is_ours and not is_elsewhere and not is_secret_name(name):
            kept.append(f"{name}={shlex.quote(value)}")
    return kept


def _place(step: Step) -> str:
    return f"{step.file}:{step.line}"
