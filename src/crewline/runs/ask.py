"""`ask`: puts one question to one or more roles, in a run that can change no file."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from crewline.crew.checks import unknown
from crewline.crew.load import load_crew
from crewline.journal.state import RunView
from crewline.model import keys
from crewline.model.contracts import Contract
from crewline.model.errors import BadInput
from crewline.model.role import Role
from crewline.model.text import plain, slug
from crewline.model.workflow import AgentStep, ParallelStep, Step, walk
from crewline.runs.order import Order
from crewline.runs.project import Project
from crewline.runs.start import start

_WORKFLOW, _FALLBACK = "ask", "researcher"
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "about after all and any are before can does each for from has have into its not one our should "
        "such than that the their them there these this was what when where which who will with you your",
    )
)
_SCORE_TO_BEAT = 1
"""One shared word may be chance. It beats this only if it is in the role's name, and is rare."""


def ask(project: Project, question: str, names: Sequence[str]) -> tuple[str, list[str]]:
    """Start the run. Returns its id and the roles that it asks: `names`, or else the one that fits best."""
    if not question.strip():
        raise BadInput("the question is empty. Put it in quotes after `crewline ask`.")
    crew = load_crew(project.repo.root, _WORKFLOW, project.package)
    for name in names:
        if name not in crew.roles:
            raise BadInput(unknown("role", name, crew.roles))
    chosen = list(dict.fromkeys(names)) or [pick(question, crew.roles)]
    asking = (step for step in walk(crew.workflows[_WORKFLOW].steps) if isinstance(step, AgentStep))
    prompt = next((step.prompt for step in asking), "{{ input }}")
    steps: list[Step] = [
        AgentStep(id=f"{number}-{slug(name)}", agent=name, prompt=prompt)
        for number, name in enumerate(chosen, start=1)
    ]
    workflow = crew.workflows[_WORKFLOW].model_copy(
        update={"steps": [ParallelStep(id="ask", parallel=steps)]}
    )
    read_only = {"contract": Contract.DOCUMENT, "writes": []}
    roles = crew.roles | {name: crew.roles[name].model_copy(update=read_only) for name in chosen}
    crew = crew.model_copy(update={"roles": roles, "workflows": {_WORKFLOW: workflow}})
    return start(project, Order(_WORKFLOW, question), crew), chosen


def pick(question: str, roles: Mapping[str, Role]) -> str:
    """The role whose name and description share the most words with the question.

    A word counts for less the more roles have it, and counts double in a role's name.
    """
    asked = _stems(question)
    shared = {name: asked & _stems(f"{name} {role.description}") for name, role in roles.items()}
    roles_with = Counter(stem for stems in shared.values() for stem in stems)
    scores = {
        name: sum((2 if stem in _stems(name) else 1) / roles_with[stem] ** 0.5 for stem in sorted(stems))
        for name, stems in shared.items()
    }
    best = max(scores, key=lambda name: (scores[name], name == _FALLBACK))
    return best if scores[best] > _SCORE_TO_BEAT else _FALLBACK


def _stems(text: str) -> set[str]:
    """The text's words, cut down so that "review", "reviews" and "reviewer" are the same."""
    words = re.findall(r"[^\W_]{3,}", text.casefold())
    return {word.removesuffix("s")[:6] for word in words if word not in _STOP_WORDS}


def write_reports(view: RunView) -> list[Path]:
    """Write each role's answer to a file beside the journal, so that the checkout is not changed."""
    files = []
    for document in view.documents:
        file = view.journal.file(view.id, f"{document.step}.md")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(plain(document.text).strip() + _sources(view, document.step) + "\n", encoding="utf-8")
        files.append(file)
    return sorted(files)


def _sources(view: RunView, step: str) -> str:
    """The warnings, sources and confidence that the role gave with its answer, as Markdown sections."""
    values = [job.finished.value for key, job in view.jobs.items() if job.finished and keys.is_in(key, step)]
    result = values[-1].get("result") if values and isinstance(values[-1], dict) else None
    text = ""
    for name in ("warnings", "sources", "confidence"):
        if isinstance(result, dict) and (said := result.get(name)) not in (None, "", []):
            items = said if isinstance(said, list) else [said]
            text += f"\n\n## {name.title()}\n" + "".join(f"\n- {plain(str(item))}" for item in items)
    return text
