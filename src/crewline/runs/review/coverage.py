"""The lines that no test ran, each with the version of the files that was measured."""

from collections import defaultdict
from dataclasses import dataclass

from crewline.git.repository import Repository
from crewline.journal.state import RunView
from crewline.model.coverage import Coverage
from crewline.model.jobs import GateJob, GateOutcome
from crewline.model.keys import is_baseline
from crewline.model.proof import Proof


@dataclass(frozen=True)
class Measurement:
    version: str
    """A commit or a tree."""
    missed: dict[str, set[int]]

    def missed_in(self, repo: Repository, path: str) -> set[int] | None:
        """None if the file was not measured. A gate that starts in a folder may name files from there."""
        for name in (path.split("/", cut)[-1] for cut in range(path.count("/") + 1)):
            if name in self.missed and (name == path or not repo.objects.entry(self.version, name)):
                return self.missed[name]
        return None


def measurement_of(repo: Repository, view: RunView, task: str | None, commit: str) -> Measurement | None:
    """Of `commit` itself if there is one, since other files' changes alter what runs. Else the last proof's."""
    tree = repo.objects.tree_of(commit)
    for job in reversed(view.jobs.values()):
        value = job.finished.value if job.finished else None
        if not (job.given and isinstance(value, dict) and value.get("kind") == "gates") or is_baseline(
            job.key
        ):
            continue
        outcome = GateOutcome.model_validate(value)
        if any(run.coverage for run in outcome.runs):
            given = GateJob.model_validate_json(view.journal.get(job.given))
            is_whole = not (given.trial or given.hidden or given.keep)
            if is_whole and repo.objects.id_of(f"{given.commit}^{{tree}}") == tree:
                return _read(view, tree, outcome)
    landed = [id_ for id_, end in view.ended_tasks.items() if end.commit]
    for id_ in [task] if task else landed[-1:]:
        if id_ in view.proofs:
            proof = Proof.model_validate(view.proofs[id_])
            if proof.outcome and repo.objects.id_of(proof.tree):
                return _read(view, proof.tree, proof.outcome)
    return None


def _read(view: RunView, version: str, outcome: GateOutcome) -> Measurement | None:
    reports = defaultdict[str, list[set[int]]](list)
    for blob in filter(None, (run.coverage for run in outcome.runs)):
        for path, lines in Coverage.model_validate_json(view.journal.get(blob)).missed.items():
            reports[path].append(set(lines))
    # A line has run if any gate ran it.
    missed = {path: set.intersection(*each) for path, each in reports.items()}
    return Measurement(version, missed) if missed else None
