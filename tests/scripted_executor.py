"""An `Executor` for tests of the engine's logic. Git and the journal are real.

It plays the scripted agent's moves itself, and gives a move's `sh` and each gate straight to the shell.
It has no keeper, pool, sandbox or clock, so a test about one of those needs the mark `real_jobs`.
"""

import asyncio
import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import agent

from crewline.backends.command import CommandBackend
from crewline.jobs.junit import read_reports
from crewline.jobs.preparation import TAIL_LIMIT
from crewline.jobs.printed_tests import read_printed
from crewline.model.calls import Access, Failure, FailureKind
from crewline.model.handoff import Boundary, Refused, accept
from crewline.model.jobs import AgentOutcome, GateOutcome, GateRun, ref_folder
from crewline.sandbox.table import is_sandboxed
from crewline.workspace.environment import environment
from crewline.workspace.files import make_room
from crewline.workspace.workspace import Workspace


class ScriptedExecutor:
    def __init__(self, repo, journal):
        self._repo, self._journal = repo, journal

    async def adopt(self, job):
        """None, since no call outlives its driver here."""

    def expect(self, job):
        """Gates run when they are asked for."""

    def forget(self, job):
        """A job leaves no file."""

    async def call(self, job):
        assert job.backend.kind == "command", "a real backend needs the mark real_jobs"
        backend = CommandBackend()
        with self._workspace(job) as workspace:
            for name, blob in job.attachments.items():
                make_room(workspace.path, f".git/crewline/{name}").write_text(self._journal.get(blob))
            env = _variables(workspace, job, for_agent=True) | {
                "CREWLINE_ROLE": job.role,
                "CREWLINE_CONTRACT": job.contract,
                "CREWLINE_ATTEMPT": str(job.attempt),
            }
            launch = backend.launch(job, self._journal.get(job.prompt), workspace.path, workspace.home, env)
            code, output = await _play(launch, workspace.path)
            self._journal.transcript(job.run, job.key).write_text(output)
            stream = backend.stream(job, workspace.home)
            stream.feed(output)
            reply = stream.reply(code, "")
            commit = job.commit if job.access is Access.READ else self._keep(workspace, job)
        result, failure = (None, reply.failure) if reply.failure else _validated(reply.result, job)
        return AgentOutcome(
            role=job.role,
            read=job.commit,
            commit=commit,
            result=result,
            failure=failure,
            text=reply.text or (json.dumps(reply.result) if failure and reply.result else ""),
            usage=reply.usage,
        )

    async def gates(self, job):
        assert not job.hidden, "hidden tests need the mark real_jobs"
        runs = []
        with self._workspace(job) as workspace:
            for gate in job.gates:
                if runs and not job.keep:
                    workspace.restore()
                runs.append(await self._run_gate(gate, workspace, job))
            return GateOutcome(runs=runs, commit=self._keep(workspace, job) if job.keep else None)

    async def _run_gate(self, gate, workspace, job):
        env = _variables(workspace, job) | {"CREWLINE_PYTHON": sys.executable}
        report = Path(env["CREWLINE_JUNIT"])
        report.unlink(missing_ok=True)
        code, log = await _run(gate.run, workspace.path, env, job.stdin)
        log = log.replace(f"{workspace.path}/", "")
        tests = (read_reports([report], workspace.path) or read_printed(log)) if gate.is_test else None
        return GateRun(
            name=gate.name,
            exit_code=code,
            log=self._journal.put(log),
            tail=log[-TAIL_LIMIT:],
            inventory=tests and self._journal.put(tests.model_dump_json()),
        )

    @contextlib.contextmanager
    def _workspace(self, job):
        assert not (job.recipe.setup or is_sandboxed(job.recipe)), "this needs the mark real_jobs"
        with tempfile.TemporaryDirectory() as home:
            workspace = Workspace(self._repo, Path(home))
            workspace.enter(job.commit, job.recipe, job.run)
            yield workspace

    def _keep(self, workspace, job):
        commit = workspace.snapshot()
        if commit != job.commit:
            self._repo.keep(ref_folder(job.run, job.task), commit)
        return commit


def _variables(workspace, job, for_agent=False):
    return environment(workspace, job.recipe, for_agent=for_agent) | {
        "CREWLINE_RUN": job.run,
        "CREWLINE_TASK": job.task or "",
        "CREWLINE_JUNIT": str(workspace.home / "junit.xml"),
        "CREWLINE_COVERAGE": str(workspace.home / "coverage"),
    }


async def _play(launch, work):
    """The agent's exit code and output. Any other agent than the scripted one is run as it is."""
    if agent.__file__ not in launch.command:
        return await _run(launch.command, work, launch.env, launch.stdin)
    call, output = agent.Call(launch.command[-1], launch.env), ""
    call.start(launch.stdin, work)
    if "sh" in call.move:
        _, output = await _run(call.move["sh"], work, launch.env)
    else:
        await asyncio.sleep(0)  # as any real call does, it lets other tasks go on
    return call.finish(), output


async def _run(command, work, env, stdin=""):
    """The exit code and output. The command's process group ends with it, or with a cancellation."""
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+", errors="replace") as output:
        given.write(stdin)
        given.seek(0)
        process = await asyncio.create_subprocess_exec(
            *("/bin/sh", "-c", *([command] if isinstance(command, str) else ['exec "$@"', "sh", *command])),
            cwd=work,
            env=env,
            stdin=given,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            await process.wait()
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
        output.seek(0)
        return process.returncode, output.read()


def _validated(result, job):
    try:
        return accept(result, Boundary(job.contract, job.json_schema, job.require, job.run, job.commit)), None
    except Refused as refused:
        return None, Failure(kind=FailureKind.INVALID_RESULT, message=str(refused))
