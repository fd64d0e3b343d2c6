"""The adapter for Gitea's REST API."""

import re
from itertools import count
from typing import Any
from urllib.parse import quote

from crewline.forges.http import Api
from crewline.forges.protocol import (
    About,
    CheckRun,
    CheckState,
    ForgeComment,
    Issue,
    Merge,
    MissingRight,
    NotFound,
    Pull,
    Purpose,
)
from crewline.forges.text import not_a_draft
from crewline.model.forge import Place

_LABEL_COLOR = "5b7fa6"
_STATES = {
    "success": CheckState.PASSED,
    "warning": CheckState.FAILED,
    "skipped": CheckState.PASSED,
    "failure": CheckState.FAILED,
    "error": CheckState.FAILED,
}
_DRAFT = re.compile(r"(?:WIP:|\[WIP\])\s*", re.IGNORECASE)
_SCOPE_PROBES = (("/pulls", "write:repository", Purpose.ANYTHING), ("/issues", "write:issue", Purpose.ISSUES))


class Gitea:
    pull_sign = "#"
    template_paths = tuple(f"{folder}pull_request_template.md" for folder in ("", ".gitea/", ".github/"))

    def __init__(self, place: Place, token: str) -> None:
        self._repo, self._token = place.repo, token
        base_url = f"{place.url.rstrip('/')}/api/v1/repos/{place.repo}"
        self._api = Api(base_url, {"Authorization": f"token {token}"}, "limit")

    @property
    def git_header(self) -> str:
        return f"Authorization: token {self._token}"

    def about(self) -> About:
        repo = self._api.read("")
        has_issues = repo["has_issues"] and not repo.get("external_tracker")
        can_push = repo["permissions"]["push"] and not repo["archived"]
        return About(
            repo["default_branch"], can_push, has_issues, (repo.get("parent") or {}).get("full_name")
        )

    def lacking_rights(self) -> list[MissingRight]:
        # A token can't read its own scopes, so try an empty write. Gitea checks the scope first, and an empty
        # body creates nothing.
        lacking = []
        for path, scope, purpose in _SCOPE_PROBES:
            reply = self._api.write("POST", path, {}, allow=(403, 404, 422, 423))
            if reply.status_code == 403 and "scope" in self._api.error_text(reply):
                lacking.append(
                    MissingRight(
                        purpose, f"The token lacks the scope {scope}. Create a token with that scope."
                    )
                )
        return lacking

    def bot_login(self) -> str:
        return ""

    def can_write(self, login: str) -> bool:
        if not login:
            return False
        if login.lower() == self._repo.partition("/")[0].lower():
            return True
        # Gitea shows other people's permissions only to a repository's administrators. With a lesser token,
        # only its user, the owner and `forge.trust` count.
        reply = self._api.get(f"/collaborators/{quote(login, safe='')}/permission", allow=(403, 404))
        return reply.is_success and self._api.data(reply)["permission"] in ("write", "admin", "owner")

    def issue(self, number: int) -> Issue:
        found = self._api.read(f"/issues/{number}")
        if found.get("pull_request"):
            raise NotFound(f"#{number} of {self._repo} is a pull request, not an issue.")
        return _issue(found)

    def issues(self, label: str) -> list[Issue]:
        params = {"state": "all", "type": "issues"}
        # Gitea's filter ignores an unknown label, and requires both if two labels share a name.
        if len(self._label_ids(label)) == 1:
            params["labels"] = label
        found = {each["number"]: _issue(each) for each in self._api.pages("/issues", params)}
        return [found[number] for number in sorted(found) if label in found[number].labels]

    def blockers(self, number: int) -> list[int]:
        linked = self._numbered_pages(f"/issues/{number}/dependencies", allow=(404,))
        return [each["number"] for each in linked if self._is_here(each["repository"])]

    def comments(self, number: int) -> list[ForgeComment]:
        found = self._api.read(f"/issues/{number}/comments")
        return [ForgeComment(f"comment-{each['id']}", _author(each), each["body"]) for each in found]

    def ensure_label(self, name: str) -> None:
        if not self._label_ids(name):
            self._api.write("POST", "/labels", {"name": name, "color": _LABEL_COLOR})

    def create_issue(self, title: str, body: str, labels: list[str]) -> Issue:
        wanted = {"title": title, "body": body, "labels": [self._label_id(name) for name in labels]}
        return _issue(self._api.data(self._api.write("POST", "/issues", wanted)))

    def add_label(self, number: int, label: str) -> None:
        self._api.write("POST", f"/issues/{number}/labels", {"labels": [self._label_id(label)]})

    def comment(self, number: int, body: str) -> None:
        self._api.write("POST", f"/issues/{number}/comments", {"body": body})

    def close_issue(self, number: int) -> None:
        self._api.write("PATCH", f"/issues/{number}", {"state": "closed"})

    def pull(self, number: int) -> Pull:
        return _pull(self._api.read(f"/pulls/{number}"))

    def pulls(self, branch: str, fork: str = "") -> list[Pull]:
        # Gitea can't filter by branch. Oldest first, so that a new pull request does not shift the pages.
        found = map(_pull, self._api.pages("/pulls", {"state": "all", "sort": "oldest"}))
        return [each for each in found if each.is_from(branch, fork)]

    def create_pull(
        self, branch: str, base_branch: str, title: str, body: str, fork: str = "", is_draft: bool = False
    ) -> Pull:
        head = f"{fork.partition('/')[0]}:{branch}" if fork else branch
        wanted = {"head": head, "base": base_branch, "title": _full_title(title, is_draft), "body": body}
        return _pull(self._api.data(self._api.write("POST", "/pulls", wanted)))

    def edit_pull(self, number: int, title: str, body: str) -> None:
        wanted = {"title": _full_title(title, self.pull(number).is_draft), "body": body}
        self._api.write("PATCH", f"/pulls/{number}", wanted)

    def pull_comments(self, number: int) -> list[ForgeComment]:
        return self.comments(number)

    def comment_on_pull(self, number: int, body: str) -> None:
        self.comment(number, body)

    def review_comments(self, number: int) -> list[ForgeComment]:
        path = f"/pulls/{number}/reviews"
        reviews = [each for each in self._numbered_pages(path) if each["state"] != "PENDING"]
        verdicts = {
            _author(each): each for each in reviews if each["state"] in ("APPROVED", "REQUEST_CHANGES")
        }
        found = [
            ForgeComment(f"review-{each['id']}", author, each["body"])
            for author, each in verdicts.items()
            if each["state"] == "REQUEST_CHANGES" and each["body"].strip() and not each["dismissed"]
        ]
        for review in reviews:
            if review["comments_count"]:
                found += _open_threads(self._api.read(f"{path}/{review['id']}/comments"))
        return found

    def checks(self, commit: str, pull: int) -> list[CheckRun]:
        statuses = self._numbered_pages(f"/commits/{commit}/status", key="statuses")
        found = [
            CheckRun(
                each["context"],
                _STATES.get(each["status"], CheckState.PENDING),
                each["description"],
                each["target_url"],
            )
            for each in statuses
        ]
        # Gitea Actions names a job "WORKFLOW / JOB (EVENT)".
        failing = {each.name.partition(" / ")[0] for each in found if each.state is CheckState.FAILED}
        skipped = {each["context"] for each in statuses if each["status"] == "skipped"}
        return [
            each.as_blocked() if each.name in skipped and each.name.partition(" / ")[0] in failing else each
            for each in found
        ]

    def required_checks(self, branch: str) -> list[str]:
        reply = self._api.get(f"/branches/{quote(branch)}", allow=(403, 404))
        if not reply.is_success or not (found := self._api.data(reply))["enable_status_check"]:
            return []
        return list(found["status_check_contexts"] or ["*"])

    def log(self, check: CheckRun) -> str:
        """Always empty: a commit status names no job whose log could be fetched."""
        return ""

    def merge(self, number: int, head: str, title: str, message: str) -> Merge:
        wanted = {
            "Do": "squash",
            "head_commit_id": head,
            "MergeTitleField": title,
            "MergeMessageField": message,
        }
        reply = self._api.write("POST", f"/pulls/{number}/merge", wanted, allow=(405, 409))
        if reply.is_success:
            return Merge.MERGED
        # 405 and 409 each have several causes. The pull request's state shows which.
        found = self._api.read(f"/pulls/{number}")
        if found["head"]["sha"] != head:
            return Merge.HEAD_MOVED
        if found["merged"]:
            return Merge.MERGED
        error_text = self._api.error_text(reply).lower()
        if reply.status_code == 405 and "try again later" not in error_text:
            raise self._api.refusal(reply)
        if "out of date" in error_text:
            return Merge.NOT_YET
        # `mergeable` is false during the check too, but a head that contains the base's tip can't conflict.
        is_behind = found["merge_base"] != found["base"]["sha"]
        if is_behind and (reply.status_code == 409 or not found["mergeable"]):
            return Merge.CONFLICT
        if reply.status_code == 409:
            raise self._api.refusal(reply)
        return Merge.NOT_YET

    def _label_ids(self, name: str) -> list[int]:
        return [each["id"] for each in self._numbered_pages("/labels") if each["name"] == name]

    def _label_id(self, name: str) -> int:
        if not (ids := self._label_ids(name)):
            raise NotFound(f'{self._repo} has no label "{name}". Create it, and try again.')
        return ids[0]

    def _is_here(self, repository: Any) -> bool:
        return bool(repository) and str(repository["full_name"]).lower() == self._repo.lower()

    def _numbered_pages(self, path: str, key: str | None = None, allow: tuple[int, ...] = ()) -> list[Any]:
        """Read a paged list that has no Link header, until a page brings nothing new."""
        items: dict[int, Any] = {}
        for number in count(1):
            reply = self._api.get(path, {"limit": 50, "page": number}, allow=allow)
            if not reply.is_success:
                break
            page, known = self._api.data(reply), len(items)
            items |= {each["id"]: each for each in (page[key] if key else page) or []}
            if len(items) == known:
                break
        return list(items.values())


def _author(found: Any) -> str:
    # Migrated content is attributed to the person who migrated it, who did not write it.
    return "" if found.get("original_author") else (found.get("user") or {}).get("login", "")


def _issue(found: Any) -> Issue:
    return Issue(
        number=found["number"],
        title=found["title"],
        body=found["body"],
        author=_author(found),
        is_open=found["state"] == "open",
        labels=tuple(each["name"] for each in found["labels"] or []),
        url=found["html_url"],
    )


def _full_title(title: str, is_draft: bool) -> str:
    """Only its title makes a pull request a draft, and a draft can't be merged."""
    return f"WIP: {title}" if is_draft else not_a_draft(title)


def _pull(found: Any) -> Pull:
    head, base, draft = found["head"], found["base"], _DRAFT.match(found["title"])
    is_fork = head["repo_id"] != base["repo_id"]
    return Pull(
        number=found["number"],
        title=found["title"][draft.end() if draft else 0 :],
        body=found["body"],
        author=_author(found),
        is_open=found["state"] == "open",
        is_merged=found["merged"],
        branch=head["label"],  # `ref` changes once the branch is deleted
        head=head["sha"],
        base_branch=base["ref"],
        is_fork=is_fork,
        is_draft=bool(draft),
        head_repo=head["repo"]["full_name"] if is_fork and head["repo"] else "",
        merge_commit=found["merge_commit_sha"] if found["merged"] else None,
        url=found["html_url"],
    )


def _open_threads(comments: list[Any]) -> list[ForgeComment]:
    """A thread is one review's comments on one line. Only its first says whether it is resolved."""
    firsts: dict[tuple[str, int, int], Any] = {}
    found = []
    for each in sorted(comments, key=lambda each: each["id"]):
        first = firsts.setdefault((each["path"], each["position"], each["original_position"]), each)
        if not first["resolver"]:
            line = each["position"] or each["original_position"] or None
            thread = f"comment-{first['id']}"
            found.append(
                ForgeComment(f"comment-{each['id']}", _author(each), each["body"], each["path"], line, thread)
            )
    return found
