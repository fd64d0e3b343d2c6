"""`clean`: removes idle workspaces, and first saves any work in them."""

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
    """Work that never landed, as pairs of a description and the ref that keeps it."""


def clean(project: Project) -> Cleaned:
    removed, found = 0, list[str]()
    # An earlier release may have left workspaces in the usual folder, even where that path has a space.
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
                    description = f"your edits to a task that you took from run {run}"
                    saved.append((description, project.repo.keep("found", commit)))
                remove(workspace.home)
                removed += 1
        unlanded = [id_ for id_, each in view.tasks.items() if not (each.end and each.end.commit)]
        # None stands for the steps outside the tasks.
        owners = unlanded if view.state is RunState.DONE else [None, *unlanded]
        if view.state is RunState.RUNNING or not owners:
            continue
        latest = {ref.rpartition("/")[0]: ref for ref in project.repo.kept(run)}
        for task in owners:
            if ref := latest.get(f"refs/crewline/{ref_folder(run, task)}"):
                saved.append((f"run {run}, {task}" if task else f"run {run}", ref))
    return Cleaned(removed, saved)
