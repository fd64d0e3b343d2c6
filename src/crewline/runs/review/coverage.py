"""The lines that no test ran, each with the version of the files that was measured."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from crewline.git.repository import Repository
from crewline.journal.state import RunView
from crewline.model.coverage import Coverage
from crewline.model.jobs import GateJob, GateOutcome, GateRun
from crewline.model.proof import Proof


@dataclass(frozen=True)
class Measurement:
    version: str
    """The tree that was measured."""
    missed: dict[str, set[int]]

    def missed_in(self, repo: Repository, path: str) -> set[int] | None:
        """The file's lines that no test ran. None if it was not measured.

        A gate that starts in a subfolder may name files relative to that, so shorter paths are tried too.
        """
        for name in (path.split("/", cut)[-1] for cut in range(path.count("/") + 1)):
            if name in self.missed and (name == path or not repo.objects.entry(self.version, name)):
                return self.missed[name]
        return None


def measurement_of(repo: Repository, view: RunView, task: str | None, commit: str) -> Measurement | None:
    """The coverage of `commit` itself if that was measured, and otherwise that of the last proof."""
    measured = list(_measured(repo, view))
    landed = [id_ for id_, end in view.ended_tasks.items() if end.commit]
    last = task or next(reversed(landed), None)
    proven = Proof.model_validate(view.proofs[last]).outcome if last in view.proofs else None
    # Only the job knows what was measured. After a batch, a proof names a later tree than its gates ran on.
    trees = [repo.objects.tree_of(commit), *(tree for tree, outcome in measured if outcome == proven)]
    for wanted in trees:
        if runs := [run for tree, outcome in measured if tree == wanted for run in outcome.runs]:
            return _read(view, wanted, runs)
    return None


def _measured(repo: Repository, view: RunView) -> Iterator[tuple[str, GateOutcome]]:
    """Each run of the gates that has coverage, with its tree."""
    for job in view.jobs.values():
        value = job.finished.value if job.finished else None
        if not (job.given and isinstance(value, dict) and value.get("kind") == "gates"):
            continue
        outcome = GateOutcome.model_validate(value)
        if any(run.coverage for run in outcome.runs):
            given = GateJob.model_validate_json(view.journal.get(job.given))
            tree = repo.objects.id_of(f"{given.commit}^{{tree}}")
            if tree and not (given.trial or given.hidden or given.keep):
                yield tree, outcome


def _read(view: RunView, version: str, runs: list[GateRun]) -> Measurement | None:
    reports = defaultdict[str, list[set[int]]](list)
    for blob in filter(None, (run.coverage for run in runs)):
        for path, lines in Coverage.model_validate_json(view.journal.get(blob)).missed.items():
            reports[path].append(set(lines))
    # A line has run if any gate ran it.
    missed = {path: set.intersection(*each) for path, each in reports.items()}
    return Measurement(version, missed) if missed else None
