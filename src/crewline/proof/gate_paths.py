"""Chooses the gates that a change has to pass, when gates have `paths`."""

import posixpath

from crewline.model.globs import matches
from crewline.model.packages import is_inside, up_to_top
from crewline.model.settings import Gate
from crewline.proof.trees import Trees


def covering(gates: list[Gate], changed: list[str]) -> list[Gate]:
    """The gates with no `paths`, or whose `paths` match a changed file.

    A renamed file counts under both names.
    """
    return [gate for gate in gates if not gate.paths or any(matches(gate.paths, path) for path in changed)]


def gates_for(trees: Trees) -> list[Gate]:
    """The gates that cover the change, and any other gate whose harness or tests it edits.

    Otherwise a change outside a gate's `paths` could rig the gate or drop its tests. The gates on the final
    head would not notice that.
    """
    gates = trees.settings.gates
    chosen = covering(gates, trees.candidate.changed)
    if len(chosen) == len(gates):
        return gates
    uncovered_tests = [
        change.path
        for change in trees.tests
        if change.old and not any(gate.is_test and is_inside(gate.dir, change.path) for gate in chosen)
    ]
    return [
        gate
        for gate in gates
        if gate in chosen
        or _harness_is_changed(trees, gate)
        or (gate.is_test and any(is_inside(gate.dir, path) for path in uncovered_tests))
    ]


def _harness_is_changed(trees: Trees, gate: Gate) -> bool:
    """Whether the change edits this gate's harness.

    Runners read settings from their folder and those above.
    """
    folders = up_to_top(gate.dir) if gate.is_test else []
    reached = trees.reaches[gate.name].files
    return any(path in reached or posixpath.dirname(path) in folders for path in trees.harness)
