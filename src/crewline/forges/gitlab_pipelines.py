"""Turns GitLab's pipelines into checks, one for each job."""

import re
from dataclasses import replace
from typing import Any

from crewline.forges.http import Api
from crewline.forges.protocol import CheckRun, CheckState, worst_of_each_name

_FAILED_STATES = ("failed", "canceled")
_FINAL_STATES = ("success", "skipped", *_FAILED_STATES)
_MERGED_RESULT = re.compile(r"refs/merge-requests/\d+/merge")
# The runner's stamp on each line, and its marks for folding.
_LOG_MARKS = re.compile(
    r"^\d{4}-\d\d-\d\dT[\d:.]+Z [0-9a-f]{2}[OE][ +]|section_(?:start|end):\d+:[^\r\n]*\r", re.MULTILINE
)


class Pipelines:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._parents: dict[str, list[str]] = {}
        self._projects: dict[int, int] = {}
        """The project of each job, by job id. A fork's pipeline runs in the fork."""

    def checks(self, pipelines: list[Any], commit: str) -> list[CheckRun]:
        """The checks of the pipelines that test the commit, except those that a later pipeline replaced."""
        latest = {
            _series(each): each
            for each in sorted(pipelines, key=lambda each: each["id"])
            if self._tests_commit(each, commit)
        }
        found = [check for each in latest.values() for check in self._checks_of(each)]
        # A branch's pipeline and a merge request's may each have a job of one name.
        return worst_of_each_name(found)

    def log(self, job: int, usual_project: int) -> str:
        project = self._projects.get(job, usual_project)
        return _LOG_MARKS.sub("", self._api.tail(f"/projects/{project}/jobs/{job}/trace"))

    def _tests_commit(self, pipeline: Any, commit: str) -> bool:
        """A merged-results pipeline runs on a trial merge, whose last parent is the head."""
        sha = pipeline["sha"]
        if sha == commit or not _MERGED_RESULT.fullmatch(pipeline["ref"]):
            return bool(sha == commit)
        if sha not in self._parents:
            path = f"/projects/{pipeline['project_id']}/repository/commits/{sha}"
            if not (reply := self._api.get(path, allow=(404,))).is_success:
                return False
            self._parents[sha] = self._api.data(reply)["parent_ids"]
        return self._parents[sha][-1:] == [commit]

    def _checks_of(self, pipeline: Any, is_child: bool = False) -> list[CheckRun]:
        if pipeline["status"] == "skipped":  # nothing ran, which is not a pass
            return []
        project = pipeline["project_id"]
        path = f"/projects/{project}/pipelines/{pipeline['id']}"
        jobs, triggers = self._api.pages(f"{path}/jobs"), self._api.pages(f"{path}/bridges")
        self._projects |= {each["id"]: project for each in jobs}
        found = [replace(_check(each, pipeline), job=each["id"]) for each in jobs]
        for trigger in triggers:
            found += self._checks_of_trigger(trigger, pipeline)
        needed = [each for each in jobs + triggers if not each.get("allow_failure")]
        if any(each["status"] in _FAILED_STATES for each in needed):
            skipped = {each["name"] for each in needed if each["status"] == "skipped"}
            found = [each.as_blocked() if each.name in skipped else each for each in found]
        if not is_child:
            names = {each["name"] for each in jobs + triggers}
            found += [
                _check(each, pipeline) for each in self._statuses(pipeline) if each["name"] not in names
            ]
        # The pipeline itself is a check only where no job explains its state.
        state = _state(pipeline["status"])
        if found and (state is CheckState.PASSED or any(each.state is state for each in found)):
            return found
        summary = pipeline["status"]
        if state is CheckState.FAILED:
            summary = self._api.read(path).get("yaml_errors") or summary
        return [*found, CheckRun("pipeline", state, summary, pipeline["web_url"], is_placeholder=True)]

    def _checks_of_trigger(self, trigger: Any, pipeline: Any) -> list[CheckRun]:
        """A trigger may pass as soon as its child pipeline starts, so the child's jobs count instead.

        For another project's pipeline, only the trigger counts.
        """
        own, child = _check(trigger, pipeline), trigger.get("downstream_pipeline")
        if not child or child["project_id"] != pipeline["project_id"] or trigger["allow_failure"]:
            return [own]
        inner = [
            replace(each, name=f"{own.name}/{each.name}") for each in self._checks_of(child, is_child=True)
        ]
        return [replace(own, state=CheckState.PASSED), *inner]

    def _statuses(self, pipeline: Any) -> list[Any]:
        """The pipeline's jobs, and the statuses that other CI services have reported."""
        path = f"/projects/{pipeline['project_id']}/repository/commits/{pipeline['sha']}/statuses"
        found = self._api.pages(path, {"ref": pipeline["ref"], "pipeline_id": pipeline["id"]}, allow=(404,))
        return [each for each in found if each.get("pipeline_id", pipeline["id"]) == pipeline["id"]]


def _series(pipeline: Any) -> tuple[int, str, bool]:
    """Pipelines of one series replace each other."""
    ref = re.sub(r"^(refs/merge-requests/\d+)/.*", r"\1", pipeline["ref"])
    return pipeline["project_id"], ref, pipeline.get("source") == "external"


def _state(status: str) -> CheckState:
    if status not in _FINAL_STATES:
        return CheckState.PENDING
    return CheckState.FAILED if status in _FAILED_STATES else CheckState.PASSED


def _check(job: Any, pipeline: Any) -> CheckRun:
    status = job["status"]
    is_optional = job.get("allow_failure") and status in ("manual", *_FAILED_STATES)
    # Such as a job that needs an optional manual one.
    never_starts = status in ("created", "manual") and pipeline["status"] == "success"
    state = CheckState.PASSED if is_optional or never_starts else _state(status)
    summary = ": ".join(filter(None, [status, job.get("failure_reason"), job.get("description")]))
    return CheckRun(job["name"], state, summary, job.get("web_url") or job.get("target_url") or "")
