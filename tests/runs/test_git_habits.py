"""Branch names, commit messages, `--only` and `clean --merged`."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from harness import Outcome

from crewline.model.habits import name_fault
from crewline.model.titles import title_of

pytestmark = pytest.mark.scripted
LONG = (
    "Make the nightly export of the quarterly report write a totals row at the bottom of every page "
    "for all customers who have more than one currency"
)


def named(shop, *args):
    """Runs a command that may make one branch of any name, and checks that it changed nothing else."""
    before = shop.checkout()
    outcome = Outcome(shop.unchecked(*args, "--json"))
    after = shop.checkout()
    after["refs"] = [ref for ref in after["refs"] if ref.split()[0] != f"refs/heads/{outcome.branch}"]
    assert after == before
    return outcome


def proposing(subject, file="a.txt"):
    return [{"write": {file: "x"}, "result": {"status": "done", "summary": "Why.", "subject": subject}}]


def message(shop, ref):
    return shop.git("log", "-1", "--format=%B", ref)


def branches(shop):
    return shop.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()


def refs(shop, run):
    return shop.git("for-each-ref", "--format=%(refname)", f"refs/crewline/{run.run}").split()


def merge(shop, branch, how):
    shop.commit({"other.md": branch})
    if how == "merge":
        shop.git("merge", "-q", "--no-edit", branch)
    elif how == "rebase":
        shop.git("cherry-pick", f"HEAD..{branch}")
    else:
        shop.git("merge", "-q", "--squash", branch)
        shop.git("commit", "-q", "-m", "All of it")


def test_a_team_s_habits_name_the_branch_and_word_the_commit(shop):
    branch, subject = "{{ workflow }}/{{ date }}-{{ slug }}", "feat({{ task.id }}): {{ task.title }}"
    shop.settings(git={"branch": branch, "subject": subject, "trailers": False})
    run = named(shop, "run", "fix", "Don't drop {{ 7*7 }} commas")
    assert run.branch == f"fix/{date.today()}-dont-drop-7-7-commas"
    assert message(shop, run.branch) == "feat(fix): Don't drop {{ 7*7 }} commas\n\nDid fix."
    assert "subject" not in shop.calls()[0]["prompt"]
    shop.run("fix", "Another", "--branch", "crewline/other")
    assert shop.status(run.branch).run == run.run


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('branch: "f/{{ slog }}"', 'Did you mean "slug"?'),
        ('branch: "my feature/{{ slug }}"', "it contains a space"),
        ('branch: "f/{{ slug"', "can't be filled in"),
        ('subject: "{{ task.titel }}"', 'Did you mean "task.title"?'),
        ('subject: "{{ subject | shout }}"', "shout"),
        ('subject: " "', "empty subject"),
    ],
)
def test_a_bad_template_is_refused_with_its_line(shop, line, said):
    shop.write({".ai/crewline.yaml": f"git:\n  trailers: false\n  {line}\n"})
    output = shop.says("run", "fix", "It", code=2)
    assert ".ai/crewline.yaml:3: " in output and said in output


def test_a_taken_name_gets_a_number_and_a_typed_one_is_refused(shop):
    shop.settings(git={"branch": "feat/{{ slug }}"})
    shop.git("branch", "feat/it")
    shop.git("branch", "feat/it-2/inner")
    shop.git("tag", "feat/it-3")
    shop.git("update-ref", "refs/remotes/origin/feat/it-4", "HEAD")
    for name in ("feat/it", "Feat/It", "feat/it-2", "feat/it-3", "feat/it-4", "feat/it/x", "trunk", "feat"):
        assert "--branch" in shop.says("run", "fix", "It", "--branch", name, code=2)
    for name in ("", "a b", "a..b", "-x", "HEAD", "a;b", "x.lock", "refs/heads/x", "a\nb", "x" * 300):
        assert "can't be the name of a branch" in shop.says("run", "fix", "It", f"--branch={name}", code=2)
    assert not (shop.root / ".git" / "crewline").exists()
    assert named(shop, "run", "fix", "It").branch == "feat/it-5"
    shop.git("branch", "-D", "feat/it-5")
    assert named(shop, "run", "fix", "It").branch == "feat/it-6"
    assert named(shop, "replay", "feat/it-6", "--from", "build").branch == "feat/it-6-2"


def test_a_secret_in_the_text_is_not_in_the_branch_s_name(shop):
    shop.settings(git={"branch": "{{ slug }}"})
    shop.env["SHOP_API_KEY"] = "k3y9a1c77e02b4d58a3c6"
    assert "k3y9" not in named(shop, "run", "fix", "Use k3y9a1c77e02b4d58a3c6").branch


def test_git_takes_every_name_that_we_do(shop):
    parts = ("a", ".", "/", "@", "-", ".lock", "é")
    names = {f"{x}{y}{z}" for x in parts for y in parts for z in ("", *parts)}
    good = [name for name in names if not name_fault(name)]
    assert "a/é" in good and all(shop.git("check-ref-format", "--branch", name) == name for name in good)


def test_a_branch_named_crewline_is_in_the_way_only_of_the_usual_names(shop):
    shop.git("branch", "crewline")
    assert 'a branch named "crewline"' in shop.says("run", "fix", "It", code=2)
    run = named(shop, "run", "fix", "It", "--branch", "snapshot/mine")
    assert shop.landed(run) == ["It"] and "snapshot/mine" in shop.says("status")


@pytest.mark.end_to_end
def test_runs_that_start_together_never_share_a_branch(shop):
    shop.settings(git={"branch": "feat/{{ slug }}"})
    orders = [(), (), ("--key", "k", "--branch", "keyed"), ("--key", "k", "--branch", "keyed")]
    with ThreadPoolExecutor(4) as pool:
        runs = list(
            pool.map(lambda more: Outcome(shop.unchecked("run", "fix", "It", "--json", *more)), orders)
        )
    assert sorted(run.branch for run in runs) == ["feat/it", "feat/it-2", "keyed", "keyed"]
    assert all(shop.landed(run) == ["It"] for run in runs)


@pytest.mark.parametrize("by", ["the user", "a later run"])
def test_a_name_that_is_used_again_is_no_longer_the_old_run_s(shop, by):
    old = named(shop, "run", "fix", "It", "--branch", "work")
    merge(shop, "work", "merge")
    shop.git("branch", "-d", "work")
    if by == "the user":
        shop.git("branch", "work")
    else:
        shop.script("developer", fix=proposing(""))
        named(shop, "run", "fix", "More", "--branch", "work")
    assert "has been used again" in shop.says("add", old.run, "One more", code=2)
    shop.says("clean", "--merged")
    assert "work" in branches(shop)


def test_an_open_run_keeps_its_name_and_takes_its_branch_back(shop):
    shop.tasks(a={"mode": "hitl"})
    run = named(shop, "run", "tasks", "tasks", "--branch", "work")
    shop.git("branch", "-D", "work")
    assert f"run {run.run}" in shop.says("run", "fix", "It", "--branch", "work", code=2)
    shop.git("branch", "work")
    shop.says("approve", "work")
    assert shop.resume().item["text"].startswith("Land a")


def test_the_developer_proposes_a_subject_in_the_style_of_the_history(shop):
    shop.settings(git={"subject": "{{ inputs.ticket }} {{ subject }}"}, review=["code-reviewer"])
    shop.tasks(a=[], b=["a"], c=["b"], d=["c"])
    shop.git("commit", "--allow-empty", "-m", "fix(cart): round ``` totals")
    shop.git("commit", "--allow-empty", "-m", "Bump x", "--author", "helper[bot] <b@example.com>")
    shop.script(
        "developer", a=proposing("feat: add a\nand more"), c=proposing(7, "c"), d=proposing("fixup! x", "d")
    )
    assert "--set ticket=" in shop.says("run", "tasks", "tasks", code=2)
    run = shop.run("tasks", "tasks", "--set", "ticket=S-1")
    assert shop.landed(run) == ["S-1 feat: add a", "S-1 Build b", "S-1 Build c", "S-1 Build d"]
    prompt = shop.calls("developer")[0]["prompt"]
    assert "````\nfix(cart): round ``` totals\nBy hand\n````" in prompt and "S-1 <subject>" in prompt
    assert len(shop.calls("developer")) == 4 and "cart" not in shop.calls("code-reviewer")[0]["prompt"]


def test_a_proposal_outlasts_a_rework_and_a_resume(shop):
    shop.settings(git={"subject": "{{ subject }}"})
    shop.tasks(a={"mode": "hitl"})
    shop.script("developer", a=[*proposing("feat: a"), {"write": {"a.txt": "better"}}])
    run = shop.run()
    for decision in (["approve"], ["reject", "--reason", "Better"], ["approve"]):
        shop.says(decision[0], run.run, *decision[1:])
        run = shop.resume()
    assert shop.landed(run) == ["feat: a"] and "```\nfeat: a\n```" in shop.calls()[1]["prompt"]


def test_a_step_outside_the_tasks_follows_the_habits(shop):
    shop.settings(git={"subject": "chore({{ task.id }}): {{ subject }}", "trailers": False})
    steps = [{"id": "note", "write": "n.md", "text": "x"}, {"id": "tidy", "agent": "developer"}]
    shop.write({".ai/workflows/w.yaml": json.dumps({"steps": steps})})
    shop.script("developer", {"": proposing("sweep up")})
    run = shop.run("w")
    assert message(shop, f"{run.branch}^") == "chore(note): Write n.md"
    assert message(shop, run.branch) == "chore(tidy): sweep up\n\nWhy."


@pytest.mark.parametrize("how", ["merge", "rebase", "squash"])
def test_with_no_trailers_an_untracked_task_is_not_built_twice(shop, how):
    shop.settings(git={"trailers": False})
    shop.write({"t.ignored/a.md": "# A", "t.ignored/b.md": "---\ndepends_on: [a]\n---\n# B"})
    shop.script("developer", a=[{"write": {"f": "a"}}], b=[{"write": {"f": "b"}}])
    first = shop.run("tasks", "t.ignored")
    assert "Crewline" not in shop.git("log", first.branch)
    merge(shop, first.branch, how)
    shop.commit({"f": "changed since"})
    assert first.branch in shop.says("clean", "--merged") and first.branch not in branches(shop)
    shop.git("reflog", "expire", "--expire=now", "--all")
    shop.git("gc", "-q", "--prune=now")
    assert shop.run("tasks", "t.ignored").states == {"a": "done", "b": "done"} and len(shop.calls()) == 2


@pytest.mark.parametrize("how", [None, "merge", "squash"])
def test_with_no_trailers_a_task_that_is_unmerged_or_reverted_is_built_again(shop, how):
    shop.settings(git={"trailers": False})
    shop.write({"t.ignored/a.md": "# A"})
    first = shop.run("tasks", "t.ignored")
    if how:
        merge(shop, first.branch, how)
        shop.git("revert", "--no-edit", first.branch if how == "merge" else "HEAD")
    assert shop.landed(shop.run("tasks", "t.ignored")) == ["A"]


def test_only_builds_the_named_tasks_and_what_they_need(shop):
    shop.tasks(a=[], b=["a"], c=["b", "old"], old={"status": "done", "depends_on": ["other"]}, other=[], z=[])
    assert 'Did you mean "other"?' in shop.says("run", "tasks", "tasks", "--only", "c,othr", code=2)
    assert "needs the id" in shop.says("run", "tasks", "tasks", "--only", ",", code=2)
    assert "has none" in shop.says("run", "ask", "Why?", "--only", "a", code=2)
    run = shop.run("tasks", "tasks", "--only", "c, z")
    assert run.states == dict.fromkeys(["a", "b", "c", "old", "z"], "done")
    assert sorted(call["task"] for call in shop.calls()) == ["a", "b", "c", "z"]
    assert shop.run("tasks", "tasks", "--only", "c", "--once").states == {"a": "done", "old": "done"}


def test_only_may_leave_a_whole_list_out_and_its_files_stay_protected(shop):
    shop.tasks(a=[])
    steps = [{"id": "one", "tasks": "tasks"}, {"id": "two", "tasks": [{"id": "b"}]}]
    shop.write({".ai/workflows/w.yaml": json.dumps({"steps": steps})})
    assert shop.run("w", "--only", "b").states == {"b": "done"}
    shop.script("developer", b=[{"write": {"b": "b", "tasks/a.md": "---\nstatus: done\n---\n# Build a"}}])
    assert shop.run("w", "--only", "b").item["kind"] == "waiver"


@pytest.mark.parametrize("how", ["merge", "rebase", "squash"])
def test_clean_deletes_what_is_merged_or_empty_and_nothing_else(shop, how):
    shop.tasks(a={"mode": "hitl"})
    shop.write({".ai/workflows/look.yaml": "steps: [{id: look, run: 'true'}]"})
    waiting, empty = shop.run(), shop.run("look")
    merged = named(shop, "run", "fix", "It", "--branch", "feat/it")
    shop.script("developer", fix=proposing("", "else.txt"))
    unmerged = shop.run("fix", "Else")
    merge(shop, merged.branch, how)
    shop.says("clean")
    assert refs(shop, merged) and len(branches(shop)) == 5
    tip = shop.git("rev-parse", merged.branch)

    said = shop.unchecked("clean", "--merged").stdout

    assert set(branches(shop)) == {"trunk", waiting.branch, unmerged.branch}
    assert refs(shop, unmerged) and not refs(shop, merged)
    assert f"feat/it (was {tip[:8]})" in said and f"run {empty.run} is empty" in said
    assert f"{unmerged.branch}: it is not merged into trunk" in said
    assert shop.status(merged.run).state == "done" and "fix.txt" in shop.says("diff", merged.run)
    shop.git("gc", "-q", "--prune=now")
    assert "No branch or ref was deleted." in shop.says("clean", "--merged")
    assert all(merged.run in shop.says(command, merged.run) for command in ("status", "report"))
    for more in ((), ("fix",)):
        wanted, code = ("fix.txt", 0) if how == "merge" else ("no longer has", 2)
        assert wanted in shop.says("diff", merged.run, *more, code=code)


@pytest.mark.parametrize("use", ["checked out", "being rebased", "hand commit", "renamed"])
def test_clean_keeps_a_merged_branch_that_is_in_use(shop, use):
    run, other = shop.run("fix", "It"), shop.folder / "other"
    merge(shop, run.branch, "squash")
    shop.git("worktree", "add", "-q", str(other), run.branch)
    if use == "being rebased":
        shop.git("-c", "sequence.editor=echo break >>", "rebase", "-i", "HEAD^", cwd=other)
    elif use == "hand commit":
        (other / "fix.txt").write_text("mine")
        shop.git("commit", "-qam", "Mine", cwd=other)
    elif use == "renamed":
        shop.git("branch", "-m", run.branch, "mine")
    if use in ("hand commit", "renamed"):
        shop.git("worktree", "remove", str(other))
    before = shop.git("for-each-ref")
    assert "Kept:" in shop.says("clean", "--merged") and shop.git("for-each-ref") == before


def test_clean_keeps_work_that_is_not_in_the_merged_branch(shop):
    shop.tasks(a=[], b=["a"], c=[])
    shop.script("developer", c=[{"write": {"half.txt": "half"}, "result": {"status": "blocked"}}])
    run = shop.run()
    shop.says("skip", run.run, "c")
    assert shop.resume().state == "done"
    shop.git("branch", "-f", run.branch, f"{run.branch}^")  # which drops b
    merge(shop, run.branch, "merge")
    said = shop.says("clean", "--merged")
    assert run.branch not in branches(shop) and {ref.split("/")[3] for ref in refs(shop, run)} == {"b", "c"}
    assert shop.read(next(word for word in said.split() if "/c/" in word), "half.txt") == "half"


def test_clean_keeps_an_empty_branch_that_alone_holds_its_base(shop):
    shop.write({".ai/workflows/look.yaml": "steps: [{id: look, run: 'true'}]"})
    run = shop.run("look", "--base", shop.git("commit-tree", "-p", "HEAD", "-m", "Loose", "HEAD^{tree}"))
    assert "no other branch contains" in shop.says("clean", "--merged") and run.branch in branches(shop)


def test_a_long_sentence_gives_a_whole_subject_and_is_in_the_body(shop):
    run = shop.run("fix", LONG)
    shop.says("add", run.run, f"Log each export to the audit table, and then {LONG}")
    assert shop.landed(shop.resume()) == [
        "Make the nightly export of the quarterly report write a totals row",
        "Log each export to the audit table",
    ]
    assert LONG in message(shop, run.branch) and LONG in message(shop, f"{run.branch}^")


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Short, and whole.\nMore.", "Short, and whole."),
        (LONG[:94], LONG[:94]),
        (f"Round totals in v1.2, e.g. VAT. {LONG}", "Round totals in v1.2, e.g. VAT"),
        (
            f"Make the rounding of `total(a, b)` exact because {LONG}",
            "Make the rounding of `total(a, b)` exact",
        ),
        (f"See https://example.com/{'x' * 80} and {LONG}", f"See https://example.com/{'x' * 80}"),
        ("长" * 30 + "。" + "文" * 90, "长" * 30),
        ("长" * 200, "长" * 71 + "…"),
    ],
)
def test_a_title_ends_where_a_sentence_a_clause_or_a_word_does(text, title):
    assert title_of(text) == title


@pytest.mark.parametrize(
    ("step", "needs_text"),
    [
        ({"workflow": "ask"}, True),
        ({"run": ["echo", "{{ input }}"]}, True),
        ({"parallel": [{"id": "in", "approve": "{{ input | upper }}"}]}, True),
        ({"run": ["echo", "{{ input or 'all' }}"]}, False),
        ({"run": ["echo", "{{ input }}"], "if": "input"}, False),
        ({"run": "echo '{{ input }}'"}, False),
        ({"workflow": "ask", "input": "Why?"}, False),
        ({"workflow": "rules"}, False),
    ],
)
def test_empty_text_is_bad_input_where_it_is_read(shop, step, needs_text):
    shop.write({".ai/workflows/w.yaml": json.dumps({"steps": [{"id": "one", **step}]})})
    done = shop.crewline("run", "w", " ")
    assert (done.returncode == 2, "needs TEXT" in done.stderr) == (needs_text, needs_text)


def test_an_empty_question_costs_nothing(shop):
    assert "needs TEXT" in shop.says("run", "ask", "", code=2)
    assert not shop.calls() and not (shop.root / ".git" / "crewline").exists()


def test_a_wrong_step_to_replay_from_lists_the_right_ones(shop):
    steps = [{"id": "one", "run": "true"}, {"id": "two", "run": "false"}, {"id": "three", "run": "true"}]
    shop.write({".ai/workflows/w.yaml": json.dumps({"steps": steps})})
    run = shop.run("w")
    for step in ("nonsense", "three", "one/x"):
        assert "It can be replayed from: one, two." in shop.says("replay", run.run, "--from", step, code=2)
