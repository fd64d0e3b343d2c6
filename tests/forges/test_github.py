"""Each method of the forge, against the validated stand-in."""

import time
from base64 import b64decode

import fake_github
import pytest
from fake_github import TOKEN, check_run, status
from github_description import check_reply, check_request, example, find

from crewline.forges.github import GitHub, endpoints
from crewline.forges.protocol import About, CheckState, ForgeError, Merge, NotFound, Unclear
from crewline.model.forge import Place
from crewline.model.secrets import mask

pytestmark = pytest.mark.slow


@pytest.fixture
def hub(tmp_path):
    with fake_github.running(tmp_path) as running:
        yield running


@pytest.fixture
def forge(hub):
    return GitHub(Place(kind="github", url=hub.url, repo="o/r"), TOKEN)


@pytest.fixture
def push(shop, hub):
    def push(branch, files):
        shop.git("switch", "-q", "--detach", hub.tip(branch) or "trunk")
        shop.commit(files)
        shop.git("push", "-q", str(hub.bare), f"HEAD:refs/heads/{branch}")
        return hub.tip(branch)

    return push


@pytest.fixture
def pull(forge, push):
    push("run/1", {})
    push("run/1-a", {"a.txt": "a\n"})
    return forge.create_pull("run/1-a", "run/1", "Add a", "Text")


def test_the_validation_refuses_what_the_description_does_not_allow():
    operation, given = find("PUT", "/repos/o/r/pulls/1/merge")
    check_request(operation, given, {"merge_method": "squash"})
    for more, body in [({}, {"Do": "squash"}), ({}, {"merge_method": "fold"}), ({"limit": "1"}, {})]:
        with pytest.raises(AssertionError):
            check_request(operation, given | more, body)
    operation, _ = find("GET", "/repos/o/r/issues/1")
    for code, body in [(200, example("issue") | {"title": None}), (200, {}), (409, {"message": "No"})]:
        with pytest.raises(AssertionError):
            check_reply(operation, code, body)


def test_the_addresses_of_each_kind_of_host():
    assert endpoints("https://github.com") == ("https://api.github.com", "https://api.github.com/graphql")
    assert endpoints("https://acme.ghe.com")[0] == "https://api.acme.ghe.com"
    assert endpoints("https://git.test") == ("https://git.test/api/v3", "https://git.test/api/graphql")


def test_rights(forge, hub):
    assert forge.about() == About("trunk", can_push=True, has_issues=True)
    assert [name for name in ("ada", "bob", "eve", "app[bot]", "") if forge.can_write(name)] == ["ada", "bob"]
    hub.refuse("repos_get_collaborator_permission_level", 403, "Must have push access")
    assert not forge.can_write("bob")
    hub.rights["ada"] = "read"
    assert not forge.about().can_push
    with pytest.raises(ForgeError, match="dropped the labels"):
        forge.create_issue("A", "", ["prd"])


def test_gits_header_contains_the_token_and_is_a_secret(forge):
    encoded = forge.git_header.removeprefix("Authorization: Basic ")
    assert b64decode(encoded).decode() == f"x-access-token:{TOKEN}"
    assert encoded not in mask(forge.git_header)


def test_250_issues_are_all_read_and_no_pull_request(forge, hub, pull):
    hub.issues[pull.number]["labels"] = ["prd-1"]
    numbers = [hub.add_issue(f"Task {each}", labels=["prd-1"]) for each in range(250)]
    hub.add_issue("Another", labels=["prd-2"])
    hub.issues[7]["state"] = "closed"
    found = forge.issues("prd-1")
    assert [each.number for each in found] == numbers
    assert [each.number for each in found if not each.is_open] == [7]
    for number in (pull.number, 999):
        with pytest.raises(NotFound):
            forge.issue(number)


def test_an_issue_from_start_to_end(forge, hub):
    for name in ("prd", "prd", "needs a/b"):
        forge.ensure_label(name)
    assert hub.labels == {"prd", "needs a/b"} and hub.calls.count("issues_create_label") == 2
    hub.before["issues_create_label"].append(lambda: hub.labels.add("raced"))
    forge.ensure_label("raced")
    made = forge.create_issue("Экспорт", "Text", ["prd"])
    forge.add_label(made.number, "needs a/b")
    forge.comment(made.number, "First")
    hub.add_comment(made.number, "Second", "eve")["user"] = None
    forge.close_issue(made.number)
    now = forge.issue(made.number)
    assert (now.number, now.title, now.author, now.is_open) == (1, "Экспорт", "ada", False)
    assert now.labels == ("prd", "needs a/b")
    assert [(each.author, each.body) for each in forge.comments(1)] == [("ada", "First"), ("", "Second")]
    hub.refuse("issues_get", 410, "This issue was deleted")
    with pytest.raises(NotFound, match="deleted"):
        forge.issue(1)


def test_blockers_are_those_of_this_repository(forge, hub):
    task, here, elsewhere = (hub.add_issue(title) for title in "abc")
    hub.issues[elsewhere]["repository_url"] = f"{hub.url}/api/v3/repos/o/other"
    hub.blocked_by[task] = [here, elsewhere]
    assert forge.blockers(task) == [here]
    hub.refuse("issues_list_dependencies_blocked_by", 404, "Not Found")
    assert forge.blockers(task) == []


def test_a_429_is_waited_out_and_the_write_happens_once(forge, hub):
    hub.refuse("issues_create", 429, "You have exceeded a secondary rate limit", {"Retry-After": 1})
    start = time.monotonic()
    forge.create_issue("A", "", [])
    assert time.monotonic() - start >= 1 and len(hub.issues) == 1


def test_a_squash_merge(forge, hub, pull):
    assert (pull.is_open, pull.merge_commit, pull.is_fork) == (True, None, False)
    with pytest.raises(Unclear, match="already exists"):
        forge.create_pull(pull.branch, pull.base_branch, "Again", "")
    for _ in range(2):
        assert forge.merge(pull.number, pull.head, "Add a (#1)", "Why") is Merge.MERGED
    assert hub.git("log", "-1", "--format=%B", "run/1") == "Add a (#1)\n\nWhy"
    hub.git("branch", "-D", pull.branch)
    (found,) = forge.pulls(pull.branch)
    assert found == forge.pull(pull.number)
    assert (found.is_merged, found.merge_commit) == (True, hub.tip("run/1"))
    hub.pulls[pull.number]["fork"] = "eve/r"
    assert forge.pull(pull.number).is_fork and not forge.pulls(pull.branch)


def test_a_draft_from_a_fork_is_found_edited_and_commented_on(forge, hub, pull):
    fork = hub.fork()
    assert GitHub(Place(kind="github", url=hub.url, repo="ada/r"), TOKEN).about().parent == "o/r"
    fork.git("branch", "-f", pull.branch, "run/1")
    hub.has_drafts = False
    with pytest.raises(ForgeError, match=r"no drafts.*forge\.draft"):
        forge.create_pull(pull.branch, "run/1", "Add", "", "ada/r", is_draft=True)
    hub.has_drafts = True
    made = forge.create_pull(pull.branch, "run/1", "Add", "", "ada/r", is_draft=True)
    forge.edit_pull(made.number, "Add more", "Now")
    forge.comment_on_pull(made.number, "Done")
    [now] = forge.pulls(pull.branch, "ada/r")
    assert (now.title, now.body, now.is_draft, now.head_repo) == ("Add more", "Now", True, "ada/r")
    assert now.head == fork.tip(pull.branch) != pull.head
    assert forge.pulls(pull.branch) == [pull]
    assert [each.body for each in forge.pull_comments(made.number)] == ["Done"]


def test_each_refusal_of_a_merge_is_told_apart(forge, hub, pull, push):
    def merge(commit):
        return forge.merge(pull.number, commit, "Add a", "")

    head = push(pull.branch, {"b.txt": "b\n"})
    assert merge(pull.head) is Merge.HEAD_MOVED
    hub.is_computing = True
    assert merge(head) is Merge.NOT_YET
    hub.is_computing = False
    hub.refuse("pulls_merge", 405, "Base branch was modified. Review and try the merge again.")
    assert merge(head) is Merge.NOT_YET
    hub.protection = "At least 1 approving review is required."
    with pytest.raises(ForgeError, match=r"1 approving review is required.*protect run/1"):
        merge(head)
    base = push("run/1", {"a.txt": "other\n"})
    assert merge(head) is Merge.CONFLICT
    hub.issues[pull.number]["state"] = "closed"
    with pytest.raises(ForgeError, match="closed without a merge"):
        merge(head)
    assert hub.tip("run/1") == base


def test_checks_come_from_both_systems(forge, hub):
    hub.ci = lambda _: []
    assert forge.checks("abc", 1) == []
    hub.statuses = [status("deploy", "pending"), status("scan", "error"), status("sign", "success")]
    hub.ci = lambda _: [
        *(check_run(f"matrix {each}", "skipped", each, suite=2) for each in range(100, 201)),
        check_run("running", None, 1),
        *(check_run("run again", "success", 3), check_run("run again", "failure", 2)),
        *(check_run("replaced", "cancelled", 4), check_run("replaced", "success", 5, suite=2)),
        *(check_run("twin", "failure", 6), check_run("twin", "success", 7, suite=2)),
        check_run("cancelled", "cancelled", 8, app="other"),
    ]
    found = {each.name: each for each in forge.checks("abc", 1)}
    assert len(found) == 109
    assert [name for name in found if found[name].state is CheckState.PENDING] == ["deploy", "running"]
    failed = {name: each.job for name, each in found.items() if each.state is CheckState.FAILED}
    assert failed == {"cancelled": None, "scan": None, "twin": 6}


def test_a_log_comes_from_storage_without_the_token(forge, hub):
    hub.ci, hub.statuses = lambda _: [check_run("a", "failure", 1)], [status("b", "failure")]
    job, outside = forge.checks("abc", 1)
    assert forge.log(job) == forge.log(outside) == ""
    hub.logs[1] = "noise\n" * 500_000 + "the end\n"
    log = forge.log(job)
    assert log.startswith("noise\n") and log.endswith("the end\n") and len(log) <= 200_000


def test_required_checks_come_from_protection_and_from_rules(forge, hub, push):
    assert forge.required_checks("run/1") == []
    push("run/1", {})
    hub.required, hub.ruled = ["test"], ["lint", "test"]
    assert forge.required_checks("run/1") == ["lint", "test"]
    hub.refuse("repos_get_branch_rules", 403, "Upgrade to enable this feature")
    assert forge.required_checks("run/1") == ["test"]


def test_review_comments_are_those_that_still_stand(forge, hub):
    hub.add_review("CHANGES_REQUESTED", "Since approved", "ada")
    hub.add_review("CHANGES_REQUESTED", "Stands")
    hub.add_review("APPROVED", "Good", "ada")
    hub.add_review("COMMENTED", "A remark")
    first, second = hub.add_line_comment("Open"), hub.add_line_comment("Resolved")
    hub.add_line_comment("Its reply", second)
    hub.add_line_comment("A reply", first)
    hub.resolved = {second}
    review, comment, reply = forge.review_comments(1)
    assert [review.body, comment.body, reply.body] == ["Stands", "Open", "A reply"]
    assert (comment.path, comment.line, comment.thread) == ("a.txt", 1, reply.thread)
    assert len({review.id, comment.id, reply.id}) == 3
    hub.resolved = None
    assert len(forge.review_comments(1)) == 5
