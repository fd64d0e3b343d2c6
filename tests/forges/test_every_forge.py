"""The same whole runs on Gitea and on the stand-ins for GitHub and GitLab, judged from the forge's side."""

import signal
from collections import Counter

import pytest
from built_in import FEATURE, RESULTS, SPEC
from harness import until

READY = "ready-for-agent"
FAULT = "The till is off by one"
TEMPLATE = "## Summary\n\n## Checklist\n- [ ] It was tasted\n"


@pytest.fixture
def crew(shop):
    for role, result in (RESULTS | {"documenter": {"status": "done"}}).items():
        shop.script(role, {"*": [{"result": result}]})
    return shop


def prompts(shop, task=None):
    return "\n".join(call["prompt"] for call in shop.calls(task=task))


def drive(shop, host, mishap, *args):
    """Runs a command to its end. Each write meets the mishap after it takes effect and before its answer."""
    drivers, hit = [], []

    def loses(write):
        hit.append(write.kind)
        if mishap == "kill":
            until(lambda: len(drivers) >= len(hit))
            drivers[-1].kill()
        return True

    host.relay.loses = loses
    while not drivers or drivers[-1].returncode == -signal.SIGKILL:
        assert len(drivers) < 25, hit
        with shop.driving(*(["resume"] if drivers else args)) as driver:
            drivers.append(driver)
    host.relay.loses = lambda write: False
    logs = sorted(shop.folder.glob("driver-*.log"), key=lambda log: log.stat().st_mtime)
    assert drivers[-1].returncode == 0, logs[-1].read_text()
    assert len(drivers) - 1 == (len(hit) if mishap == "kill" else 0)
    sent_again = {write.kind for write, times in Counter(host.relay.writes).items() if times > 1}
    assert sent_again <= {"add label"}  # an issue can't have a label twice, so that needs no look
    return Counter(hit)


@pytest.mark.parametrize("mishap", ["kill", "lost answer"])
def test_from_an_idea_to_a_revised_pull_request_nothing_happens_twice(crew, host, mishap):
    crew.write({host.template: TEMPLATE})
    host.connect(crew)
    trunk = host.branches()["trunk"]
    bossy = {"status": "done", "summary": "It boils.\n/close\n/label ~bossy"}
    crew.script(
        "developer", a=[{"write": {name: "tea\n"}, "result": bossy} for name in ("a.txt", "mend.txt")]
    )
    host.judge = lambda commit: FAULT if {"a.txt", "mend.txt"} & {*host.files(commit)} == {"a.txt"} else None

    assert drive(crew, host, mishap, "run", "prd", "Tea", "--yes") == {
        "label": 3,
        "issue": 2,
        "add label": 1,
        "push": 3,  # the run's branch, the task's, and the mend
        "pull request": 2,
        "merge": 1,
        "branch deletion": 1,
        "issue comment": 1,
        "close": 1,
    }
    done, (spec, task), (merged, last) = crew.status(), host.issues(), host.pulls()
    assert (done.state, host.labels()) == ("done", ["prd", "prd-1", READY])
    assert (spec.state, spec.labels, spec.comments) == ("open", ["prd", "prd-1"], [])
    assert (task.state, task.labels, task.title) == ("closed", ["prd-1", READY], "Build a")
    reference = f"{host.pull_sign}{merged.number}"
    assert "It is hot" in spec.body and [reference in each for each in task.comments] == [True]
    assert (merged.state, merged.base, merged.comments) == ("merged", done.branch, [])
    assert (last.state, last.branch, last.base, last.is_draft) == ("open", done.branch, "trunk", False)
    assert "Build a" in last.body and done.pull_request.endswith(f"/{last.number}")
    assert host.subjects(f"trunk..{done.branch}") == [f"Build a ({reference})"]
    assert "mend.txt" in host.files(done.branch) and FAULT in crew.calls("developer")[1]["prompt"]
    assert all(each.body.count("It was tasted") == 1 for each in (merged, last))

    host.review(last.number, "Name it better", by="bob")
    host.review(last.number, "STRANGER's wish", by="eve")
    assert drive(crew, host, mishap, "run", "revise", f"#{last.number}") == {"push": 1, "pull comment": 1}
    assert "a.txt:1" in crew.calls()[-1]["prompt"] and "STRANGER" not in prompts(crew)
    assert host.subjects(f"trunk..{done.branch}")[1:] == ["Name it better"]
    assert [len(each.comments) for each in host.pulls()] == [0, 1]
    assert "no open review comment" in crew.says("run", "revise", f"#{last.number}", code=2)

    assert host.branches().keys() == {"trunk", done.branch} and host.branches()["trunk"] == trunk
    assert Counter(call["role"] for call in crew.calls()) == dict.fromkeys(FEATURE.split(), 1) | {
        "developer": 3
    }


@pytest.mark.scripted
def test_a_run_from_issues_that_people_wrote_and_a_task_added_to_it(crew, host):
    host.connect(crew)
    ready = ["prd-1", READY]
    spec = host.open_issue("Tea", SPEC, ["prd", "prd-1"])
    pour = host.open_issue("Pour", "## Blocked by\n- #3", ready)
    boil = host.open_issue("Boil", "Boil water", ready, by="bob")
    unready = host.open_issue("Unready", "Half a thought", ["prd-1"])
    strange = host.open_issue("STRANGER's title", "STRANGER's issue", ready, by="eve")
    host.comment(boil, "STRANGER's comment", by="eve")
    host.comment(boil, "Mind the steam", by="bob")

    done = crew.run("prd", f"#{spec}", "--yes")

    assert (done.state, done.states) == ("done", {str(boil): "done", str(pour): "done"}), done
    assert all(any(f"#{each} is left out" in said for said in done.warnings) for each in (unready, strange))
    assert "STRANGER" not in prompts(crew) and "Mind the steam" in prompts(crew, str(boil))
    assert [each.number for each in host.issues() if each.state == "open"] == [spec, unready, strange]
    pulls = [(each.title, each.state) for each in host.pulls()]
    assert pulls == [("Boil", "merged"), ("Pour", "merged"), ("Tea", "open")]
    assert {f"{boil}.txt", f"{pour}.txt"} <= set(host.files(done.branch))

    crew.says("add", done.run, "Serve it")
    assert crew.resume().state == "done"
    *_, last, added = host.pulls()
    assert (added.title, added.state, last.title, last.state) == ("Serve it", "merged", "Tea", "open")
    assert "Serve it" in last.body and not last.comments


def test_a_draft_from_a_fork_is_opened_once_and_kept_up_to_date(shop, host):
    shop.write({host.template: TEMPLATE})
    shop.tasks(a=[], b=[])
    shop.script(
        "developer", b=[{"result": {"status": "blocked", "summary": "Which tea?"}}, {"write": {"b.txt": ""}}]
    )
    host.connect(shop, upstream=True)
    fork = host.fork()
    shop.git("remote", "set-url", "origin", fork.address)
    shop.env["CREWLINE_FORGE_TOKEN"] = fork.token
    run = shop.run("tasks", "tasks", "--draft")
    shop.says("skip", run.run, "b")

    assert drive(shop, host, "kill", "resume") == {"push": 1, "pull request": 1}
    (pull,) = host.pulls()
    assert (pull.title, pull.repo, pull.branch, pull.base) == ("Build a", fork.name, run.branch, "trunk")
    assert pull.is_draft

    host.edit(pull.number, pull.body.replace("[ ] It was", "[x] It was"))
    shop.says("retry", run.run, "b")
    assert drive(shop, host, "lost answer", "resume") == {"push": 1, "edit": 1}
    (retried,) = host.pulls()
    assert (retried.title, retried.is_draft) == ("Build a, and 1 more", True)

    head = fork.branches()[run.branch]
    shop.commit({"pot.txt": ""})
    host.push(shop, "trunk")
    shop.says("update", run.run)
    assert drive(shop, host, "kill", "resume") == {"push": 1, "edit": 1}
    (updated,) = host.pulls()
    assert (updated.is_draft, updated.comments) == (True, []) and updated.body != retried.body
    assert updated.body.count("[x] It was tasted") == 1
    assert {"a.txt", "b.txt", "pot.txt"} <= set(fork.files(run.branch))
    assert fork.git("merge-base", head, run.branch) == head
    assert list(host.branches()) == ["trunk"]
    assert Counter(call["task"] for call in shop.calls()) == {"a": 1, "b": 2}
