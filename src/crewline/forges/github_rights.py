"""What a GitHub token lacks, and how to grant that to each kind of token."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx

from crewline.forges.http import Api
from crewline.forges.protocol import Lack, Use

ACTIONS_BOT = "github-actions[bot]"

_OTHER_TOKEN = "set CREWLINE_FORGE_TOKEN to a personal or an app's token"
_NO_PULLS = (
    'Turn on "Allow GitHub Actions to create and approve pull requests" in the repository\'s settings, '
    f"under Actions, or {_OTHER_TOKEN}."
)
_NO_CI = (
    "What is pushed or opened with GITHUB_TOKEN starts no workflow until a person approves it, if at all. "
    f"To have CI run by itself, {_OTHER_TOKEN}."
)


def advice(reply: httpx.Response) -> str:
    """What to do about a 403, or nothing if GitHub gives no hint."""
    if "not permitted to create or approve pull requests" in reply.text:
        return _NO_PULLS
    if "x-github-sso" in reply.headers:
        return "Authorize the token for the organization's single sign-on, in the token's settings."
    accepted = reply.headers.get("x-accepted-github-permissions", "")
    # The header is on every reply, also where something else is the cause.
    if "=" not in accepted or "not accessible by" not in reply.text:
        return ""
    # Semicolons part the alternatives, and commas the permissions that are needed together.
    choices = [[name.strip() for name in each.split(",")] for each in accepted.split(";")]
    return _grant(choices, is_app="by integration" in reply.text)


def _grant(choices: list[list[str]], is_app: bool) -> str:
    wanted = ", or ".join(" and ".join(f"`{name}`" for name in each) for each in choices)
    wanted = wanted.replace("_", "-").replace("=", ": ")
    where = "under `permissions:` in the workflow, or to the app" if is_app else "in the token's settings"
    return f"The token lacks a right. Grant {wanted} {where}."


@dataclass(frozen=True)
class Rights:
    api: Api
    git: Api
    """The repository's address for git."""
    is_app: bool
    """An app's token, which GITHUB_TOKEN is too."""

    def lacking(self, can_push: bool, is_actions_bot: bool) -> list[Lack]:
        reply = self.api.get("")
        repo = self.api.data(reply)
        if "x-oauth-scopes" in reply.headers:  # only a classic token lists its rights
            scopes = {each.strip() for each in reply.headers["x-oauth-scopes"].split(",")}
            is_enough = "repo" in scopes or ("public_repo" in scopes and not repo["private"])
            said = "The token lacks the scope `repo`. Add it in the token's settings."
            return [] if is_enough else [Lack(Use.ANYTHING, said)]
        # Where its owner may not push, no grant would help, and the work may be bound for a fork.
        found = [*self._refused_reads(repo), *(self._refused_writes(repo) if can_push else [])]
        if is_actions_bot and self._has_checked_pulls():
            found.append(Lack(Use.CI, _NO_CI))
        return list(dict.fromkeys(found))

    def _refused_reads(self, repo: Any) -> Iterator[Lack]:
        branch = quote(repo["default_branch"], safe="")
        paths = {"actions": "/actions/runs", "statuses": f"/commits/{branch}/status"}
        if repo["has_issues"]:
            paths["issues"] = "/issues"
        if self.is_app:
            paths["checks"] = f"/commits/{branch}/check-runs"
        for name, path in paths.items():
            if self.api.get(path, {"per_page": 1}, allow=(403, 404, 422)).status_code == 403:
                use, level = (Use.ISSUES, "write") if name == "issues" else (Use.CI, "read")
                yield Lack(use, self._grant(f"{name}={level}"))

    def _refused_writes(self, repo: Any) -> Iterator[Lack]:
        # The first request of a push, which only lists the branches.
        reply = self.git.get("/info/refs", {"service": "git-receive-pack"}, allow=(401, 403, 404))
        if reply.status_code == 403:
            yield Lack(Use.ANYTHING, self._grant("contents=write"))
        # No pull request can lead from a branch into itself, so a token that has the right gets a 422.
        wanted = {"head": repo["default_branch"], "base": repo["default_branch"], "title": "crewline doctor"}
        reply = self.api.write("POST", "/pulls", wanted, allow=(403, 404, 422))
        if reply.status_code == 403:
            yield Lack(Use.PULLS, advice(reply) or self._grant("pull_requests=write"))

    def _has_checked_pulls(self) -> bool:
        reply = self.api.get("/actions/runs", {"event": "pull_request", "per_page": 1}, allow=(403, 404))
        return reply.is_success and self.api.data(reply)["total_count"] > 0

    def _grant(self, permission: str) -> str:
        return _grant([[permission]], self.is_app)
