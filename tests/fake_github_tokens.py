"""The kinds of token that the stand-in knows, and which permission each operation takes."""

from dataclasses import dataclass, field

BOT = "github-actions[bot]"

# By the start of an operation's name; the first match counts. None is for what any token may read.
_NEEDS = {
    "actions_": "actions=read",
    "checks_": "checks=read",
    "repos_get_combined_status": "statuses=read",
    "repos_get_branch_rules": None,
    "repos_get_branch": "contents=read",
    "repos_": None,
    "pulls_merge": "contents=write",
    "pulls_get": "pull_requests=read; contents=read",
    "pulls_list": "pull_requests=read",
    "pulls_": "pull_requests=write",
    "issues_list_comments": "issues=read; pull_requests=read",
    "issues_create_comment": "issues=write; pull_requests=write",
    "issues_get": "issues=read",
    "issues_list": "issues=read",
    "issues_": "issues=write",
    "git_push": "contents=write",
}
_USUAL = {
    "contents": "write",
    "issues": "write",
    "pull_requests": "write",
    "actions": "read",
    "statuses": "read",
}


@dataclass
class Token:
    text: str
    login: str = "ada"
    scopes: str | None = None
    """Only a classic token has them."""
    permissions: dict = field(default_factory=dict)
    may_open_pulls: bool = True
    """A repository's setting for GITHUB_TOKEN."""

    def refusal(self, operation):
        """The message and the headers of a 403, if this token gets one."""
        accepted = next(needs for start, needs in _NEEDS.items() if operation.startswith(start))
        if self.scopes is not None or accepted is None:
            return None
        headers = {"X-Accepted-GitHub-Permissions": accepted}
        choices = [each.split("=") for each in accepted.split("; ")]
        if not any(self.permissions.get(name) in (level, "write") for name, level in choices):
            kind = "integration" if self.login == BOT else "personal access token"
            return f"Resource not accessible by {kind}", headers
        if operation == "pulls_create" and not self.may_open_pulls:
            return "GitHub Actions is not permitted to create or approve pull requests.", headers
        return None


def fine_grained(**permissions):
    """There is no permission for checks that it could be given."""
    return Token("github_pat_dummy0123456789", permissions=_USUAL | permissions)


def of_actions(may_open_pulls=True, **permissions):
    """GITHUB_TOKEN."""
    return Token("ghs_dummy0123456789", BOT, None, _USUAL | {"checks": "read"} | permissions, may_open_pulls)
