"""The scripted executor: agents that make commits from git objects, and gates that judge them in Python.

An agent's move depends on the seed, the job's key and attempt, and the files that it is given.
"""

import asyncio
import hashlib

from crewline.jobs.interruption import BY_A_PERSON, WITH_ITS_RUN, Interruption
from crewline.model.calls import Failure, FailureKind, Usage
from crewline.model.contracts import RESULTS
from crewline.model.jobs import AgentOutcome, GateOutcome
from crewline.model.jobs import GateRun as GateResult
from generated.cases import CLASHES, SHARES, dice, pick, task_list
from generated.log import HAND, MEND, UPDATE, At, Call, GateRun

_MISHAPS = {"crash": 4, "invalid": 4}
_MOVES = {
    "work": {"done": 60, "progress": 5, "blocked": 6, "broken": 6, "messy": 3, "untidy": 5, "idle": 5},
    "review": {"approve": 76, "minor": 5, "revise": 13},
    "document": {"done": 85, "blocked": 7},
    "plan": {"done": 80, "blocked": 5, "cycle": 7},
}
_FLAWS = ("broken", "messy", "untidy")
_FAILURES = {"crash": FailureKind.CRASH, "invalid": FailureKind.INVALID_RESULT}
_LAST_RANDOM_ATTEMPT = 6
_STOPPED = "stopped"
NO_RESULT = (*_FAILURES, _STOPPED)
PASSING = ("approve", "minor")


def token(word, *facts):
    return f"{word}-{hashlib.sha1(repr(facts).encode()).hexdigest()[:8]}"


def trouble(files):
    """What a merge with other work has left in this tree: "conflict", "clash" or None."""
    if "<<<<<<<" in files.get("shared.txt", ""):
        return "conflict"
    return "clash" if sum(name.startswith("clash-") for name in files) > 1 else None


def is_green(gate, files):
    flaws = {text.strip() for name, text in files.items() if name.startswith("flaw-")}
    return "messy" not in flaws if gate == "lint" else not (trouble(files) or "broken" in flaws)


def owner(at):
    return at.task or f"{at.step}-{at.place}"


class World:
    def __init__(self, case, repository, machine):
        self._case, self._repository, self._machine = case, repository, machine
        self._log, self._journal = machine.log, repository.project.journal
        self._finished = {}
        """Each finished job's entry and outcome, by key.

        Like a real executor's files, they survive a kill.
        """
        self._begun = {}
        """The calls that would leave edits if they were killed, by key."""

    async def adopt(self, job):
        self._machine.check_alive()
        if job.key in self._begun and job.key not in self._finished:
            call = self._begun.pop(job.key)
            self._log.finish(call)
            self._finished[job.key] = call, self._stopped(job, call, WITH_ITS_RUN, has_edits=True)
        if job.key not in self._finished:
            return None
        call, outcome = self._finished[job.key]
        assert job.commit == outcome.read, f"after a resume, {job.key} is a call on other files"
        call.was_adopted = True
        return outcome

    async def call(self, job):
        self._machine.check_alive()
        prompt, files = self._journal.get(job.prompt), self._repository.files(job.commit)
        at = At(job.task, MEND) if "/_land/" in job.key else At.named("Step", prompt, job.task)
        at = At(None, UPDATE) if job.key.startswith("_update/") else at
        moves = _MOVES[job.contract] | _MISHAPS
        is_random = job.attempt <= _LAST_RANDOM_ATTEMPT
        key, began = self._log.steady(job.key), self._machine.began[job.key]
        chance, stamp = dice(self._case.seed, key), token("stamp", self._case.seed, key)
        move = pick(chance, **moves) if is_random else next(iter(moves))
        call = self._log.add(Call(key, at, job.role, prompt, files, move, stamp, began))
        edits_early = self._case.steering == "timed" and job.contract == "work" and chance.random() < 0.5
        if edits_early:
            self._begun[job.key] = call

        def outcome():
            if self._case.steering and Interruption(job, self._journal).is_due():
                return self._stopped(job, call, BY_A_PERSON, edits_early)
            return self._outcome(job, call)

        return await self._take_time(job, call, outcome)

    async def gates(self, job):
        self._machine.check_alive()
        files = self._repository.files(job.commit)
        at = At.named("", " ".join(job.gates[0].run), job.task)
        green = {gate.run[0]: self._judge(gate.run[0], job, files, at) for gate in job.gates}
        runs = []
        for gate in job.gates:
            said = f"Command {gate.run[-1]} has ended."
            code = 0 if green[gate.run[0]] else 1
            runs.append(GateResult(name=gate.name, exit_code=code, log=self._journal.put(said), tail=said))
        entry = self._log.add(GateRun(self._log.steady(job.key), job.task, files, green, at))
        return await self._take_time(job, entry, lambda: GateOutcome(runs=runs))

    def forget(self, job):
        self._machine.check_alive()
        entry, _ = self._finished.pop(job.key)
        self._begun.pop(job.key, None)
        if isinstance(entry, GateRun):
            entry.was_recorded = True

    async def _take_time(self, job, entry, outcome):
        is_slow = self._case.is_crowded and isinstance(entry, GateRun)
        await asyncio.sleep(0.4 if is_slow else self._machine.chance.choice([0.01, 0.03, 0.03, 0.05, 0.25]))
        self._machine.reach("in a job")
        self._log.finish(entry)
        self._finished[job.key] = entry, outcome()
        self._machine.reach("after a job")
        return self._finished[job.key][1]

    def _judge(self, command, job, files, at):
        if command == "probe":
            return dice(self._case.seed, self._log.steady(job.key)).random() < 0.75
        if command == "tidy":
            return files.get(f"flaw-{owner(at)}.txt") != "untidy\n"
        return is_green(command, files)

    def _stopped(self, job, call, failure, has_edits):
        call.move = _STOPPED
        return self._without_result(job, call, has_edits).model_copy(update={"failure": failure})

    def _without_result(self, job, call, has_edits):
        files = has_edits and edited(call.files, call.at, call.stamp, call.move, call.prompt)
        commit = self._repository.commit(job.commit, files) if files else job.commit
        return AgentOutcome(role=job.role, read=job.commit, commit=commit, usage=Usage(cost_usd=1))

    def _outcome(self, job, call):
        # A call that crashes leaves its edits.
        edits = job.contract == "work" and call.move not in ("idle", "blocked", "invalid")
        outcome = self._without_result(job, call, edits)
        if call.move in _FAILURES:
            failure = Failure(kind=_FAILURES[call.move], message="The script says so.")
            return outcome.model_copy(update={"failure": failure})
        result = RESULTS[job.contract].model_validate(self._result(job.contract, call))
        return outcome.model_copy(update={"result": result.model_dump(mode="json")})

    def _result(self, contract, call):
        if call.move == "blocked":
            return {"status": "blocked", "question": "Which way?"}
        if contract == "work":
            return {"status": "progress" if call.move == "progress" else "done", "summary": "Worked."}
        if contract == "document":
            return {"text": f"# Spec\n\n{call.stamp}\n\n## Acceptance criteria\n\n1. It works.\n"}
        if contract == "plan":
            tasks = task_list(self._case, call.at.step, call.at.place, dice(call.stamp))
            if call.move == "cycle":
                tasks[0]["depends_on"] = [tasks[0]["id"]]
            return {"tasks": tasks}
        if call.move == "approve":
            return {"verdict": "approve"}
        finding = {
            "severity": "minor" if call.move == "minor" else "major",
            "message": token("note", call.stamp),
        }
        return {"verdict": "revise", "findings": [finding]}


def edited(files, at, stamp, move, prompt):
    """An author stamps a file of its step, mends what its owner broke, and may break something itself."""
    files, own = dict(files), owner(at)
    is_first = not any(name.startswith(f"work-{own}+") for name in files)
    files[f"work-{own}+{at.step}-{at.place}.txt"] = f"{stamp}\n"
    files.pop(f"flaw-{own}.txt", None)
    if move in _FLAWS:
        files[f"flaw-{own}.txt"] = f"{move}\n"
    if SHARES in prompt or (at.step in (HAND, UPDATE) and trouble(files) == "conflict"):
        lines = [line for line in files["shared.txt"].splitlines() if line[0] not in "<=>"]
        files["shared.txt"] = " ".join(sorted({*" ".join(lines).split(), own})) + "\n"
    if CLASHES in prompt and is_first:
        files[f"clash-{own}.txt"] = f"{own}\n"
    elif sum(name.startswith("clash-") for name in files) > 1:
        files.pop(f"clash-{own}.txt", None)
    return files
