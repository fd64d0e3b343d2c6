"""Puts a call's prompt together. The words are in builtin/prompts/."""

import json
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from pydantic import JsonValue

from crewline.engine.knowledge import knowledge
from crewline.engine.scope import Scope
from crewline.model.contracts import Contract
from crewline.model.jobs import AgentOutcome
from crewline.model.policy import Policy, Require
from crewline.model.role import Role
from crewline.model.syntax.templates import render
from crewline.model.text import fenced, typed

_INLINE_DIFF = 60_000


@dataclass(frozen=True)
class Request:
    """What a step wants of a role."""

    role: Role
    contract: str
    prompt: str = ""
    reviewing: bool = False
    document: str = ""
    """What to review, where that is a result and not a diff."""
    since: str | None = None
    """The commit from which to review, if not the work's base. Empty for the default branch."""
    only_file: str = ""
    require: Require = field(default_factory=Require)
    policy: Policy | None = None
    """For calls that keep failing. By default, the role's."""


@dataclass(frozen=True)
class Prompt:
    text: str
    attachments: dict[str, str] = field(default_factory=dict)


@cache
def template(name: str) -> str:
    return files("crewline.builtin").joinpath("prompts", f"{name}.md").read_text(encoding="utf-8")


def as_document(contract: str, result: dict[str, JsonValue] | None) -> str:
    """A result as something to read. A developer's is left out, since its work is the diff."""
    if not result or contract == Contract.WORK:
        return ""
    return str(result.get("text") or json.dumps(result, indent=1, ensure_ascii=False))


def _diff(scope: Scope, request: Request) -> str:
    """Without the documents that code saved: a reviewer gets one as itself."""
    repo, base = scope.run.repo, scope.base
    if request.since is not None:
        since = repo.resolve(request.since) if request.since else repo.usual_base(scope.run.started.base)
        base = repo.git.text("merge-base", since, scope.commit)
    return repo.diff(base, scope.commit, without=sorted(scope.saved))


def compose(scope: Scope, request: Request, failed: AgentOutcome | None) -> Prompt:
    """`failed` is the call just before this one, if it gave no result."""
    run, role, task = scope.run, request.role, scope.task
    ended = run.ledger.ended_tasks
    attachments = {name: blob for each in scope.objections for name, blob in each.logs.items()}
    values: dict[str, object] = {
        "fenced": fenced,
        "role": role,
        "rules": run.frozen.crew.rules_of(role),
        "knowledge": knowledge(scope, role.knowledge),
        "amendment": None if task else run.amendment,
        "task": task,
        "specs": run.frozen.specs.get(task.file or "", []) if task else [],
        "edits_tests": scope.edits_tests,
        "delivered": [ended[id_] for id_ in (task.depends_on if task else []) if id_ in ended],
        "request": request,
        "guidance": [said for said in scope.guidance if said],
        "failed": failed,
        "schema": json.dumps(run.frozen.crew.contracts.get(request.contract), indent=1, ensure_ascii=False),
    }
    if request.reviewing:
        diff = _diff(scope, request)
        attachments = {"change.diff": run.ledger.journal.put(diff)}
        values |= {
            "diff": diff[:_INLINE_DIFF],
            "diff_is_cut": len(diff) > _INLINE_DIFF,
            "facts": [*scope.proof.facts, *filter(None, [scope.waiver])] if scope.proof else [],
            "earlier": scope.reviews.get(role.name),
        }
    else:
        commands = [gate.run for gate in run.settings.gates] + ([task.verify] if task and task.verify else [])
        values |= {
            "gates": [typed(command) for command in commands] if role.may_write(request.contract) else [],
            "base": scope.base if scope.base != scope.commit else None,
            "summary": scope.summary,
            "previous": as_document(request.contract, scope.drafts.get(f"{scope.step}/{role.name}")),
            "objections": scope.objections,
        }
    parts = (
        "context",
        "reviewing" if request.reviewing else "working",
        "failed",
        "result-own" if request.contract in run.frozen.crew.contracts else f"result-{request.contract}",
        "required",
    )
    text = "\n\n".join(filter(None, (render(template(part), values).strip() for part in parts)))
    return Prompt(f"{text}\n", attachments)
