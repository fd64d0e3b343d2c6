"""Notices that a person has taken landed work off the run's branch, before more is built on it."""

from crewline.engine.context.ledger import Ledger
from crewline.git.repository import Repository
from crewline.git.rewriting import lacking
from crewline.journal.state import RunView
from crewline.model import keys
from crewline.model.decisions import Choice
from crewline.model.errors import Fault
from crewline.model.text import some


def check_nothing_missing(repo: Repository, ledger: Ledger, tip: str) -> None:
    """Only a person's answer lets the run go on without such work."""
    state, branch = ledger.state, ledger.state.started.branch
    last = state.last_commit
    if tip == last or _is_unrecorded_update(state, tip):
        return
    names = {end.commit: end.task for end in list(state.ended_tasks.values()) if end.commit}
    names |= {each.commit: f"commit {each.commit[:8]}" for each in state.commits}
    wanted = [commit for commit in names if not ledger.has(keys.given_up(commit))]
    if not wanted or not (missing := lacking(repo, tip, state.base, wanted, last)):
        return
    whose = some([names[commit] for commit in missing])
    text = (
        f"{branch} was moved by hand to {tip[:12]}, and lacks work that had landed: {whose}.\n"
        f"From another branch, bring it back, then resume: git branch -f {branch} {last[:12]}\n"
        "To keep your own commits too, merge that one instead. Or answer, to go on without that work."
    )
    if not _is_answered(state, text):
        raise Fault(text)
    ledger.warn(f"{branch} lacks the work of {whose}. A person took that off, and let the run go on.")
    ledger.mark([keys.given_up(commit) for commit in missing])


def _is_unrecorded_update(state: RunView, tip: str) -> bool:
    """An update may have rebased the branch just before a crash."""
    made = list(state.checkpoints.values()) if state.steering.open_updates else []
    return any(isinstance(each, dict) and "rewritten" in each and each.get("commit") == tip for each in made)


def _is_answered(state: RunView, text: str) -> bool:
    """Whether the latest fault is this one, and a person has answered it."""
    for item in [item for item in list(state.asked.values()) if item.fault][-1:]:
        decided = state.decided.get(item.id)
        return text in item.text and decided is not None and decided.decision.choice is Choice.ANSWER
    return False
