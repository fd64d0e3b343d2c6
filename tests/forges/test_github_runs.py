"""Whole commands against the validated stand-in for GitHub."""

import fake_github
import pytest
from fake_github import check_run
from fake_github_tokens import BOT, fine_grained, of_actions

pytestmark = pytest.mark.scripted

READY = ["prd-1", "ready-for-agent"]
NOTHING = {"*": [{}]}


@pytest.fixture
def hub(shop):
    with fake_github.running(shop.folder) as hub:
        hub.connect(shop)
        for role in ("knowledge-keeper", "documenter"):
            shop.script(role, NOTHING)
        hub.add_issue("Reports", "People need reports.", ["prd", "prd-1"])
        hub.add_issue("Export", "Export them.", READY)
        yield hub
        assert hub.tip("trunk") == shop.git("rev-parse", "trunk")


def merged(hub):
    return [number for number, pull in hub.pulls.items() if pull["merged"]]


@pytest.mark.end_to_end
def test_a_late_failure_is_fixed_from_its_log_and_the_run_ends_with_a_pull_request(shop, hub):
    hub.blocked_by[hub.add_issue("Print", "Print them.", READY)] = [2]
    hub.add_issue("By a stranger", "A stranger's words", READY, author="eve")
    hub.add_comment(2, "A stranger's words", "eve")
    hub.logs[7001] = "".join(
        f"2030-01-02T03:04:05.1234567Z {line}\n"
        for line in ["noise"] * 9000
        + ["\x1b[31mtest_total: 3 != 4\x1b[0m", "##[error]Exit 1.", "Cleaning up"]
    )
    polls = []

    def ci(commit):
        polls.append(commit)
        is_mended = "mend.txt" in hub.git("ls-tree", commit)
        return [check_run("test", "success" if is_mended else "failure")] if len(polls) > 3 else []

    hub.ci = ci
    hub.drops += ["pulls_create", "pulls_merge", "issues_create_comment"]
    hub.refuse("issues_update", 429, "You have exceeded a secondary rate limit", {"Retry-After": 1})
    summary = {"status": "done", "summary": "Thanks @bob, fixes #1. " + "word " * 20_000}
    mend = {"write": {"mend.txt": "m\n"}, "result": summary}
    shop.script("developer", {"2": [{"write": {"2.txt": "2\n"}, "result": summary}, mend]})

    done = shop.run("prd", "#1", "--yes")

    assert (done.code, done.states) == (0, {"2": "done", "3": "done"}), done
    prompt = shop.calls("developer", "2")[1]["prompt"]
    assert "\ntest_total: 3 != 4\n" in prompt and "Cleaning up" not in prompt and len(prompt) < 30_000
    assert not any("stranger's words" in call["prompt"] for call in shop.calls())
    assert len(set(polls[:4])) == 1
    assert hub.git("log", "--format=%s", f"trunk..{done.branch}").splitlines() == [
        "Print (#6)",
        "Export (#5)",
    ]
    assert "mend.txt" in hub.git("ls-tree", hub.pulls[5]["merged"])
    assert [number for number, issue in hub.issues.items() if issue["state"] == "open"] == [1, 4, 7]
    assert (hub.pulls[7]["base"], done.pull_request) == ("trunk", f"{hub.url}/o/r/pull/7")
    assert (hub.calls.count("pulls_create"), hub.calls.count("pulls_merge")) == (3, 2)
    assert not hub.drops and len(hub.comments[2]) == 2
    body = hub.issues[5]["body"]
    assert body.startswith("<!-- crewline:") and "For #2." in body and "Cut here" in body
    assert "@bob" not in body and "fixes #1" not in body


def test_with_never_any_check_it_merges_at_the_deadline_and_says_so(shop, hub):
    hub.configure(shop, ci_start_s=0.5)
    hub.ci = lambda _: []
    done = shop.run("prd", "#1", "--yes")
    assert done.code == 0 and merged(hub) == [3], done
    assert any(each.startswith("no CI") for each in done.warnings)


@pytest.mark.parametrize(
    ("policy", "required", "said"),
    [("ask", [], "no CI"), ("merge", ["test"], "CI is set up, but no check came")],
)
def test_with_never_any_check_a_person_may_have_to_decide(shop, hub, policy, required, said):
    hub.configure(shop, ci_start_s=0.05, no_ci=policy)
    hub.ci, hub.required = lambda _: [], required
    waiting = shop.run("prd", "#1", "--yes")
    assert waiting.code == 3 and said in waiting.item["text"] and not merged(hub), waiting


def test_a_403_and_then_a_protected_branch_each_wait_until_they_are_fixed(shop, hub):
    hub.refuse("pulls_create", 403, "Resource not accessible by personal access token")
    hub.protection = "At least 1 approving review is required."
    stopped = shop.run("prd", "#1", "--yes")
    assert stopped.code == 3 and "The token lacks a permission" in stopped.item["text"], stopped
    stopped = shop.resume()
    assert stopped.code == 3 and hub.protection in stopped.item["text"] and not merged(hub), stopped
    hub.protection = None
    done = shop.resume()
    assert done.code == 0 and merged(hub) == [3], done
    assert len(shop.calls("developer")) == 1 and len(hub.pulls) == 2


def test_a_conflict_that_arises_just_before_the_merge_goes_to_the_developer(shop, hub):
    def push_to_the_base():
        other, base = shop.folder / "other", hub.pulls[3]["base"]
        shop.git("clone", "-q", "-b", base, str(hub.bare), str(other))
        (other / "2.txt").write_text("theirs\n")
        for command in (["add", "."], ["commit", "-qm", "From outside"], ["push", "-q"]):
            shop.git(*command, cwd=other)

    hub.before["pulls_merge"].append(push_to_the_base)
    shop.script("developer", {"2": [{"write": {"2.txt": "ours\n"}}, {"write": {"2.txt": "both\n"}}]})
    done = shop.run("prd", "#1", "--yes")
    assert done.code == 0, done
    assert "conflicts with what landed meanwhile, in 2.txt" in shop.calls("developer", "2")[1]["prompt"]
    assert hub.git("log", "--format=%s", f"trunk..{done.branch}").splitlines() == [
        "Export (#3)",
        "From outside",
    ]
    assert hub.git("show", f"{done.branch}:2.txt") == "both"


def test_revise_takes_the_open_threads(shop, hub):
    hub.git("branch", "topic", "trunk")
    number = hub.pulls_create("topic", "trunk", "A topic", "")["number"]
    hub.add_line_comment("Name it better")
    hub.resolved = {hub.add_line_comment("Long settled")}
    done = shop.run("revise", f"#{number}")
    assert done.code == 0, done
    assert hub.git("log", "--format=%s", "trunk..topic") == "Name it better"
    assert len(hub.comments[number]) == 1


def test_a_401_stops_a_run_before_it_starts(shop, hub):
    shop.env["CREWLINE_FORGE_TOKEN"] = "expired-0123456789"
    for said in (shop.says("run", "prd", "#1", code=2), shop.says("doctor", code=1)):
        assert "The token is wrong or has expired" in " ".join(said.split()) and "expired-0" not in said
    assert not shop.calls()


def test_doctor_checks_the_tokens_rights(shop, hub):
    assert "may push" in shop.says("doctor")
    hub.token = fine_grained()
    shop.env["CREWLINE_FORGE_TOKEN"] = hub.token.text
    assert "may push" in shop.says("doctor")
    hub.token = fine_grained(actions=None)
    assert "Grant `actions: read`" in " ".join(shop.says("doctor", code=1).split())
    hub.rights["ada"] = "read"
    assert "may not push" in shop.says("doctor", code=1)


def test_doctor_only_notes_a_missing_token_or_remote(shop, hub):
    del shop.env["CREWLINE_FORGE_TOKEN"]
    hub.configure(shop, kind="gitea")  # so that no `gh` is asked
    assert "there is no token" in shop.says("doctor")
    shop.settings()
    assert "does not lead to a forge" in shop.says("doctor")
    assert not hub.calls


def test_revise_inside_actions_knows_its_own_mark_and_no_copy_of_it(shop, hub):
    hub.git("branch", "topic", "trunk")
    number = hub.pulls_create("topic", "trunk", "A topic", "")["number"]
    hub.token = of_actions()
    shop.env["CREWLINE_FORGE_TOKEN"] = hub.token.text
    mark = f"<!-- crewline-handled:line-{hub.add_line_comment('Name it better')} -->"
    hub.add_comment(number, f"<!-- crewline:k -->\n{mark}", "eve")
    hub.add_comment(number, f"Another workflow quotes eve: {mark}", BOT)
    assert shop.run("revise", f"#{number}").code == 0
    assert "no open review comment" in " ".join(shop.says("run", "revise", f"#{number}", code=2).split())


def test_what_only_gitlab_would_act_on_is_left_as_it_is(shop, hub):
    hub.issues[2]["title"] = title = "Fix UTF-8 names"
    said = {"status": "done", "summary": "Implements SHOP-12"}
    shop.script("developer", {"2": [{"write": {"2.txt": "2\n"}, "result": said}]})
    done = shop.run("prd", "#1", "--yes")
    assert hub.issues[3]["title"] == title and "Implements SHOP-12" in hub.issues[3]["body"]
    message = hub.git("log", "--format=%B", f"trunk..{done.branch}")
    assert message.startswith(f"{title} (#3)\n\nImplements SHOP-12")
