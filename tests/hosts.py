"""One interface to each forge, for what its people and its CI do, and what they see there.

None of it goes through crewline. Ada owns the repository and the token, Bob may write, and Eve may only read.
"""

import base64
import contextlib
import copy
from dataclasses import dataclass
from urllib.parse import urlsplit

import fake_github
import fake_gitlab
from gitea import Bare
from harness import until
from loopback import serving
from relay import Relay


@dataclass
class Issue:
    number: int
    title: str
    body: str
    state: str
    labels: list[str]
    comments: list[str]


@dataclass
class Pull:
    number: int
    title: str
    """Without the prefix of a draft."""
    body: str
    state: str
    """open, merged or closed."""
    repo: str
    """The one that its branch is in."""
    branch: str
    base: str
    is_draft: bool
    comments: list[str]


class Host(Bare):
    serves_git = False
    pull_sign = "#"

    def __init__(self, name, bare, url, token):
        super().__init__(bare)
        self.name, self.port, self.token = name, urlsplit(url).port, token
        self.repositories, self.relay, self.url = {name: self}, Relay(self), ""
        self.judge = lambda commit: None
        """CI. It returns what is wrong with a commit, if anything."""

    @property
    def address(self):
        return f"{self.url}/{self.name}.git"

    def connect(self, shop, **forge):
        """Makes this the shop's origin, with what the shop has committed. All goes through the relay."""
        shop.settings(forge={"kind": self.kind, "url": self.url, "poll_s": 0.05, "ci_timeout_s": 60} | forge)
        shop.commit()
        shop.env["CREWLINE_FORGE_TOKEN"] = self.token
        shop.git("remote", "add", "origin", self.address)
        self.push(shop, "trunk")

    def _beside(self, fork):
        """A fork is reached through the same relay."""
        self.repositories[fork.name], fork.relay, fork.url = fork, self.relay, self.url
        return fork

    def push(self, shop, refspec):
        """By hand, so it is no write of crewline's."""
        basic = base64.b64encode(f"ada:{self.token}".encode()).decode()
        shop.git("-c", f"http.extraHeader=Authorization: Basic {basic}", "push", "-q", self.address, refspec)
        self.relay.writes.pop()

    def subjects(self, span):
        """Without merge commits, which GitLab adds on top of a squash."""
        return self.git("log", "--reverse", "--no-merges", "--format=%s", span).splitlines()

    def lets_git_in(self, headers):
        scheme, _, secret = headers[0].partition(" ") if len(headers) == 1 else ("", "", "")
        return scheme.lower() == "basic" and base64.b64decode(secret).decode().endswith(f":{self.token}")

    def is_pull(self, number):
        """Of a number in the address of an issue."""
        return any(each.number == number for each in self.pulls())


class Gitea(Host):
    """A real server. Its CI is the test's, and has no log but a status's text."""

    kind, serves_git, template = "gitea", True, ".gitea/pull_request_template.md"

    def __init__(self, repo):
        super().__init__(repo.name, repo.bare, repo.server.url, repo.server.tokens["ada"])
        self._repo, self.open_issue = repo, repo.open_issue

    def fork(self):
        """Its token may only read this repository. Nobody can fork their own, so it is Eve's."""
        fork = copy.copy(self)
        fork.name, fork.token = (
            self._repo.call("POST", "/forks", by="eve")["full_name"],
            self._repo.server.tokens["eve"],
        )
        fork.bare = self.bare.parents[1] / f"{fork.name}.git"
        return self._beside(fork)

    def connect(self, shop, **forge):
        super().connect(shop, **forge)
        until(lambda: not self._repo.call("GET", "")["empty"])

    def comment(self, number, text, by):
        self._repo.call("POST", f"/issues/{number}/comments", body=text, by=by)

    def edit(self, number, body):
        self._repo.call("PATCH", f"/pulls/{number}", body=body, by="bob")

    def review(self, number, text, by):
        """On the first line of a.txt."""
        comments = [{"path": "a.txt", "new_position": 1, "body": text}]
        self._repo.call("POST", f"/pulls/{number}/reviews", by=by, event="COMMENT", comments=comments)

    def labels(self):
        return sorted(each["name"] for each in self._repo.call("GET", "/labels"))

    def issues(self):
        return [
            Issue(
                *(each[key] for key in ("number", "title", "body", "state")),
                sorted(label["name"] for label in each["labels"]),
                self._repo.comments(each["number"]),
            )
            for each in self._repo.issues()
        ]

    def pulls(self):
        return [
            Pull(
                each["number"],
                each["title"].removeprefix("WIP: "),
                each["body"],
                "merged" if each["merged"] else each["state"],
                each["head"]["repo"]["full_name"],
                each["head"]["label"],
                each["base"]["ref"],
                each["draft"],
                self._repo.comments(each["number"]),
            )
            for each in self._repo.pulls()
        ]


class GitHub(Host):
    kind, template = "github", ".github/pull_request_template.md"

    def __init__(self, hub):
        super().__init__(hub.name, hub.bare, hub.url, fake_github.TOKEN)
        self._hub, self._jobs, hub.ci = hub, {}, self._ci

    def fork(self):
        fork, self._hub.rights["ada"] = GitHub(self._hub.fork()), "read"
        return self._beside(fork)

    def _ci(self, commit):
        job, fault = self._jobs.setdefault(commit, 7001 + len(self._jobs)), self.judge(commit)
        self._hub.logs[job] = f"2030-01-02T03:04:05.1234567Z {fault}\n"
        return [fake_github.check_run("test", "failure" if fault else "success", job)]

    def open_issue(self, title, body="", labels=(), by="ada"):
        self._hub.labels.update(labels)
        return self._hub.add_issue(title, body, labels, by)

    def comment(self, number, text, by):
        self._hub.add_comment(number, text, by)

    def edit(self, number, body):
        self._hub.issues[number]["body"] = body

    def review(self, number, text, by):
        self._hub.add_line_comment(text, author=by)

    def labels(self):
        return sorted(self._hub.labels)

    def _comments(self, number):
        return [each["body"] for each in self._hub.comments[number]]

    def issues(self):
        return [
            Issue(
                number,
                each["title"],
                each["body"],
                each["state"],
                sorted(each["labels"]),
                self._comments(number),
            )
            for number, each in self._hub.issues.items()
            if number not in self._hub.pulls
        ]

    def pulls(self):
        return [
            self._pull(number, self._hub.issues[number], each) for number, each in self._hub.pulls.items()
        ]

    def _pull(self, number, issue, pull):
        return Pull(
            number,
            issue["title"],
            issue["body"],
            "merged" if pull["merged"] else issue["state"],
            pull.get("fork") or self.name,
            pull["head"],
            pull["base"],
            pull.get("draft", False),
            self._comments(number),
        )


class GitLab(Host):
    kind, pull_sign, template = "gitlab", "!", ".gitlab/merge_request_templates/Default.md"
    _STATES = {"opened": "open", "closed": "closed", "merged": "merged"}

    def __init__(self, lab):
        super().__init__(lab.name, lab.bare, lab.url, fake_gitlab.TOKEN)
        self._lab, self._jobs, lab.ci = lab, {}, self._ci

    def fork(self):
        fork, self._lab.rights["ada"] = copy.copy(self), "read"
        fork.name, fork.bare = "ada/r", self._lab.add_fork()
        return self._beside(fork)

    def is_pull(self, number):
        return False  # they are numbered apart

    def _ci(self, commit):
        job, fault = self._jobs.setdefault(commit, 7001 + len(self._jobs)), self.judge(commit)
        self._lab.logs[job] = f"\x1b[31;1m{fault}\x1b[0;m\nERROR: Job failed: exit code 1\n"
        return [fake_gitlab.job("test", "failed" if fault else "success", job)]

    def open_issue(self, title, body="", labels=(), by="ada"):
        self._lab.labels.update(labels)
        return self._lab.add_issue(title, body, labels, by)

    def comment(self, number, text, by):
        self._lab.add_comment(number, text, by)

    def edit(self, number, body):
        self._lab.pulls[number]["description"] = body

    def review(self, number, text, by):
        self._lab.add_line_comment(text, author=by)

    def labels(self):
        return sorted(self._lab.labels)

    def issues(self):
        return [
            Issue(
                number,
                each["title"],
                each["description"],
                self._STATES[each["state"]],
                sorted(each["labels"]),
                [note["body"] for note in self._lab.comments[number] if not note["system"]],
            )
            for number, each in self._lab.issues.items()
        ]

    def pulls(self):
        return [
            Pull(
                number,
                each["title"].removeprefix("Draft: "),
                each["description"],
                self._STATES[each["state"]],
                "ada/r" if each["source_project_id"] == fake_gitlab.FORK else self.name,
                each["source_branch"],
                each["target_branch"],
                each["title"].startswith("Draft: "),
                [note["body"] for note in self._lab.pull_comments[number]],
            )
            for number, each in self._lab.pulls.items()
        ]


@contextlib.contextmanager
def gitea(server):
    repo = server.repository()
    host = Gitea(repo)
    with serving(host.relay.answer) as host.url, repo.ci(lambda branch, commit: host.judge(commit)):
        yield host


@contextlib.contextmanager
def github(folder):
    with fake_github.running(folder) as hub:
        host = GitHub(hub)
        with serving(host.relay.answer) as host.url:
            hub.url = host.url
            yield host


@contextlib.contextmanager
def gitlab(folder):
    with fake_gitlab.running(folder, "team/kitchen/shop") as lab:
        host = GitLab(lab)
        with serving(host.relay.answer) as host.url:
            lab.url = host.url
            yield host
    assert not lab.quick_actions
