"""Finds the permissions that a GitHub token lacks, and says how to grant them.

The probes change nothing. A missing permission to write issues can't be probed, and shows at the first write.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx

from crewline.forges.http import Api
from crewline.forges.protocol import MissingRight, Purpose

ACTIONS_BOT = "github-actions[bot]"

_OTHER_TOKEN = "set CREWLINE_FORGE_TOKEN to a personal or an app's token"
_NO_PULLS = (
    'Turn on "Allow GitHub Actions to create and approve pull requests" in the repository\'s settings, '
    f"under Actions, or {_OTHER_TOKEN}."
)
_NO_CI = (
    "A push or pull request made with GITHUB_TOKEN starts no workflow, or one that a person must approve. "
    f"To have CI start automatically, {_OTHER_TOKEN}."
)


def advice_for_403(reply: httpx.Response) -> str:
    """What to do about a 403, or nothing if GitHub gives no hint."""
    if "not permitted to create or approve pull requests" in reply.text:
        return _NO_PULLS
    if "x-github-sso" in reply.headers:
        return "Authorize the token for the organization's single sign-on, in the token's settings."
    accepted = reply.headers.get("x-accepted-github-permissions", "")
    # The header is on every reply, also where something else is the cause.
    if "=" not in accepted or "not accessible by" not in reply.text:
        return ""
    # Semicolons separate the alternatives, and commas the permissions that are needed together.
    choices = [[name.strip() for name in each.split(",")] for each in accepted.split(";")]
    return _grant(choices, is_app="by integration" in reply.text)


def _grant(choices: list[list[str]], is_app: bool) -> str:
    wanted = ", or ".join(" and ".join(f"`{name}`" for name in each) for each in choices)
    wanted = wanted.replace("_", "-").replace("=", ": ")
    where = "under `permissions:` in the workflow, or to the app" if is_app else "in the token's settings"
    return f"The token lacks a permission. Grant {wanted} {where}."


@dataclass(frozen=True)
class Rights:
    api: Api
    git: Api
    """A client for the repository's git URL."""
    is_app: bool
    """Whether the token is an app's. GITHUB_TOKEN is one too."""

    def lacking(self, can_push: bool, is_actions_bot: bool) -> list[MissingRight]:
        reply = self.api.get("")
        repo = self.api.data(reply)
        if "x-oauth-scopes" in reply.headers:  # only a classic token lists its rights
            scopes = {each.strip() for each in reply.headers["x-oauth-scopes"].split(",")}
            is_enough = "repo" in scopes or ("public_repo" in scopes and not repo["private"])
            advice = "The token lacks the scope `repo`. Add it in the token's settings."
            return [] if is_enough else [MissingRight(Purpose.ANYTHING, advice)]
        # If the token's owner may not push, no permission would help, and the work may go to a fork.
        found = [*self._refused_reads(repo), *(self._refused_writes(repo) if can_push else [])]
        if is_actions_bot and self._has_pull_request_workflows():
            found.append(MissingRight(Purpose.CI, _NO_CI))
        return list(dict.fromkeys(found))

    def _refused_reads(self, repo: Any) -> Iterator[MissingRight]:
        branch = quote(repo["default_branch"], safe="")
        paths = {"actions": "/actions/runs", "statuses": f"/commits/{branch}/status"}
        if repo["has_issues"]:
            paths["issues"] = "/issues"
        if self.is_app:
            paths["checks"] = f"/commits/{branch}/check-runs"
        for name, path in paths.items():
            if self.api.get(path, {"per_page": 1}, allow=(403, 404, 422)).status_code == 403:
                purpose, level = (Purpose.ISSUES, "write") if name == "issues" else (Purpose.CI, "read")
                yield MissingRight(purpose, self._grant(f"{name}={level}"))

    def _refused_writes(self, repo: Any) -> Iterator[MissingRight]:
        # The first request of a push, which only lists the branches.
        reply = self.git.get("/info/refs", {"service": "git-receive-pack"}, allow=(401, 403, 404))
        if reply.status_code == 403:
            yield MissingRight(Purpose.ANYTHING, self._grant("contents=write"))
        # No pull request can lead from a branch into itself, so a token that has the right gets a 422.
        wanted = {"head": repo["default_branch"], "base": repo["default_branch"], "title": "crewline doctor"}
        reply = self.api.write("POST", "/pulls", wanted, allow=(403, 404, 422))
        if reply.status_code == 403:
            yield MissingRight(Purpose.PULLS, advice_for_403(reply) or self._grant("pull_requests=write"))

    def _has_pull_request_workflows(self) -> bool:
        reply = self.api.get("/actions/runs", {"event": "pull_request", "per_page": 1}, allow=(403, 404))
        return reply.is_success and self.api.data(reply)["total_count"] > 0

    def _grant(self, permission: str) -> str:
        return _grant([[permission]], self.is_app)
