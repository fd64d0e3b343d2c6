"""The adapter for GitLab, hosted or self-managed.

It has been tested only against a stand-in whose routes are checked with python-gitlab. Merge trains are not
supported.
"""

import re
from base64 import b64encode
from typing import Any
from urllib.parse import quote

from crewline.forges import text
from crewline.forges.gitlab_pipelines import Pipelines
from crewline.forges.http import Api
from crewline.forges.protocol import (
    About,
    CheckRun,
    CheckState,
    ForgeComment,
    ForgeError,
    Issue,
    Merge,
    MissingRight,
    Pull,
    Purpose,
    Unclear,
)
from crewline.model.forge import Place
from crewline.model.secrets import learn

_HIDDEN = (403, 404)
_DEVELOPER = 30
_RIGHTS = "The token needs the scope `api`, and at least the role Developer."
_OLDEST_FIRST = {"order_by": "created_at", "sort": "asc"}
_DRAFT = re.compile(r"\A(?:\s*(?:draft:|\[draft\]|\(draft\)))+\s*", re.IGNORECASE)
_TRANSIENT_MERGE_STATES = ("unchecked", "checking", "preparing", "approvals_syncing", "ci_still_running")


class GitLab:
    pull_sign = "!"
    template_paths = (".gitlab/merge_request_templates/default.md",)

    def __init__(self, place: Place, token: str) -> None:
        # Not PRIVATE-TOKEN, which would follow a redirect to another host.
        headers = {"Authorization": f"Bearer {token}"}
        self._api = Api(f"{place.url}/api/v4", headers, "per_page", advise=lambda _: _RIGHTS)
        self._repo = place.repo
        self._pipelines = Pipelines(self._api)
        self._fork_names: dict[int, str] = {}
        self._last_project: Any = None
        self._basic = b64encode(f"oauth2:{token}".encode()).decode()
        learn({"FORGE_TOKEN": self._basic})

    @property
    def git_header(self) -> str:
        return f"Authorization: Basic {self._basic}"

    def about(self) -> About:
        data = self._reload_project()
        roles = [each["access_level"] for each in (data.get("permissions") or {}).values() if each]
        can_push = max(roles, default=0) >= _DEVELOPER
        if not can_push:  # `permissions` omits administrators and members of invited groups
            me = self._api.read("/user")
            can_push = bool(me.get("is_admin")) or self._is_developer(me["id"])
        return About(
            default_branch=data.get("default_branch") or "main",
            can_push=can_push and not data.get("archived"),
            has_issues=data.get("issues_access_level") != "disabled",
            parent=(data.get("forked_from_project") or {}).get("path_with_namespace"),
        )

    def lacking_rights(self) -> list[MissingRight]:
        lacking = []
        # An OAuth token can't be asked for its scopes, and a fine-grained one has none of the usual ones.
        reply = self._api.get("/personal_access_tokens/self", allow=(400, 401, *_HIDDEN))
        if reply.is_success and not {"api", "granular"} & set(self._api.data(reply)["scopes"]):
            advice = "The token can't write issues and merge requests. Grant it the scope `api`."
            lacking.append(MissingRight(Purpose.ANYTHING, advice))

        if not self._api.get(
            f"{self._project_path}/merge_requests", {"per_page": 1}, allow=_HIDDEN
        ).is_success:
            advice = "The token can't read merge requests. Turn them on, and grant the role Developer."
            lacking.append(MissingRight(Purpose.PULLS, advice))
        pipelines = self._api.get(f"{self._project_path}/pipelines", {"per_page": 1}, allow=_HIDDEN)
        if _has_ci(self._own_project) and not pipelines.is_success:
            lacking.append(
                MissingRight(Purpose.CI, "The token can't read pipelines. Grant the role Developer.")
            )
        return lacking

    def bot_login(self) -> str:
        return ""  # a project or group token is an ordinary member

    def can_write(self, login: str) -> bool:
        users = self._api.pages("/users", {"username": login}, allow=_HIDDEN) if login else []
        return any(self._is_developer(each["id"]) for each in users if each["username"] == login)

    def issue(self, number: int) -> Issue:
        return _issue(self._api.read(f"{self._project_path}/issues/{number}"))

    def issues(self, label: str) -> list[Issue]:
        found = self._api.pages(
            f"{self._project_path}/issues", {"labels": label, "state": "all", **_OLDEST_FIRST}
        )
        return [_issue(each) for each in found]

    def blockers(self, number: int) -> list[int]:
        # On the free plan, every link is `relates_to`.
        return [
            each["iid"]
            for each in self._api.pages(f"{self._project_path}/issues/{number}/links", allow=_HIDDEN)
            if each.get("link_type") == "is_blocked_by" and each["project_id"] == self._id
        ]

    def comments(self, number: int) -> list[ForgeComment]:
        return self._notes(f"issues/{number}")

    def ensure_label(self, name: str) -> None:
        if not self._api.get(f"{self._project_path}/labels/{quote(name, safe='')}", allow=(404,)).is_success:
            self._api.write(
                "POST", f"{self._project_path}/labels", {"name": name, "color": "#ededed"}, allow=(409,)
            )

    def create_issue(self, title: str, body: str, labels: list[str]) -> Issue:
        wanted = {"title": title, "description": text.without_commands(body), "labels": ",".join(labels)}
        made = _issue(self._api.data(self._api.write("POST", f"{self._project_path}/issues", wanted)))
        _check_labels(made, labels)
        return made

    def add_label(self, number: int, label: str) -> None:
        reply = self._api.write("PUT", f"{self._project_path}/issues/{number}", {"add_labels": label})
        _check_labels(_issue(self._api.data(reply)), [label])

    def comment(self, number: int, body: str) -> None:
        self._add_note(f"issues/{number}", body)

    def close_issue(self, number: int) -> None:
        self._api.write("PUT", f"{self._project_path}/issues/{number}", {"state_event": "close"})

    def pull(self, number: int) -> Pull:
        return self._pull(self._api.read(self._merge_request_path(number)))

    def pulls(self, branch: str, fork: str = "") -> list[Pull]:
        source = self._project(fork)["id"] if fork else self._id
        wanted = {"source_branch": branch, "state": "all", **_OLDEST_FIRST}
        found = self._api.pages(f"{self._project_path}/merge_requests", wanted)
        return [self._pull(each) for each in found if each["source_project_id"] == source]

    def create_pull(
        self, branch: str, base_branch: str, title: str, body: str, fork: str = "", is_draft: bool = False
    ) -> Pull:
        # The request goes to the project that has the source branch.
        source = self._project(fork)["id"] if fork else self._id
        wanted = {"source_branch": branch, "target_branch": base_branch, "target_project_id": self._id}
        wanted |= _title_and_description(title, body, is_draft)
        reply = self._api.write("POST", f"/projects/{source}/merge_requests", wanted, allow=(409,))
        if reply.is_success:
            return self._pull(self._api.data(reply))
        error = self._api.refusal(reply)
        # An earlier try made it, and the list does not show it yet.
        raise Unclear(str(error)) if "already exists" in str(error) else error

    def edit_pull(self, number: int, title: str, body: str) -> None:
        self._api.write(
            "PUT",
            self._merge_request_path(number),
            _title_and_description(title, body, self.pull(number).is_draft),
        )

    def pull_comments(self, number: int) -> list[ForgeComment]:
        return self._notes(f"merge_requests/{number}")

    def comment_on_pull(self, number: int, body: str) -> None:
        self._add_note(f"merge_requests/{number}", body)

    def review_comments(self, number: int) -> list[ForgeComment]:
        reviewers = self._api.pages(f"{self._merge_request_path(number)}/reviewers", allow=_HIDDEN)
        objectors = {each["user"]["username"] for each in reviewers if each["state"] == "requested_changes"}
        found: list[ForgeComment] = []
        for thread in self._api.pages(f"{self._merge_request_path(number)}/discussions"):
            notes = [each for each in thread["notes"] if _is_public_comment(each)]
            if thread["individual_note"]:  # a review's summary is a plain comment
                found += [
                    _comment(note)
                    for note in notes
                    if _author(note) in objectors and not note.get("resolved")
                ]
            elif any(each["resolvable"] and not each.get("resolved") for each in notes):
                found += [_comment(each, f"note-{notes[0]['id']}") for each in notes]
        return found

    def checks(self, commit: str, pull: int) -> list[CheckRun]:
        # The branch's pipeline can end before the merge request's own is made.
        is_new = (
            pull
            and self._api.read(self._merge_request_path(pull)).get("detailed_merge_status") == "preparing"
        )
        # With CI turned off, the list of pipelines is forbidden.
        allow = () if _has_ci(self._own_project) else (403,)
        found = self._api.pages(f"{self._project_path}/pipelines", {"sha": commit}, allow=allow)
        if pull:  # 0 is passed only to test the token's permission
            found += self._api.pages(f"{self._merge_request_path(pull)}/pipelines", allow=allow)
        checks = self._pipelines.checks(found, commit)
        if is_new and checks and all(each.state is CheckState.PASSED for each in checks):
            summary = "its pipeline may not have started yet"
            checks.append(CheckRun("merge request", CheckState.PENDING, summary, is_placeholder=True))
        return checks

    def required_checks(self, branch: str) -> list[str]:
        """GitLab can require a passing pipeline, but not a job by name."""
        return ["*"] if self._reload_project().get("only_allow_merge_if_pipeline_succeeds") else []

    def log(self, check: CheckRun) -> str:
        return self._pipelines.log(check.job, self._id) if check.job else ""

    def merge(self, number: int, head: str, title: str, message: str) -> Merge:
        wanted: dict[str, object] = {"sha": head}
        if self._reload_project().get("squash_option") != "never":
            wanted |= {"squash": True, "squash_commit_message": f"{title}\n\n{message}".strip()}
        reply = self._api.write(
            "PUT", f"{self._merge_request_path(number)}/merge", wanted, allow=(401, 405, 406, 409, 422)
        )
        # Each status code has several causes. The merge request's state shows which.
        data = self._api.data(reply) if reply.is_success else self._api.read(self._merge_request_path(number))
        status, url = data.get("detailed_merge_status") or "", data["web_url"]
        if data["sha"] != head or reply.status_code == 409:
            return Merge.HEAD_MOVED
        if data["state"] == "merged":
            return Merge.MERGED
        if data["state"] == "closed":
            raise ForgeError(f"{url} was closed without a merge. Reopen it, then run `crewline resume`.")
        if reply.status_code == 401:
            raise ForgeError(
                f"The token may not merge {url}. Allow its role to merge into {data['target_branch']}."
            )
        if reply.is_success or data["state"] == "locked" or status in _TRANSIENT_MERGE_STATES:
            return Merge.NOT_YET
        if status == "conflict" or data.get("has_conflicts"):
            return Merge.CONFLICT
        if status == "need_rebase" or (status == "mergeable" and not data.get("merge_error")):
            return Merge.NOT_YET
        why = data["merge_error"] if status == "mergeable" else status.replace("_", " ")
        raise ForgeError(
            f"GitLab won't merge {url}: {(why or self._api.error_text(reply)).rstrip('.')}. "
            f"Meet the project's rules for merging into {data['target_branch']} or turn them off. "
            "Then run `crewline resume`."
        )

    def _project(self, name: str) -> Any:
        return self._api.read(f"/projects/{quote(name, safe='')}")

    def _reload_project(self) -> Any:
        """Fetch the project again, for a setting that a person may change while a run waits."""
        self._last_project = self._project(self._repo)
        return self._last_project

    @property
    def _own_project(self) -> Any:
        """The project as it was last fetched."""
        return self._last_project or self._reload_project()

    @property
    def _id(self) -> int:
        return int(self._own_project["id"])

    @property
    def _project_path(self) -> str:
        """The project's API path, by id: GitLab refuses a write to a moved project's old name."""
        return f"/projects/{self._id}"

    def _merge_request_path(self, number: int) -> str:
        return f"{self._project_path}/merge_requests/{number}"

    def _is_developer(self, user: int) -> bool:
        reply = self._api.get(f"{self._project_path}/members/all/{user}", allow=_HIDDEN)
        member = self._api.data(reply) if reply.is_success else {}
        is_active = member.get("state") == "active" and member.get("membership_state") != "awaiting"
        return is_active and bool(member["access_level"] >= _DEVELOPER)

    def _notes(self, path: str) -> list[ForgeComment]:
        found = self._api.pages(f"{self._project_path}/{path}/notes", _OLDEST_FIRST)
        return [_comment(each) for each in found if _is_public_comment(each) and not each.get("position")]

    def _add_note(self, path: str, body: str) -> None:
        self._api.write("POST", f"{self._project_path}/{path}/notes", {"body": text.without_commands(body)})

    def _fork_name(self, project: int | None) -> str:
        if project is None:
            return ""
        if project not in self._fork_names:
            reply = self._api.get(f"/projects/{project}", allow=_HIDDEN)
            self._fork_names[project] = (
                self._api.data(reply)["path_with_namespace"] if reply.is_success else ""
            )
        return self._fork_names[project]

    def _pull(self, data: Any) -> Pull:
        is_merged, is_fork = data["state"] == "merged", data["source_project_id"] != data["target_project_id"]
        # A fast-forward makes no merge commit, and without a squash no commit at all.
        result = data.get("merge_commit_sha") or data.get("squash_commit_sha") or data["sha"]
        return Pull(
            number=data["iid"],
            title=_DRAFT.sub("", data["title"]),
            body=text.with_commands(data["description"] or ""),
            author=_author(data),
            is_open=data["state"] in ("opened", "locked"),
            is_merged=is_merged,
            branch=data["source_branch"],
            head=data["sha"] or "",
            base_branch=data["target_branch"],
            is_fork=is_fork,
            merge_commit=result if is_merged else None,
            url=data["web_url"],
            is_draft=bool(data.get("draft")),
            head_repo=self._fork_name(data["source_project_id"]) if is_fork else "",
        )


def _has_ci(project: Any) -> bool:
    return bool(project.get("builds_access_level") != "disabled")


def _title_and_description(title: str, body: str, is_draft: bool) -> dict[str, str]:
    """A draft is marked by its title alone."""
    prefix = "Draft: " if is_draft else ""
    return {"title": prefix + text.not_a_draft(title), "description": text.without_commands(body)}


def _check_labels(issue: Issue, labels: list[str]) -> None:
    if {name.lower() for name in labels} - {name.lower() for name in issue.labels}:
        raise ForgeError(
            f"GitLab dropped the labels of {issue.url}, as it does when the token's role is Guest. "
            f"Grant the role Developer, and add these labels to that issue: {', '.join(labels)}."
        )


def _author(data: Any) -> str:
    return str((data.get("author") or {}).get("username", ""))


def _issue(data: Any) -> Issue:
    return Issue(
        number=data["iid"],
        title=data["title"],
        body=text.with_commands(data["description"] or ""),
        author=_author(data),
        is_open=data["state"] == "opened",
        labels=tuple(data["labels"]),
        url=data["web_url"],
    )


def _is_public_comment(note: Any) -> bool:
    """False for system notes, and for internal notes, which an agent might repeat in public."""
    return not (note["system"] or note.get("internal") or note.get("confidential"))


def _comment(note: Any, thread: str | None = None) -> ForgeComment:
    at = note.get("position") or {}
    path, line = at.get("new_path") or at.get("old_path"), at.get("new_line") or at.get("old_line")
    return ForgeComment(
        f"note-{note['id']}", _author(note), text.with_commands(note["body"]), path, line, thread
    )
