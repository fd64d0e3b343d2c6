"""Frees the disk that workspaces take, and never loses work."""

from dataclasses import dataclass

from crewline.git.state_folder import usual_home
from crewline.model.jobs import ref_folder
from crewline.model.states import RunState
from crewline.runs.project import Project
from crewline.workspace import taken
from crewline.workspace.files import remove
from crewline.workspace.pool import Pool


@dataclass(frozen=True)
class Cleaned:
    workspaces: int
    saved: list[tuple[str, str]]
    """Work that never landed: whose it is, and its ref."""


def clean(project: Project) -> Cleaned:
    removed, found = 0, list[str]()
    # The two differ where an earlier release kept its workspaces on a path with a space.
    for state in {project.repo.state, usual_home() / project.repo.state.name}:
        count, refs = Pool(project.repo, state=state).empty()
        removed, found = removed + count, found + refs
    saved = [("edits found in a workspace", ref) for ref in found]
    for run in project.runs():
        view = project.view(run)
        if view.state.ended:
            remove(project.repo.state / "jobs" / run)
            for workspace in taken.of_run(project.repo, run):
                if commit := workspace.unsaved_edits():
                    saved.append(
                        (f"your edits in a taken folder of run {run}", project.repo.keep("found", commit))
                    )
                remove(workspace.home)
                removed += 1
        unlanded = [id_ for id_, each in view.tasks.items() if not (each.end and each.end.commit)]
        whose = unlanded if view.state is RunState.DONE else [None, *unlanded]
        if view.state is RunState.RUNNING or not whose:
            continue
        latest = {ref.rpartition("/")[0]: ref for ref in project.repo.kept(run)}
        for task in whose:
            if ref := latest.get(f"refs/crewline/{ref_folder(run, task)}"):
                saved.append((f"run {run}, {task}" if task else f"run {run}", ref))
    return Cleaned(removed, saved)
