"""Assembles a call's prompt from the templates in builtin/prompts/."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from crewline.crew.knowledge import knowledge
from crewline.engine.calls.diffs import diff_since_last_review, diff_to_review
from crewline.engine.calls.subjects import subject_request
from crewline.engine.context import Brief, Cursor, Result, Run, Work
from crewline.engine.proving.criteria import facts_of
from crewline.journal.steering import Note
from crewline.model.contracts import Contract
from crewline.model.events import TaskRow
from crewline.model.jobs import AgentOutcome
from crewline.model.settings import Gate
from crewline.model.states import TaskState
from crewline.model.syntax.templates import render
from crewline.model.task import Task
from crewline.model.text import fenced, plain, typed
from crewline.model.updating import Merged

_INLINE_DIFF = 60_000
_LONGEST_LOG = 12_000


@dataclass(frozen=True)
class Prompt:
    text: str
    attachments: dict[str, str]


@cache
def template(name: str) -> str:
    return files("crewline.builtin").joinpath("prompts", f"{name}.md").read_text(encoding="utf-8")


def as_document(contract: str, result: Result | None) -> str:
    """A result as text for a prompt. Empty for a developer's result, since its work is the diff."""
    if not (result and result.fields) or contract == Contract.WORK:
        return ""
    return result.text or json.dumps(result.fields, indent=1, ensure_ascii=False)


def compose(at: Cursor, work: Work, brief: Brief, failed: AgentOutcome | None) -> Prompt:
    """Build the prompt. `failed` is the outcome of the previous call, if that call gave no result."""
    run, role, task, ended = at.run, brief.role, at.task, at.run.state.ended_tasks
    attachments = {name: blob for each in at.history.objections for name, blob in each.logs.items()}

    values: dict[str, object] = {
        "fenced": fenced,
        "role": role,
        "package": run.crew.package,
        "rules": run.crew.rules_of(role),
        "knowledge": knowledge(run.repo, work.base, run.crew.memory, role.knowledge),
        "amendment": None if task else run.progress.amendment,
        "task": task,
        "specs": run.frozen.specs.get(task.file or "", []) if task else [],
        "edits_tests": at.edits_tests,
        "delivered": [end for end in map(ended.get, task.depends_on if task else []) if end and end.commit],
        "left_out": _skipped_tasks(run, task.depends_on if task else None),
        "added": [] if task else _added(run),
        "request": brief,
        **_update(run, at.update),
        "guidance": list(dict.fromkeys(filter(None, [*_earlier_feedback(at), at.rejection, *at.guidance]))),
        "landed_notes": _landed_notes(run) if brief.since is not None and not (task or at.update) else [],
        "notes": [note.text for note in run.state.steering.notes_for(at.task_id)],
        "failed": failed,
        "gates": [_shown(gate, run.crew.package) for gate in run.settings.gates] if brief.writes_code else [],
        "subject": subject_request(at, work, brief),
        "schema": json.dumps(run.crew.contracts.get(brief.contract), indent=1, ensure_ascii=False),
    }
    if brief.reviewing:
        diff = diff_to_review(run, work, brief.since)
        attachments = {"change.diff": run.state.journal.put(diff)}
        rework = diff_since_last_review(at, work, role.name)
        if rework is not None and len(rework) < len(diff):
            diff, attachments["rework.diff"] = rework, run.state.journal.put(rework)
        values |= {
            "diff": diff[:_INLINE_DIFF],
            "diff_is_cut": len(diff) > _INLINE_DIFF,
            "is_rework": "rework.diff" in attachments,
            "facts": [*facts_of(at, work), *filter(None, [work.waivers.in_use])],
            "earlier": work.findings.get(role.name),
        }
    else:
        values |= {
            "verify": typed(task.verify) if brief.writes_code and task and task.verify else "",
            "continues": brief.has_conversation and role.name in work.conversations,
            "base": work.base if work.base != work.commit else None,
            "summary": work.summary,
            "named_tests": work.proposed.tests,
            "previous": as_document(brief.contract, at.history.drafts.get((at.first_pass, role.name))),
            "objections": at.history.objections,
        }
    result_form = "result-own" if brief.contract in run.crew.contracts else f"result-{brief.contract}"
    doing = "reviewing" if brief.reviewing else "working"
    # The parts that most calls share come first, since providers cache only the start of a prompt.
    parts = ("role", result_form, "background", "context", "update", doing, "failed", "required")
    text = "\n\n".join(filter(None, (render(template(part), values).strip() for part in parts)))
    return Prompt(f"{text}\n", attachments)


def with_own_tools(gate: Gate) -> str:
    """The gate's command as typed in the repository's root, with the tools of the gate's folder on PATH."""
    tools = 'PATH="$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH"'
    return f"(cd {typed([gate.dir or '.'])} && {tools} && {typed(gate.run)})"


def _shown(gate: Gate, package: str | None) -> str:
    """The gate's command as a prompt shows it."""
    line = with_own_tools(gate) if gate.dir and gate.dir != package else gate.command_from_top
    # The comment gets its own line, since an agent with no free shell may run only the exact command.
    return f"# for changes to {', '.join(gate.paths)}\n{line}" if gate.paths else line


def _skipped_tasks(run: Run, among: list[str] | None) -> list[TaskRow]:
    """The skipped tasks among the given ids, or all skipped tasks if `among` is None."""
    skipped = [end.task for end in list(run.state.ended_tasks.values()) if end.state is TaskState.SKIPPED]
    return [run.state.tasks[id_].row for id_ in skipped if among is None or id_ in among]


def _earlier_feedback(at: Cursor) -> list[str]:
    """What people said to the steps after a task list, before new work made those steps run again."""
    steering = at.run.state.steering
    words = [] if at.task or not at.history.late_changes else steering.closing_words
    return [each.text for each in words if each.number < steering.last_command]


def _landed_notes(run: Run) -> list[Note]:
    """The notes that people sent to tasks that have landed.

    A review of the whole branch needs them, or it might undo what a person asked for.
    """
    landed = {id_ for id_, task in list(run.state.tasks.items()) if task.has_landed}
    return [note for note in run.state.steering.notes if note.task in landed]


def _added(run: Run) -> list[Task]:
    """The landed tasks that a person added with `add`."""
    added = [task for tasks in list(run.state.steering.added.values()) for task in tasks]
    return [task for task in added if task.id in run.state.tasks and run.state.tasks[task.id].has_landed]


def _update(run: Run, merged: Merged | None) -> dict[str, object]:
    """The template values that describe an update of the branch."""
    if merged is None:
        return {"update": None}

    def log(side: str, form: str) -> str:
        options = ("--no-merges", "--no-show-signature", "--encoding=UTF-8", "--max-count=100")
        text = run.repo.git.text("log", *options, f"--format={form}", f"{merged.fork}..{side}", "--")
        return plain(text)[:_LONGEST_LOG]

    logs = {"branch_log": log(merged.head, "%h %s%n%w(0,4,4)%b"), "onto_log": log(merged.onto, "%h %s")}
    return {"update": merged, **logs}
