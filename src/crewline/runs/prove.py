"""The proof of any branch, with no run and no agent."""

import asyncio
import tempfile
from functools import partial
from pathlib import Path

from crewline.crew.detect import detect
from crewline.crew.load import load_crew
from crewline.crew.packages import settings_from_top
from crewline.git import commits
from crewline.git.repository import Repository
from crewline.model.criteria import Criterion
from crewline.model.errors import BadInput
from crewline.model.inventory import pooled
from crewline.model.proof import Candidate, Objection, Proof
from crewline.model.settings import Settings
from crewline.model.text import plain, some
from crewline.proof.criteria import has_file, traced
from crewline.proof.prove import prove
from crewline.proof.subject import Subject
from crewline.runs import preflight
from crewline.runs.claims import Claims
from crewline.runs.direct_runner import DirectRunner
from crewline.runs.hidden_tests import freeze_hidden_tests
from crewline.runs.project import Project
from crewline.runs.recipe import recipe_for


def prove_branch(
    project: Project, ref: str, base_ref: str | None, claimed: Claims
) -> tuple[Proof, list[Criterion]]:
    """Prove the tree that merging `ref` into the base would give. Also returns the task's criteria."""
    project, repo = project.local(), project.repo
    commit = repo.resolve(ref)
    base = repo.resolve(base_ref) if base_ref else repo.usual_base(commit)
    if not repo.git.text("merge-base", base, commit, ok=(0, 1)):
        raise BadInput(f"{ref} and its base share no commit. In a shallow clone, run: git fetch --unshallow")
    preflight.check_repository(repo, commit)
    tree, conflicts = commits.merge(repo, base, commit)
    if conflicts:
        objection = Objection(
            source="the merge",
            text=f"it conflicts with its base, in {some(conflicts)}. Merge or rebase first.",
        )
        return Proof(base=base, tree=tree, objections=[objection]), []
    merged = commits.commit(repo, tree, base, "A tree for the proof")
    candidate = Candidate(
        base=base, work=merged, commit=merged, tree=tree, changed=repo.changed(base, merged)
    )
    settings = _settings(repo, base, project.package)
    warnings = preflight.check_sandbox(settings)
    if ref == "HEAD" and (dirty := [name for name in repo.uncommitted() if not name.startswith(".ai/")]):
        warnings.append(f"uncommitted changes are left out: {plain(some(dirty))}")
    hidden = freeze_hidden_tests(project, base, settings, project.package)
    recipe = recipe_for(repo, base, settings, package=project.package)
    runner = DirectRunner(project, settings, recipe, base, hidden)
    subject = Subject(
        repo,
        settings,
        candidate,
        runner,
        task=claimed.task,
        edits_tests=claimed.edits_tests,
        package=project.package,
        has_hidden_tests=bool(hidden),
        warnings=warnings,
    )
    proof = asyncio.run(prove(subject))
    now = pooled(map(runner.inventory, proof.outcome.runs if proof.outcome else []))
    criteria = claimed.task.all_criteria if claimed.task else []
    return proof, traced(criteria, claimed.tests, now, proof.failed_before, partial(has_file, repo, merged))


def _settings(repo: Repository, base: str, package: str) -> Settings:
    """The settings for the proof. Gates are detected in the base: the branch could hide its tests."""
    crew = load_crew(repo.root, package=package)
    if not crew.gates_detected:
        return crew.settings
    with tempfile.TemporaryDirectory(prefix="crewline-") as folder:
        work = Path(folder, "work")
        work.mkdir()
        git = repo.own_index(Path(folder, "index")).but(
            f"--git-dir={repo.git_dir}", f"--work-tree={work}", cwd=work
        )
        git.run("read-tree", "-u", "--reset", base)
        found = detect(work / package).settings() if (work / package).is_dir() else Settings()
    found = settings_from_top(found, package, Settings()) if package else found
    if not found.gates:
        return crew.settings
    # Only the test gates are kept. Other detected gates were never tried, and may be red on the base too.
    return crew.settings.model_copy(
        update={"gates": found.test_gates, "setup": crew.settings.setup or found.setup}
    )
