"""Applies the rules of the proof to one exact tree, the cheap rules first."""

from crewline.model.globs import matches
from crewline.model.proof import Objection, Proof, Strength
from crewline.model.states import Evidence
from crewline.process.threads import blocking
from crewline.proof.added_lines import added_lines_are_clean
from crewline.proof.changed import tree_changed
from crewline.proof.exit_code import green_is_real
from crewline.proof.gates import gates_pass
from crewline.proof.hidden import hidden_tests_pass
from crewline.proof.inventory import no_test_is_lost
from crewline.proof.looks.table import nothing_looks_amiss
from crewline.proof.old_tests import old_tests_pass
from crewline.proof.protected import stays_in_scope
from crewline.proof.strength import change_is_noticed
from crewline.proof.subject import Rule, Subject
from crewline.proof.untested import note_what_is_untested

RULES: tuple[Rule, ...] = (
    tree_changed,
    stays_in_scope,
    added_lines_are_clean,
    nothing_looks_amiss,
    gates_pass,
    green_is_real,
    old_tests_pass,
    no_test_is_lost,
    hidden_tests_pass,
    change_is_noticed,
    note_what_is_untested,
)
BATCH_RULES: tuple[Rule, ...] = (
    gates_pass,
    green_is_real,
    old_tests_pass,
    no_test_is_lost,
    hidden_tests_pass,
)
"""The rules for a batch: those that can fail when changes that each passed their own proof are combined.

Only the batch's joint tree is tested. The commits in between are not tested by themselves.
"""


async def prove(subject: Subject, rules: tuple[Rule, ...] = RULES) -> Proof:
    """Apply the rules in order, and stop at the first objection that nobody can waive.

    A waivable objection stops no later rule, so that one decision by a person covers all of them.
    """
    objections: list[Objection] = []
    for rule in rules:
        objections += await rule(subject)
        if any(not each.hold for each in objections):
            break
    checked = Evidence.CHECKED if subject.outcome else Evidence.NONE
    return Proof(
        base=subject.candidate.base,
        tree=subject.candidate.tree,
        objections=objections,
        evidence=Evidence.PROVEN if subject.strength > Strength.NONE else checked,
        strength=subject.strength,
        facts=subject.facts,
        edited_tests=await blocking(_edited_tests, subject) if subject.edits_tests else [],
        failed_before=list(dict.fromkeys(filter(None, subject.failed_before))),
        doubts=subject.doubts,
        remarks=subject.remarks,
        untested=subject.untested,
        skipped=subject.skipped,
        warnings=list(dict.fromkeys(subject.warnings)),
        outcome=subject.outcome,
        hidden_outcome=subject.hidden_outcome,
    )


def _edited_tests(subject: Subject) -> list[str]:
    """The existing files that the change edits with the permission of `edits_tests`."""
    files = [glob.partition("::")[0] for glob in subject.edits_tests]
    return [change.path for change in subject.trees.changes if change.old and matches(files, change.path)]
