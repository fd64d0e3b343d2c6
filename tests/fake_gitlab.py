"""A stand-in for GitLab, over a real bare repository.

Its routes and parameters are checked against python-gitlab, in forges/test_gitlab_client.py. Its replies,
its refusals and what it makes of text are our reading of GitLab's source and docs.
"""

import contextlib
import itertools
import re
from collections import defaultdict
from urllib.parse import unquote, urlencode

from fake_forge import FakeForge
from loopback import serving

TOKEN = "dummy-0123456789-abcdefghij"
PROJECT, FORK = 41, 42
_ROLES = {"admin": 40, "write": 30, "read": 20, "guest": 10}
_COMMAND = re.compile(
    r"^/(close|reopen|merge|approve|draft|label|assign|title)(?: (.*))?[ \t]*$", re.I | re.M
)
_FENCE = re.compile(r"^```.*?\n```$", re.M | re.S)
_DRAFT = re.compile(r"\s*(\[draft\]|\(draft\)|draft:)", re.I)
_CLOSING = re.compile(
    r"\b(?:[Cc]los(?:e[sd]?|ing)|[Ff]ix(?:e[sd]|ing)?|[Rr]esolv(?:e[sd]?|ing)|[Ii]mplement(?:s|ed|ing)?)"
    r":? +(?:issues? +)?#(\d+)"
)
_SKIPS_CI = re.compile(r"\[(ci[ _-]skip|skip[ _-]ci)\]", re.I)
_P, _MR = "/projects/{project}", "/projects/{project}/merge_requests/{iid}"
ROUTES = {
    "user_get": "GET /user",
    "users_list": "GET /users",
    "token_get": "GET /personal_access_tokens/self",
    "project_get": f"GET {_P}",
    "member_get": f"GET {_P}/members/all/{{id_}}",
    "label_get": f"GET {_P}/labels/{{name}}",
    "labels_create": f"POST {_P}/labels",
    "issues_list": f"GET {_P}/issues",
    "issues_create": f"POST {_P}/issues",
    "issues_get": f"GET {_P}/issues/{{iid}}",
    "issues_update": f"PUT {_P}/issues/{{iid}}",
    "issues_list_links": f"GET {_P}/issues/{{iid}}/links",
    "issues_list_comments": f"GET {_P}/issues/{{iid}}/notes",
    "issues_create_comment": f"POST {_P}/issues/{{iid}}/notes",
    "pulls_list": f"GET {_P}/merge_requests",
    "pulls_create": f"POST {_P}/merge_requests",
    "pulls_get": f"GET {_MR}",
    "pulls_update": f"PUT {_MR}",
    "pulls_merge": f"PUT {_MR}/merge",
    "pulls_list_comments": f"GET {_MR}/notes",
    "pulls_create_comment": f"POST {_MR}/notes",
    "pulls_list_discussions": f"GET {_MR}/discussions",
    "pulls_list_reviewers": f"GET {_MR}/reviewers",
    "pulls_list_pipelines": f"GET {_MR}/pipelines",
    "pipelines_list": f"GET {_P}/pipelines",
    "pipelines_get": f"GET {_P}/pipelines/{{id_}}",
    "pipelines_list_jobs": f"GET {_P}/pipelines/{{id_}}/jobs",
    "pipelines_list_bridges": f"GET {_P}/pipelines/{{id_}}/bridges",
    "job_trace": f"GET {_P}/jobs/{{id_}}/trace",
    "commit_get": f"GET {_P}/repository/commits/{{sha}}",
    "commit_list_statuses": f"GET {_P}/repository/commits/{{sha}}/statuses",
}


class Refusal(Exception):
    def __init__(self, status, message, headers=None):
        self.reply = status, {"message": message}, headers or {}


def job(name, status, id_=7001, allow_failure=False, child=None):
    """With `child`, a list of jobs, it is a trigger."""
    return {"id": id_, "name": name, "status": status, "allow_failure": allow_failure, "child": child}


def status(name, state):
    """Of another CI service."""
    return {
        "id": 8001,
        "name": name,
        "status": state,
        "allow_failure": False,
        "description": f"{name} says so",
    }


def _overall(jobs):
    seen = {
        {"failed": "success", "manual": "skipped"}.get(each["status"], each["status"])
        if each["allow_failure"]
        else each["status"]
        for each in jobs
    }
    order = ("running", "pending", "failed", "canceled", "manual", "success", "created", "skipped")
    return next(each for each in order if each in seen)


@contextlib.contextmanager
def running(folder, repo="o/r", under=""):
    """`under` is the path at which it is served, such as /gitlab."""
    lab = FakeGitLab(folder, repo, under)
    with serving(lab.answer) as origin, serving(lab.stored_log) as lab.storage:
        lab.url = origin + under
        yield lab
    assert not lab.violations, "\n".join(lab.violations)


class FakeGitLab(FakeForge):
    """One project, and after `add_fork` its fork ada/r. The token is ada's. Each route is a method."""

    kind, token_text = "gitlab", TOKEN

    def __init__(self, folder, name="o/r", under=""):
        super().__init__(folder / "lab.git", Refusal)
        self.name, self._under, self.fork = name, under, None
        self.issues, self.pulls, self.labels = {}, {}, set()
        """Issues and merge requests are numbered apart."""
        self.comments, self.pull_comments = defaultdict(list), defaultdict(list)
        self.blocked_by, self.has_blocking_links = defaultdict(list), True
        self.reviewers, self.line_comments, self.resolved = {}, [], set()
        """Of every merge request. `resolved` has the ids of comments that start a resolved thread."""
        self.rights, self.scopes = {"ada": "admin", "bob": "write", "eve": "read"}, ["api"]
        self.settings = {
            "squash_option": "default_off",
            "merge_method": "merge",
            "only_allow_merge_if_pipeline_succeeds": False,
            "issues_access_level": "enabled",
            "builds_access_level": "enabled",
        }
        self.ci = lambda commit: [job("test", "success")]
        """With no job and no status, there is no pipeline. A text is an error in the CI file."""
        self.statuses, self.merged_results, self.pipelines = [], False, {}
        self.protection = None
        """Why merges are refused, as a `detailed_merge_status`."""
        self.is_computing, self.may_merge = False, True
        self.quick_actions, self.mentions = [], []
        """What text has set off."""
        self.requests = []
        self._note_ids = itertools.count(5000)

    def tip(self, branch, project=PROJECT):
        if project == FORK:
            self.git("fetch", "-q", "--prune", str(self.fork), "+refs/heads/*:refs/fork/*")
        folder = "fork" if project == FORK else "heads"
        return self.git("rev-parse", "-q", "--verify", f"refs/{folder}/{branch}", check=False)

    def commit(self, branch, message, start=None, path="a.txt"):
        """As if someone had pushed it. The file holds the message."""
        parent = self.tip(start or branch)
        entries = self.git("ls-tree", parent).splitlines() if parent else []
        entries = [each for each in entries if not each.endswith(f"\t{path}")]
        entries.append(f"100644 blob {self.git('hash-object', '-w', '--stdin', given=message)}\t{path}")
        tree = self.git("mktree", given="\n".join(entries))
        made = self.git("commit-tree", tree, *(["-p", parent] if parent else []), "-m", message)
        self.git("update-ref", f"refs/heads/{branch}", made)
        return made

    def add_fork(self):
        """Gives the fork's bare repository."""
        self.fork = self.bare.with_name("lab-fork.git")
        self.git("clone", "-q", "--bare", ".", str(self.fork))
        return self.fork

    def add_issue(self, title, body=None, labels=(), author="ada"):
        number = len(self.issues) + 1
        self.issues[number] = {"title": title, "description": body, "state": "opened", "labels": list(labels)}
        self.issues[number]["author"] = self._user(author)
        return number

    def add_comment(self, number, body, author="ada", **more):
        self.comments[number].append(self._note(body, author) | more)
        return self.comments[number][-1]

    def add_pull_comment(self, number, body, author="ada", **more):
        self.pull_comments[number].append(self._note(body, author) | more)
        return self.pull_comments[number][-1]

    def add_review(self, state, body, author="bob"):
        """Of the last merge request. `state` is as in GitHub's stand-in."""
        self.reviewers[author] = {"CHANGES_REQUESTED": "requested_changes", "APPROVED": "approved"}.get(
            state, "reviewed"
        )
        if body:
            self.add_pull_comment(max(self.pulls), body, author)

    def add_line_comment(self, body, reply_to=None, author="bob"):
        made = self._note(body, author) | {"type": "DiffNote", "resolvable": True}
        made["position"] = {"new_path": "a.txt", "old_path": "a.txt", "new_line": 1, "old_line": None}
        self.line_comments.append((reply_to or made["id"], made))
        return made["id"]

    def _route(self, request):
        asked = f"{request.method} {request.path}"
        for name, route in ROUTES.items():
            pattern = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", route).replace(" ", f" {self._under}/api/v4")
            if found := re.fullmatch(pattern, asked):
                given = found.groupdict().items()
                return name, {key: int(v) if key in ("iid", "id_") else unquote(v) for key, v in given}
        raise AssertionError("no such route")

    def _handle(self, request):
        name, given = self._route(request)
        given |= request.query | (request.body or {})
        self.calls.append(name)
        self.requests.append((name, {*request.query, *(request.body or {})}))
        try:
            if request.headers["Authorization"] != f"Bearer {TOKEN}":
                raise Refusal(401, "401 Unauthorized")
            if request.method != "GET" and "api" not in self.scopes:
                return 403, {"error": "insufficient_scope"}, {}
            if "project" in given:
                known = {self.name: PROJECT, str(PROJECT): PROJECT}
                known |= {"ada/r": FORK, str(FORK): FORK} if self.fork else {}
                if given["project"] not in known:
                    raise Refusal(404, "404 Project Not Found")
                given["project"] = known[given["project"]]
            if self.before[name]:
                self.before[name].pop(0)()
            size, page = min(int(given.pop("per_page", 20)), 100), int(given.pop("page", 1))
            body, headers = getattr(self, name)(**given), {"Content-Type": "application/json"}
        except Refusal as refusal:
            return refusal.reply
        if isinstance(body, list):
            if len(body) > page * size:
                address = self.url.removesuffix(self._under) + request.path
                headers["Link"] = f'<{address}?{urlencode(request.query | {"page": page + 1})}>; rel="next"'
            body = body[(page - 1) * size : page * size]
        reply = 201 if request.method == "POST" else 200, body, headers
        return self.drops.remove(name) if name in self.drops else reply

    def _user(self, login):
        return {"id": int.from_bytes(login.encode()[:6]), "username": login, "state": "active"}

    def _note(self, body, author):
        made = {"id": next(self._note_ids), "type": None, "body": body, "author": self._user(author)}
        return made | {"system": False, "internal": False, "resolvable": False}

    def _interpreted(self, text, target):
        """The text less its quick actions, which are run."""
        text = text.replace("\r", "")
        fences = [range(*each.span()) for each in _FENCE.finditer(text)]

        def run(found):
            if any(found.start() in each for each in fences):
                return found[0]
            command = found[1].lower()
            self.quick_actions.append(command)
            if command in ("close", "reopen"):
                target["state"] = "closed" if command == "close" else "opened"
            elif command == "label":
                target["labels"] += re.findall(r"~(\S+)", found[2] or "")
            elif command in ("draft", "title"):
                target["title"] = found[2] or f"Draft: {target['title']}"
            return ""

        self.mentions += re.findall(r"(?<!\w)@([\w.][\w./-]*)", text)
        return _COMMAND.sub(run, text).rstrip()

    def _found(self, items, key, project=PROJECT):
        if key not in items or project != PROJECT:
            raise Refusal(404, "404 Not found")
        return items[key]

    def _identity(self, iid, kind):
        url = f"{self.url}/{self.name}/-/{kind}/{iid}"
        return {"id": 90_000 + iid, "iid": iid, "project_id": PROJECT, "web_url": url}

    def user_get(self):
        return self._user("ada")

    def users_list(self, username):
        return [self._user(username)] if username in self.rights else []

    def token_get(self):
        return {"id": 1, "scopes": self.scopes, "active": True}

    def project_get(self, project):
        role = _ROLES.get("admin" if project == FORK else self.rights["ada"])
        made = {"id": project, "path_with_namespace": self.name, "default_branch": "trunk", "archived": False}
        made["permissions"] = {"project_access": None, "group_access": role and {"access_level": role}}
        if project == FORK:
            made |= {"path_with_namespace": "ada/r", "forked_from_project": self.project_get(PROJECT)}
        return made | self.settings

    def member_get(self, project, id_):
        for login, right in self.rights.items():
            if self._user(login)["id"] == id_ and right in _ROLES:
                return self._user(login) | {"access_level": _ROLES[right]}
        raise Refusal(404, "404 Not found")

    def label_get(self, project, name):
        if name not in self.labels:
            raise Refusal(404, "404 Label Not Found")
        return {"id": 1, "name": name}

    def labels_create(self, project, name, color):
        assert re.fullmatch("#[0-9a-f]{6}", color)
        if name in self.labels:
            raise Refusal(409, "Label already exists")
        self.labels.add(name)
        return self.label_get(project, name)

    def issues_get(self, project, iid):
        return self._found(self.issues, iid, project) | self._identity(iid, "issues")

    def issues_list(self, project, labels="", state="all", order_by="created_at", sort="desc"):
        return [
            self.issues_get(project, iid)
            for iid, issue in sorted(self.issues.items(), reverse=sort == "desc")
            if set(filter(None, labels.split(","))) <= set(issue["labels"])
            and state in ("all", issue["state"])
        ]

    def issues_create(self, project, title, description="", labels=""):
        iid = self.add_issue(title)
        self.issues[iid]["description"] = self._interpreted(description, self.issues[iid])
        return self.issues_update(
            project, iid, add_labels=labels if isinstance(labels, str) else ",".join(labels)
        )

    def issues_update(self, project, iid, add_labels="", state_event=None):
        issue = self._found(self.issues, iid, project)
        if self.rights["ada"] != "guest":
            issue["labels"] = list(dict.fromkeys([*issue["labels"], *filter(None, add_labels.split(","))]))
            self.labels.update(issue["labels"])
        if state_event:
            issue["state"] = {"close": "closed", "reopen": "opened"}[state_event]
            self.add_comment(iid, issue["state"], system=True)
        return self.issues_get(project, iid)

    def issues_list_links(self, project, iid):
        links = [(each, "is_blocked_by") for each in self.blocked_by[iid]]
        links += [(each, "blocks") for each, others in self.blocked_by.items() if iid in others]
        return [
            self.issues_get(project, other) | {"link_type": kind if self.has_blocking_links else "relates_to"}
            for other, kind in links
        ]

    def issues_list_comments(self, project, iid, order_by="created_at", sort="desc"):
        self._found(self.issues, iid, project)
        return self.comments[iid][:: 1 if sort == "asc" else -1]

    def issues_create_comment(self, project, iid, body):
        return self.add_comment(iid, self._interpreted(body, self._found(self.issues, iid, project)))

    def _merged_tree(self, pull):
        return self.git("merge-tree", "--write-tree", pull["target_branch"], pull["sha"], check=False)

    def _refreshed(self, iid, project=PROJECT):
        pull = self._found(self.pulls, iid, project)
        tip = pull["state"] == "opened" and self.tip(pull["source_branch"], pull["source_project_id"])
        if tip and tip != pull["sha"]:
            subject = self.git("log", "-1", "--format=%s", tip)
            marks_draft = _DRAFT.match(subject) or re.search(r"(fixup|squash)!\s", subject)
            if pull["sha"] and marks_draft and not _DRAFT.match(pull["title"]):
                pull["title"] = f"Draft: {pull['title']}"
            pull["sha"] = tip
        return pull

    def _listed(self, iid, project=PROJECT):
        pull = self._refreshed(iid, project)
        return pull | self._identity(iid, "merge_requests") | {"draft": bool(_DRAFT.match(pull["title"]))}

    def _merge_status(self, pull):
        if pull["state"] != "opened":
            return "not_open"
        if self.is_computing:
            return "checking"
        if pull["draft"]:
            return "draft_status"
        if not self._merged_tree(pull):
            return "conflict"
        if self.settings["merge_method"] != "merge":
            base = pull["target_branch"]
            if self.git("merge-base", "--is-ancestor", base, pull["sha"], check=False) is None:
                return "need_rebase"
        if self.settings["only_allow_merge_if_pipeline_succeeds"]:
            state = (self._head_pipeline(pull["iid"]) or {}).get("status")
            if state != "success":
                return "ci_still_running" if state in ("running", "pending") else "ci_must_pass"
        return self.protection or "mergeable"

    def pulls_get(self, project, iid):
        pull = self._listed(iid, project)
        state = self._merge_status(pull)
        return pull | {"detailed_merge_status": state, "has_conflicts": state == "conflict"}

    def pulls_list(self, project, source_branch=None, state="all", order_by="created_at", sort="desc"):
        return [
            self._listed(iid)
            for iid, pull in sorted(self.pulls.items(), reverse=sort == "desc")
            if project == PROJECT
            and source_branch in (None, pull["source_branch"])
            and state in ("all", pull["state"])
        ]

    def pulls_create(
        self, project, source_branch, target_branch, title, description="", target_project_id=None
    ):
        assert (target_project_id or project) == PROJECT, "the stand-in's fork takes no merge requests"
        if not (self.tip(source_branch, project) and self.tip(target_branch)):
            raise Refusal(400, {"source_branch": ["does not exist"]})
        if len(title) > 255:
            raise Refusal(400, {"title": ["is too long (maximum is 255 characters)"]})
        for each in self.pulls_list(PROJECT, source_branch, "opened"):
            if (each["source_project_id"], each["target_branch"]) == (project, target_branch):
                said = f"Another open merge request already exists for this source branch: !{each['iid']}"
                raise Refusal(409, [said])
        iid = len(self.pulls) + 1
        self.pulls[iid] = {"state": "opened", "author": self._user("ada"), "labels": [], "sha": None}
        self.pulls[iid] |= {"source_branch": source_branch, "source_project_id": project}
        self.pulls[iid] |= {"target_branch": target_branch, "target_project_id": PROJECT}
        self.pulls[iid] |= {"merge_commit_sha": None, "squash_commit_sha": None, "merge_error": None}
        return self.pulls_update(PROJECT, iid, title, description)

    def pulls_update(self, project, iid, title, description):
        pull = self._found(self.pulls, iid, project)
        pull["title"] = title
        pull["description"] = self._interpreted(description, pull)
        return self.pulls_get(project, iid)

    def pulls_merge(self, project, iid, sha, squash=False, squash_commit_message=None):
        shown, pull = self.pulls_get(project, iid), self.pulls[iid]
        if not self.may_merge:
            raise Refusal(401, "401 Unauthorized")
        if sha != pull["sha"]:
            raise Refusal(409, f"SHA does not match HEAD of source branch: {pull['sha']}")
        if shown["detailed_merge_status"] != "mergeable":
            raise Refusal(405, "405 Method Not Allowed")
        if pull["merge_error"]:
            raise Refusal(422, "Branch cannot be merged")
        base, tree, result = self.tip(pull["target_branch"]), self._merged_tree(pull), sha
        if {"always": True, "never": False}.get(self.settings["squash_option"], squash):
            start, message = self.git("merge-base", base, sha), squash_commit_message or pull["title"]
            result = self.git("commit-tree", f"{sha}^{{tree}}", "-p", start, "-m", message)
            pull["squash_commit_sha"] = result
        if self.settings["merge_method"] != "ff":
            message = f"Merge branch '{pull['source_branch']}' into '{pull['target_branch']}'"
            result = self.git("commit-tree", tree, "-p", base, "-p", result, "-m", message)
            pull["merge_commit_sha"] = result
        self.git("update-ref", f"refs/heads/{pull['target_branch']}", result)
        pull["state"] = "merged"
        if pull["target_branch"] == "trunk":
            said = [pull["title"], pull["description"], self.git("log", "--format=%B", f"{base}..{result}")]
            for number in map(int, _CLOSING.findall("\n".join(said))):
                self.issues.get(number, {})["state"] = "closed"
        return self.pulls_get(project, iid)

    def pulls_list_comments(self, project, iid, order_by="created_at", sort="desc"):
        notes = [note for each in self.pulls_list_discussions(project, iid) for note in each["notes"]]
        return sorted(notes, key=lambda note: note["id"], reverse=sort == "desc")

    def pulls_create_comment(self, project, iid, body):
        return self.add_pull_comment(iid, self._interpreted(body, self._found(self.pulls, iid, project)))

    def pulls_list_discussions(self, project, iid):
        self._found(self.pulls, iid, project)
        threads = {each["id"]: [each] for each in self.pull_comments[iid]}
        for first, note in self.line_comments:
            threads.setdefault(first, []).append(note | {"resolved": first in self.resolved})
        return [
            {"id": f"{first:040x}", "individual_note": notes[0]["type"] is None, "notes": notes}
            for first, notes in sorted(threads.items())
        ]

    def pulls_list_reviewers(self, project, iid):
        return [{"user": self._user(login), "state": state} for login, state in self.reviewers.items()]

    def _head_pipeline(self, iid):
        """Brought up to date with `ci`. Those of earlier heads stay as they were last seen."""
        pull = self._refreshed(iid)
        head, jobs = pull["sha"], self.ci(pull["sha"])
        if not (jobs or self.statuses):
            return None
        key = (iid, head, self.merged_results)
        made = next((each for each in self.pipelines.values() if each["key"] == key), None)
        if not made:
            made = {"key": key, "sha": head, "ref": pull["source_branch"], "source": "push"}
            if self.merged_results:
                parents = ["-p", pull["target_branch"], "-p", head]
                made["sha"] = self.git("commit-tree", self._merged_tree(pull), *parents, "-m", "Trial")
                made |= {"ref": f"refs/merge-requests/{iid}/merge", "source": "merge_request_event"}
            made |= {"id": 300 + len(self.pipelines), "project_id": pull["source_project_id"]}
            self.pipelines[made["id"]] = made
        if _SKIPS_CI.search(self.git("log", "-1", "--format=%B", head)):
            made |= {"jobs": [], "status": "skipped"}
        elif isinstance(jobs, str):
            made |= {"jobs": [], "status": "failed", "yaml_errors": jobs}
        else:
            made |= {"jobs": jobs, "status": _overall(jobs + self.statuses)}
        return made

    def _shown(self, pipeline):
        made = {key: pipeline[key] for key in ("id", "project_id", "sha", "ref", "status", "source")}
        return made | {"web_url": f"{self.url}/{self.name}/-/pipelines/{pipeline['id']}"}

    def _pipeline(self, project, id_):
        if self.pipelines.get(id_, {}).get("project_id") != project:
            raise Refusal(404, "404 Not found")
        return self.pipelines[id_]

    def _listed_pipelines(self, is_wanted):
        if self.settings["builds_access_level"] == "disabled":
            raise Refusal(403, "403 Forbidden")
        found = [each for each in self.pipelines.values() if each["source"] != "parent_pipeline"]
        return [self._shown(each) for each in reversed(found) if is_wanted(each)]

    def pulls_list_pipelines(self, project, iid):
        self._head_pipeline(iid)
        return self._listed_pipelines(lambda each: each["key"][0] == iid)

    def pipelines_list(self, project, sha=None):
        return self._listed_pipelines(
            lambda each: each["project_id"] == project and sha in (None, each["sha"])
        )

    def pipelines_get(self, project, id_):
        pipeline = self._pipeline(project, id_)
        return self._shown(pipeline) | {"yaml_errors": pipeline.get("yaml_errors")}

    def _job(self, each):
        made = {key: value for key, value in each.items() if key != "child"}
        return made | {"web_url": f"{self.url}/{self.name}/-/jobs/{each['id']}"}

    def pipelines_list_jobs(self, project, id_):
        return [self._job(each) for each in self._pipeline(project, id_)["jobs"] if not each["child"]]

    def pipelines_list_bridges(self, project, id_):
        parent, found = self._pipeline(project, id_), []
        for each in (each for each in parent["jobs"] if each["child"]):
            child = parent | {"id": id_ * 100_000 + each["id"], "source": "parent_pipeline", "key": None}
            self.pipelines[child["id"]] = child | {"jobs": each["child"], "status": _overall(each["child"])}
            found.append(self._job(each) | {"downstream_pipeline": self._shown(self.pipelines[child["id"]])})
        return found

    def job_trace(self, project, id_):
        ran = [
            each for one in self.pipelines.values() if one["project_id"] == project for each in one["jobs"]
        ]
        if id_ not in self.logs or id_ not in [each["id"] for each in ran]:
            raise Refusal(404, "404 Not found")
        raise Refusal(302, "Found", {"Location": f"{self.storage}/{id_}"})

    def commit_get(self, project, sha):
        if (parents := self.git("log", "-1", "--format=%P", sha, check=False)) is None:
            raise Refusal(404, "404 Commit Not Found")
        return {"id": sha, "parent_ids": parents.split()}

    def commit_list_statuses(self, project, sha, ref, pipeline_id):
        pipeline = self._pipeline(project, int(pipeline_id))
        assert (pipeline["sha"], pipeline["ref"]) == (sha, ref)
        found = [*map(self._job, pipeline["jobs"]), *self.statuses]
        return [each | {"pipeline_id": pipeline["id"]} for each in found]
