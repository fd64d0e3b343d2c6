"""Puts a call's prompt together. The words are in builtin/prompts/."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from crewline.crew.knowledge import knowledge
from crewline.engine.calls.subjects import subject_request
from crewline.engine.context import Brief, Cursor, Result, Run, Work
from crewline.engine.proving.criteria import facts_of
from crewline.git import commits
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
    """A result as something to read. A developer's is left out, since its work is the diff."""
    if not (result and result.fields) or contract == Contract.WORK:
        return ""
    return result.text or json.dumps(result.fields, indent=1, ensure_ascii=False)


def compose(at: Cursor, work: Work, brief: Brief, failed: AgentOutcome | None) -> Prompt:
    """`failed` is the call just before this one, if it gave no result."""
    run, role, task, ended = at.run, brief.role, at.task, at.run.state.ended_tasks
    attachments = {name: blob for each in at.history.objections for name, blob in each.logs.items()}
    is_coding = brief.contract == Contract.WORK and role.may_write(brief.contract)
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
        "left_out": _left_out(run, task.depends_on if task else None),
        "added": [] if task else _added(run),
        "request": brief,
        **_update(run, at.update),
        "guidance": list(dict.fromkeys(filter(None, [*_said_before(at), at.rejection, *at.guidance]))),
        "landed_notes": _landed_notes(run) if brief.since is not None and not (task or at.update) else [],
        "notes": [note.text for note in run.state.steering.notes_for(at.task_id)],
        "failed": failed,
        "gates": [_shown(gate, run.crew.package) for gate in run.settings.gates] if is_coding else [],
        "subject": subject_request(at, work, brief),
        "schema": json.dumps(run.crew.contracts.get(brief.contract), indent=1, ensure_ascii=False),
    }
    if brief.reviewing:
        diff = _diff(run, work, brief.since)
        attachments = {"change.diff": run.state.journal.put(diff)}
        rework = _rework_diff(at, work, role.name)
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
            "verify": typed(task.verify) if is_coding and task and task.verify else "",
            "continues": brief.has_conversation and role.name in work.conversations,
            "base": work.base if work.base != work.commit else None,
            "summary": work.summary,
            "named_tests": work.proposed.tests,
            "previous": as_document(brief.contract, at.history.drafts.get((at.first_pass, role.name))),
            "objections": at.history.objections,
        }
    result_form = "result-own" if brief.contract in run.crew.contracts else f"result-{brief.contract}"
    doing = "reviewing" if brief.reviewing else "working"
    # What more calls share comes earlier, since providers cache only the start of a prompt.
    parts = ("role", result_form, "background", "context", "update", doing, "failed", "required")
    text = "\n\n".join(filter(None, (render(template(part), values).strip() for part in parts)))
    return Prompt(f"{text}\n", attachments)


def with_own_tools(gate: Gate) -> str:
    """What to type at the top, in a shell whose PATH lacks the programs of the gate's folder."""
    tools = 'PATH="$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH"'
    return f"(cd {typed([gate.dir or '.'])} && {tools} && {typed(gate.run)})"


def _shown(gate: Gate, package: str | None) -> str:
    line = with_own_tools(gate) if gate.dir and gate.dir != package else gate.command_from_top
    # On a line of its own, since only the exact command is allowed with no free shell.
    return f"# for changes to {', '.join(gate.paths)}\n{line}" if gate.paths else line


def _left_out(run: Run, among: list[str] | None) -> list[TaskRow]:
    """The tasks that were skipped. Outside a task, all of them."""
    skipped = [end.task for end in list(run.state.ended_tasks.values()) if end.state is TaskState.SKIPPED]
    return [run.state.tasks[id_].row for id_ in skipped if among is None or id_ in among]


def _said_before(at: Cursor) -> list[str]:
    """What people said to the steps after a task list, before new work made those start afresh."""
    steering = at.run.state.steering
    words = [] if at.task or not at.history.late_changes else steering.closing_words
    return [each.text for each in words if each.number < steering.last_command]


def _landed_notes(run: Run) -> list[Note]:
    """For a review of the whole branch, which would otherwise undo what a person asked of one task."""
    landed = {id_ for id_, task in list(run.state.tasks.items()) if task.has_landed}
    return [note for note in run.state.steering.notes if note.task in landed]


def _added(run: Run) -> list[Task]:
    """The tasks that a person added, and that have landed."""
    added = [task for tasks in list(run.state.steering.added.values()) for task in tasks]
    return [task for task in added if task.id in run.state.tasks and run.state.tasks[task.id].has_landed]


def _update(run: Run, merged: Merged | None) -> dict[str, object]:
    if merged is None:
        return {"update": None}

    def log(side: str, form: str) -> str:
        options = ("--no-merges", "--no-show-signature", "--encoding=UTF-8", "--max-count=100")
        text = run.repo.git.text("log", *options, f"--format={form}", f"{merged.fork}..{side}", "--")
        return plain(text)[:_LONGEST_LOG]

    logs = {"branch_log": log(merged.head, "%h %s%n%w(0,4,4)%b"), "onto_log": log(merged.onto, "%h %s")}
    return {"update": merged, **logs}


def _rework_diff(at: Cursor, work: Work, reviewer: str) -> str | None:
    """What has changed since this role's last review. None if it is to see the whole change."""
    repo, seen = at.run.repo, work.reviewed.get(reviewer)
    if not (seen and at.run.settings.has_auto_review) or seen.words_said != at.words_said:
        return None
    before, conflicts = seen.commit, list[str]()
    if seen.base != work.base:  # what other tasks have landed meanwhile is no part of this change
        before, conflicts = commits.merge_changes(repo, seen.base, work.base, seen.commit)
    return None if conflicts else repo.diff(before, work.commit, without=sorted(work.files.saved))


def _diff(run: Run, work: Work, since: str | None) -> str:
    """The change to review. Documents that code saved are left out: a reviewer gets one as itself."""
    repo, base = run.repo, work.base
    if since is not None:
        start = repo.resolve(since) if since else repo.usual_base(run.state.started.base)
        base = repo.git.text("merge-base", start, work.commit)
    return repo.diff(base, work.commit, without=sorted(work.files.saved))
