"""Writes a project's first settings, after trying them."""

from collections.abc import Callable, Iterator
from textwrap import indent

from crewline.crew.detect import Detected, detect
from crewline.crew.detect.write import render_settings
from crewline.model.text import last_lines, plain, some
from crewline.runs.preflight import check_repository
from crewline.runs.project import Project
from crewline.sandbox.table import obstacle
from crewline.setup.trials import try_gates


def initialise(project: Project, wants_free_shell: Callable[[], bool]) -> Iterator[str]:
    """Detect, try and write the settings. Yields the lines to show the user."""
    root = project.repo.root
    check_repository(project.repo, project.repo.resolve("HEAD"))
    if existing := next((root / ".ai").glob("crewline.y*ml"), None):
        yield f".ai/{existing.name} is already there, and was left as it is. Check it with: crewline doctor"
        return
    detected, red = detect(root), set[str]()
    yield from detected.notes
    if detected.setup or detected.gates:
        yield "\nTrying these in a fresh workspace, at HEAD…"
        yield from _try(project, detected, red)
    (root / ".ai").mkdir(exist_ok=True)
    text = render_settings(detected, red, bool(obstacle()) and wants_free_shell())
    with (root / ".ai" / "crewline.yaml").open("x", encoding="utf-8") as file:
        file.write(text)
    yield '\nWrote .ai/crewline.yaml. Next: crewline run fix "a small change"'


def _try(project: Project, detected: Detected, red: set[str]) -> Iterator[str]:
    """Run the detected commands, and add to `red` the failed gates that are to be commented out."""
    outcome = try_gates(project.local(), detected.settings())
    tests = {gate.name for gate in detected.gates if gate.is_test}
    for ran in outcome.runs:
        if ran.green:
            yield f"{ran.name} passed"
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
