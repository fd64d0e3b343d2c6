"""What `approve`, `answer` and `reject` share."""

from crewline.model.decisions import Choice, Decision
from crewline.model.text import plain
from crewline.runs.decide import decide
from crewline.runs.project import Project


def record(run: str, item: str | None, choice: str, text: str = "", *, waive: bool = False) -> None:
    project = Project.at()
    view = project.view(run)
    decided = decide(project, view, item, Decision(choice=Choice(choice), text=plain(text)), waive=waive)
    print(f"Recorded: {choice} for {plain(decided.task or 'the run')} ({decided.kind} {decided.id}).")
    print("The run takes it now." if project.is_live(view.id) else f"Go on with: crewline resume {view.id}")
