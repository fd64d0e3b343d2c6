"""Waits for the forge's CI on a task's pull request, and turns its report into objections."""

from crewline.engine.asking import Answered, Approved, Rejected, ask
from crewline.engine.context import Cursor, Work
from crewline.engine.forge.writes import Written
from crewline.forges.ci import Ci, CiReport, CiWatcher
from crewline.model import keys
from crewline.model.decisions import ItemKind
from crewline.model.proof import Objection

_NO_CI = "no CI: the forge showed no check, so pull requests merge on the local proof alone."


async def check_ci(
    at: Cursor, work: Work, key: str, pull: Written, commit: str
) -> tuple[Ci, list[Objection]]:
    """How CI ended on the commit, and the objections to merging it. `key` is the landing's key."""
    report = await at.run.ledger.checkpoint(keys.ci_report(key), CiReport, lambda: _watch(at, pull, commit))
    return report.ci, _ci_objections(at, work, report, pull.url)


async def _watch(at: Cursor, pull: Written, commit: str) -> CiReport:
    def check_may_continue() -> None:
        at.check_steering()
        run.check_may_continue()

    at.check_steering()
    run = at.run
    journal, settings, earlier = run.state.journal, run.settings.forge, run.state.ci_checks
    watcher = CiWatcher(run.link, run.repo, journal, settings, run.id, earlier, check_may_continue)
    return await watcher.watch(pull.number, commit)


def _ci_objections(at: Cursor, work: Work, report: CiReport, url: str) -> list[Objection]:
    if report.ci not in (Ci.ABSENT, Ci.SILENT):
        return [report.objection] if report.objection else []
    if report.ci is Ci.ABSENT and at.run.settings.forge.no_ci == "merge":
        at.run.ledger.warn(_NO_CI)
        return []
    why = "CI is set up, but no check came" if report.ci is Ci.SILENT else "no CI: no check came"
    text = f"{why} for {url}\nThe work has passed your gates locally. Merge it without CI?"
    match ask(at, work, ItemKind.APPROVAL, text):
        case Approved():
            return []
        case Rejected(reason) | Answered(reason):
            return [Objection.rejection(reason)]
