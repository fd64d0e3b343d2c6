"""The adapter against the stand-in."""

import random
import re
from pathlib import Path

import fake_gitlab
import httpx
import pytest
from fake_gitlab import FORK, PROJECT, TOKEN, job, status

import crewline
from crewline.forges import text
from crewline.forges.gitlab import GitLab
from crewline.forges.protocol import BODY_LIMIT, About, ForgeError, Merge, NotFound, Unclear
from crewline.model.forge import ForgeKind, Place


@pytest.fixture
def lab(tmp_path):
    """In a subgroup, served under a path, and with a branch `work` that is one commit ahead."""
    with fake_gitlab.running(tmp_path, "group/sub/r.js", "/code") as lab:
        lab.commit("trunk", "Start")
        lab.commit("work", "Work", start="trunk")
        yield lab


@pytest.fixture
def forge(lab):
    return GitLab(Place(kind="gitlab", url=lab.url, repo=lab.name), TOKEN)


@pytest.fixture
def pull(forge):
    return forge.create_pull("work", "trunk", "Work", "Body")


def states(forge, pull):
    return {each.name: each.state for each in forge.checks(forge.pull(pull.number).head, pull.number)}


def test_who_may_write_and_what_the_token_lacks(lab, forge):
    lab.rights["zed"] = "none"
    assert [name for name in ("ada", "bob", "eve", "zed", "nobody", "") if forge.can_write(name)] == [
        "ada",
        "bob",
    ]
    assert forge.about() == About("trunk", True, True) and forge.lacking_rights() == []
    assert forge.checks("trunk", 0) == []
    lab.scopes, lab.rights["ada"] = ["read_api"], "read"
    lab.refuse("pipelines_list", 403, "403 Forbidden")
    scope, pipelines = (each.advice for each in forge.lacking_rights())
    assert "`api`" in scope and "pipelines" in pipelines and not forge.about().can_push
    with pytest.raises(ForgeError, match="needs the scope `api`"):
        forge.create_issue("New", "Body", [])
    lab.refuse("token_get", 400, "This endpoint requires token type to be a personal access token")
    assert forge.lacking_rights() == []


def test_issues(lab, forge):
    forge.ensure_label("a/b")
    forge.ensure_label("a/b")
    assert lab.calls.count("labels_create") == 1
    for number in range(120):
        lab.add_issue(f"Old {number}", labels=["a/b"])
    made = forge.create_issue("New", "Body", ["a/b", "c"])
    forge.add_label(made.number, "d")
    for body in ("one", "two"):
        forge.comment(made.number, body)
    lab.add_comment(made.number, "for members alone", internal=True)
    forge.close_issue(made.number)
    found = forge.issues("a/b")
    assert [each.number for each in found] == list(range(1, 122))
    assert (found[-1].labels, found[-1].is_open, found[0].body) == (("a/b", "c", "d"), False, "")
    assert [each.body for each in forge.comments(made.number)] == ["one", "two"]
    with pytest.raises(NotFound):
        forge.issue(500)
    lab.rights["ada"] = "guest"
    with pytest.raises(ForgeError, match="dropped the labels"):
        forge.create_issue("New", "Body", ["c"])


def test_only_a_blocking_link_blocks(lab, forge):
    first, second = lab.add_issue("First"), lab.add_issue("Second")
    lab.blocked_by[second] = [first]
    assert (forge.blockers(first), forge.blockers(second)) == ([], [first])
    lab.has_blocking_links = False
    assert forge.blockers(second) == []


def test_a_draft_from_a_fork(lab, forge, pull):
    lab.add_fork()
    assert GitLab(Place(kind="gitlab", url=lab.url, repo="ada/r"), TOKEN).about().parent == lab.name
    made = forge.create_pull("work", "trunk", "Mine", "Body", fork="ada/r", is_draft=True)
    assert (made.title, made.is_draft, made.is_fork, made.head_repo) == ("Mine", True, True, "ada/r")
    assert (forge.pulls("work"), forge.pulls("work", "ada/r")) == ([pull], [made])
    with pytest.raises(Unclear):
        forge.create_pull("work", "trunk", "Mine", "Body", fork="ada/r")
    forge.edit_pull(made.number, "Newer", "Text")
    assert lab.pulls[made.number]["title"] == "Draft: Newer"
    lab.ci, lab.logs[7001] = lambda commit: [job("test", "failed")], "in the fork"
    (check,) = forge.checks(made.head, made.number)
    assert forge.log(check) == "in the fork" and lab.pipelines[300]["project_id"] == FORK


def test_review_threads(lab, forge, pull):
    first = lab.add_line_comment("Rename it")
    lab.add_line_comment("Yes", reply_to=first, author="ada")
    lab.resolved.add(lab.add_line_comment("Done with"))
    lab.add_pull_comment(pull.number, "Nice", "eve")
    lab.add_pull_comment(pull.number, "requested changes", "bob", system=True)
    lab.add_review("CHANGES_REQUESTED", "Add docs")
    thread = f"note-{first}"
    assert [
        (each.body, each.path, each.line, each.thread) for each in forge.review_comments(pull.number)
    ] == [
        ("Rename it", "a.txt", 1, thread),
        ("Yes", "a.txt", 1, thread),
        ("Add docs", None, None, None),
    ]
    assert [each.body for each in forge.pull_comments(pull.number)] == ["Nice", "Add docs"]
    lab.add_review("APPROVED", "")
    assert len(forge.review_comments(pull.number)) == 2


OK, RED = job("test", "success"), job("unit", "failed", 2)


@pytest.mark.parametrize(
    ("jobs", "wanted"),
    [
        ([], {}),
        ([OK, job("lint", "failed", 2, allow_failure=True)], {"test": "passed", "lint": "passed"}),
        ([OK, job("ship", "manual", 2, allow_failure=True)], {"test": "passed", "ship": "passed"}),
        ([OK, job("ship", "manual", 2)], {"test": "passed", "ship": "pending"}),
        ([job("ship", "manual", allow_failure=True)], {}),
        ([job("test", "running"), job("late", "created", 2)], {"test": "pending", "late": "pending"}),
        ([RED, job("late", "skipped", 3)], {"unit": "failed", "late": "pending"}),
        (
            [RED, job("late", "skipped", 3), job("slow", "running", 4)],
            {"unit": "failed", "late": "pending", "slow": "pending"},
        ),
        ([OK, job("on failure", "skipped", 3)], {"test": "passed", "on failure": "passed"}),
        ([job("test", "canceled")], {"test": "failed"}),
        ([job("sub", "success", child=[RED])], {"sub": "passed", "sub/unit": "failed"}),
        ([job("sub", "failed", child=[RED])], {"sub": "passed", "sub/unit": "failed"}),
        ([job("sub", "running", child=[OK])], {"sub": "passed", "sub/test": "passed", "pipeline": "pending"}),
        ([job("sub", "failed", allow_failure=True, child=[RED])], {"sub": "passed"}),
        ("jobs:test config contains unknown keys", {"pipeline": "failed"}),
    ],
)
def test_jobs_as_checks(lab, forge, pull, jobs, wanted):
    lab.ci = lambda commit: jobs
    assert states(forge, pull) == wanted


@pytest.mark.parametrize("merged_results", [False, True])
def test_an_earlier_heads_pipeline_never_counts(lab, forge, pull, merged_results):
    lab.merged_results = merged_results
    assert states(forge, pull) == {"test": "passed"}
    lab.commit("work", "More")
    lab.ci = lambda commit: []
    assert states(forge, pull) == {}
    lab.ci, lab.statuses = lambda commit: [RED], [status("jenkins", "running")]
    assert states(forge, pull) == {"unit": "failed", "jenkins": "pending"}


def test_checks_are_pending_while_gitlab_prepares_the_merge_request(lab, forge, pull):
    lab.protection = "preparing"
    assert states(forge, pull) == {"test": "passed", "merge request": "pending"}


def test_a_pipeline_that_was_run_again_is_replaced(lab, forge, pull):
    lab.ci = lambda commit: [RED]
    assert states(forge, pull) == {"unit": "failed"}
    lab.pipelines[300]["key"] = (pull.number, "superseded")
    lab.ci = lambda commit: [OK]
    assert states(forge, pull) == {"test": "passed"}


def test_logs_and_the_projects_ci_settings(lab, forge, pull):
    lab.ci = lambda commit: [job("sub", "success", child=[RED])]
    lab.logs[2] = "section_start:17:step_script[collapsed=true]\rRun\n2030-01-02T03:04:05.1Z 01O boom\n"
    assert [forge.log(each) for each in forge.checks(pull.head, pull.number)] == ["", "Run\nboom\n"]
    lab.ci = lambda commit: "unknown keys"
    assert forge.checks(pull.head, pull.number)[0].summary == "unknown keys"
    assert forge.required_checks("trunk") == []
    lab.settings |= {"only_allow_merge_if_pipeline_succeeds": True, "builds_access_level": "disabled"}
    assert forge.required_checks("trunk") == ["*"]
    assert states(GitLab(Place(kind="gitlab", url=lab.url, repo=lab.name), TOKEN), pull) == {}


@pytest.mark.parametrize("method", ["merge", "rebase_merge", "ff"])
@pytest.mark.parametrize("squash", ["never", "always", "default_off"])
def test_each_way_of_merging_names_the_bases_new_tip(lab, forge, pull, method, squash):
    lab.settings |= {"merge_method": method, "squash_option": squash}
    assert forge.merge(pull.number, pull.head, "Title", "Why") is Merge.MERGED
    assert forge.pull(pull.number).merge_commit == lab.tip("trunk")
    assert lab.git("diff", "trunk", "work") == ""
    assert ("Title\n\nWhy" in lab.git("log", "--format=%B", "trunk")) == (squash != "never")
    assert forge.merge(pull.number, pull.head, "Title", "Why") is Merge.MERGED


def test_each_refusal_of_a_merge(lab, forge, pull):
    def merge(head=pull.head):
        return forge.merge(pull.number, head, "Title", "")

    start = lab.tip("trunk")
    assert merge(start) is Merge.HEAD_MOVED
    lab.is_computing = True
    assert merge() is Merge.NOT_YET
    lab.is_computing, lab.protection = False, "not_approved"
    with pytest.raises(ForgeError, match="not approved"):
        merge()
    lab.protection, lab.pulls[1]["merge_error"] = None, "The message breaks a push rule"
    with pytest.raises(ForgeError, match="push rule"):
        merge()
    lab.may_merge = False
    with pytest.raises(ForgeError, match="may not merge"):
        merge()
    assert lab.tip("trunk") == start
    lab.may_merge, lab.settings["merge_method"] = True, "ff"
    lab.commit("trunk", "Beside", path="b.txt")
    assert merge() is Merge.NOT_YET
    lab.commit("trunk", "Against")
    assert merge() is Merge.CONFLICT
    lab.pulls[1]["state"] = "closed"
    with pytest.raises(ForgeError, match="Reopen"):
        merge()


def test_the_stand_in_acts_on_text_that_is_not_defused(lab, forge, pull):
    number = lab.add_issue("Stays open")
    headers = {"Authorization": f"Bearer {TOKEN}"}
    notes = f"{lab.url}/api/v4/projects/{PROJECT}/issues/{number}/notes"
    httpx.post(
        notes, json={"body": "@all\r\n```\n/merge\n```\n\r/cl\rose\r\n"}, headers=headers, trust_env=False
    )
    assert (lab.quick_actions, lab.mentions, forge.issue(number).is_open) == (["close"], ["all"], False)
    other = lab.add_issue("Other")
    head = lab.commit("work", f"Implementing issue #{other} [ci_skip]")
    assert states(forge, pull) == {}
    forge.merge(pull.number, head, f"Implementing issue #{other}", "")
    assert not forge.issue(other).is_open


PIECES = [
    "/close",
    "/MERGE",
    "/label ~x",
    "/cl\rose",
    "```",
    "`",
    ">>>",
    "\n",
    "\n",
    "\r\n",
    "\r",
    " ",
    "a",
    "/",
]


def test_no_text_runs_as_a_quick_action(lab, forge, pull):
    chance, number = random.Random(1), lab.add_issue("Issue")
    bodies = ["".join(chance.choices(PIECES, k=8)) for _ in range(400)]
    for body in bodies:
        assert text.with_commands(text.without_commands(body)) == body
        lab._interpreted(text.without_commands(body), {})
    # The cut takes the fence's end.
    cut = text.body("k", "", "```\n/close\n" + "x" * BODY_LIMIT + "\n```")
    for body in (cut, "## Template\r\n/close\r\n", "/close"):
        assert forge.create_issue("/close", body, []).is_open
        forge.comment(number, body)
        forge.comment_on_pull(pull.number, body)
        forge.edit_pull(pull.number, "/close", body)
        lab.pulls[max(lab.pulls)]["state"] = "closed"
        assert forge.create_pull("work", "trunk", "/close", body).is_open
    assert lab.quick_actions == []
    assert forge.comments(number)[-1].body == "/close"
    assert text.without_commands("/usr/bin/env a/b") == "/usr/bin/env a/b"


@pytest.mark.parametrize(
    "said",
    [
        "Draft: tell @group/sub and @.dot",
        " [DRAFT] Implements issue #1",
        "(draft) Closing:" + " " * 20 + "#1 [skip_ci]",
        "Not a fixup! Fixing issues #1, #2 [ci-skip]",
    ],
)
def test_an_agents_words_set_nothing_off(lab, forge, said):
    number = lab.add_issue("Stays open")
    pull = forge.create_pull("work", "trunk", text.title(said), text.body("k", "", said))
    head = lab.commit("work", text.defused(said))
    assert states(forge, pull) == {"test": "passed"}
    assert forge.merge(pull.number, head, text.title(said), text.defused(said)) is Merge.MERGED
    assert forge.issue(number).is_open and lab.mentions == []


def test_the_engine_names_no_kind_of_forge():
    files = list((Path(crewline.__file__).parent / "engine").rglob("*.py"))
    kinds = re.compile("|".join([*ForgeKind, "ForgeKind", r"place\.kind"]), re.IGNORECASE)
    assert files and [each.name for each in files if kinds.search(each.read_text("utf-8"))] == []
