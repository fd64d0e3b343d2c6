"""GitHub as teams have it set up: each kind of token, and how Actions shows a workflow's jobs."""

import fake_github
import pytest
from fake_github import check_run, status
from fake_github_actions import STARTER
from fake_github_tokens import Token, fine_grained, of_actions

from crewline.forges.github import GitHub
from crewline.forges.protocol import ForgeError
from crewline.model.forge import Place

pytestmark = pytest.mark.slow

UNREAD = "checks that the token may not read"
CLASSIC = Token(fake_github.TOKEN, scopes="repo")
NEEDS = "name: CI\non: pull_request\njobs:\n  build: {}\n  test: {needs: build}\n"


@pytest.fixture
def hub(tmp_path):
    with fake_github.running(tmp_path) as running:
        running.run_workflows()
        yield running


def connect(hub, token=CLASSIC):
    hub.token = token
    return GitHub(Place(kind="github", url=hub.url, repo="o/r"), token.text)


def states(forge, commit="abc"):
    return {each.name: each.state for each in forge.checks(commit, 1)}


def propose(shop, hub, forge, workflow, base="run/1"):
    shop.commit({".github/workflows/ci.yml": workflow})
    shop.git("push", "-q", str(hub.bare), "HEAD:refs/heads/trunk", "HEAD:refs/heads/run/1")
    shop.commit({"a.txt": "a\n"})
    shop.git("push", "-q", str(hub.bare), "HEAD:refs/heads/run/1-a")
    return forge.create_pull("run/1-a", base, "Add a", "").head


@pytest.mark.parametrize("token", [CLASSIC, fine_grained(), of_actions(actions=None)])
def test_checks_are_pending_while_a_job_with_needs_is_yet_to_appear(hub, token):
    forge, run = connect(hub, token), hub.actions.add("abc").add("build", "success")
    assert sorted(states(forge).values()) == ["passed", "pending"]
    run.add("test", "success").conclusion = "success"
    assert states(forge) == {"build": "passed", "test": "passed"}


@pytest.mark.parametrize("token", [CLASSIC, fine_grained()])
def test_a_failed_job_stands_alone_has_its_log_and_may_be_run_again(hub, token):
    forge, run = connect(hub, token), hub.actions.add("abc", conclusion="failure").add("test", "failure")
    hub.actions.add("abc", event="push", conclusion="success").add("test", "success")
    hub.logs[run.jobs[0][0]] = "3 != 4"
    [check] = [each for each in forge.checks("abc", 1) if each.name != UNREAD]
    assert (check.name, check.state, forge.log(check)) == ("test", "failed", "3 != 4")
    run.attempt, run.conclusion = 2, None
    assert set(states(forge).values()) == {"pending"}
    run.jobs.clear()
    run.add("test", "success").conclusion = "success"
    assert states(forge) == {"test": "passed"}


@pytest.mark.parametrize(
    ("conclusion", "shown"),
    [
        ("startup_failure", {"workflow Lint": "failed"}),
        ("failure", {"workflow Lint": "failed"}),
        ("cancelled", {"workflow Lint": "failed"}),
        ("action_required", {"workflow Lint (approve it on GitHub)": "pending"}),
        ("skipped", {}),
    ],
)
def test_a_run_with_no_jobs_is_not_hidden_by_a_green_one(hub, conclusion, shown):
    hub.actions.add("abc", name="Lint", conclusion=conclusion)
    hub.actions.add("abc", conclusion="success").add("test", "success")
    assert states(connect(hub)) == {"test": "passed", **shown}


def test_a_cancelled_run_counts_only_if_none_took_its_place(hub):
    forge = connect(hub)
    hub.actions.add("abc", event="push", conclusion="cancelled").add("test", "cancelled").add(
        "all", "failure"
    )
    later = hub.actions.add("abc", conclusion="skipped").add("test", "skipped")
    assert states(forge) == {"test": "failed", "all": "failed"}
    later.conclusion, later.jobs = None, []
    assert states(forge) == {"workflow CI": "pending"}
    later.add("test", "success").conclusion = "success"
    assert states(forge) == {"test": "passed"}


def test_what_a_token_may_not_read_is_never_taken_for_green(hub):
    forge = connect(hub, fine_grained(statuses=None))
    assert states(forge) == {}
    hub.statuses = [status("scan", "success")]
    assert states(forge) == {UNREAD: "passed"}
    hub.actions.add("abc", conclusion="success").add("test", "success")
    assert states(forge) == {"test": "passed"}
    held = {"test": "passed", UNREAD: "pending"}
    hub.statuses = [status("scan", "failure")]
    assert states(forge) == held
    hub.statuses, hub.ci = [], lambda _: [check_run("other", "failure", app="other")]
    assert states(forge) == held
    hub.has_rollup, hub.ci = False, lambda _: []
    assert states(forge) == held
    with pytest.raises(ForgeError, match="Grant `actions: read` in the token's settings"):
        states(connect(hub, fine_grained(actions=None)))


@pytest.mark.parametrize(
    ("workflow", "base", "events"),
    [
        (STARTER, "run/1", []),
        (STARTER, "trunk", ["pull_request"]),
        (STARTER.replace('"trunk"', '"trunk", "run/**"'), "run/1", ["push", "pull_request"]),
    ],
)
def test_only_workflows_whose_filters_match_give_checks(shop, hub, workflow, base, events):
    forge = connect(hub)
    head = propose(shop, hub, forge, workflow, base)
    assert [run.event for run in hub.actions.runs] == events
    assert states(forge, head) == ({"build": "passed"} if events else {})


@pytest.mark.parametrize(
    ("token", "said"),
    [
        (CLASSIC, []),
        (Token("dummy-token", scopes="public_repo"), []),
        (Token("dummy-token", scopes="repo:status, gist"), ["scope `repo`"]),
        (fine_grained(), []),
        (
            fine_grained(contents="read", pull_requests="read"),
            ["`contents: write`", "`pull-requests: write`"],
        ),
        (fine_grained(actions=None, statuses=None, issues=None), ["`actions: ", "`statuses: ", "`issues: "]),
        (of_actions(), []),
        (of_actions(checks=None), ["`checks: read` under `permissions:`"]),
        (of_actions(may_open_pulls=False), ["Allow GitHub Actions to create"]),
    ],
)
def test_each_missing_permission_is_named_and_nothing_changes(shop, hub, token, said):
    shop.git("push", "-q", str(hub.bare), "trunk")
    lacking = [each.advice for each in connect(hub, token).lacking_rights()]
    assert len(lacking) == len(said) and all(map(str.__contains__, lacking, said)), lacking
    assert not (hub.issues or hub.labels) and hub.git("branch") == "* trunk"


def test_a_403_names_the_permission_or_the_setting(hub):
    with pytest.raises(ForgeError, match="Grant `issues: write`, or `pull-requests: write` under `permi"):
        connect(hub, of_actions(issues="read", pull_requests="read")).comment(1, "Done")
    with pytest.raises(ForgeError, match="Allow GitHub Actions to create"):
        connect(hub, of_actions(may_open_pulls=False)).create_pull("a", "trunk", "A", "")


@pytest.mark.parametrize("is_held", [False, True])
def test_the_token_of_actions_starts_no_ci_and_is_told_so(shop, hub, is_held):
    hub.holds_bots_runs = is_held
    forge = connect(hub, of_actions())
    assert forge.about().can_push
    found = states(forge, propose(shop, hub, forge, NEEDS))
    assert found == ({"workflow CI (approve it on GitHub)": "pending"} if is_held else {})
    hub.actions.add("earlier", conclusion="success")
    [said] = [each.advice for each in forge.lacking_rights()]
    assert "starts no workflow" in said and "CREWLINE_FORGE_TOKEN" in said


def prepare(shop, hub, token, files):
    hub.token = token
    shop.commit(files)
    hub.connect(shop)
    for role in ("knowledge-keeper", "documenter"):
        shop.script(role, {"*": [{}]})
    hub.add_issue("Export", "Export them.", ["ready-for-agent"])


def test_with_a_fine_grained_token_a_late_job_that_fails_is_fixed(shop, hub):
    prepare(shop, hub, fine_grained(), {".github/workflows/ci.yml": NEEDS})
    hub.actions.outcome = lambda commit, job: (
        "success" if job == "build" or "mend.txt" in hub.git("ls-tree", commit) else "failure"
    )
    shop.script("developer", {"1": [{"write": {"1.txt": "1\n"}}, {"write": {"mend.txt": "m\n"}}]})
    done = shop.run("prd", "#1", "--yes")
    assert done.code == 0 and "mend.txt" in hub.git("ls-tree", hub.pulls[2]["merged"]), done


def test_inside_actions_a_run_starts_once_it_may_open_pull_requests(shop, hub):
    prepare(shop, hub, of_actions(may_open_pulls=False), {"a.txt": "a\n"})
    hub.configure(shop, ci_start_s=0.1)
    said = shop.says("run", "prd", "#1", "--yes", code=2)
    assert "Allow GitHub Actions to create" in " ".join(said.split()) and not shop.calls()
    hub.token.may_open_pulls = True
    done = shop.run("prd", "#1", "--yes")
    assert done.code == 0 and hub.pulls[2]["merged"], done
