"""Runs whose CI is filtered or has optional checks, against the stand-in for GitHub."""

import json

import fake_github
import pytest
from fake_github import check_run

pytestmark = pytest.mark.scripted

CI = ".github/workflows/ci.yml"
JOBS = "jobs: {test: {runs-on: ubuntu-latest}}\n"
STARTER = f"on:\n  push:\n    branches: [trunk]\n  pull_request:\n    branches: [trunk]\n{JOBS}"
ONLY_CODE = f"on: {{pull_request: {{paths: ['**.py']}}}}\n{JOBS}"


@pytest.fixture
def hub(shop):
    with fake_github.running(shop.folder) as hub:
        hub.connect(shop)
        hub.ci = lambda _: []
        yield hub


def run(shop, *args, tasks="a"):
    listed = [{"id": each, "title": each, "depends_on": list(tasks[:n])} for n, each in enumerate(tasks)]
    shop.write(
        {
            ".ai/workflows/w.yaml": json.dumps(
                {"steps": [{"id": "b", "tasks": listed, "land": "pull_request"}]}
            )
        }
    )
    return shop.run("w", "It", *args)


def said(outcome):
    return "\n".join(outcome.warnings)


def merged(hub):
    return sum(bool(pull["merged"]) for pull in hub.pulls.values())


def test_the_starter_workflow_is_named_before_the_run_and_by_doctor(shop, hub):
    shop.commit({CI: STARTER})
    hub.configure(shop, ci_start_s=0.01)
    waiting = run(shop)
    assert waiting.code == 3 and not merged(hub), waiting
    for text in (said(waiting), shop.says("run", "w", "It", "--dry-run"), shop.says("doctor")):
        assert (
            f"{CI}:5: add 'crewline/**' at the end" in " ".join(text.split())
            and 'ignore_checks: ["*"]' in text
        )
    assert "add 'feat/x' at" in shop.says("run", "w", "It", "--dry-run", "--branch", "feat/x")
    shop.settings(git={"branch": "ai/{{ slug }}"}, forge={"kind": "github", "url": hub.url, "repo": "o/r"})
    assert "add 'ai/**' at" in shop.says("run", "w", "It", "--dry-run")
    assert "CI won't start" not in shop.says("run", "feature", "It", "--pr", "--dry-run")


def test_the_way_to_go_without_ci_waits_for_nothing(shop, hub):
    shop.commit({CI: STARTER})
    hub.configure(shop, ignore_checks=["*"])
    looks = []
    hub.ci = lambda commit: looks.append(commit) or []
    done = run(shop)
    assert (done.code, merged(hub)) == (0, 1) and "no CI" in said(done) and "won't start" not in said(done)
    assert not set(looks) & {pull["sha"] for pull in hub.pulls.values()}


def test_a_third_party_s_late_check_still_counts_beside_the_starter_workflow(shop, hub):
    shop.commit({CI: STARTER})
    hub.configure(shop, ci_start_s=30, poll_s=0.01)
    looks = []
    hub.ci = lambda commit: (
        looks.append(commit) or [check_run("theirs", "success", app="x")] * (len(looks) > 4)
    )
    done = run(shop)
    assert (done.code, merged(hub)) == (0, 1) and "no CI" not in said(done), done


@pytest.mark.parametrize(("first_check", "merges"), [("test (3.12)", 2), ("a third party", 1)])
def test_a_task_outside_the_paths_merges_unless_another_check_is_due(shop, hub, first_check, merges):
    shop.commit({CI: ONLY_CODE})
    hub.configure(shop, ci_start_s=0.05)
    shop.script("developer", {"a": [{"write": {"a.py": ""}}], "b": [{"write": {"b.md": ""}}]})
    hub.ci = lambda commit: (
        [] if "b.md" in hub.git("ls-tree", commit) else [check_run(first_check, "success")]
    )
    outcome = run(shop, tasks="ab")
    assert (merged(hub), outcome.code) == (merges, 0 if merges == 2 else 3), outcome


def test_a_task_inside_the_paths_never_merges_unchecked(shop, hub):
    shop.commit({CI: ONLY_CODE})
    hub.configure(shop, ci_start_s=0.01)
    shop.script("developer", {"a": [{"write": {"a.py": ""}}]})
    waiting = run(shop)
    assert "no check came" in waiting.item["text"] and not merged(hub), waiting


def test_an_ignored_check_is_neither_waited_for_nor_fixed(shop, hub):
    hub.configure(shop, ignore_checks=["preview*", "size [web]"])
    others = [check_run("preview (web)", "failure", 1), check_run("size [web]", None, 2)]
    hub.ci = lambda _: [check_run("test", "success"), *others]
    done = run(shop)
    assert (done.code, merged(hub), len(shop.calls("developer"))) == (0, 1, 1) and "no CI" not in said(done)


def test_a_waiting_run_goes_on_once_its_red_check_is_ignored(shop, hub):
    hub.ci = lambda _: [check_run("test", "success"), check_run("preview", "failure", 1)]
    waiting = run(shop)
    hub.configure(shop, ignore_checks=["preview"])
    shop.says("retry", waiting.run, "a")
    done = shop.resume("--current-crew")
    assert (waiting.code, done.code, merged(hub)) == (3, 0, 1), done


def test_only_ignored_checks_are_not_green(shop, hub):
    hub.configure(shop, ignore_checks=["preview"], no_ci="ask", ci_start_s=0.2)
    hub.ci = lambda _: [check_run("preview", "success")]
    assert "no CI" in run(shop).item["text"] and not merged(hub)


def test_a_required_check_is_never_ignored_and_only_the_person_hears_of_the_setting(shop, hub):
    hub.configure(shop, ignore_checks=["*"])
    hub.ci, hub.required = lambda _: [check_run("test", "failure")], ["test"]
    shop.script("developer", {"a": [{"write": {"a.txt": str(number)}} for number in range(12)]})
    waiting = run(shop)
    assert "CI is red" in waiting.item["text"] and "`forge.ignore_checks`" in waiting.item["text"], waiting
    calls = len(shop.calls("developer"))
    shop.says("answer", waiting.run, "Try again")
    shop.resume()
    prompts = [call["prompt"] for call in shop.calls("developer")]
    assert len(prompts) > calls and not any("ignore_checks" in each for each in prompts) and not merged(hub)


def test_a_job_that_an_ignored_failure_kept_from_running_is_not_a_pass(shop, hub):
    hub.configure(shop, ignore_checks=["preview"])
    hub.ci = lambda _: [check_run("preview", "failure", 1), check_run("test", "skipped", 2)]
    waiting = run(shop)
    assert not merged(hub) and "CI skipped test" in waiting.item["text"], waiting
    hub.ci = lambda _: [check_run("preview", "failure", 1, suite=2), check_run("test", "skipped", 2)]
    assert (shop.resume().code, merged(hub), len(shop.calls("developer"))) == (0, 1, 1)


def test_after_a_red_round_a_slow_check_is_awaited_again_and_a_workflow_s_own_is_not(shop, hub):
    hub.configure(shop, ci_start_s=3600, ci_timeout_s=60, poll_s=0.01)
    shop.script("developer", {"a": [{"write": {"a.txt": "a"}}, {"write": {"mend.txt": "m"}}]})
    looks = []

    def ci(commit):
        if "mend.txt" not in hub.git("ls-tree", commit):
            if not hub.actions.runs:
                hub.actions.add(commit)
                return []
            return [check_run("quick", "failure", 1, 9), check_run("slow", None, 2, 8, "x")]
        looks.append(commit)
        return [check_run("quick", "success", 1, 9), check_run("slow", "success", 2, 8, "x")][
            : 1 + (len(looks) > 6)
        ]

    hub.ci = ci
    assert (run(shop).code, merged(hub)) == (0, 1) and len(looks) > 6
