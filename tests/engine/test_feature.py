"""The `feature` workflow and its stages, with a scripted crew."""

import sys

import pytest

pytestmark = pytest.mark.slow
SPEC = "# Shop\n\n## Acceptance criteria\n1. It sells\n2. It counts\n"


def task(id_, *covers, **more):
    return {"id": id_, "title": f"Build {id_}", "covers": list(covers), **more}


def says(shop, role, *results):
    shop.script(role, {"": [each if "result" in each else {"result": each} for each in results]})


def plans(shop, *each):
    says(shop, "planner", *({"tasks": tasks} for tasks in each))


def editor(shop, old, new):
    script = f"f = Path(sys.argv[1]); f.write_text(f.read_text().replace({old!r}, {new!r}))"
    (shop.stage / "edit.py").write_text(f"import sys; from pathlib import Path; {script}")
    shop.env["EDITOR"] = f"{sys.executable} {shop.stage / 'edit.py'}"


@pytest.fixture
def crew(shop):
    says(shop, "interviewer", {"status": "done", "summary": "Clear."})
    says(shop, "spec-writer", {"text": SPEC})
    plans(shop, [task("a", 1), task("b", 2, depends_on=["a"])])
    for role in ("knowledge-keeper", "documenter"):
        says(shop, role, {"status": "done"})
    return shop


def test_from_a_sentence_to_a_branch(crew):
    ask = {"status": "ask", "question": "For whom?", "recommendation": "For clerks"}
    says(crew, "interviewer", ask, {"status": "done", "summary": "Clear."})
    says(crew, "spec-writer", {"result": {"text": SPEC}, "write": {"CONTEXT.md": "A till counts coins."}})
    says(
        crew,
        "knowledge-keeper",
        {"result": {"status": "done", "summary": "A lesson"}, "write": {".ai/memory.md": "- x"}},
    )
    gap = {"verdict": "revise", "findings": [{"severity": "major", "message": "Nothing calls b"}]}
    says(crew, "branch-reviewer", gap, {"verdict": "approve"})
    crew.script(
        "developer", {"": [{"write": {"glue.txt": "glue"}, "result": {"status": "done", "summary": "Glue"}}]}
    )
    done = crew.run("feature", "A shop", "--yes")
    assert done.state == "done", done
    assert crew.landed(done)[1:] == ["Build a", "Build b", "Glue", "A lesson"]
    assert "For clerks" in crew.calls("spec-writer")[0]["prompt"]
    assert all(words in crew.calls(task="b")[0]["prompt"] for words in ("A till counts coins", "It counts"))
    assert all(f"+++ b/{name}.txt" in crew.calls("branch-reviewer")[0]["prompt"] for name in "ab")


def test_a_faulty_plan_never_reaches_a_person(crew):
    cycle = [task("a", 1, depends_on=["b"]), task("b", 2, depends_on=["a"])]
    plans(crew, [task("a", 1)], cycle, [task("all", 1, 2, verify="make it", edits_tests=["t.py"])])
    waiting = crew.run("plan", SPEC)
    assert all(word in waiting.item["text"] for word in ("Build all", "make it", "t.py"))
    _, second, third = (call["prompt"] for call in crew.calls("planner"))
    assert "no task covers criterion 2: It counts" in second and "dependency cycle" in third


def test_an_outdated_approval_is_refused_and_an_edit_is_what_lands(crew):
    says(crew, "spec-writer", {"text": SPEC}, {"text": SPEC + "3. It sings\n"})
    first = crew.run("spec", "A shop")
    crew.says("reject", first.run, "--reason", "Music too")
    crew.resume()
    assert "Music too" in crew.calls("spec-writer")[1]["prompt"]
    assert "outdated" in crew.says("approve", first.run, first.item["id"], code=2)
    editor(crew, "sings", "hums")
    crew.says("approve", first.run, "--edit")
    assert "3. It hums" in crew.read(crew.resume().branch, "docs/specs/A-shop.md")


def test_an_edited_plan_is_written_as_task_files_that_run(crew):
    waiting = crew.run("plan", SPEC)
    editor(crew, "title: Build b", "title: 'Count: b'")
    crew.says("approve", waiting.run, "--edit")
    crew.git("merge", "-q", crew.resume().branch)
    assert crew.landed(crew.run()) == ["Build a", "Count: b"]


def test_a_spec_changed_half_way_replans_only_the_difference(crew):
    plans(crew, [task("a", 1), task("b", 2, depends_on=["a"])], [task("b", 2, depends_on=["a"], body="New")])
    crew.script("developer", b=[{"result": {"status": "blocked", "question": "?"}}])
    run = crew.run("feature", "A shop")
    while run.item["kind"] == "approval":
        crew.says("approve", run.run)
        run = crew.resume()
    (crew.stage / "spec.md").write_bytes(
        SPEC.replace("counts", "weighs").replace("\n", "\r\n").encode("utf-8-sig")
    )
    crew.says("amend", run.run, "--file", str(crew.stage / "spec.md"))
    assert "expired" in crew.says("answer", run.run, run.item["id"], "Late", code=2)
    crew.script("developer")
    assert crew.resume().item["kind"] == "approval"
    assert all(each in crew.calls("planner")[1]["prompt"] for each in ("+2. It weighs\n", "- a: Build a"))
    crew.says("approve", run.run)
    done = crew.resume()
    assert (done.state, crew.landed(done)) == ("done", ["Build a", "Build b"])
    assert (len(crew.calls(task="a")), len(crew.calls("spec-writer"))) == (1, 1)


def test_a_saved_document_keeps_the_files_line_endings(crew):
    (crew.root / "docs/specs").mkdir(parents=True)
    (crew.root / "docs/specs/Shop.md").write_bytes(b"\xef\xbb\xbf# Shop\r\nOld\r\n")
    crew.commit()
    crew.git("merge", "-q", crew.run("spec", "docs/specs/Shop.md", "--yes").branch)
    assert (crew.root / "docs/specs/Shop.md").read_bytes() == ("\ufeff" + SPEC.replace("\n", "\r\n")).encode()
    assert "# Shop\nOld" in crew.calls("spec-writer")[0]["prompt"]


def test_tests_come_first_and_are_then_pinned(shop):
    shop.settings(gates=[{"name": "test", "run": "test ! -e test_a.sh || sh test_a.sh"}], tdd=True)
    shop.tasks(a=[], b=[])
    shop.script("test-developer", a=[{"write": {"test_a.sh": body}} for body in ("true", "test -e a.txt")])
    shop.script(
        "developer",
        a=[{"write": {"test_a.sh": "true"}}, {"write": {"test_a.sh": "test -e a.txt", "a.txt": ""}}],
    )
    done = shop.run("tasks", "tasks", "--once")
    assert (done.states, done.task("a")["evidence"]) == ({"a": "done"}, "proven")
    assert "no new test fails" in shop.calls("test-developer")[1]["prompt"]
    assert "not its to change: test_a.sh" in shop.calls("developer")[1]["prompt"]


def test_a_task_moves_up_a_tier_after_each_failed_round(shop):
    def agent(name, command):
        return {
            "kind": "command",
            "run": f"""{command}; echo {name} >> log; echo '{{"status": "done"}}' > $CREWLINE_RESULT""",
        }

    names = ("junior", "middle", "senior", "critical")
    backends = {name: agent(name, "rm broken" if name == "senior" else "touch broken") for name in names}
    shop.settings(backends=backends, backend="middle", tiers={name: {"backend": name} for name in names})
    shop.tasks(a={"tier": "junior"})
    assert shop.read(shop.run().branch, "log").split() == ["junior", "middle", "senior"]
