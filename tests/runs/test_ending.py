"""What `status`, the report and `diff` tell a person who comes back to a run."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from harness import until
from moves import ASKS, BROKEN, MEND, SPEC, fail, feature_crew, held

from crewline.cli.main import COMMANDS

pytestmark = pytest.mark.scripted


def in_order(text, *parts):
    places = [text.find(part) for part in parts]
    assert -1 not in places and places == sorted(places), (places, text)


def follow(shop, said, start):
    """Types the first command in `said` that starts with these words."""
    [command, *_] = re.findall(rf"(?m)crewline ({re.escape(start)}.*?)(?:   \||$)", said)
    return shop.says(*shlex.split(command))


def messy_feature(shop):
    shop.settings(protect=["a.txt"], limits={"fix_rounds": 1})
    shop.commit({"tests/test_old.py": "old\n"})
    feature_crew(shop)
    tasks = [
        {"id": "a", "title": "Build a", "covers": [1], "edits_tests": ["tests/test_old.py"]},
        {"id": "b", "title": "Build b", "covers": [2]},
        {"id": "c", "title": "Build c", "covers": [2], "depends_on": ["b"]},
        {"id": "d", "title": "Build d", "covers": [2], "depends_on": ["c"]},
        {"id": "e", "title": "Build e", "covers": [3]},
    ]
    shop.script("spec-writer", {"": [{"result": {"text": f"{SPEC}3. It sings\n"}}]})
    shop.script("planner", {"": [{"result": {"tasks": tasks}}]})
    first = {"write": {"a.txt": "a\n", "tests/test_old.py": "new\n"}}
    shop.script("developer", a=[first], b=[BROKEN], e=[ASKS])
    run = shop.run("feature", "A shop", "--yes")
    shop.says("approve", run.run, "a", "--waive")
    shop.says("tell", run.run, "b", "Mind <b>the</b> `gate`")
    shop.says("skip", run.run, "e")
    fail(shop, run, "b")
    shop.commit({"a.txt": "mine\n"})
    return run.run


def test_status_and_the_report_open_with_needs_then_doubts_then_the_rest(shop):
    run = messy_feature(shop)
    status, report = shop.says("status"), shop.says("report")
    for said in (status, report):
        in_order(
            said,
            "b failed: rejected: the gate check",
            *(f"crewline {name} {run} b" for name in ("retry", "take", "skip")),
            "c, d are skipped: they need b",
            f"crewline skip {run} b --keep-dependents",
            "The run failed: b failed.",
            "After you retry or skip b",
            "conflicts with it in a.txt",
            f"crewline update {run}",
            f"e was skipped by a person, so it is not delivered. To run it after all: crewline retry {run} e",
            "a: waived by a person",
            "a had permission to change existing tests, and edited tests/test_old.py",
            "a (checked): the gates pass, but no test shows that the change works",
            "Build a",
        )
    assert "it is broken" in follow(shop, status, "show")
    assert "| It sings | **not delivered**: e is skipped" in report
    assert "| It counts | **not met**: b failed" in report
    assert "- b, 2 times, by the gate check: the gate check" in report
    in_order(report, "## Steering", r"- b: a note: Mind \<b\>the\</b\> `gate`", "- e: skipped by a person")
    page = Path(shop.says("report", "--html").strip()).read_text()
    in_order(page, "b failed", f"<code>crewline retry {run} b</code>", "<h3>Waivers", "<h3>Weak evidence")


def test_the_printed_commands_mend_a_failed_task_whatever_its_id(shop):
    shop.commit({"tasks/a.md": "---\nid: -it's b\n---\n# Build it\n"})
    shop.script("developer", {"*": [BROKEN, BROKEN, BROKEN, MEND]})
    run = shop.run()
    stuck = shop.says("status")
    in_order(stuck, "the gate check", "crewline answer", "--tier senior", "crewline take", "--current-crew")
    shop.says("reject", run.run)
    said = shop.says("resume", code=1)
    assert f"crewline retry {run.run} --resume" in said
    follow(shop, said, f"retry {run.run} -- ")
    assert shop.resume().state == "done"


def test_a_cancelled_run_says_how_to_start_anew_from_what_landed(shop):
    shop.tasks(a={}, b=["a"])
    shop.script("developer", b=[ASKS])
    run = shop.run()
    said = shop.says("cancel")
    assert "These tasks were left unfinished: b." in said and "retry" not in said
    shop.script("developer")
    follow(shop, said, f"run tasks tasks --base {run.branch}")
    assert len(shop.calls(task="a")) == 1


def test_a_prompt_that_cant_be_filled_in_is_mended_in_the_crew(shop):
    shop.commit({".ai/workflows/w.yaml": "steps: [{id: x, agent: developer, prompt: '{{ input.nope }}'}]"})
    run = shop.run("w", "text")
    assert f"crewline retry {run.run} && crewline resume {run.run} --current-crew" in shop.says("status")


def test_after_a_decision_or_a_command_status_says_to_resume(shop):
    shop.tasks(a={}, b={})
    shop.script("developer", {"*": [ASKS]})
    run = shop.run().run
    for command in (("answer", run, "a", "This"), ("tell", run, "Hurry")):
        assert "has not acted on it" not in shop.says("status")
        shop.says(*command)
        in_order(shop.says("status"), "has not acted on it", f"crewline resume {run}", "state ")
        shop.resume()
    shop.says("pause")
    assert "The run is paused." in shop.says("status")


def test_status_follows_the_branch_until_it_is_merged(shop):
    shop.tasks(a={})
    run = shop.run()
    shop.commit({"other.txt": ""})
    in_order(shop.says("status"), "trunk has moved by 1 commit", f"git merge {run.branch}")
    shop.commit({"a.txt": "mine\n"})
    said = shop.says("status")
    assert f"crewline update {run.run}" in said and "git merge" not in said
    shop.git("merge", "-X", "theirs", "--no-edit", run.branch)
    shop.git("branch", "-d", run.branch)
    for said in (shop.says("status"), shop.says("report")):
        assert "is merged into trunk" in said and "git merge" not in said and "update" not in said


def test_after_an_update_status_compares_with_the_branch_that_it_named(shop):
    shop.tasks(a={})
    run = shop.run().run
    shop.git("switch", "-qc", "release")
    shop.commit({"other.txt": ""})
    shop.says("update", run, "--onto", "release")
    assert f"crewline resume {run}" in shop.says("status")
    assert "has moved" not in shop.says("resume") and "other.txt" not in shop.says("diff")
    assert re.search("- The run: update onto release .*; the branch was rebased", shop.says("report"))
    shop.commit({"a.txt": "mine\n"})
    follow(shop, shop.says("status"), f"update {run} --onto release")
    assert "conflicts" not in shop.says("status")


def test_commits_by_hand_are_offered_to_the_task_that_stopped(shop):
    shop.tasks(a={})
    shop.script("developer", a=[BROKEN])
    run = shop.run()
    assert "by hand" not in shop.says("status")
    shop.git("switch", "-q", run.branch)
    shop.commit({"mine.txt": ""})
    shop.git("switch", "-q", "trunk")
    assert "ends with 1 commit made by hand" in shop.says("status")
    fail(shop, run, "a")
    follow(shop, shop.says("status"), f"give {run.run} a --from {run.branch}")
    assert shop.resume().state == "done"


def test_a_taken_task_says_where_it_is_and_diff_shows_that_folder(shop):
    shop.tasks(a={})
    shop.script("developer", a=[ASKS])
    run = shop.run().run
    folder = Path(shop.crewline("take", run, "a").stdout.strip())
    (folder / "mine.txt").write_text("mine\n")
    for said in (
        shop.says("status"),
        shop.says("report"),
        Path(shop.says("report", "--html").strip()).read_text(),
    ):
        in_order(
            said,
            "a is taken: it is with a person",
            *(f"crewline {x} {run} a" for x in ("give", "retry", "skip")),
        )
    in_order(shop.says("diff", run, "a"), "+half", "+mine", "not given back yet")


@pytest.mark.real_jobs
def test_status_and_diff_show_a_call_under_way_and_disturb_nothing(shop):
    shop.tasks(a={})
    ready = shop.stage / "ready"
    work = f"echo more >> README.md; git init -q inner; touch x.ignored; pwd > {ready}; {held(shop)}"
    shop.script("developer", a=[ASKS, {"write": {"new.txt": "new\n"}, "sh": work}])
    run = shop.run().run
    shop.says("answer", run, "This")
    with shop.driving("resume") as driver:
        folder = Path(until(lambda: ready.exists() and ready.read_text().strip()))
        indexes = [folder.parent.parent / "index", folder / ".git" / "index"]
        before = [each.read_bytes() for each in indexes]
        assert re.search(r"now: developer is working on a, since \d\d:\d\d:\d\d", shop.says("status"))
        said = shop.says("diff", run, "a")
        in_order(said, "+more", "+half", "+new", "still working")
        assert "x.ignored" not in said and (folder / "inner" / ".git").is_dir()
        assert [each.read_bytes() for each in indexes] == before
        shop.says("pause")
        assert "now: pausing" in shop.says("status")
        driver.kill()
    until(lambda: not shop.processes())
    in_order(shop.says("diff", run, "a"), "+more", "+half", "+new", "cut short")
    shop.says("clean")
    in_order(shop.says("diff", run, "a"), "+more", "+half", "+new", "cut short")


@pytest.mark.real_jobs
def test_status_names_the_gate_that_runs_and_a_usage_limit(shop):
    shop.settings(gates=[{"name": "slow", "run": held(shop)}])
    shop.tasks(a={})
    limit = 'echo "Claude AI usage limit reached|$(($(date +%s) + 3000))"'
    shop.script("developer", a=[{"sh": limit, "raw": None, "exit": 1}])
    with shop.driving() as driver:
        until(lambda: "now: running slow on the base, since" in shop.crewline("status").stdout)
        (shop.stage / "go").touch()
        until(lambda: "now: scripted is paused until" in shop.says("status"))
        driver.terminate()
    said = shop.says("status")
    assert "now:" not in said and "no crewline process is working on it" in said


def test_diff_is_whole_after_the_branch_is_renamed_or_deleted(shop):
    shop.commit()
    feature_crew(shop)
    shop.script("documenter", {"": [{"write": {"docs/shop.md": "Shop\n"}}]})
    run = shop.run("feature", "A shop", "--yes")
    whole = shop.says("diff")
    assert "docs/shop.md" in whole and "a.txt" in whole
    shop.git("branch", "-m", run.branch, "feat/shop")
    assert shop.says("diff") == whole and "git merge feat/shop" in shop.says("status")
    shop.git("branch", "-D", "feat/shop")
    assert shop.says("diff") == whole
    shop.git("gc", "-q", "--prune=now")
    assert "no longer has its commits" in shop.says("diff", code=2)
    assert "is not in this repository" in shop.says("status")


def notices(shop, *args):
    return [each for each in shop.resume(*args).warnings if "task" in each and "uncommitted" not in each]


def test_resume_names_the_command_for_a_new_or_edited_task_file(shop):
    shop.tasks(a={}, b=["a"])
    shop.script("developer", b=[ASKS])
    run = shop.run()
    shop.git("merge", "-q", run.branch)
    assert notices(shop) == []
    shop.write({"tasks/b.md": "# Build b\nIn blue.\n", "tasks/c.md": "# Build c\n"})
    edited, new = notices(shop)
    assert "tasks/b.md has changed the text of b" in edited and f'crewline tell {run.run} b "…"' in edited
    follow(shop, new, f"add {run.run} tasks/c.md")
    assert "new task" not in shop.says("status")
    assert notices(shop) == [edited]
    shop.says("tell", run.run, "b", "In blue")
    shop.write({"tasks/d.md": "# Build d\n"})
    shop.says("add", run.run, "tasks/d.md", "--id", "other")
    assert notices(shop) == []
    shop.write({"tasks/e.md": "---\nstatus: maybe\n---\n"})
    assert "can't be read" in notices(shop)[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("TODO.md", "- [ ] T1 One\n  - [ ] A step\n- [ ] T2 Two\n"),
        (
            "tasks.json",
            '{"tasks": [{"id": 1, "title": "One", "status": "pending", '
            '"subtasks": [{"id": 1, "title": "A step", "status": "pending"}]}, {"id": 2, "title": "Two"}]}',
        ),
    ],
)
def test_a_done_mark_or_a_task_that_was_left_out_is_no_difference(shop, name, text):
    shop.commit({name: text})
    run = shop.run("tasks", name, "--once")
    shop.git("merge", "-q", run.branch)
    assert (shop.root / name).read_text() != text
    assert "warning" not in shop.says("resume")


def test_resume_on_an_ended_run_offers_a_new_line_of_its_list_from_any_folder(shop):
    shop.commit({"plan/TODO.md": "- [ ] T1 One\n"})
    run = shop.run("tasks", "../plan/TODO.md", cwd=shop.root / ".ai")
    shop.write({"plan/TODO.md": "- [ ] T1 One\n- [ ] T2 Two\n"})
    follow(shop, shop.says("resume"), f"add {run.run} plan/TODO.md --id=T2")
    done = shop.resume()
    assert (done.states, done.warnings) == ({"T1": "done", "T2": "done"}, [])


def test_the_warning_of_a_red_base_ends_with_the_landing_that_mends_it(shop):
    shop.commit({"broken": ""})
    shop.tasks(a={})
    shop.script("developer", a=[ASKS, MEND])
    run = shop.run()
    assert "No task lands until it is green" in run.warnings[0]
    shop.says("answer", run.run, "Mend it")
    assert shop.resume().warnings == [] and "No task lands" not in shop.says("report")


def test_work_stuck_on_a_gate_that_was_red_at_the_base_gets_its_advice_once(shop):
    shop.commit({"broken": ""})
    shop.tasks(a={})
    run = shop.run()
    assert (run.item["kind"], run.item["task"]) == ("stuck", "a")
    said = shop.says("status")
    assert said.count(f"crewline retry {run.run} a && crewline resume {run.run} --current-crew") == 1
    assert f"crewline skip {run.run} a" in said and "--tier" not in said
    assert f"crewline show {run.run} {run.item['id']}" in shop.says("report")


def test_a_warning_about_the_gates_holds_only_for_the_crew_that_had_them(shop):
    shop.settings(gates=[])
    shop.tasks(a={})
    shop.script("developer", a=[ASKS])
    assert "there is no gate" in shop.run().warnings[0]
    red, green = ([{"name": "check", "run": command}] for command in ("false", "true"))
    for settings, expected in [
        ({"gates": [], "parallel": 1}, ["there is no gate"]),
        ({"gates": red}, ["the gate check i"]),
        ({"gates": red, "parallel": 1}, ["the gate check i"]),
        ({"gates": green}, []),
    ]:
        shop.settings(**settings)
        assert [each[:16] for each in shop.resume("--current-crew").warnings] == expected
    assert shop.says("report").count("The run switched to a new crew") == 4


def test_help_is_grouped_with_the_daily_commands_first_and_needs_no_rich():
    command = [sys.executable, "-X", "importtime", "-m", "crewline", "--help"]
    done = subprocess.run(command, capture_output=True, text=True)
    in_order(done.stdout, "Every day:\n  run ", "Steer a run:\n  tell ", "Set up:")
    assert re.findall(r"(?m)^  ([a-z]+) ", done.stdout)[-len(COMMANDS) :] == [n.rstrip("_") for n in COMMANDS]
    assert not re.search(r"(?m) rich$", done.stderr)
