"""`crewline init`: detects a project's settings, tests them, and writes .ai/crewline.yaml."""

import os
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path

from crewline.crew.detect import detect
from crewline.crew.detect.ci import read_ci
from crewline.crew.detect.ci.overlap import narrowing
from crewline.crew.detect.shipping import without_shipping
from crewline.crew.detect.test_folders import untested_folders
from crewline.crew.detect.write import CHEAPER, render_settings
from crewline.crew.load import load_crew, load_settings
from crewline.git import sparse
from crewline.model.settings import SandboxMode
from crewline.model.text import plain, some
from crewline.runs.preflight import check_backends, check_repository
from crewline.runs.project import Project
from crewline.sandbox.table import obstacle
from crewline.setup.init_trial import SettingsTester, TestedSettings, package_of


def initialise(
    project: Project, show: Callable[[str], None], wants_free_shell: Callable[[], bool], with_agent: bool
) -> bool:
    """Detect, try and write the settings. False if `setup` fails."""
    transcript: list[str] = []

    def say(text: str) -> None:
        transcript.append(plain(text))
        show(transcript[-1])

    check_repository(project.repo, project.repo.resolve("HEAD"))
    home = project.here if project.is_at_manifest else project.home
    if existing := _existing(project, home):
        say(
            f"{_shown(project, existing)} already exists, and was left as it is. "
            "To check it, run: crewline doctor"
        )
        return True
    if package := package_of(project, home):
        say(
            f"These settings are for the package {package} alone, and apply to "
            "commands that you run inside it. For the whole repository, run `crewline init` at its root."
        )
    own = load_settings(project.repo.root, package)
    own_backend = own.backend or (next(iter(own.backends)) if len(own.backends) == 1 else None)
    crew = load_crew(project.repo.root, "fix", package) if with_agent else None
    if crew:
        check_backends(crew, ["developer"])
    detected = without_shipping(home, detect(home, with_coverage=True))
    ci = read_ci(home, detected)
    whose = "your own or the repository's" if package else "your own"
    found = ci.added_to(detected)
    for note in found.notes:
        is_overridden = own_backend and note.startswith("backend:")
        say(f"backend: {own_backend} (from {whose} settings)" if is_overridden else note)
    if found.setup or found.gates:
        say("\nRunning these commands in a fresh copy of HEAD…")
    tester = SettingsTester(project, home, own, say)
    tried = tester.best_settings(detected, ci)
    if crew:
        from crewline.setup.init_agent import propose

        say("\nAsking an agent to propose settings…")
        proposal = propose(
            project.local(), home, crew, tried.found, [*transcript, *_warnings(project, home, tried)], say
        )
        tried = _choose(tester, tried, tester.run(proposal) if proposal else None, say)
    tester.remember(tried)

    without_sandbox = own.sandbox is SandboxMode.AUTO and bool(obstacle()) and wants_free_shell()
    file = home / ".ai" / "crewline.yaml"
    file.parent.mkdir(exist_ok=True)
    with file.open("x", encoding="utf-8") as stream:
        stream.write(render_settings(tried.found, tried.commented_out, without_sandbox, own_backend))
    backend = own_backend or next(iter(detected.agents), None)
    causes = []
    if tried.red_tests and ci.services:
        causes = ["The tests may need a service that CI starts. Start it yourself:"]
        causes += [f"  {step}" for step in ci.services]
    elif tried.red_tests and own.sandbox is not SandboxMode.NONE and not obstacle():
        causes = ["If the tests fail here but pass outside the sandbox, give their gate `sandbox: none`."]
    closing = _closing_lines(_shown(project, file), tried, backend, with_agent, causes)
    say("\n".join(["", *_warnings(project, home, tried), *closing]))
    return not tried.setup_failed


def _existing(project: Project, home: Path) -> Path | None:
    root = project.repo.root
    folders = filter(None, (home / ".ai", sparse.left_out(root, (home / ".ai").relative_to(root).as_posix())))
    return next((home / ".ai" / file.name for each in folders for file in each.glob("crewline.y*ml")), None)


def _shown(project: Project, file: Path) -> str:
    return os.path.relpath(file, project.here)


def _choose(
    tester: SettingsTester, own: TestedSettings, proposed: TestedSettings | None, say: Callable[[str], None]
) -> TestedSettings:
    """The agent's proposal if it works and runs every test that passed before. Otherwise `own`."""
    fixes_setup = own.setup_failed and proposed and not proposed.setup_failed
    if proposed and (proposed.has_passing_tests or fixes_setup):
        if not (lost := tester.lost_tests(own, proposed)):
            kept = {gate.name for gate in proposed.found.gates}
            dropped = ", ".join(gate.name for gate in own.found.gates if gate.name not in kept)
            say("Using the proposal." + (f" It drops these gates: {dropped}" if dropped else ""))
            return proposed
        say(f"Not using the proposal, because it loses tests that passed: {lost}.")
    elif proposed:
        say("Not using the proposal, because it has no tests or they do not pass.")
    say("Keeping the settings that were detected without the agent.")
    return own


def _warnings(project: Project, home: Path, tried: TestedSettings) -> Iterator[str]:
    if tried.commented_out:
        names = ", ".join(sorted(tried.commented_out))
        yield f"These gates are commented out, because they fail already: {names}"
    kept = [gate for gate in tried.found.gates if gate.name not in tried.commented_out]
    if untested := untested_folders(home, kept):
        yield f"No gate runs the tests in: {', '.join(untested)}. Add a gate for them."
    if parts := narrowing(home, kept):
        yield f"Only some of the tests run: {', '.join(parts)}. To run the rest, edit the gate."
    # Detection reads the checkout, so it may have chosen by a file that the workspace lacked.
    uncommitted = project.repo.uncommitted() if tried.red or tried.setup_failed else []
    if left_out := [path for path in uncommitted if ".ai" not in Path(path).parts]:
        yield f"The commands ran without these files, which are not committed: {some(left_out)}"


def _closing_lines(
    file: str, tried: TestedSettings, backend: str | None, with_agent: bool, causes: list[str]
) -> Iterator[str]:
    """What to do next. `causes` are other things that may have made the tests fail."""
    if backend in CHEAPER and not (tried.setup_failed or tried.red_tests):
        cheaper = f"junior: {CHEAPER[str(backend)]}"
        yield f"To spend less on junior tasks and routine steps, uncomment `{cheaper}` under `tiers`."
    yield f"Wrote {file}. It is the only file to commit: git add {shlex.quote(file)}"

    if tried.setup_failed:
        yield f"`setup` fails, so no gate was tested and no run can work yet. Fix `setup` in {file}."
    elif tried.red_tests:
        yield (
            f"No task can finish until these gates pass: {', '.join(tried.red_tests)}. "
            f"Fix the failing tests, or the gate's command in {file}."
        )
        yield from causes
    elif not tried.has_passing_tests:
        yield f"No gate runs tests, so nothing will check that a change works. Add one to {file}."
    if backend and not (tried.has_passing_tests or with_agent):
        yield "Or delete the file, and let an agent propose settings: crewline init --agent"
    if backend is None:
        yield f"No agent CLI was found. Install claude, codex or opencode, or set `backend` in {file}."
    elif tried.has_passing_tests:
        yield 'Next: crewline run fix "a small change"'
