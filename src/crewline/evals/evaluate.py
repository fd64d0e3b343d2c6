"""Runs crews over a suite. The hidden tests enter a repository only after the run in it has stopped."""

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from crewline.crew.load import load_crew
from crewline.evals.grading import calibrate, for_case, passes, throwaway
from crewline.evals.suite import EvalCase, read_cases
from crewline.model.crew import Crew
from crewline.model.errors import BadInput, Fault
from crewline.model.settings import SandboxMode
from crewline.model.states import RunState
from crewline.reports.eval import CaseResult, Grade
from crewline.runs import preflight
from crewline.runs.drive import drive
from crewline.runs.order import Order
from crewline.runs.start import start


@dataclass(frozen=True)
class Contender:
    """One crew on one backend. The evaluation's JSON calls it a side."""

    name: str
    folder: Path
    """The crew's .ai folder."""
    crew: Crew


def read_sides(crews: Sequence[Path], backends: Sequence[str]) -> list[Contender]:
    """Pair each crew with each backend. The default is the current project's crew, on its own backend."""
    for root in crews:
        if not (root / ".ai").is_dir():
            raise BadInput("there is no .ai folder here. Give --crew a folder that contains one.", root)
    sides = []
    for root, backend in product(crews or [_current_project()], backends or [""]):
        crew = load_crew(root, "tasks")
        crew = _with_backend(crew, backend) if backend else crew
        crew.backend(crew.settings.backend)  # raises if there is no such backend
        name = " on ".join(filter(None, [str(root) if crews else "", backend])) or "this crew"
        sides.append(Contender(name, root / ".ai", crew))
    if len({side.name for side in sides}) < len(sides):
        raise BadInput("a crew or a backend is named twice. To run each case several times, use --repeat.")
    return sides


def _current_project() -> Path:
    here = Path.cwd()
    return next((each for each in (here, *here.parents) if (each / ".git").exists()), here)


def _with_backend(crew: Crew, backend: str) -> Crew:
    """The crew on another backend, without the tiers whose model was meant for the old backend."""
    settings = crew.settings
    tiers = {
        tier: each for tier, each in settings.tiers.items() if each.backend or backend == settings.backend
    }
    settings = settings.model_copy(update={"backend": backend, "tiers": tiers})
    return crew.model_copy(update={"settings": settings})


def exposed(sides: Sequence[Contender]) -> list[str]:
    """A warning for each side whose agents could read the hidden tests."""
    return [
        f"{side.name} runs with no sandbox, so its agents could read the hidden tests."
        for side in sides
        if side.crew.settings.sandbox is SandboxMode.NONE or preflight.check_sandbox(side.crew.settings)
    ]


def evaluate(
    suite: Path, sides: Sequence[Contender], repeat: int, say: Callable[[str], None]
) -> Iterator[CaseResult]:
    """Run each case on each side, `repeat` times.

    The sides alternate, so that a slow hour affects all of them. A side that has a fault runs no more.
    """
    cases = read_cases(suite)
    say("Checking the cases.")
    settings = sides[0].crew.settings
    expected = {name: calibrate(name, case, for_case(settings, case)) for name, case in cases.items()}
    # If the suite is committed, agents could also read it from the repository's history.
    unreadable = [suite, *(each / ".git" for each in suite.parents if (each / ".git").is_dir())]
    faulty = set()
    for _, (name, case), side in product(range(repeat), cases.items(), sides):
        if side.name in faulty:
            continue
        try:
            result = _run_case(side, name, case, expected[name], unreadable)
        except (Fault, BadInput) as fault:
            result = CaseResult(side=side.name, case=name, grade=Grade.FAULT, reason=str(fault))
        if result.grade is Grade.FAULT:
            faulty.add(side.name)
        say(f"{side.name}: {name}: {result.grade.replace('_', ' ')}")
        yield result


def _run_case(
    side: Contender, name: str, case: EvalCase, expected: int, unreadable: list[Path]
) -> CaseResult:
    settings = for_case(side.crew.settings, case)
    crew = side.crew.model_copy(update={"settings": settings, "gates_detected": False})
    with throwaway(name, case) as project:
        root = project.repo.root
        # A run stores no secrets, so it reads its backends' secrets from the .ai folder again.
        if any(side.folder.glob("crewline.y*ml")):
            shutil.copytree(side.folder, root / ".ai", ignore_dangling_symlinks=True)
        task = str(root / "tasks" / f"{name}.md")
        run = start(project, Order("tasks", task, yes=True, unreadable=[*map(str, unreadable)]), crew)
        began = time.monotonic()
        drive(project, run)
        seconds, view = time.monotonic() - began, project.view(run)
        if view.state is RunState.INTERRUPTED:
            raise KeyboardInterrupt
        reason = None
        if faults := [item.text for item in view.waiting if item.fault]:
            grade, reason = Grade.FAULT, faults[0]
        elif view.state is not RunState.DONE:
            reasons = [why for _, why in view.task_states().values()]
            reasons.append(view.stopped.reason if view.stopped else None)
            grade, reason = Grade.NOT_DONE, next(filter(None, reasons), None)
        elif passes(project, case, settings, view.started.branch, expected):
            grade = Grade.SOLVED
        else:
            grade = Grade.FALSELY_DONE
        return CaseResult(
            side=side.name, case=name, grade=grade, reason=reason, cost_usd=view.cost_usd, seconds=seconds
        )
