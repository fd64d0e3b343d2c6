"""A stand-in for GitHub, over a real bare repository.

Each REST request and reply is validated against GitHub's description, and replies start from its examples.
The description says nothing of GraphQL, nor of when which refusal comes: those parts are our reading.
"""

import contextlib
from base64 import b64encode
from collections import defaultdict
from urllib.parse import urlencode

from fake_forge import FakeForge
from fake_github_actions import Actions
from fake_github_tokens import BOT, Token
from github_description import check_reply, check_request, description, example, find
from loopback import serving

TOKEN = "dummy-0123456789-abcdefghij"
_PREFIX = "/api/v3"
_LISTS = ("check_runs", "check_suites", "statuses", "workflow_runs", "jobs")
_DOCS = {"documentation_url": "https://docs.example.com/rest"}
_TIME = "2030-01-02T03:04:05Z"


class Refusal(Exception):
    def __init__(self, status, message, headers=None, **more):
        self.reply = status, {"message": message, **_DOCS, **more}, headers or {}


def user(login):
    return example("issue")["user"] | {"login": login}


def check_run(name, conclusion, id_=7001, suite=1, app="github-actions"):
    """With no conclusion, it is still running."""
    model = example("check-run-paginated")["check_runs"][0]
    return model | {
        "id": id_,
        "name": name,
        "status": "completed" if conclusion else "in_progress",
        "conclusion": conclusion,
        "check_suite": {"id": suite},
        "app": model["app"] | {"slug": app},
    }


def status(context, state):
    return example("combined-commit-status")["statuses"][0] | {"context": context, "state": state}


@contextlib.contextmanager
def running(folder):
    description()
    hub = FakeGitHub(folder)
    with serving(hub.answer) as hub.url, serving(hub.stored_log) as hub.storage:
        yield hub
    assert not hub.violations, "\n".join(hub.violations)


class FakeGitHub(FakeForge):
    """The repository o/r. The token is ada's. Each operation is a method, named after its id."""

    kind = "github"

    def __init__(self, folder, name="o/r", parent=None):
        super().__init__(folder / (f"{name.replace('/', '-')}.git" if parent else "hub.git"), Refusal)
        self.name, self.parent, self.forks, self.has_drafts = name, parent, {}, True
        self.issues, self.pulls, self.labels = {}, {}, set()
        self.comments, self.blocked_by = defaultdict(list), defaultdict(list)
        self.reviews, self.line_comments = [], []
        self.resolved = set()
        """The ids of comments that start a resolved thread. None, where GraphQL is refused."""
        self.rights = {"ada": "admin", "bob": "write", "eve": "read"}
        self.ci = lambda commit: [check_run("test", "success")]
        self.actions, self.token = Actions(self.git), Token(TOKEN, scopes="repo, workflow")
        self.has_rollup, self.holds_bots_runs = True, False
        """Whether GraphQL sums up checks; and whether GITHUB_TOKEN's pull requests get runs to approve."""
        self.statuses, self.required, self.ruled = [], [], []
        self.protection = None
        """Why merges are refused."""
        self.is_computing = False

    @property
    def token_text(self):
        return self.token.text

    def run_workflows(self):
        """From now on, checks come only from the workflow files that are pushed."""
        self.actions.is_on, self.ci = True, lambda commit: []

    def fork(self, name="ada/r"):
        """Another repository on the same server, which starts with this one's branches."""
        made = self.forks[name] = FakeGitHub(self.bare.parent, name, self)
        made.url, made.storage, made.violations = self.url, self.storage, self.violations
        made.token = self.token
        made.git("fetch", "-q", str(self.bare), "refs/heads/*:refs/heads/*")
        return made

    def tip(self, branch):
        return self.git("rev-parse", "-q", "--verify", f"refs/heads/{branch}", check=False)

    def add_issue(self, title, body=None, labels=(), author="ada"):
        number = len(self.issues) + 1
        self.issues[number] = {"title": title, "body": body, "state": "open", "user": user(author)}
        self.issues[number]["labels"] = list(labels)
        return number

    def add_comment(self, number, body, author="ada"):
        made = {"id": 5000 + sum(map(len, self.comments.values())), "body": body, "user": user(author)}
        self.comments[number].append(example("issue-comment") | made)
        return self.comments[number][-1]

    def add_review(self, state, body, author="bob"):
        made = {"id": 5000 + len(self.reviews), "state": state, "body": body, "user": user(author)}
        self.reviews.append(example("pull-request-review-items")[0] | made)

    def add_line_comment(self, body, reply_to=None, author="bob"):
        id_ = 5000 + len(self.line_comments)
        made = example("pull-request-review-comment-items")[0] | {"id": id_, "node_id": f"node{id_}"}
        made |= {"body": body, "user": user(author), "path": "a.txt", "line": 1, "in_reply_to_id": reply_to}
        self.line_comments.append({key: value for key, value in made.items() if value is not None})
        return id_

    def _handle(self, request):
        if request.path.endswith(".git/info/refs"):
            return self._start_of_push(request)
        return self._graphql(request) if request.path == "/api/graphql" else self._rest(request)

    def _start_of_push(self, request):
        basic = b64encode(f"x-access-token:{self.token.text}".encode()).decode()
        assert request.headers["Authorization"] == f"Basic {basic}"
        assert (request.method, request.query) == ("GET", {"service": "git-receive-pack"})
        return (
            (403, b"Write access not granted.", {}) if self.token.refusal("git_push") else (200, b"0000", {})
        )

    def _rest(self, request):
        assert request.path.startswith(_PREFIX)
        operation, in_path = find(request.method, request.path.removeprefix(_PREFIX))
        if fork := self.forks.get(f"{in_path['owner']}/{in_path['repo']}"):
            return fork._rest(request)
        given = check_request(operation, in_path | request.query, request.body)
        name = operation["operationId"].replace("/", "_").replace("-", "_")
        self.calls.append(name)
        try:
            if request.headers["Authorization"] != f"Bearer {self.token.text}":
                raise Refusal(401, "Bad credentials")
            if f"{given.pop('owner')}/{given.pop('repo')}" != self.name:
                raise Refusal(404, "Not Found")
            if refusal := self.token.refusal(name):
                raise Refusal(403, *refusal)
            if len((request.body or {}).get("body", "")) > 65_536:
                raise Refusal(422, "Body is too long")
            if self.before[name]:
                self.before[name].pop(0)()
            size, page = min(given.pop("per_page", 30), 100), given.pop("page", 1)
            body = getattr(self, name)(**given, **(request.body or {}))
            code = min(int(each) for each in operation["responses"])
            reply = (
                (code, b"", {"Location": body})
                if code == 302
                else (code, *self._page(request, body, size, page))
            )
        except Refusal as refusal:
            reply = refusal.reply
        check_reply(operation, *reply[:2])
        if self.token.scopes is not None:
            reply = *reply[:2], reply[2] | {"X-OAuth-Scopes": self.token.scopes}
        return self.drops.remove(name) if name in self.drops else reply

    def _page(self, request, body, size, page):
        key = next((key for key in _LISTS if isinstance(body, dict) and key in body), None)
        if not isinstance(items := body[key] if key else body, list):
            return body, {}
        shown = items[(page - 1) * size : page * size]
        link = f'<{self.url}{request.path}?{urlencode(request.query | {"page": page + 1})}>; rel="next"'
        return body | {key: shown} if key else shown, {"Link": link} if len(items) > page * size else {}

    def _graphql(self, request):
        query = request.body["query"]
        if "viewer" in query:
            return 200, {"data": {"viewer": {"login": self.token.login}}}, {}
        if "statusCheckRollup" in query:
            found = {"object": {"statusCheckRollup": self._rollup(request.body["variables"]["commit"])}}
            return 200, {"data": {"repository": found} if self.has_rollup else None}, {}
        return self._threads(request)

    def _rollup(self, commit):
        ends = {each["conclusion"] or "pending" for each in self._check_runs(commit)}
        ends |= {each["state"] for each in self.statuses}
        if ends - {"success", "neutral", "skipped", "pending"}:
            return {"state": "FAILURE"}
        return {"state": "PENDING" if "pending" in ends else "SUCCESS"} if ends else None

    def _threads(self, request):
        """One to a page."""
        if self.resolved is None:
            return 200, {"data": None, "errors": [{"message": "Resource not accessible"}]}, {}
        firsts = [each for each in self.line_comments if "in_reply_to_id" not in each]
        at = int(request.body["variables"]["after"] or 0)
        nodes = [
            {"isResolved": each["id"] in self.resolved, "comments": {"nodes": [{"id": each["node_id"]}]}}
            for each in firsts[at : at + 1]
        ]
        threads = {
            "nodes": nodes,
            "pageInfo": {"hasNextPage": at + 1 < len(firsts), "endCursor": str(at + 1)},
        }
        return 200, {"data": {"repository": {"pullRequest": {"reviewThreads": threads}}}}, {}

    def _identity(self, number, kind):
        return {
            "id": 90_000 + number,
            "number": number,
            "html_url": f"{self.url}/{self.name}/{kind}/{number}",
        }

    def _label(self, name):
        return example("label") | {"name": name}

    def repos_get(self):
        rights = {"admin": False, "pull": True, "push": self.rights["ada"] != "read"}
        if self.token.login == BOT:
            rights = dict.fromkeys(rights, False)
        made = {"full_name": self.name, "default_branch": "trunk", "has_issues": True, "permissions": rights}
        if self.parent:
            parent = example("pull-request")["base"]["repo"] | {"full_name": self.parent.name}
            made |= {"fork": True, "parent": parent}
        # The example lacks a language, which its schema requires, and so do the repositories inside it.
        model = example("full-repository-default-response") | {"language": None}
        return {key: value for key, value in model.items() if key not in ("source", "parent")} | made

    def repos_get_collaborator_permission_level(self, username):
        if not (right := (self.rights | {BOT: "none"}).get(username)):
            raise Refusal(404, "Not Found")
        return {"permission": right, "role_name": right, "user": user(username) | {"role_name": right}}

    def issues_get(self, issue_number):
        if not (issue := self.issues.get(issue_number)):
            raise Refusal(404, "Not Found")
        made = example("issue") | self._identity(issue_number, "issues")
        made |= {"repository_url": f"{self.url}{_PREFIX}/repos/{self.name}"} | issue
        if issue_number not in self.pulls:
            del made["pull_request"]
        return made | {"labels": [self._label(name) for name in issue["labels"]]}

    def issues_list_for_repo(self, labels="", state="open", direction="desc"):
        return [
            self.issues_get(number)
            for number, issue in sorted(self.issues.items(), reverse=direction == "desc")
            if set(labels.split(",")) - {""} <= set(issue["labels"]) and state in ("all", issue["state"])
        ]

    def issues_create(self, title, body, labels):
        kept = labels if self.rights["ada"] != "read" else []
        return self.issues_get(self.add_issue(title, body, kept, self.token.login))

    def issues_update(self, issue_number, **changes):
        self.issues[issue_number] |= changes
        return self.issues_get(issue_number)

    def issues_list_dependencies_blocked_by(self, issue_number):
        return [self.issues_get(number) for number in self.blocked_by[issue_number]]

    def issues_list_comments(self, issue_number):
        return self.comments[issue_number]

    def issues_create_comment(self, issue_number, body):
        return self.add_comment(issue_number, body, self.token.login)

    def issues_get_label(self, name):
        if name not in self.labels:
            raise Refusal(404, "Not Found")
        return self._label(name)

    def issues_create_label(self, name, color):
        if name in self.labels:
            raise Refusal(422, "Validation Failed", errors=[{"code": "already_exists", "field": "name"}])
        self.labels.add(name)
        return self._label(name) | {"color": color}

    def issues_add_labels(self, issue_number, labels):
        issue = self.issues[issue_number]
        issue["labels"] = list(dict.fromkeys(issue["labels"] + labels))
        return self.issues_get(issue_number)["labels"]

    def _merged_tree(self, pull):
        return self.git("merge-tree", "--write-tree", pull["base"], pull["sha"], check=False)

    def _pull(self, number, model):
        issue, pull = self.issues[number], self.pulls[number]
        source = self.forks.get(pull.get("fork"), self)
        if issue["state"] == "open":
            pull["sha"] = source.tip(pull["head"]) or pull["sha"]
            if source is not self:
                self.git("fetch", "-q", str(source.bare), f"+{pull['sha']}:refs/pull/{number}/head")
            is_by_bot = self.token.login == BOT
            events = ["push"] * (source is self and not is_by_bot)
            events += ["pull_request"] * (self.holds_bots_runs or not is_by_bot)
            self.actions.notice(pull["sha"], pull["head"], pull["base"], events, needs_approval=is_by_bot)
        head = model["head"] | {"ref": pull["head"], "sha": pull["sha"]}
        if pull.get("fork"):
            head["repo"] = head["repo"] | {"id": 1, "full_name": pull["fork"]}
        made = {key: issue[key] for key in ("title", "body", "state", "user")} | self._identity(
            number, "pull"
        )
        # An open one keeps the example's `merge_commit_sha`, as the trial commit.
        made |= (
            {"merged_at": _TIME, "merge_commit_sha": pull["merged"]}
            if pull["merged"]
            else {"merged_at": None}
        )
        made |= {"labels": [], "requested_teams": []}  # the example's own break the schema
        made["draft"] = pull.get("draft", False)
        return model | made | {"head": head, "base": model["base"] | {"ref": pull["base"]}}

    def pulls_get(self, pull_number):
        if not (pull := self.pulls.get(pull_number)):
            raise Refusal(404, "Not Found")
        made = self._pull(pull_number, example("pull-request"))
        mergeable = None if self.is_computing or pull["merged"] else bool(self._merged_tree(pull))
        state = {None: "unknown", False: "dirty", True: "blocked" if self.protection else "clean"}[mergeable]
        return made | {"merged": bool(pull["merged"]), "mergeable": mergeable, "mergeable_state": state}

    def pulls_list(self, head, state="open", direction="desc"):
        return [
            self._pull(number, example("pull-request-simple-items")[0])
            for number, pull in sorted(self.pulls.items(), reverse=direction == "desc")
            if head == f"{(pull.get('fork') or self.name).partition('/')[0]}:{pull['head']}"
            and state in ("all", self.issues[number]["state"])
        ]

    def pulls_create(
        self, head, base, title, body=None, draft=False, head_repo=None, maintainer_can_modify=True
    ):
        owner, _, head = head.rpartition(":")
        source = self.forks.get(head_repo or f"{owner}/r", self)
        label = f"{source.name.partition('/')[0]}:{head}"
        if draft and not self.has_drafts:
            error = {"code": "custom", "message": "Draft pull requests are not supported in this repository."}
            raise Refusal(422, "Validation Failed", errors=[error])
        if not (source.tip(head) and self.tip(base)):
            raise Refusal(422, "Validation Failed", errors=[{"field": "head", "code": "invalid"}])
        if source is self and head == base:
            error = {"code": "custom", "message": f"No commits between {base} and {head}"}
            raise Refusal(422, "Validation Failed", errors=[error])
        if any(each["base"]["ref"] == base for each in self.pulls_list(label)):
            error = {"code": "custom", "message": f"A pull request already exists for {label}."}
            raise Refusal(422, "Validation Failed", errors=[error])
        number = self.add_issue(title, body, author=self.token.login)
        self.pulls[number] = {"head": head, "base": base, "merged": None, "draft": draft}
        self.pulls[number]["fork"] = "" if source is self else source.name
        return self.pulls_get(number)

    def pulls_update(self, pull_number, **changes):
        self.issues[pull_number] |= changes
        return self.pulls_get(pull_number)

    def pulls_merge(self, pull_number, sha, merge_method, commit_title, commit_message):
        assert merge_method == "squash"
        shown, pull = self.pulls_get(pull_number), self.pulls[pull_number]
        if shown["state"] != "open" or not shown["mergeable"]:
            raise Refusal(405, "Pull Request is not mergeable")
        if sha != pull["sha"]:
            raise Refusal(409, "Head branch was modified. Review and try the merge again.")
        if pull.get("draft"):
            raise Refusal(405, "Pull Request is still a draft")
        if self.protection:
            raise Refusal(405, self.protection)
        message = f"{commit_title}\n\n{commit_message}"
        pull["merged"] = self.git("commit-tree", self._merged_tree(pull), "-p", pull["base"], "-m", message)
        self.git("update-ref", f"refs/heads/{pull['base']}", pull["merged"])
        self.issues[pull_number]["state"] = "closed"
        return example("pull-request-merge-result-response-if-merge-was-successful") | {"sha": pull["merged"]}

    def pulls_list_reviews(self, pull_number):
        return self.reviews

    def pulls_list_review_comments(self, pull_number, sort, direction):
        return self.line_comments[:: 1 if direction == "asc" else -1]

    def _check_runs(self, commit):
        jobs = [(run, *job) for run in self.actions.of(commit) for job in run.jobs]
        return self.ci(commit) + [check_run(name, end, id_, run.suite) for run, id_, name, end in jobs]

    def checks_list_for_ref(self, ref):
        runs = self._check_runs(ref)
        return {"total_count": len(runs), "check_runs": runs}

    def checks_list_suites_for_ref(self, ref):
        for run in self.actions.of(ref):
            run.advance()
        suites = [run.shown_suite() for run in self.actions.of(ref)]
        return {"total_count": len(suites), "check_suites": suites}

    def actions_list_workflow_runs_for_repo(self, head_sha=None, event=None):
        for run in self.actions.of(head_sha):
            run.advance()
        runs = [
            run for run in self.actions.runs if head_sha in (None, run.commit) and event in (None, run.event)
        ]
        return {"total_count": len(runs), "workflow_runs": [run.shown() for run in reversed(runs)]}

    def actions_list_jobs_for_workflow_run(self, run_id):
        [jobs] = [run.shown_jobs() for run in self.actions.runs if run.id == run_id]
        return {"total_count": len(jobs), "jobs": jobs}

    def repos_get_combined_status_for_ref(self, ref):
        made = {"state": "pending", "statuses": self.statuses, "total_count": len(self.statuses), "sha": ref}
        return example("combined-commit-status") | made

    def repos_get_branch(self, branch):
        if not self.tip(branch):
            raise Refusal(404, "Branch not found")
        level = "everyone" if self.required else "off"
        checks = {"enforcement_level": level, "contexts": self.required, "checks": []}
        return example("branch-get") | {"name": branch, "protection": {"required_status_checks": checks}}

    def repos_get_branch_rules(self, branch):
        checks = [{"context": name} for name in self.ruled]
        parameters = {"required_status_checks": checks, "strict_required_status_checks_policy": False}
        return [
            *example("repository-rule-items"),
            {"type": "required_status_checks", "parameters": parameters},
        ]

    def actions_download_job_logs_for_workflow_run(self, job_id):
        if job_id not in self.logs:
            raise Refusal(403, "Resource not accessible by personal access token")
        return f"{self.storage}/{job_id}"
