"""The adapter for GitHub and GitHub Enterprise.

It has been tested only against a stand-in that is validated by GitHub's OpenAPI description.
"""

import re
from base64 import b64encode
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlsplit

from crewline.forges.github_checks import Checks
from crewline.forges.github_rights import ACTIONS_BOT, Rights, advice_for_403
from crewline.forges.http import Api
from crewline.forges.locate import is_hosted_by_github
from crewline.forges.protocol import (
    About,
    CheckRun,
    ForgeComment,
    ForgeError,
    Issue,
    Merge,
    MissingRight,
    NotFound,
    Pull,
    Unclear,
)
from crewline.model.forge import Place
from crewline.model.secrets import learn

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_HIDDEN = (403, 404)
_TRANSIENT_REFUSAL = re.compile(r"try the merge again|already in progress", re.IGNORECASE)
_THREADS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { isResolved comments(first: 1) { nodes { id } } }
      }
    }
  }
}"""


def endpoints(url: str) -> tuple[str, str]:
    """The URLs of the REST API and of the GraphQL API."""
    if is_hosted_by_github(host := urlsplit(url).netloc):
        return f"https://api.{host}", f"https://api.{host}/graphql"
    return f"{url}/api/v3", f"{url}/api/graphql"


class GitHub:
    pull_sign = "#"
    template_paths = tuple(
        f"{folder}pull_request_template{ending}"
        for folder in (".github/", "", "docs/")
        for ending in (".md", ".txt", "")
    )

    def __init__(self, place: Place, token: str) -> None:
        rest, self._graphql = endpoints(place.url)
        headers = {**_HEADERS, "Authorization": f"Bearer {token}"}
        gap_s = 1 if is_hosted_by_github(urlsplit(place.url).netloc) else 0
        self._api = Api(f"{rest}/repos/{place.repo}", headers, "per_page", gap_s, advice_for_403)
        self._basic = b64encode(f"x-access-token:{token}".encode()).decode()
        learn({"FORGE_TOKEN": self._basic})
        self._git_url, self._is_app = f"{place.url}/{place.repo}.git", token.startswith("ghs_")

    @property
    def git_header(self) -> str:
        return f"Authorization: Basic {self._basic}"

    def about(self) -> About:
        data = self._api.read("")
        rights = data.get("permissions") or {}
        # An app's token is shown with no rights at all, not even to read, so only a push can tell.
        can_push = bool(rights.get("push") or not rights.get("pull")) and not data.get("archived")
        parent = (data.get("parent") or {}).get("full_name")
        return About(data["default_branch"], can_push, data["has_issues"], parent)

    def lacking_rights(self) -> list[MissingRight]:
        git = Api(self._git_url, {"Authorization": f"Basic {self._basic}"}, "")
        is_actions_bot = self.bot_login() == ACTIONS_BOT
        return Rights(self._api, git, self._is_app).lacking(self.about().can_push, is_actions_bot)

    def bot_login(self) -> str:
        # An app's token has no /user. GraphQL knows its name.
        viewer = self._query("query { viewer { login } }", {}).get("viewer") if self._is_app else None
        return str(viewer["login"]) if viewer else ""

    def can_write(self, login: str) -> bool:
        if not login:
            return False
        reply = self._api.get(f"/collaborators/{quote(login, safe='')}/permission", allow=_HIDDEN)
        return reply.is_success and self._api.data(reply)["permission"] in ("admin", "write")

    def issue(self, number: int) -> Issue:
        reply = self._api.get(f"/issues/{number}", allow=(410,))
        if not reply.is_success:
            raise NotFound(f"#{number} is gone: {self._api.error_text(reply)}")
        data = self._api.data(reply)
        if "pull_request" in data:
            raise NotFound(f"#{number} is a pull request, not an issue.")
        if reply.history and not self._is_here(data):
            raise NotFound(f"#{number} was moved to {data['html_url']}.")
        return _issue(data)

    def issues(self, label: str) -> list[Issue]:
        # Oldest first, so that a new issue does not shift the pages while they are read.
        found = self._api.pages("/issues", {"labels": label, "state": "all", "direction": "asc"})
        return [_issue(each) for each in found if "pull_request" not in each]

    def blockers(self, number: int) -> list[int]:
        # Older Enterprise servers have no such links.
        found = self._api.pages(f"/issues/{number}/dependencies/blocked_by", allow=(404,))
        return [each["number"] for each in found if self._is_here(each)]

    def comments(self, number: int) -> list[ForgeComment]:
        found = self._api.pages(f"/issues/{number}/comments")
        return [
            ForgeComment(f"comment-{each['id']}", _author(each), each.get("body") or "") for each in found
        ]

    def ensure_label(self, name: str) -> None:
        path = f"/labels/{quote(name, safe='')}"
        if self._api.get(path, allow=(404,)).is_success:
            return
        reply = self._api.write("POST", "/labels", {"name": name, "color": "ededed"}, allow=(422,))
        if not (reply.is_success or self._api.get(path, allow=(404,)).is_success):
            raise self._api.refusal(reply)

    def create_issue(self, title: str, body: str, labels: list[str]) -> Issue:
        reply = self._api.write("POST", "/issues", {"title": title, "body": body, "labels": labels})
        made = _issue(self._api.data(reply))
        if {name.lower() for name in labels} - {name.lower() for name in made.labels}:
            raise ForgeError(
                f"GitHub dropped the labels of {made.url}, because the token has no write access. "
                f"Give the token write access, and add these labels to that issue: {', '.join(labels)}."
            )
        return made

    def add_label(self, number: int, label: str) -> None:
        self._api.write("POST", f"/issues/{number}/labels", {"labels": [label]})

    def comment(self, number: int, body: str) -> None:
        self._api.write("POST", f"/issues/{number}/comments", {"body": body})

    def close_issue(self, number: int) -> None:
        self._api.write("PATCH", f"/issues/{number}", {"state": "closed", "state_reason": "completed"})

    def pull(self, number: int) -> Pull:
        return _pull(self._api.read(f"/pulls/{number}"))

    def pulls(self, branch: str, fork: str = "") -> list[Pull]:
        owner = (fork or self._full_name).partition("/")[0]
        found = self._api.pages("/pulls", {"head": f"{owner}:{branch}", "state": "all", "direction": "asc"})
        return [each for each in map(_pull, found) if each.is_from(branch, fork)]

    def create_pull(
        self, branch: str, base_branch: str, title: str, body: str, fork: str = "", is_draft: bool = False
    ) -> Pull:
        wanted = {"head": branch, "base": base_branch, "title": title, "body": body, "draft": is_draft}
        if fork:
            # The owner alone would not tell apart two forks in one organisation. Only the fork's owner may
            # let maintainers push to it, and GitHub refuses others unless that is turned off.
            owner = fork.partition("/")[0]
            wanted |= {"head": f"{owner}:{branch}", "head_repo": fork, "maintainer_can_modify": False}
        reply = self._api.write("POST", "/pulls", wanted, allow=(422,))
        if reply.is_success:
            return _pull(self._api.data(reply))
        error = self._api.refusal(reply)
        if "draft pull requests are not supported" in str(error).lower():
            raise ForgeError(
                f"{error} The repository's GitHub plan has no drafts. Leave out --draft and `forge.draft`."
            )
        # An earlier try made it, and the list does not show it yet.
        raise Unclear(str(error)) if "already exists" in str(error) else error

    def edit_pull(self, number: int, title: str, body: str) -> None:
        self._api.write("PATCH", f"/pulls/{number}", {"title": title, "body": body})

    def pull_comments(self, number: int) -> list[ForgeComment]:
        return self.comments(number)

    def comment_on_pull(self, number: int, body: str) -> None:
        self.comment(number, body)

    def review_comments(self, number: int) -> list[ForgeComment]:
        change_requests: list[ForgeComment] = []
        for review in self._api.pages(f"/pulls/{number}/reviews"):
            if review["state"] in ("APPROVED", "DISMISSED"):
                change_requests = [each for each in change_requests if each.author != _author(review)]
            elif review["state"] == "CHANGES_REQUESTED" and review["body"].strip():
                change_requests.append(
                    ForgeComment(f"review-{review['id']}", _author(review), review["body"])
                )
        found = self._api.pages(f"/pulls/{number}/comments", {"sort": "created", "direction": "asc"})
        resolved_nodes = self._resolved_threads(number) if found else set()
        resolved = {_thread(each) for each in found if each["node_id"] in resolved_nodes}
        return change_requests + [_line_comment(each) for each in found if _thread(each) not in resolved]

    def checks(self, commit: str, pull: int) -> list[CheckRun]:
        return Checks(self._api, self._query_repository).of(commit)

    def required_checks(self, branch: str) -> list[str]:
        name = quote(branch, safe="")
        reply = self._api.get(f"/branches/{name}", allow=_HIDDEN)
        protection = (self._api.data(reply).get("protection") or {}) if reply.is_success else {}
        classic = protection.get("required_status_checks") or {}
        names = [] if classic.get("enforcement_level") == "off" else list(classic.get("contexts", []))
        for rule in self._api.pages(f"/rules/branches/{name}", allow=_HIDDEN):
            if rule["type"] == "required_status_checks":
                names += [each["context"] for each in rule["parameters"]["required_status_checks"]]
        return sorted(set(names))

    def log(self, check: CheckRun) -> str:
        return self._api.tail(f"/actions/jobs/{check.job}/logs") if check.job else ""

    def merge(self, number: int, head: str, title: str, message: str) -> Merge:
        wanted = {"sha": head, "merge_method": "squash", "commit_title": title, "commit_message": message}
        reply = self._api.write("PUT", f"/pulls/{number}/merge", wanted, allow=(405, 409))
        if reply.is_success:
            return Merge.MERGED
        # 405 and 409 each have several causes. The pull request's state shows which.
        error_text, data = self._api.error_text(reply), self._api.read(f"/pulls/{number}")
        if data["head"]["sha"] != head:
            return Merge.HEAD_MOVED
        if data["merged"]:
            return Merge.MERGED
        if data["state"] != "open":
            raise ForgeError(
                f"{data['html_url']} was closed without a merge. Reopen it, then run `crewline resume`."
            )
        if data["mergeable"] is False:
            return Merge.CONFLICT
        if reply.status_code == 409:
            return Merge.HEAD_MOVED
        if (
            data["mergeable"] is None
            or data["mergeable_state"] == "behind"
            or _TRANSIENT_REFUSAL.search(error_text)
        ):
            return Merge.NOT_YET
        raise ForgeError(
            f"GitHub won't merge {data['html_url']}: {error_text.rstrip('.')}. Meet the rules that protect "
            f"{data['base']['ref']} or turn them off for that branch, and allow squash merges. "
            "Then run `crewline resume`."
        )

    @cached_property
    def _full_name(self) -> str:
        """The repository's current OWNER/NAME. A remote may still have the name from before a rename."""
        return str(self._api.read("")["full_name"])

    def _is_here(self, issue: Any) -> bool:
        return str(issue["repository_url"]).endswith(f"/repos/{self._full_name}")

    def _resolved_threads(self, number: int) -> set[str]:
        """The node id of each resolved thread's first comment. If GraphQL is refused, all count as open."""
        variables = {"number": number, "after": None}
        found: set[str] = set()
        while True:
            try:
                threads = self._query_repository(_THREADS, variables)["pullRequest"]["reviewThreads"]
                for thread in threads["nodes"]:
                    if thread["isResolved"]:
                        found.update(each["id"] for each in thread["comments"]["nodes"])
            except (KeyError, TypeError):
                return found
            if not threads["pageInfo"]["hasNextPage"]:
                return found
            variables["after"] = threads["pageInfo"]["endCursor"]

    def _query_repository(self, query: str, variables: dict[str, Any]) -> Any:
        """Run a GraphQL query about this repository."""
        owner, _, name = self._full_name.partition("/")
        return self._query(query, {"owner": owner, "name": name, **variables}).get("repository")

    def _query(self, query: str, variables: dict[str, Any]) -> Any:
        """Run a GraphQL query. The result is empty if it is refused."""
        reply = self._api.query(self._graphql, {"query": query, "variables": variables}, allow=_HIDDEN)
        try:
            return reply.json()["data"] or {}
        except (ValueError, KeyError, TypeError):
            return {}


def _author(data: Any) -> str:
    """The author's login. Empty for a deleted account."""
    return str((data.get("user") or {}).get("login", ""))


def _issue(data: Any) -> Issue:
    return Issue(
        number=data["number"],
        title=data["title"],
        body=data.get("body") or "",
        author=_author(data),
        is_open=data["state"] == "open",
        labels=tuple(each if isinstance(each, str) else each["name"] for each in data["labels"]),
        url=data["html_url"],
    )


def _pull(data: Any) -> Pull:
    head, base, is_merged = data["head"], data["base"], bool(data["merged_at"])
    source = head["repo"] or {}
    is_fork = source.get("id") != base["repo"]["id"]
    return Pull(
        number=data["number"],
        title=data["title"],
        body=data["body"] or "",
        author=_author(data),
        is_open=data["state"] == "open",
        is_merged=is_merged,
        branch=head["ref"],
        head=head["sha"],
        base_branch=base["ref"],
        is_fork=is_fork,
        # Before the merge, this names a trial commit.
        merge_commit=data["merge_commit_sha"] if is_merged else None,
        url=data["html_url"],
        is_draft=bool(data.get("draft")),
        head_repo=source.get("full_name", "") if is_fork else "",
    )


def _thread(comment: Any) -> str:
    return f"line-{comment.get('in_reply_to_id') or comment['id']}"


def _line_comment(data: Any) -> ForgeComment:
    line = data.get("line") or data.get("original_line")
    return ForgeComment(f"line-{data['id']}", _author(data), data["body"], data["path"], line, _thread(data))
