"""What review_body.html shows, on the board and in the report."""

from dataclasses import dataclass

from crewline.journal.state import RunView
from crewline.model.criteria import Criterion
from crewline.runs.project import Project
from crewline.runs.review import concerns
from crewline.runs.review.rounds import Remark, Round, remarks_of, rounds_of
from crewline.web.diffs import FIRST_SCREEN, ShownDiff, ShownFile, shown_diff


@dataclass(frozen=True)
class ShownReview:
    concerns: concerns.Concerns
    flagged: dict[str, list[ShownFile]]
    open_findings: list[Remark]
    criteria: dict[str, list[Criterion]]
    rounds: dict[tuple[str | None, str], list[Round]]
    diff: ShownDiff


def shown_review(project: Project, view: RunView, task: str | None, lines: int = FIRST_SCREEN) -> ShownReview:
    diff, rounds = shown_diff(project, view, task, lines=lines), rounds_of(view, task)
    texts = concerns.of_task(view, task) if task else concerns.of_run(view)
    flagged = concerns.of_files([each.file for each in diff.files])
    open_findings = [
        each for each in (diff.change.remarks if diff.change else remarks_of(view, task)) if each.is_open
    ]
    ids = [task] if task else view.tasks
    criteria = {id_: concerns.criteria_of(view, id_, rounds.get((id_, ""), [])) for id_ in ids}
    return ShownReview(
        {heading: each for heading, each in texts.items() if each},
        {heading: list(map(ShownFile, files)) for heading, files in flagged.items() if files},
        sorted(open_findings, key=lambda each: each.finding.severity),  # blocker, major, minor
        {id_: each for id_, each in criteria.items() if each},
        rounds,
        diff,
    )
