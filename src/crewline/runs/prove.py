"""The proof of any branch, with no run and no agent."""

import asyncio
import secrets
import tempfile
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from crewline.crew.detect import detect
from crewline.crew.load import load_crew
from crewline.crew.packages import settings_from_top
from crewline.git import commits
from crewline.git.repository import Repository
from crewline.jobs.executor import LocalExecutor
from crewline.model.criteria import Criterion
from crewline.model.errors import BadInput
from crewline.model.inventory import Inventory, pooled
from crewline.model.jobs import GateJob, GateOutcome, GateRun, Recipe, Trial
from crewline.model.proof import Candidate, Objection, Proof
from crewline.model.settings import Gate, Settings
from crewline.model.text import plain, some
from crewline.proof.criteria import has_file, traced
from crewline.proof.hidden import check_collected
from crewline.proof.prove import prove
from crewline.proof.subject import Subject
from crewline.runs import preflight
from crewline.runs.claimed import Claimed
from crewline.runs.hidden_tests import freeze_hidden_tests
from crewline.runs.project import Project


@dataclass
class Direct:
    """A proof's `Runner` that records nothing."""

    project: Project
    settings: Settings
    recipe: Recipe
    base: str
    hidden: str | None
    _baselines: dict[bool, GateOutcome] = field(default_factory=dict)

    async def gates(
        self, name: str, commit: str, gates: list[Gate], *, hidden: bool = False, trial: Trial | None = None
    ) -> GateOutcome:
        job = GateJob(
            run="prove",
            key=secrets.token_hex(),
            task=None,
            commit=commit,
            recipe=self.recipe,
            limits=self.settings.limits,
            gates=gates,
            hidden=self.hidden if hidden else None,
            trial=trial,
        )
        executor = LocalExecutor(self.project.repo, self.project.journal)
        try:
            return await executor.gates(job)
        finally:
            executor.forget(job)

    async def baseline(self, *, hidden: bool = False) -> GateOutcome:
        if hidden not in self._baselines:
            self._baselines[hidden] = await self.gates(
                "base", self.base, self.settings.test_gates, hidden=hidden
            )
            if hidden:
                check_collected(self, await self.baseline(), self._baselines[hidden])
        return self._baselines[hidden]

    def inventory(self, run: GateRun | None) -> Inventory | None:
        blob = run and run.inventory
        return Inventory.model_validate_json(self.text(blob)) if blob else None

    def text(self, blob: str) -> str:
        return self.project.journal.get(blob)


def prove_branch(
    project: Project, ref: str, base_ref: str | None, claimed: Claimed
) -> tuple[Proof, list[Criterion]]:
    """Of the tree that merging `ref` into the base would give."""
    project, repo = project.local(), project.repo
    commit = repo.resolve(ref)
    base = repo.resolve(base_ref) if base_ref else repo.usual_base(commit)
    if not repo.git.text("merge-base", base, commit, ok=(0, 1)):
        raise BadInput(f"{ref} and its base share no commit. In a shallow clone, fetch the whole history.")
    preflight.check_repository(repo, commit)
    tree, conflicts = commits.merge(repo, base, commit)
    if conflicts:
        objection = Objection(source="the merge", text=f"it conflicts with its base, in {some(conflicts)}.")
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
    recipe = preflight.recipe_for(repo, base, settings, package=project.package)
    runner = Direct(project, settings, recipe, base, hidden)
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
    """Detection reads the base, since the branch may have hidden its tests from it."""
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
    # Nobody has tried the other detected gates, and they may well be red already.
    return crew.settings.model_copy(
        update={"gates": found.test_gates, "setup": crew.settings.setup or found.setup}
    )
