"""Every check on one exact tree, the cheap ones first."""

from crewline.model.proof import Proof
from crewline.model.states import Evidence
from crewline.proof.changed import tree_changed
from crewline.proof.gates import gates_pass
from crewline.proof.markers import no_conflict_markers
from crewline.proof.subject import Check, Subject

CHECKS: tuple[Check, ...] = (tree_changed, no_conflict_markers, gates_pass)


async def prove(subject: Subject) -> Proof:
    base, tree = subject.candidate.base, subject.candidate.tree
    for check in CHECKS:
        if objections := await check(subject):
            return Proof(base=base, tree=tree, objections=objections)
    gated = subject.settings.gates or (subject.task and subject.task.verify)
    return Proof(
        base=base, tree=tree, evidence=Evidence.CHECKED if gated else Evidence.NONE, facts=subject.facts
    )
