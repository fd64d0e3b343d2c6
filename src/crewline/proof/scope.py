"""Which gates a change has to pass, where gates have `paths`."""

import posixpath

from crewline.model.globs import matches
from crewline.model.packages import is_inside, up_to_top
from crewline.model.settings import Gate
from crewline.proof.trees import Trees


def covering(gates: list[Gate], changed: list[str]) -> list[Gate]:
    """By their `paths` alone. A renamed file counts under both its names."""
    return [gate for gate in gates if not gate.paths or any(matches(gate.paths, path) for path in changed)]


def gates_for(trees: Trees) -> list[Gate]:
    """`paths` must not let a change rig a gate or drop its tests, since the final head would be green too."""
    gates = trees.settings.gates
    chosen = covering(gates, trees.candidate.changed)
    if len(chosen) == len(gates):
        return gates
    unwatched = [
        change.path
        for change in trees.tests
        if change.old and not any(gate.is_test and is_inside(gate.dir, change.path) for gate in chosen)
    ]
    return [
        gate
        for gate in gates
        if gate in chosen
        or _has_other_harness(trees, gate)
        or (gate.is_test and any(is_inside(gate.dir, path) for path in unwatched))
    ]


def _has_other_harness(trees: Trees, gate: Gate) -> bool:
    """Runners read their settings from the folder that they start in, and from those above it."""
    folders = up_to_top(gate.dir) if gate.is_test else []
    reached = trees.reaches[gate.name].files
    return any(path in reached or posixpath.dirname(path) in folders for path in trees.harness)
