"""The adapter, against a real Gitea."""

import contextlib
import sqlite3

import pytest
from harness import until

from crewline.forges.gitea import Gitea
from crewline.forges.protocol import About, CheckState, ForgeError, Merge, NotFound
from crewline.model.forge import Place

pytestmark = pytest.mark.slow


def connect(repo, by="ada", token=None):
    return Gitea(Place(kind="gitea", url=repo.server.url, repo=repo.name), token or repo.server.tokens[by])


def merge(forge, number, head):
    return until(lambda: (said := forge.merge(number, head, "Title", "Why")) is not Merge.NOT_YET and said)


def test_rights(repo):
    forge = connect(repo)
    assert forge.about() == About("trunk", can_push=True, has_issues=True)
    assert [name for name in ("ada", "bob", "eve", "nobody", "") if forge.can_write(name)] == ["ada", "bob"]
    assert not connect(repo, "eve").about().can_push
    assert [name for name in ("ada", "bob", "eve") if connect(repo, "bob").can_write(name)] == ["ada", "bob"]
    with pytest.raises(ForgeError, match=r"401.*CREWLINE_FORGE_TOKEN"):
        connect(repo, token="0" * 40).about()
    with pytest.raises(ForgeError, match=r"403.*lacks a permission"):
        connect(repo, "eve").ensure_label("mine")


def test_a_missing_scope_is_named_and_nothing_is_made(shop, repo):
    repo.connect(shop)
    assert connect(repo).lacking_rights() == []
    for scopes, lacking in {
        "write:repository,read:issue": ["write:issue"],
        "read:repository": ["write:repository", "write:issue"],
    }.items():
        said = connect(repo, token=repo.server.token("ada", scopes)).lacking_rights()
        assert [each.advice.split()[5].rstrip(".") for each in said] == lacking
    assert (repo.issues(), repo.pulls()) == ([], [])


def test_a_warning_fails_and_only_a_draft_is_one(shop, repo):
    repo.connect(shop)
    forge, head = connect(repo), repo.commit("trunk", "a.txt", new_branch="a")
    repo.status(head, "warning")
    assert [each.state for each in forge.checks(head, 1)] == [CheckState.FAILED]
    forge.create_pull("a", "trunk", "WIP: limits for the board", "")
    assert not repo.pulls()[0]["draft"]


def test_a_job_skipped_beside_a_failure_of_its_workflow_is_not_a_pass(shop, repo):
    repo.connect(shop)
    head = repo.commit("trunk", "a.txt", new_branch="a")
    jobs = {"CI / preview (push)": "failure", "CI / test (push)": "skipped", "Docs / ship (push)": "skipped"}
    for context, state in jobs.items():
        repo.status(head, state, context=context)
    found = {each.name: each.state for each in connect(repo).checks(head, 1)}
    assert [found[name] for name in jobs] == ["failed", "pending", "passed"]


def test_all_pages_of_issues_and_labels_are_read(repo):
    forge = connect(repo)
    for number in range(55):
        repo.call("POST", "/labels", name=f"a{number}", color="cccccc")
    forge.ensure_label("z")
    forge.ensure_label("z")
    (label,) = [each["id"] for each in repo.call("GET", "/labels?limit=50&page=2") if each["name"] == "z"]
    for number in range(250):
        repo.call("POST", "/issues", title=f"Issue {number}", labels=[label])
    other = forge.create_issue("Other", "Text", ["a0"])
    forge.close_issue(7)
    found = forge.issues("z")
    assert [each.number for each in found] == list(range(1, 251))
    assert [each.number for each in found if not each.is_open] == [7]
    assert (forge.issues("a0"), forge.issues("unknown")) == ([other], [])
    forge.add_label(other.number, "z")
    assert forge.issue(other.number).labels == ("a0", "z")
    owner, name = repo.name.split("/")
    repo.call("POST", "/issues/2/dependencies", owner=owner, repo=name, index=1)
    assert (forge.blockers(2), forge.blockers(1)) == ([1], [])


def test_checks_and_each_answer_to_a_merge(shop, repo):
    repo.connect(shop)
    forge = connect(repo)
    heads = [repo.commit("trunk", "same.txt", name, new_branch=f"x/{name}") for name in "ab"]
    first, second = (forge.create_pull(f"x/{name}", "trunk", name, "").number for name in "ab")
    with pytest.raises(NotFound):
        forge.issue(first)
    assert merge(forge, first, heads[1]) is Merge.HEAD_MOVED

    assert (forge.checks(heads[0], 1), forge.required_checks("trunk")) == ([], [])
    rule = {"rule_name": "trunk", "enable_status_check": True, "status_check_contexts": ["c*"]}
    repo.call("POST", "/branch_protections", **rule)
    assert forge.required_checks("trunk") == ["c*"]
    for state in ("pending", "failure"):
        repo.status(heads[0], state, "It broke")
    assert [(each.state, each.summary) for each in forge.checks(heads[0], 1)] == [
        (CheckState.FAILED, "It broke")
    ]
    with pytest.raises(ForgeError, match="status checks"):
        merge(forge, first, heads[0])

    for head in heads:
        repo.status(head, "success")
    assert merge(forge, first, heads[0]) is merge(forge, first, heads[0]) is Merge.MERGED
    assert repo.git("log", "-1", "--format=%B", "trunk").startswith("Title\n\nWhy")
    repo.call("DELETE", "/branches/x/a")
    (merged,) = forge.pulls("x/a")
    assert (merged.is_merged, merged.head, merged.merge_commit) == (True, heads[0], repo.branches()["trunk"])
    assert merge(forge, second, heads[1]) is Merge.CONFLICT

    for number in range(55):
        repo.status(heads[1], "pending", context=f"job {number}")
    assert len(forge.checks(heads[1], 2)) == 56


def test_only_review_comments_that_stand_are_read(shop, repo):
    repo.connect(shop)
    forge = connect(repo)
    repo.commit("trunk", "a.txt", "1\n2\n", new_branch="work")
    number = forge.create_pull("work", "trunk", "Work", "").number
    said = [("Open", 1), ("Reply", 1), ("Settled", 2), ("Thanks", 2)]
    comments = [{"path": "a.txt", "body": body, "new_position": line} for body, line in said]
    reviews = f"/pulls/{number}/reviews"
    repo.call("POST", reviews, by="bob", event="REQUEST_CHANGES", body="Redo it", comments=comments)
    repo.call("POST", reviews, event="PENDING", body="Draft", comments=comments[:1])
    # The API has no call that resolves a thread.
    with contextlib.closing(sqlite3.connect(repo.server.home / "data/gitea.db", timeout=20)) as db, db:
        db.execute("update comment set resolve_doer_id = 1 where content = 'Settled'")
    review, first, reply = forge.review_comments(number)
    assert (review.body, review.author, reply.body) == ("Redo it", "bob", "Reply")
    assert (first.body, first.path, first.line, first.thread) == ("Open", "a.txt", 1, reply.thread)
    repo.call("POST", reviews, by="bob", event="APPROVED", body="Fine")
    assert forge.review_comments(number) == [first, reply]
