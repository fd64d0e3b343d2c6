"""One agent call, from a ready workspace to a validated handoff."""

import asyncio
import contextlib
import json
import os
import re
from dataclasses import replace
from pathlib import Path

from pydantic import JsonValue

from crewline.backends.log_ins import LogIns
from crewline.backends.protocol import Launch, LogReader, Reply, Stream
from crewline.backends.table import BACKENDS
from crewline.jobs.interruption import WITH_ITS_RUN, Interruption
from crewline.jobs.preparation import check_started, enclosed, prepare, receipt, scratch
from crewline.jobs.terminal import run_on_screen
from crewline.jobs.watching import Follower, watch
from crewline.journal.journal import Journal
from crewline.model.acp_agents import ACP_AGENTS, acp_agent_name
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

_TRANSCRIPT_LIMIT = 200_000_000
_TEXT_LIMIT = 8000
_LOG_POLL_S = 0.25
_AT_THE_START = (FailureKind.CRASH, FailureKind.CONFIGURATION, FailureKind.CONTEXT_OVERFLOW)
_CONVERSATION_ID = re.compile(r"\w[\w-]{0,200}")  # it becomes an argument


def backend_environment(settings: BackendSettings, env: dict[str, str]) -> dict[str, str]:
    kept = {name: value for name, value in env.items() if name not in settings.env}
    return kept | {name: value for name, value in settings.env.items() if value}


def _with_own_tokens(backend: BackendSettings, env: dict[str, str]) -> dict[str, str]:
    """A named ACP agent's tokens go to that agent, and to no other that we know."""
    owners = {token: name for name, agent in ACP_AGENTS.items() for token in agent.tokens}
    own = acp_agent_name(backend)
    if not own and backend.kind in (BackendKind.COMMAND, BackendKind.ACP):  # it may start one of them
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
        self._watched = self._folder / "watched"  # a later driver may have no terminal, and must still know
        self._workspace_id = self._folder / "workspace"  # for the conversation of a call that is adopted
        self._process = Process(self._folder)
        self._log_ins = LogIns(job.backend, backend_environment(job.backend, dict(os.environ)), self._folder)
        learn(job.backend.env, private=True)

    async def adopt(self) -> AgentOutcome | None:
        if not self._folder.exists():
            return None
        await blocking(self._process.await_keeper)
        await blocking(self._pool.recover)
        await blocking(self._pool.await_receipt, self._receipt)
        self._log_ins.copy_back()
        if not self._process.stderr.exists() or (
            self._job.access is not Access.READ and not self._receipt.exists()
        ):
            return None
        stream = await self._left_stream()
        code = self._process.exit_code
        # A death by signal may be the very kill that we are resuming from, and is then no failure.
        if stream.complete or (code is not None and 0 <= code < 128):
            outcome = self._outcome(stream, None)
            return None if self._shortcut_failed(outcome) else outcome
        outcome = self._outcome(stream, WITH_ITS_RUN)
        has_worked = outcome.commit != outcome.read or outcome.usage.tokens or outcome.conversation
        return outcome if has_worked else None

    async def usage_so_far(self) -> Usage:
        """Of a call whose driver has stopped."""
        return (await self._left_stream()).reply(None, "").usage if self._process.stdout.exists() else Usage()

    async def _left_stream(self) -> Stream:
        stream = self._backend.stream(self._job, self._out)
        with self._process.stdout.open("rb") as output:
            await Follower(output, stream, lambda _: None).read_rest()
        return stream

    async def make(self) -> AgentOutcome:
        outcome = await self._try()
        if self._shortcut_failed(outcome):
            skips_setup = self._job.skips_setup and self._job.conversation is not None
            self._job = self._job.model_copy(update={"conversation": None, "skips_setup": skips_setup})
            outcome = await self._try()
        return outcome

    def _shortcut_failed(self, outcome: AgentOutcome) -> bool:
        """Whether the agent never began, perhaps since its conversation is lost or it needs `setup`."""
        if not outcome.failure or outcome.usage.tokens or outcome.commit != outcome.read:
            return False
        if self._job.skips_setup and outcome.failure.kind is FailureKind.CONFIGURATION:
            return True
        return self._job.conversation is not None and outcome.failure.kind in _AT_THE_START

    async def _try(self) -> AgentOutcome:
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
                self._workspace_id.write_text(workspace.id)
            # If the work so far broke `setup`, this agent is the one to mend it.
            await prepare(workspace, job, self._folder, self._journal)
            for name, blob in job.attachments.items():
                make_room(workspace.path, f".git/crewline/{name}").write_bytes(
                    self._journal.get(blob).encode()
                )
            inherited = _with_own_tokens(job.backend, environment(workspace, job.recipe, for_agent=True))
            env = backend_environment(job.backend, inherited) | self._variables()
            launch = self._backend.launch(job, self._journal.get(job.prompt), workspace.path, self._out, env)
            if job.access is not Access.READ:
                folder, litter = ref_folder(job.run, job.task), [*self._backend.litter, *launch.removed]
                self._pool.lease(workspace, Lease(keep=folder, receipt=str(self._receipt), litter=litter))
            # First, since the sandbox is built round the log-in's file as it then is.
            needs_care = is_sandboxed(job.recipe) or job.backend.kind is BackendKind.CODEX
            async with self._log_ins.kept_valid() if needs_care else contextlib.nullcontext():
                command, variables = enclosed(launch.command, launch.env, workspace, job, self._folder, job)
                if job.watch:
                    self._watched.touch()
                    await run_on_screen(self._process, command, workspace.path, variables)
                else:
                    stopped = await self._follow(
                        Launch(command, variables, launch.stdin), workspace.path, stream
                    )
        check_started(job, self._process.exit_code, self._process.stderr)
        return self._outcome(stream, stopped)

    async def _follow(self, launch: Launch, cwd: Path, stream: Stream) -> Failure | None:
        """Runs it, and keeps its transcript. Gives the reason, if it had to be stopped."""
        job, process = self._job, self._process
        transcript = self._journal.transcript(job.run, job.key)
        closing = launch.env.get("CREWLINE_RESULT")
        with transcript.open("wb", buffering=0) as log, process.stdout.open("w+b") as output:

            def show(lines: list[str]) -> None:
                if lines and log.tell() < _TRANSCRIPT_LIMIT:
                    log.write(mask(plain("\n".join([*lines, ""]))).encode())

            follower = Follower(output, stream, show)
            async with process.running(launch.command, cwd, launch.env, stdin=launch.stdin, closing=closing):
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

    def _variables(self) -> dict[str, str]:
        job = self._job
        return {
            "CREWLINE_RUN": job.run,
            "CREWLINE_ROLE": job.role,
            "CREWLINE_CONTRACT": job.contract,
            "CREWLINE_TASK": job.task or "",
            "CREWLINE_ATTEMPT": str(job.attempt),
            # So that it can run the gates as they are written.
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
        # A screen hands no result back. Leaving it says "done", and the proof judges that as usual.
        left_well = self._process.exit_code == 0 or commit != job.commit
        if self._watched.exists() and reply.failure and left_well and not stopped:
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
        if not (_CONVERSATION_ID.fullmatch(reply.conversation) and self._workspace_id.exists()):
            return None
        return Conversation(
            id=reply.conversation,
            backend=self._job.backend_name,
            workspace=self._workspace_id.read_text(),
            totals=reply.totals or (earlier.totals if earlier else Usage()),
        )

    def _validated(self, reply: Reply) -> tuple[dict[str, JsonValue] | None, Failure | None]:
        job, masked = self._job, mask_values(reply.result or {})
        assert isinstance(masked, dict)
        try:
            return accept(
                masked, Boundary(job.contract, job.json_schema, job.require, job.run, job.commit)
            ), None
        except Refused as refused:
            return None, Failure(kind=FailureKind.INVALID_RESULT, message=str(refused))
