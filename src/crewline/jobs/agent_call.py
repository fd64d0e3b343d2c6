"""One agent call: prepares a workspace, runs the agent, and validates its result."""

import asyncio
import contextlib
import json
import os
import re
from dataclasses import replace
from pathlib import Path

from pydantic import JsonValue

from crewline.backends.cli_folders import may_start_any_cli
from crewline.backends.log_ins import LogIns
from crewline.backends.protocol import Launch, LogReader, Reply, Stream
from crewline.backends.table import BACKENDS
from crewline.jobs.interruption import WITH_ITS_RUN, Interruption
from crewline.jobs.preparation import conversations_folder, prepare, receipt, scratch
from crewline.jobs.sandboxing import agent_in_sandbox, check_sandbox_started
from crewline.jobs.terminal import run_on_screen
from crewline.jobs.watching import Follower, watch
from crewline.journal.journal import Journal
from crewline.model.acp_agents import ACP_AGENTS, acp_agent_name
from crewline.model.base import digest
from crewline.model.calls import Access, Conversation, Failure, FailureKind, Usage
from crewline.model.crew import AGENT_CLIS
from crewline.model.handoff import Boundary, Refused, accept
from crewline.model.jobs import AgentJob, AgentOutcome, ref_folder
from crewline.model.secrets import learn, mask, mask_values
from crewline.model.settings import BackendKind, BackendSettings
from crewline.model.text import plain
from crewline.process.children import Process
from crewline.process.threads import blocking
from crewline.sandbox.table import is_sandboxed
from crewline.workspace.environment import environment
from crewline.workspace.files import make_room, remove
from crewline.workspace.pool import Lease, Pool, Use
from crewline.workspace.workspace import Workspace

_TRANSCRIPT_LIMIT = 200_000_000
_TEXT_LIMIT = 8000
_LOG_POLL_S = 0.25
_START_FAILURES = (FailureKind.CRASH, FailureKind.CONFIGURATION, FailureKind.CONTEXT_OVERFLOW)
_CONVERSATION_ID = re.compile(r"\w[\w-]{0,200}")  # it becomes an argument


def backend_environment(settings: BackendSettings, env: dict[str, str]) -> dict[str, str]:
    """Apply the backend's `env` setting. An empty value there removes the variable."""
    kept = {name: value for name, value in env.items() if name not in settings.env}
    return kept | {name: value for name, value in settings.env.items() if value}


def _without_other_agents_tokens(backend: BackendSettings, env: dict[str, str]) -> dict[str, str]:
    """Give a known ACP agent its own tokens, and withhold them from every other known agent."""
    owners = {token: name for name, agent in ACP_AGENTS.items() for token in agent.tokens}
    own = acp_agent_name(backend)
    # An unknown program may start any of those agents, so it keeps every token.
    if may_start_any_cli(backend):
        return env
    tokens = {name: os.environ[name] for name, owner in owners.items() if owner == own and name in os.environ}
    return {name: value for name, value in env.items() if name not in owners} | tokens


class AgentCall:
    def __init__(self, job: AgentJob, pool: Pool, journal: Journal) -> None:
        servers = {name: server.filled(os.environ) for name, server in job.mcp_servers.items()}
        self._job, self._pool, self._journal = job.model_copy(update={"mcp_servers": servers}), pool, journal
        self._backend = BACKENDS[job.backend.kind]
        self._folder = scratch(pool, job)
        self._out = self._folder / "out"
        self._receipt = receipt(pool, job)
        # These two files tell a later driver how the call was made, if it has to adopt the call.
        self._interactive_mark = self._folder / "watched"
        self._workspace_id_file = self._folder / "workspace"
        self._process = Process(self._folder)
        self._log_ins = LogIns(job.backend, backend_environment(job.backend, dict(os.environ)), self._folder)
        learn(job.backend.env, private=True)

    async def adopt(self) -> AgentOutcome | None:
        """Recover the outcome of a call that an earlier driver started. None if it must be made again."""
        if not self._folder.exists():
            return None
        await blocking(self._process.await_keeper)
        await blocking(self._pool.recover)
        await blocking(self._pool.await_receipt, self._receipt)
        self._log_ins.copy_back()
        has_started = self._process.stderr.exists()
        has_lost_edits = self._job.access is not Access.READ and not self._receipt.exists()
        if not has_started or has_lost_edits:
            return None
        stream = await self._stream_from_disk()
        code = self._process.exit_code
        # Death by a signal is not the agent's failure: it may be the very kill that the run is resuming from.
        if stream.complete or (code is not None and 0 <= code < 128):
            outcome = self._outcome(stream, None)
            return None if self._shortcut_failed(outcome) else outcome
        outcome = self._outcome(stream, WITH_ITS_RUN)
        has_worked = outcome.commit != outcome.read or outcome.usage.tokens or outcome.conversation
        return outcome if has_worked else None

    async def usage_so_far(self) -> Usage:
        """The usage in the output of a call whose driver has stopped."""
        if not self._process.stdout.exists():
            return Usage()
        stream = await self._stream_from_disk()
        return stream.reply(None, "").usage

    async def _stream_from_disk(self) -> Stream:
        stream = self._backend.stream(self._job, self._out)
        with self._process.stdout.open("rb") as output:
            await Follower(output, stream, lambda _: None).read_rest()
        return stream

    async def make(self) -> AgentOutcome:
        """Make the call. If it could not start because of a shortcut, make it again without that shortcut."""
        outcome = await self._run_once()
        if self._shortcut_failed(outcome):
            skips_setup = self._job.skips_setup and self._job.conversation is not None
            self._job = self._job.model_copy(update={"conversation": None, "skips_setup": skips_setup})
            outcome = await self._run_once()
        return outcome

    def _shortcut_failed(self, outcome: AgentOutcome) -> bool:
        """Whether a shortcut may have kept the agent from starting.

        The shortcuts are continuing a conversation, which may be lost, and skipping `setup`.
        """
        if not outcome.failure or outcome.usage.tokens or outcome.commit != outcome.read:
            return False
        if self._job.skips_setup and outcome.failure.kind is FailureKind.CONFIGURATION:
            return True
        return self._job.conversation is not None and outcome.failure.kind in _START_FAILURES

    async def _run_once(self) -> AgentOutcome:
        job = self._job
        remove(self._folder)
        self._out.mkdir(parents=True)
        stream = self._backend.stream(job, self._out)
        stopped, wanted = None, job.conversation.workspace if job.conversation else None
        use = Use.READER if job.skips_setup else Use.AGENT
        async with self._pool.workspace(use, wanted, job.spared_workspaces) as workspace:
            if wanted and workspace.id != wanted:
                job = self._job = job.model_copy(update={"conversation": None})
            if job.keeps_conversation and job.backend.kind in AGENT_CLIS:
                self._workspace_id_file.write_text(workspace.id)
            # A failed `setup` is ignored here. If the work so far broke it, this agent has to fix it.
            await prepare(workspace, job, self._folder, self._journal)
            for name, blob in job.attachments.items():
                file = make_room(workspace.path, f".git/crewline/{name}")
                file.write_bytes(self._journal.get(blob).encode())
            env = self._environment(workspace)
            launch = await blocking(
                self._backend.launch, job, self._journal.get(job.prompt), workspace.path, self._out, env
            )
            if job.access is not Access.READ:
                folder, litter = ref_folder(job.run, job.task), [*self._backend.litter, *launch.removed]
                self._pool.lease(workspace, Lease(keep=folder, receipt=str(self._receipt), litter=litter))
            # The log-in is renewed first, since the sandbox mounts the log-in's file as it is at that moment.
            must_renew_log_in = is_sandboxed(job.recipe) or job.backend.kind is BackendKind.CODEX
            async with self._log_ins.kept_valid() if must_renew_log_in else contextlib.nullcontext():
                launch = agent_in_sandbox(launch, workspace, job, self._folder, self._conversations())
                if job.watch:
                    self._interactive_mark.touch()
                    await run_on_screen(self._process, launch.command, workspace.path, launch.env)
                else:
                    stopped = await self._follow(launch, workspace.path, stream)
        check_sandbox_started(job, self._process.exit_code, self._process.stderr)
        return self._outcome(stream, stopped)

    def _conversations(self) -> Path | None:
        """The folder in which a sandboxed agent keeps this role's conversations on this task."""
        job = self._job
        if not job.keeps_conversation:
            return None
        return conversations_folder(self._pool.repo, job.run) / digest(job.task or "", job.role)

    async def _follow(self, launch: Launch, cwd: Path, stream: Stream) -> Failure | None:
        """Run the agent and write its transcript. Gives the reason if it had to be stopped."""
        job, process = self._job, self._process
        transcript = self._journal.transcript(job.run, job.key)
        result = launch.env.get("CREWLINE_RESULT")
        with transcript.open("wb", buffering=0) as log, process.stdout.open("w+b") as output:

            def show(lines: list[str]) -> None:
                if lines and log.tell() < _TRANSCRIPT_LIMIT:
                    log.write(mask(plain("\n".join([*lines, ""]))).encode())

            follower = Follower(output, stream, show)
            running = process.running(launch.command, cwd, launch.env, stdin=launch.stdin, final_file=result)
            async with running:
                reading = asyncio.ensure_future(self._read_log(stream))
                try:
                    interruption = Interruption(job, self._journal)
                    stopped = await watch(process, follower, stream, job.limits, interruption)
                finally:
                    reading.cancel()
            await follower.read_rest()
            show(process.errors().splitlines())
        return stopped

    async def _read_log(self, stream: Stream) -> None:
        while isinstance(stream, LogReader):
            await asyncio.sleep(_LOG_POLL_S)
            stream.read_log(self._process.errors())

    def _environment(self, workspace: Workspace) -> dict[str, str]:
        job = self._job
        env = _without_other_agents_tokens(job.backend, environment(workspace, job.recipe, for_agent=True))
        return backend_environment(job.backend, env) | {
            "CREWLINE_RUN": job.run,
            "CREWLINE_ROLE": job.role,
            "CREWLINE_CONTRACT": job.contract,
            "CREWLINE_TASK": job.task or "",
            "CREWLINE_ATTEMPT": str(job.attempt),
            # With these two, the agent can run the gates' commands as they are written.
            "CREWLINE_JUNIT": str(self._out / "junit.xml"),
            "CREWLINE_COVERAGE": str(self._out / "coverage"),
        }

    def _outcome(self, stream: Stream, stopped: Failure | None) -> AgentOutcome:
        job = self._job
        reply = stream.reply(None if stopped else self._process.exit_code, mask(self._process.errors()))
        if stopped and not stream.complete:
            reply = replace(reply, failure=stopped)
        if reply.failure:
            reply = replace(reply, failure=self._log_ins.excuse(reply.failure))
        commit = self._receipt.read_text() if self._receipt.exists() else job.commit
        # An interactive session gives no result. Leaving it counts as "done", which the proof then checks.
        counts_as_done = self._process.exit_code == 0 or commit != job.commit
        if self._interactive_mark.exists() and reply.failure and counts_as_done and not stopped:
            reply = Reply({"status": "done", "summary": "Made in the agent's interactive screen."})
        result, failure = (None, reply.failure) if reply.failure else self._validated(reply)
        text = reply.text or (json.dumps(reply.result) if failure and reply.result else "")
        earlier = job.conversation if job.conversation and job.conversation.id == reply.conversation else None
        return AgentOutcome(
            role=job.role,
            read=job.commit,
            commit=commit,
            result=result,
            failure=failure and failure.model_copy(update={"message": mask(plain(failure.message))}),
            text=mask(plain(text))[-_TEXT_LIMIT:],
            usage=reply.usage,
            conversation=self._conversation(reply, earlier),
            continued=earlier is not None,
        )

    def _conversation(self, reply: Reply, earlier: Conversation | None) -> Conversation | None:
        if not (_CONVERSATION_ID.fullmatch(reply.conversation) and self._workspace_id_file.exists()):
            return None
        return Conversation(
            id=reply.conversation,
            backend=self._job.backend_name,
            workspace=self._workspace_id_file.read_text(),
            totals=reply.totals or (earlier.totals if earlier else Usage()),
        )

    def _validated(self, reply: Reply) -> tuple[dict[str, JsonValue] | None, Failure | None]:
        job, masked = self._job, mask_values(reply.result or {})
        assert isinstance(masked, dict)
        boundary = Boundary(job.contract, job.json_schema, job.require, job.run, job.commit)
        try:
            return accept(masked, boundary), None
        except Refused as refused:
            return None, Failure(kind=FailureKind.INVALID_RESULT, message=str(refused))
