"""Removes detected commands that would publish or push, before `init` tries them."""

import re
from dataclasses import replace
from pathlib import Path

from crewline.crew.detect import Detected
from crewline.crew.detect.ci.hazards import hazard_in
from crewline.model.text import headline, typed


def without_shipping(root: Path, found: Detected) -> Detected:
    notes, steps, gates = found.notes, [], []
    # Splits at `&&`, but keeps a step in brackets whole.
    for step in re.findall(r"((?:\([^()]*\)|.)+?)(?: && |$)", found.setup or "", re.DOTALL):
        if reason := hazard_in(root, step, ".", only_shipping=True):
            notes = [*notes, f"Left out of `setup`, and not run: {headline(step, 80)} ({reason})."]
        else:
            steps.append(step)
    for gate in found.gates:
        own = (typed(each) for each in (gate.run, gate.fix) if each)
        reasons = (hazard_in(root, each, gate.dir or ".", only_shipping=True) for each in own)
        if reason := next(filter(None, reasons), ""):
            notes = [note for note in notes if not note.startswith(f"gate {gate.name}: ")]
            notes.append(
                f"The gate {gate.name} is left out, and not run: {reason}, or a script that it starts does. "
                "Add a gate that only checks."
            )
        else:
            gates.append(gate)
    return replace(found, setup=" && ".join(steps) or None, gates=gates, notes=notes)
