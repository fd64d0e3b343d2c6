"""Writes a project's first settings, after trying them."""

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
from crewline.setup.init_trial import Trial, Tried, package_of


def initialise(
    project: Project, show: Callable[[str], None], wants_free_shell: Callable[[], bool], with_agent: bool
) -> bool:
    """Detect, try and write the settings. False if `setup` fails."""
    said: list[str] = []

    def say(text: str) -> None:
        said.append(plain(text))
        show(said[-1])

    check_repository(project.repo, project.repo.resolve("HEAD"))
    home = project.here if project.is_at_manifest else project.home
    if existing := _existing(project, home):
        say(
            f"{_shown(project, existing)} is already there, and was left as it is. "
            "Check it with: crewline doctor"
        )
        return True
    if package := package_of(project, home):
        say(
            f"These settings are for the package {package} alone, and apply to "
            "commands given in it. For the whole repository, run `crewline init` at its root."
        )
    own = load_settings(project.repo.root, package)
    own_backend = own.backend or (next(iter(own.backends)) if len(own.backends) == 1 else None)
    if crew := load_crew(project.repo.root, "fix", package) if with_agent else None:
        check_backends(crew, ["developer"])
    detected = without_shipping(home, detect(home, with_coverage=True))
    ci = read_ci(home, detected)
    whose = "your own or the root's" if package else "your own"
    for note in (found := ci.added_to(detected)).notes:
        is_overruled = own_backend and note.startswith("backend:")
        say(f"backend: {own_backend} (from {whose} settings)" if is_overruled else note)
    if found.setup or found.gates:
        say("\nTrying these in a fresh workspace, at HEAD…")
    trial = Trial(project, home, own, say)
    tried = trial.settle(detected, ci)
    if crew:
        from crewline.setup.init_agent import propose

        say("\nAsking an agent for a proposal…")
        proposal = propose(
            project.local(), home, crew, tried.found, [*said, *_gaps(project, home, tried)], say
        )
        tried = _better(trial, tried, trial.run(proposal) if proposal else None, say)
    trial.remember(tried)

    is_free = own.sandbox is SandboxMode.AUTO and bool(obstacle()) and wants_free_shell()
    file = home / ".ai" / "crewline.yaml"
    file.parent.mkdir(exist_ok=True)
    with file.open("x", encoding="utf-8") as stream:
        stream.write(render_settings(tried.found, tried.commented_out, is_free, own_backend))
    backend = own_backend or next(iter(detected.agents), None)
    lines = ["", *_gaps(project, home, tried)]
    if tried.red_tests and ci.services:
        lines += ["The tests may lack a service that CI starts. Start it yourself:"]
        lines += [f"  {step}" for step in ci.services]
    elif tried.red_tests and own.sandbox is not SandboxMode.NONE and not obstacle():
        lines += ["The tests ran in the sandbox. If they pass outside it, give their gate `sandbox: none`."]
    say("\n".join([*lines, *_ending(_shown(project, file), tried, backend, with_agent)]))
    return not tried.setup_failed


def _existing(project: Project, home: Path) -> Path | None:
    root = project.repo.root
    folders = filter(None, (home / ".ai", sparse.left_out(root, (home / ".ai").relative_to(root).as_posix())))
    return next((home / ".ai" / file.name for each in folders for file in each.glob("crewline.y*ml")), None)


def _shown(project: Project, file: Path) -> str:
    return os.path.relpath(file, project.here)


def _better(trial: Trial, own: Tried, proposed: Tried | None, say: Callable[[str], None]) -> Tried:
    mends_setup = own.setup_failed and proposed and not proposed.setup_failed
    if proposed and (proposed.has_passing_tests or mends_setup):
        if not (lost := trial.lost(own, proposed)):
            kept = {gate.name for gate in proposed.found.gates}
            dropped = ", ".join(gate.name for gate in own.found.gates if gate.name not in kept)
            say("The proposal is taken." + (f" It drops these gates: {dropped}" if dropped else ""))
            return proposed
        say(f"The proposal is not taken, since it loses tests that passed: {lost}.")
    elif proposed:
        say("The proposal is not taken, since it has no tests or they do not pass.")
    say("The settings found without the agent are kept.")
    return own


def _gaps(project: Project, home: Path, tried: Tried) -> Iterator[str]:
    if tried.commented_out:
        yield f"Commented out, since they fail already: {', '.join(sorted(tried.commented_out))}"
    kept = [gate for gate in tried.found.gates if gate.name not in tried.commented_out]
    if untested := untested_folders(home, kept):
        yield f"No gate runs the tests in: {', '.join(untested)}. To have them run, add a gate."
    if parts := narrowing(home, kept):
        yield f"Only a part of the tests is run: {', '.join(parts)}. To have the rest run, edit the gate."
    # Detection reads the checkout, so it may have chosen by a file that the workspace lacked.
    uncommitted = project.repo.uncommitted() if tried.red or tried.setup_failed else []
    if left_out := [path for path in uncommitted if ".ai" not in Path(path).parts]:
        yield f"These are not committed, so the workspace lacked them: {some(left_out)}"


def _ending(file: str, tried: Tried, backend: str | None, with_agent: bool) -> Iterator[str]:
    if backend in CHEAPER:
        cheaper = f"junior: {CHEAPER[str(backend)]}"
        yield f"To spend less on junior tasks and routine steps, uncomment `{cheaper}` under `tiers`."
    yield f"Wrote {file}. It is the only file to commit: git add {shlex.quote(file)}"

    if tried.setup_failed:
        yield "`setup` fails, so no gate was tried and no run can work yet. Mend `setup` in the file."
    elif tried.red_tests:
        yield f"No task lands until these gates pass: {', '.join(tried.red_tests)}. Mend them, or the file."
    elif not tried.has_passing_tests:
        yield "No gate runs tests, so nothing will check that a change works. Add one to the file."
    if backend and not (tried.has_passing_tests or with_agent):
        yield "Or delete the file, and let an agent propose settings: crewline init --agent"
    if backend is None:
        yield "No agent was found. Install claude, codex or opencode, or set `backend` in the file."
    elif tried.has_passing_tests:
        yield 'Next: crewline run fix "a small change"'
