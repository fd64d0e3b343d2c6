"""GitLab's pipelines as checks: one for each job."""

import re
from dataclasses import replace
from typing import Any

from crewline.forges.http import Api
from crewline.forges.protocol import CheckRun, CheckState, worst_of_each_name

_BAD_ENDS = ("failed", "canceled")
_ENDS = ("success", "skipped", *_BAD_ENDS)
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
        """By job. A fork's pipeline runs in the fork."""

    def checks(self, pipelines: list[Any], commit: str) -> list[CheckRun]:
        """Of those pipelines that test the commit, and that no later one has replaced."""
        latest = {
            _series(each): each
            for each in sorted(pipelines, key=lambda each: each["id"])
            if self._tests(each, commit)
        }
        found = [check for each in latest.values() for check in self._of(each)]
        # A branch's pipeline and a merge request's may each have a job of one name.
        return worst_of_each_name(found)

    def log(self, job: int, usual_project: int) -> str:
        project = self._projects.get(job, usual_project)
        return _LOG_MARKS.sub("", self._api.tail(f"/projects/{project}/jobs/{job}/trace"))

    def _tests(self, pipeline: Any, commit: str) -> bool:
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

    def _of(self, pipeline: Any, is_child: bool = False) -> list[CheckRun]:
        if pipeline["status"] == "skipped":  # nothing ran, which is no pass
            return []
        project = pipeline["project_id"]
        path = f"/projects/{project}/pipelines/{pipeline['id']}"
        jobs, triggers = self._api.pages(f"{path}/jobs"), self._api.pages(f"{path}/bridges")
        self._projects |= {each["id"]: project for each in jobs}
        found = [replace(_check(each, pipeline), job=each["id"]) for each in jobs]
        for trigger in triggers:
            found += self._triggered(trigger, pipeline)
        needed = [each for each in jobs + triggers if not each.get("allow_failure")]
        if any(each["status"] in _BAD_ENDS for each in needed):
            skipped = {each["name"] for each in needed if each["status"] == "skipped"}
            found = [each.held_back() if each.name in skipped else each for each in found]
        if not is_child:
            names = {each["name"] for each in jobs + triggers}
            found += [
                _check(each, pipeline) for each in self._statuses(pipeline) if each["name"] not in names
            ]
        # The pipeline itself is a check only where no job accounts for its state.
        state = _state(pipeline["status"])
        if found and (state is CheckState.PASSED or any(each.state is state for each in found)):
            return found
        summary = pipeline["status"]
        if state is CheckState.FAILED:
            summary = self._api.read(path).get("yaml_errors") or summary
        return [*found, CheckRun("pipeline", state, summary, pipeline["web_url"], stands_in=True)]

    def _triggered(self, trigger: Any, pipeline: Any) -> list[CheckRun]:
        """A trigger may pass as soon as its child starts, so the child's jobs speak for it."""
        own, child = _check(trigger, pipeline), trigger.get("downstream_pipeline")
        if not child or child["project_id"] != pipeline["project_id"] or trigger["allow_failure"]:
            return [own]
        inner = [replace(each, name=f"{own.name}/{each.name}") for each in self._of(child, is_child=True)]
        return [replace(own, state=CheckState.PASSED), *inner]

    def _statuses(self, pipeline: Any) -> list[Any]:
        """Its jobs, and what other CI services have reported."""
        path = f"/projects/{pipeline['project_id']}/repository/commits/{pipeline['sha']}/statuses"
        found = self._api.pages(path, {"ref": pipeline["ref"], "pipeline_id": pipeline["id"]}, allow=(404,))
        return [each for each in found if each.get("pipeline_id", pipeline["id"]) == pipeline["id"]]


def _series(pipeline: Any) -> tuple[int, str, bool]:
    """Pipelines of one series replace each other."""
    ref = re.sub(r"^(refs/merge-requests/\d+)/.*", r"\1", pipeline["ref"])
    return pipeline["project_id"], ref, pipeline.get("source") == "external"


def _state(status: str) -> CheckState:
    if status not in _ENDS:
        return CheckState.PENDING
    return CheckState.FAILED if status in _BAD_ENDS else CheckState.PASSED


def _check(job: Any, pipeline: Any) -> CheckRun:
    status = job["status"]
    is_optional = job.get("allow_failure") and status in ("manual", *_BAD_ENDS)
    # Such as a job that needs an optional manual one.
    never_starts = status in ("created", "manual") and pipeline["status"] == "success"
    state = CheckState.PASSED if is_optional or never_starts else _state(status)
    summary = ": ".join(filter(None, [status, job.get("failure_reason"), job.get("description")]))
    return CheckRun(job["name"], state, summary, job.get("web_url") or job.get("target_url") or "")
