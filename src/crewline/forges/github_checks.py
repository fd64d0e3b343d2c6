"""A commit's checks on GitHub, pieced together from whatever the token may read."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from crewline.forges.http import Api, Forbidden
from crewline.forges.protocol import CheckRun, CheckState, NotFound, worst_of_each_name

UNREAD = "checks that the token may not read"
"""The name of a placeholder check. Users put it in `forge.ignore_checks`, so it must not change."""

_ACTIONS = "github-actions"
_PASSING_CONCLUSIONS = ("success", "neutral", "skipped")
_STATUS_STATES = {"success": CheckState.PASSED, "pending": CheckState.PENDING}
_ROLLUP = """
query($owner: String!, $name: String!, $commit: GitObjectID!) {
  repository(owner: $owner, name: $name) {
    object(oid: $commit) { ... on Commit { statusCheckRollup { state } } }
  }
}"""


@dataclass(frozen=True)
class _WorkflowRun:
    """One run of an Actions workflow."""

    id: int
    suite: int | None
    workflow: int | None
    name: str
    url: str
    conclusion: str | None
    """None until it has ended."""
    is_rerun: bool = False


@dataclass(frozen=True)
class _CheckJob:
    """An Actions job, or another app's check run."""

    id: int
    suite: int | None
    conclusion: str | None
    check: CheckRun


@dataclass(frozen=True)
class Checks:
    api: Api
    query: Callable[[str, dict[str, Any]], Any]
    """Runs a GraphQL query about the repository."""

    def of(self, commit: str) -> list[CheckRun]:
        # Runs come first: if one has ended by now, the jobs that are read afterwards are all its jobs.
        runs, is_all_read = self._runs(commit), True
        try:
            listed = self.api.pages(f"/commits/{commit}/check-runs", key="check_runs")
            jobs = [_check_run(each) for each in listed]
        except Forbidden:
            # A fine-grained token can't be given the right to read checks.
            jobs, is_all_read = [job for run in runs for job in self._jobs(run)], False
        found = _checks_that_count(runs, jobs)
        try:
            # Ignore the combined state, which says "pending" when there is no status at all.
            found += map(_status, self.api.pages(f"/commits/{commit}/status", key="statuses"))
        except Forbidden:
            is_all_read = False
        if not is_all_read:
            found += self._placeholder_for_unread(commit, has_others=bool(found))
        # A push and a pull request may each run the same job. Both must pass.
        return worst_of_each_name(found)

    def _runs(self, commit: str) -> list[_WorkflowRun]:
        try:
            listed = self.api.pages("/actions/runs", {"head_sha": commit}, key="workflow_runs")
        except NotFound:  # an Enterprise server without Actions
            return []
        except Forbidden:
            with suppress(Forbidden):
                return self._runs_from_suites(commit)
            raise
        return [_run(each) for each in listed]

    def _runs_from_suites(self, commit: str) -> list[_WorkflowRun]:
        """Each run has a check suite, which tells its state but not its workflow."""
        return [
            _WorkflowRun(each["id"], each["id"], None, "run", "", _conclusion(each))
            for each in self.api.pages(f"/commits/{commit}/check-suites", key="check_suites")
            if _is_by_actions(each) and each["conclusion"] != "cancelled"
        ]

    def _jobs(self, run: _WorkflowRun) -> list[_CheckJob]:
        listed = self.api.pages(f"/actions/runs/{run.id}/jobs", key="jobs")
        return [_job(each, run.suite, [], has_log=True) for each in listed]

    def _placeholder_for_unread(self, commit: str, has_others: bool) -> list[CheckRun]:
        """A placeholder for the checks that the token can't read, from GitHub's summary of all checks."""
        try:
            rollup = self.query(_ROLLUP, {"commit": commit})["object"]["statusCheckRollup"]
        except (KeyError, TypeError):
            rollup = {"state": "unknown"}
        if rollup is None:
            return []
        if rollup["state"] == "SUCCESS":
            return [] if has_others else [CheckRun(UNREAD, CheckState.PASSED)]
        # Never failed: with no name and no log, a developer would have nothing to fix.
        summary = (
            f"GitHub sums up the commit's checks as {rollup['state'].lower()}. "
            f'Use a classic token, or add "{UNREAD}" to `forge.ignore_checks`.'
        )
        return [CheckRun(UNREAD, CheckState.PENDING, summary, is_placeholder=True)]


def _checks_that_count(runs: list[_WorkflowRun], jobs: list[_CheckJob]) -> list[CheckRun]:
    """The jobs that count, and a placeholder for each run whose jobs don't show its state."""
    duplicates = [run for run in runs if _is_duplicate(run, runs, jobs)]
    jobs = [job for job in jobs if not any(job.suite == run.suite for run in duplicates)]
    # Until a re-run has queued its jobs, the failures of the attempt before are still listed.
    rerunning = {run.suite for run in runs if run.is_rerun and not run.conclusion}
    current, found = _latest_jobs(jobs), []
    failing = {job.suite for job in current if job.check.state is CheckState.FAILED}
    for job in current:
        if job.suite in rerunning:
            found.append(replace(job.check, state=CheckState.PENDING))
        else:
            is_blocked = job.conclusion == "skipped" and job.suite in failing
            found.append(job.check.as_blocked() if is_blocked else job.check)
    return found + [replace(each, is_placeholder=True) for each in _checks_for_runs(runs, duplicates, jobs)]


def _checks_for_runs(
    runs: list[_WorkflowRun], duplicates: list[_WorkflowRun], jobs: list[_CheckJob]
) -> list[CheckRun]:
    found = []
    for run in runs:
        if run in duplicates or run.conclusion in _PASSING_CONCLUSIONS:
            continue
        name = f"workflow {run.name}"
        if not run.conclusion:
            # A job with `needs` is not listed until some time after those that it needs have ended.
            found.append(CheckRun(name, CheckState.PENDING, "It has not ended.", run.url))
        elif run.conclusion == "action_required":
            summary = "Someone with write access must approve it."
            found.append(CheckRun(f"{name} (approve it on GitHub)", CheckState.PENDING, summary, run.url))
        elif all(job.check.state is CheckState.PASSED for job in jobs if job.suite == run.suite):
            # Only if no job failed. Otherwise a job that the user ignores would come back under this name.
            summary = f"{run.conclusion}, though no job failed. Its workflow file may be invalid: {run.url}"
            found.append(CheckRun(name, CheckState.FAILED, summary, run.url))
    return found


def _is_duplicate(run: _WorkflowRun, runs: list[_WorkflowRun], jobs: list[_CheckJob]) -> bool:
    """Whether the run was cancelled in favour of another run of its workflow, as `concurrency` does."""
    has_jobs = any(job.suite == run.suite for job in jobs)
    return run.conclusion == "cancelled" and any(
        other.id > run.id or (not has_jobs and other.conclusion != "cancelled")
        for other in runs
        if other.workflow == run.workflow and other.conclusion != "skipped"
    )


def _latest_jobs(jobs: list[_CheckJob]) -> list[_CheckJob]:
    """Drop the jobs that were run again, or cancelled in favour of a later one."""
    jobs = sorted(jobs, key=lambda job: job.id)
    last = {job.check.name: job for job in jobs if job.conclusion != "skipped"}
    by_suite = {(job.check.name, job.suite): job for job in jobs}
    return [job for job in by_suite.values() if job.conclusion != "cancelled" or job is last[job.check.name]]


def _conclusion(data: Any) -> str | None:
    return data["conclusion"] if data["status"] in ("completed", "action_required") else None


def _is_by_actions(data: Any) -> bool:
    return (data["app"] or {}).get("slug") == _ACTIONS


def _run(data: Any) -> _WorkflowRun:
    return _WorkflowRun(
        id=data["id"],
        suite=data.get("check_suite_id", data["id"]),
        workflow=data["workflow_id"],
        name=data.get("name") or data["path"],
        url=data["html_url"],
        conclusion=_conclusion(data),
        is_rerun=data.get("run_attempt", 1) > 1,
    )


def _check_run(data: Any) -> _CheckJob:
    details = [data["output"]["title"], data["output"]["summary"]]
    # An Actions job has the id of its check run.
    return _job(data, (data["check_suite"] or {}).get("id"), details, has_log=_is_by_actions(data))


def _job(data: Any, suite: int | None, details: list[str | None], has_log: bool) -> _CheckJob:
    if data["status"] != "completed":
        state = CheckState.PENDING
    else:
        state = CheckState.PASSED if data["conclusion"] in _PASSING_CONCLUSIONS else CheckState.FAILED
    summary = ": ".join(filter(None, [data["conclusion"], *details]))
    check = CheckRun(data["name"], state, summary, data["html_url"] or "", data["id"] if has_log else None)
    return _CheckJob(data["id"], suite, data["conclusion"], check)


def _status(data: Any) -> CheckRun:
    state = _STATUS_STATES.get(data["state"], CheckState.FAILED)
    return CheckRun(data["context"], state, data["description"] or "", data["target_url"] or "")
