"""Writes a project's first settings, after trying them."""

from collections.abc import Callable, Iterator
from textwrap import indent

from crewline.crew.detect import Detected, detect
from crewline.crew.detect.write import CHEAPER, render_settings
from crewline.git import sparse
from crewline.model.inventory import Inventory
from crewline.model.jobs import GateOutcome, GateRun
from crewline.model.text import last_lines, plain, some, typed
from crewline.runs.preflight import check_repository
from crewline.runs.project import Project
from crewline.sandbox.table import obstacle
from crewline.setup.trials import try_gates


def initialise(project: Project, wants_free_shell: Callable[[], bool]) -> Iterator[str]:
    """Detect, try and write the settings. Yields the lines to show the user."""
    root = project.repo.root
    check_repository(project.repo, project.repo.resolve("HEAD"))
    folders = filter(None, (root / ".ai", sparse.left_out(root, ".ai")))
    if existing := next((file for folder in folders for file in folder.glob("crewline.y*ml")), None):
        yield f".ai/{existing.name} is already there, and was left as it is. Check it with: crewline doctor"
        return
    detected, red = detect(root, with_coverage=True), set[str]()
    yield from detected.notes
    if detected.setup or detected.gates:
        yield "\nTrying these in a fresh workspace, at HEAD…"
        outcome = try_gates(project.local(), detected.settings())
        if _coverage_may_be_at_fault(detected, outcome):
            yield "That did not work with coverage turned on. Trying without it…"
            detected = detect(root)
            outcome = try_gates(project.local(), detected.settings())
        yield from _results(project, detected, outcome, red)
    (root / ".ai").mkdir(exist_ok=True)
    text = render_settings(detected, red, bool(obstacle()) and wants_free_shell())
    with (root / ".ai" / "crewline.yaml").open("x", encoding="utf-8") as file:
        file.write(text)
    if detected.agents:
        cheaper = f"junior: {CHEAPER[detected.agents[0]]}"
        yield f"\nTo spend less on junior tasks and routine steps, uncomment `{cheaper}` under `tiers`."
    yield '\nWrote .ai/crewline.yaml. Next: crewline run fix "a small change"'


def _coverage_may_be_at_fault(detected: Detected, outcome: GateOutcome) -> bool:
    runs = [outcome.of(gate.name) for gate in detected.gates if "CREWLINE_COVERAGE" in typed(gate.run)]
    return not all(ran and ran.green and ran.coverage for ran in runs)


def _about_tests(project: Project, ran: GateRun) -> Iterator[str]:
    tests = (
        Inventory.model_validate_json(project.local().journal.get(ran.inventory)) if ran.inventory else None
    )
    if skipped := tests and tests.about_skipped():
        yield f"    {plain(skipped)}"
        yield "    Skipped tests notice nothing. If they lack a build step or a package, add it to `setup`."
    if ran.coverage:
        yield "    It measures coverage, so reviewers will be told of changed lines that no test runs."


def _results(project: Project, detected: Detected, outcome: GateOutcome, red: set[str]) -> Iterator[str]:
    """It adds to `red` the failed gates that are to be commented out."""
    tests = {gate.name for gate in detected.gates if gate.is_test}
    for ran in outcome.runs:
        if ran.green:
            yield f"{ran.name} passed"
            yield from _about_tests(project, ran)
            continue
        if outcome.setup_failed:
            consequence = "Mend `setup` before you start a run"
        elif ran.name in tests:
            consequence = "It stays, so no task lands until it passes"
        else:
            consequence = "It is commented out"
            red.add(ran.name)
        yield f"{ran.name} {ran.verdict}. {consequence}.\n{indent(last_lines(ran.tail, 10), '    ')}"
    # Detection reads the checkout, so it may have chosen by a file that the workspace lacked.
    if outcome.red and (left_out := project.repo.uncommitted()):
        yield f"These are not committed, so the workspace lacked them: {plain(some(left_out))}"
