"""The page on JSON: what crewline prints about a run, and what agents return."""

from collections.abc import Iterator

from crewline.model import handoff
from crewline.model.contracts import RESULTS, Finding
from crewline.model.criteria import CriterionState
from crewline.model.decisions import ItemKind
from crewline.model.events import EffectState
from crewline.model.run_json import CriterionJson, EffectJson, ItemJson, RunJson, TaskJson
from crewline.model.states import Evidence, RunState, TaskState
from crewline.model.task import TaskSpec
from reference_pages.markdown import prose
from reference_pages.models import fields, section, values

_PARTS = {
    "A run": (RunJson, {"state": RunState}),
    "A task": (TaskJson, {"state": TaskState, "evidence": Evidence}),
    "A criterion": (CriterionJson, {"state": CriterionState}),
    "A waiting item": (ItemJson, {"kind": ItemKind}),
    "An effect": (EffectJson, {"state": EffectState}),
}


def page() -> Iterator[str]:
    yield "# JSON"
    yield "Read a run's state from a script, or write [the result of an agent](#agents-results)."
    for heading, (model, enums) in _PARTS.items():
        yield f"## {heading}"
        yield prose(model.__doc__)
        yield fields(model)
        for field, enum in enums.items():
            yield from values(enum, field)
    yield "## Agents' results"
    yield prose(handoff.accept.__doc__)
    for contract, result in RESULTS.items():
        yield from section(f"### {contract}", result)
    yield from section("### A review's finding", Finding)
    yield from section("### A plan's task", TaskSpec)
