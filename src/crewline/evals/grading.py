"""Makes a throwaway repository for a case, and grades the work that a crew did there."""

import asyncio
import base64
import contextlib
import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from crewline.evals.suite import EvalCase
from crewline.git import commits
from crewline.git.command import Git
from crewline.model.errors import BadInput, Fault
from crewline.model.habits import GitSettings
from crewline.model.inventory import Ending, Inventory, pooled
from crewline.model.proof import Candidate
from crewline.model.settings import Gate, Settings
from crewline.proof.trees import Trees
from crewline.runs.direct_runner import DirectRunner
from crewline.runs.project import Project
from crewline.runs.recipe import recipe_for
from crewline.workspace.files import make_room, remove
from crewline.workspace.pool import Pool


@contextlib.contextmanager
def throwaway(name: str, case: EvalCase) -> Iterator[Project]:
    """A temporary repository with the case's project and task committed."""
    root = Path(tempfile.mkdtemp(prefix="crewline-eval-")).resolve()
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(remove, root)
        for path, text in {**case.project, f"tasks/{name}.md": case.task}.items():
            make_room(root, path).write_bytes(text.encode())
        git = Git(root, ("-c", f"core.hooksPath={os.devnull}"))
        git.run("init", "-q", "-b", "main")
        for setting in ("user.name=crewline", "user.email=eval@example.com", "commit.gpgsign=false"):
            git.run("config", *setting.split("="))
        git.run("add", "-Af")
        git.run("commit", "-q", "-m", "Start")
        project = Project.at(root).local()
        cleanup.callback(remove, project.repo.state)
        cleanup.callback(Pool(project.repo).empty)
        cleanup.callback(project.journal.close)
        yield project


def for_case(settings: Settings, case: EvalCase) -> Settings:
    """The crew's settings with the case's gate and setup, and with nothing specific to the crew's project."""
    own = {"gates": [Gate(name="test", run=case.gate, tests=True)], "setup": case.setup}
    return settings.model_copy(
        update=own | {"carry": [], "hidden_tests": None, "notify": None, "git": GitSettings()}
    )


def calibrate(name: str, case: EvalCase, settings: Settings) -> int:
    """Check that the case can tell a solution from no work, and return how many tests a solution passes."""
    with throwaway(name, case) as project:
        repo, base = project.repo, project.repo.resolve("HEAD")
        green, ran, tail = _run_hidden(project, case, settings, base)
        if green:
            raise BadInput(
                "the gate passes the hidden tests before any work is done. "
                "Add a hidden test that fails on `project`.",
                f"{name}.toml",
            )
        if not case.solution:
            return len(set(ran.named(Ending.PASSED, Ending.FAILED, Ending.BROKEN)))
        files = {path: ("100644", commits.blob(repo, text.encode())) for path, text in case.solution.items()}
        solved = commits.commit(repo, commits.edited(repo, base, dict(files)), base, "The solution")
        green, ran, tail = _run_hidden(project, case, settings, solved)
        if not green:
            raise BadInput(
                f"`solution` fails the hidden tests. Fix the solution or the tests.\n{tail}", f"{name}.toml"
            )
        return len(ran.passed)


def passes(project: Project, case: EvalCase, settings: Settings, branch: str, expected: int) -> bool:
    """Whether the branch passes the hidden tests.

    The passed tests are counted too, since code that ends the runner early leaves a gate green.
    """
    green, ran, _ = _run_hidden(project, case, settings, project.repo.resolve(branch))
    return green and len(ran.passed) >= expected


def _run_hidden(
    project: Project, case: EvalCase, settings: Settings, commit: str
) -> tuple[bool, Inventory, str]:
    """Run the hidden tests on the commit's code, under the base's tests and harness.

    Returns whether the gate was green, the tests that ran, and the end of the log.
    """
    repo, base = project.repo, project.repo.resolve("HEAD")
    tree = repo.git.text("rev-parse", f"{commit}^{{tree}}")
    candidate = Candidate(
        base=base, work=commit, commit=commit, tree=tree, changed=repo.changed(base, commit)
    )
    graded = Trees(repo, settings, candidate, settings.gates, []).old_tests_on_new_code()
    hidden = {path: base64.b64encode(text.encode()).decode() for path, text in case.hidden.items()}
    recipe = recipe_for(repo, base, settings)
    runner = DirectRunner(project, settings, recipe, base, project.journal.put(json.dumps(hidden)))
    outcome = asyncio.run(runner.gates("hidden", graded, settings.gates, hidden=True))
    if outcome.setup_failed:
        raise Fault(f"the case's `setup` failed.\n{outcome.runs[0].tail}")
    return not outcome.red, pooled(map(runner.inventory, outcome.runs)), outcome.runs[0].tail
