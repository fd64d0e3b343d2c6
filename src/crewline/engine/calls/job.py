"""Describes one agent call as a job."""

import time

from crewline.backends.models import model_for
from crewline.engine.calls.prompts import Prompt, with_own_tools
from crewline.engine.context import Brief, Cursor, Run, Work
from crewline.jobs.terminal import has_terminal
from crewline.model.base import Command
from crewline.model.calls import Access, FailureKind
from crewline.model.casting import cast
from crewline.model.contracts import Contract
from crewline.model.jobs import AgentJob
from crewline.model.role import Role
from crewline.model.settings import BackendKind, Gate, Limits, SandboxMode, TierSettings
from crewline.model.text import typed
from crewline.sandbox.table import is_sandboxed


def casting(run: Run, work: Work, brief: Brief) -> TierSettings:
    """The backend, model and effort for this call.

    A task's tier applies to its authors, not its reviewers.
    """
    return cast(run.settings, brief.role, None if brief.reviewing else work.tier)


def agent_job(at: Cursor, work: Work, brief: Brief, key: str, backend_name: str, prompt: Prompt) -> AgentJob:
    run, role, settings = at.run, brief.role, at.run.settings
    backend, usual = run.crew.backend(backend_name or None), casting(run, work, brief)
    verify = [at.task.verify] if at.task and at.task.verify else []
    attempt = at.history.calls[role.name] + 1
    is_first_work = at.task is not None and attempt == 1 and brief.contract == Contract.WORK
    has_screen = backend.kind not in (BackendKind.API, BackendKind.ACP)
    may_write = role.may_write(brief.contract)
    only_asks = brief.contract == Contract.INTERVIEW and not may_write
    # A role that has crashed may need the files that `setup` makes.
    has_crashed = (role.name, FailureKind.CRASH) in at.history.failures
    conversation = work.conversations.get(role.name) if brief.has_conversation else None
    return AgentJob(
        run=run.id,
        key=key,
        task=at.task_id,
        commit=work.commit,
        recipe=run.frozen.recipe,
        limits=_limits(run, role),
        deadline=run.frozen.deadline,
        role=role.name,
        contract=brief.contract,
        json_schema=run.crew.contracts.get(brief.contract),
        require=brief.require,
        mcp_servers={name: each for name, each in settings.mcp_servers.items() if name in role.mcp_servers},
        max_cost_usd=role.max_cost_usd and role.max_cost_usd - work.rounds.cost_usd.get(role.name, 0),
        attempt=attempt,
        prompt=run.state.journal.put(prompt.text),
        attachments=prompt.attachments,
        backend=backend,
        backend_name=backend_name,
        model=model_for(role, backend, usual.model if backend_name == usual.backend else None),
        effort=usual.effort,
        access=_writer_access(run) if may_write else Access.READ,
        tools=role.tools,
        commands=[*commands_to_run(settings.gates), *verify],
        watch=run.frozen.watch and is_first_work and has_screen and has_terminal(),
        keeps_conversation=brief.has_conversation,
        conversation=conversation if conversation and conversation.backend == backend_name else None,
        spared_workspaces=_spared_workspaces(run, at.task_id),
        skips_setup=bool(settings.setup) and only_asks and not has_crashed,
    )


def _limits(run: Run, role: Role) -> Limits:
    """A role's own timeout may be longer than the one in the settings, but may not pass the deadline."""
    if not role.timeout_s:
        return run.job_limits
    left = run.frozen.deadline - time.time() if run.frozen.deadline else role.timeout_s
    return run.job_limits.model_copy(update={"timeout_s": max(min(role.timeout_s, left), 0.1)})


def _spared_workspaces(run: Run, own_task: str | None) -> list[str]:
    """The workspaces that this job should avoid, because other tasks' conversations refer to their paths.

    Only the most recent are spared, since each one means that another workspace must be set up.
    """
    places, open_tasks = list(run.state.conversation_places.items()), run.state.open_tasks
    in_use = [place for task, place in places if task != own_task and task in open_tasks]
    return in_use[-run.settings.parallel :]


def commands_to_run(gates: list[Gate]) -> list[Command]:
    """The commands to allow an agent that has no free shell, so that it can run these gates.

    They include each command exactly as the prompt shows it.
    """
    commands: list[Command] = []
    for gate in gates:
        own = [command for command in (gate.run, gate.fix) if command]
        commands += own
        if gate.dir:
            commands += [
                gate.command_from_top,
                with_own_tools(gate),
                *(f"cd {typed([gate.dir])} && {typed(each)}" for each in own),
            ]
    return commands


def _writer_access(run: Run) -> Access:
    """A writing role gets a free shell only in a sandbox, or with `sandbox: none`.

    A worker that has no sandbox reduces the access itself.
    """
    is_free = run.settings.sandbox is SandboxMode.NONE or run.state.journal.is_shared
    return Access.FULL if is_free or is_sandboxed(run.frozen.recipe) else Access.EDIT
