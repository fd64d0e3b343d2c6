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
    """Raise a `Fault` if landed work is missing from `tip`, unless a person has accepted the loss."""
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
    # Stored runs are matched by this line, so its wording must not change.
    problem = f"{branch} was moved by hand to {tip[:12]}, and lacks work that had landed: {whose}.\n"
    if not _is_answered(state, problem):
        raise Fault(
            f"{problem}To restore it, switch to another branch, run this and resume: "
            f"git branch -f {branch} {last[:12]}\n"
            f"To keep your own commits too, merge {last[:12]} into {branch} instead.\n"
            f'To continue without that work: crewline answer {state.id} "Continue"'
        )
    ledger.warn(f"{branch} lacks the work of {whose}. A person removed it and let the run continue.")
    ledger.mark([keys.given_up(commit) for commit in missing])


def _is_unrecorded_update(state: RunView, tip: str) -> bool:
    """Whether `tip` is the result of an update that rebased the branch just before a crash."""
    made = list(state.checkpoints.values()) if state.steering.open_updates else []
    return any(isinstance(each, dict) and "rewritten" in each and each.get("commit") == tip for each in made)


def _is_answered(state: RunView, text: str) -> bool:
    """Whether the latest fault contains this text, and a person has answered it."""
    for item in [item for item in list(state.asked.values()) if item.fault][-1:]:
        decided = state.decided.get(item.id)
        return text in item.text and decided is not None and decided.decision.choice is Choice.ANSWER
    return False
