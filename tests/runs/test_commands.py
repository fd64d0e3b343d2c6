"""What the commands print, and how they refuse bad input."""

import json
import shlex

import pytest

from crewline.model.run_json import RunJson

BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{name}: &{name} [{', '.join([f'*{before}'] * 9)}]\n"
    for before, name in zip("abcdefghi", "bcdefghij", strict=True)
)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"t/a.md": "---\ndepends_on: b\n---\n# A", "t/b.md": "---\ndepends_on: a\n---\n# B"}, "cycle"),
        ({"t/a.md": "---\ndepends_on: [z]\n---\n# A"}, 't/a.md:2: "a" depends on the unknown id "z"'),
        ({"t/a.md": "# A", "t/b.md": "---\nid: a\n---\n# B"}, "repeated id"),
        ({"t/a.md": f"---\n{BOMB}---\n# A"}, "t/a.md:"),
        ({"t/notes.png": ""}, "no task"),
        ({"t/a.md": "# A", ".ai/crewline.yaml": "gate: []"}, ':1: unknown key "gate". Did you mean "gates"?'),
        ({"t/a.md": "# A", ".ai/crewline.yaml": "backends: {claude: {run: [not-here]}}"}, "not-here"),
    ],
    ids=["cycle", "unknown id", "repeated id", "explosive", "empty", "typo", "missing CLI"],
)
def test_bad_input_exits_2_and_starts_nothing(shop, files, cause):
    shop.write(files)
    assert cause in shop.says("run", "tasks", "t", code=2)
    assert (shop.calls(), shop.git("branch", "--list", "crewline/*")) == ([], "")
    assert not (shop.root / ".git" / "crewline").exists()


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["run", "Add Bob's cart"], "crewline run fix " + shlex.quote("Add Bob's cart")),
        (
            ["run", "fix", "Add", "a", "cart"],
            "Too many arguments: a cart. If they belong to a text",
        ),
        (["merge"], "`git merge`"),
        (["fix", "Add a cart"], "crewline run fix"),
        (["Add a cart"], "crewline run fix"),
    ],
    ids=["no workflow", "no quotes", "merge", "no run", "only a text"],
)
def test_a_likely_first_mistake_gets_advice(shop, words, advice):
    assert advice in shop.says(*words, code=2)
    assert shop.calls() == []


@pytest.mark.slow
def test_a_finished_run_can_be_looked_into(shop):
    shop.tasks(a=[])
    shop.write({"draft.txt": ""})
    shop.script("developer", a=[{"write": {"a.txt": "tea\n"}, "sh": r"printf '\033[2J[red]thinking\n'"}])
    said = shop.says("run", "tasks", "tasks")
    run = shop.status()
    assert "left out of this run: draft.txt" in said and f"git merge {run.branch}" in said
    assert list(run.document) == [
        *(
            "schema_version",
            "run",
            "workflow",
            "state",
            "reason",
            "branch",
            "pull_request",
            "cost_usd",
            "tokens",
            "warnings",
            "degraded",
            "effects",
        ),
        *("paused_until", "waiting", "tasks"),
    ]
    assert list(run.task("a")) == ["id", "title", "state", "evidence", "commit", "reason", "criteria"]
    assert run.run in shop.says("runs")
    assert "a: landed as" in shop.says("log", run.run[:3], "a")
    assert "+tea" in shop.says("diff") and "+tea" in shop.says("diff", run.run, "a")
    assert "build/a/code/developer#1" in shop.says("show")
    step = shop.says("show", run.run, "build/a/code/developer#1")
    assert "# Task a: Build a" in step and "\n[red]thinking" in step
    assert "already ended" in shop.says("cancel")
    assert "nothing waits" in shop.says("approve", run.run, code=2)
    assert 'no run "nope"' in shop.says("status", "nope", code=2)


def test_roles_and_tasks_list_what_they_read(shop):
    shop.write({".ai/agents/poet.md": "---\ndescription: Rhymes\n---\nRhyme."})
    shop.tasks(a=[], b={"depends_on": ["a"], "status": "done"})
    roles = {role["name"]: role["description"] for role in json.loads(shop.says("roles", "--json"))}
    assert roles["poet"] == "Rhymes" and {"developer", "code-reviewer", "spec-reviewer"} < set(roles)
    tasks = json.loads(shop.says("tasks", "tasks", "--json"))
    assert [(t["id"], t["title"], t["done"], t["depends_on"]) for t in tasks] == [
        ("a", "Build a", False, []),
        ("b", "Build b", True, ["a"]),
    ]


def test_tasks_shows_what_a_run_would_wait_for_and_not_a_skipped_task(shop):
    shop.write({"TODO.md": "- [ ] T1 One\n- [~] T2 Two\n- [ ] T3 Three\n"})
    assert [line.split() for line in shop.says("tasks", "TODO.md").splitlines()[1:]] == [
        ["T1", "todo", "One"],
        ["T2", "skipped", "Two"],
        ["T3", "todo", "T1", "Three"],
    ]


@pytest.mark.end_to_end
def test_bytes_that_are_not_utf8_in_an_input_or_a_key_are_replaced(shop):
    shop.write({".ai/workflows/w.yaml": "inputs: {a: {}}\nsteps: [{id: ok, approve: '{{ inputs.a }}'}]"})
    assert shop.run("w", "--set", "a=caf\udce9", "--key", "\udce9").item["text"] == "caf?"


def test_a_tasks_log_holds_its_decisions_and_no_other_tasks(shop):
    shop.tasks(a={"mode": "hitl"}, b={"mode": "hitl"})
    run = shop.run().run
    shop.says("reject", run, "a", "--reason", "Not yet")
    assert "by person: Not yet" in shop.says("log", run, "a")
    assert "Not yet" not in shop.says("log", run, "b")


@pytest.mark.slow
def test_the_demo_goes_from_interview_to_report_and_catches_a_false_done(shop):
    said = shop.says("demo")
    way = (
        *("scripted", "Recommended: Down", "## Acceptance criteria", "## receipt: Print a receipt"),
        *("discount: not accepted: the gate test failed", "3 of 3 tasks done", "Of 3: 3 proven.", "## Cost"),
    )
    places = [said.index(each) for each in way]
    assert places == sorted(places)


def test_a_runs_json_has_exactly_the_documented_fields(shop):
    shop.tasks(a=[], b={"mode": "hitl"})
    shop.commit({"tasks/a.md": "# A\n## Acceptance criteria\n- [ ] It works\n"})
    effect = "{id: note, effect: 'true', reversible: true}"
    shop.write({".ai/workflows/both.yaml": f"steps: [{effect}, {{id: build, tasks: '{{{{ input }}}}'}}]"})
    shop.run("both", "tasks")
    printed = json.loads(shop.says("status", "--json"))
    assert printed["effects"] and printed["waiting"] and printed["tasks"][0]["criteria"]
    assert RunJson.model_validate(printed).model_dump(mode="json", exclude_unset=True) == printed
