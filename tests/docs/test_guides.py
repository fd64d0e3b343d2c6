"""Each guide's files and commands, as they are written. What happens around them is arranged here."""

import json
import re
import subprocess
import tomllib
from importlib.resources import files
from pathlib import Path

import clis
import httpx
from docs.pages import TOP
from docs.project import BOM_QUESTION, COUNT, EXPORT, QUANTITY, work
from docs.reader import FOLLOWED, follows
from harness import need, until

from docs import project


def test_every_guide_is_followed():
    guides = {file.relative_to(TOP).as_posix() for file in (TOP / "docs/guides").glob("*.md")}
    assert guides and guides <= FOLLOWED


@follows("docs/guides/task-list.md")
def test_a_nights_list_waits_for_an_answer_and_is_merged(shop, reader):
    project.set_up(shop)
    shop.script("developer", {"count-rows": [work(COUNT)], "export-csv": [BOM_QUESTION, work(EXPORT)]})
    notices = shop.stage / "notices"
    reader.install("notify-send", f'echo "$2" >> {notices}')

    reader.save("# Count the rows", "tasks/count-rows.md")
    reader.save("# Export a report", "tasks/export-csv.md")
    assert "Export a report as CSV" in reader.run("crewline tasks")
    reader.add_settings("notify:")
    reader.run("--detach")
    assert reader.wait().states == {"count-rows": "done", "export-csv": "waiting"}
    until(lambda: notices.exists() and "BOM" in notices.read_text())

    reader.run("crewline status")
    reader.run("crewline answer")
    assert "No BOM" in shop.calls("developer", "export-csv")[-1]["prompt"]
    assert "done" in notices.read_text().splitlines()[-1]
    assert "Commas in a cell are quoted" in reader.run("git merge")
    assert {*COUNT, *EXPORT} <= set(shop.files("main"))
    assert [task["done"] for task in json.loads(shop.says("tasks", "tasks", "--json"))] == [True, True]


@follows("docs/guides/stuck-task.md")
def test_each_remedy_for_a_stuck_task_works(shop, reader):
    wrong_gate = {"name": "style", "run": "test ! -e dark.css"}
    project.set_up(shop, gates=[project.GATE, wrong_gate], limits={"fix_rounds": 1})
    shop.tasks(**{"export-csv": [], "dark-mode": [], "send-email": []})
    joins = {"shop/export.py": "def to_csv(rows):\n    return ['name', *map(','.join, rows)]\n"}
    moves = {
        "export-csv": [work(EXPORT | joins)],
        "dark-mode": [work({"dark.css": "body { color: white }\n"})],
        "send-email": [{"result": {"status": "blocked", "summary": "", "question": "Which mail server?"}}],
    }
    shop.script("developer", moves)
    waiting = {item["task"]: item["kind"] for item in shop.run().waiting}
    assert waiting == {"export-csv": "stuck", "dark-mode": "stuck", "send-email": "question"}

    def prompts(task):
        return [call["prompt"] for call in shop.calls("developer", task)]

    assert "','.join" in reader.run("crewline status")
    reader.run("crewline answer")
    assert reader.wait().states["export-csv"] == "waiting"
    assert "Use the csv module" in prompts("export-csv")[-1]

    reader.add_settings("tiers:")
    reader.run("--tier senior", code=3)
    assert "--model opus" in prompts("export-csv")[-1]

    calls = len(shop.calls("developer"))
    folder = Path(reader.run("crewline take").splitlines()[0])
    assert (folder / "shop/export.py").read_text() == joins["shop/export.py"]
    (folder / "shop/export.py").write_text(EXPORT["shop/export.py"])
    reader.run("crewline give")
    assert reader.wait().states["export-csv"] == "done"

    settings = shop.root / ".ai/crewline.yaml"
    settings.write_text(settings.read_text().replace("dark.css", "light.css"))
    reader.run("--current-crew", code=3)
    assert shop.status().states["dark-mode"] == "done"
    assert len(shop.calls("developer")) == calls

    reader.run("crewline skip")
    run = reader.wait()
    assert (run.state, run.states["send-email"]) == ("done", "skipped")

    reader.run("crewline add")
    run = reader.wait()
    assert (run.state, run.states["log-exports"]) == ("done", "done")
    assert "Use the logging module" in prompts("log-exports")[0]
    assert {"shop/export.py", "dark.css", "log-exports.txt"} <= set(shop.files(run.branch))


@follows("docs/guides/moved-main.md")
def test_a_conflict_with_main_is_settled_and_lost_work_is_restored(shop, reader):
    project.set_up(shop)
    settled = {"shop/report.py": project.report("int(price) * quantity")}
    shop.script("developer", {"fix": [work(QUANTITY)], "*": [work(settled)]})
    shop.run("fix", "Multiply by the quantity")
    shop.git("clone", "--bare", ".", shop.stage / "origin")
    shop.git("remote", "add", "origin", shop.stage / "origin")
    shop.commit({"shop/report.py": project.report("int(price)")})
    shop.git("push", "--set-upstream", "origin", "main")
    shop.git("reset", "--hard", "HEAD~")

    reader.run("git pull")
    reader.run("crewline resume")
    assert "Fast-forward" in reader.run("git merge")
    assert (shop.root / "shop/report.py").read_text() == settled["shop/report.py"]

    shop.tasks(**{"count-rows": [], "export-csv": ["count-rows"]})
    shop.script("developer", {"count-rows": [work(COUNT)], "export-csv": [BOM_QUESTION, work(EXPORT)]})
    run = shop.run()
    shop.git("branch", "-f", run.branch, "main")
    shop.says("answer", run.run, "No")
    stopped = shop.says("resume", code=3)
    reader.shows_next(stopped)
    reader.examples["8103c8032fea"] = re.search(r"git branch -f \S+ (\w+)", stopped)[1]
    reader.run("git branch -f")
    assert {*COUNT, *EXPORT} <= set(shop.files(run.branch))


@follows("docs/guides/monorepo.md")
def test_a_task_runs_only_the_gates_of_its_package(shop, reader):
    need("npm")
    project.set_up(shop)
    shop.env["npm_config_update_notifier"] = "false"
    log = shop.stage / "order"
    shop.commit(
        {
            "backend/conftest.py": f"with open('{log}', 'a') as log:\n    log.write('api ')\n",
            "backend/test_api.py": "def test_it_starts():\n    assert True\n",
            "frontend/package.json": json.dumps({"scripts": {"test": f"printf 'web ' >> {log}"}}),
        }
    )
    shop.script("change-reviewer", fix=[{"sh": f"printf 'review ' >> {log}"}])

    def gates_that_ran(part, change):
        """Before the developer's call, between that and the review, and afterwards."""
        log.write_text("")
        shop.script("developer", fix=[work(change) | {"sh": f"printf 'develop ' >> {log}"}])
        reader.run(part)
        assert set(change) <= set(shop.files(shop.status().branch))
        return [set(stage.split()) for stage in re.split("develop|review", log.read_text())]

    reader.add_settings("name: web")
    shop.commit()
    before, for_the_task, after = gates_that_ran("Round prices", {"backend/prices.txt": "down\n"})
    assert (before, for_the_task, after) == ({"api", "web"}, {"api"}, {"api", "web"})

    reader.save("name: test", "backend/.ai/crewline.yaml")
    shop.commit()
    assert set().union(*gates_that_ran("cd backend", {"backend/limits.txt": "0\n"})) == {"api"}


@follows("docs/guides/proof-in-ci.md")
def test_prove_fails_a_branch_that_deletes_a_test(shop, reader):
    project.set_up(shop)
    shop.git("update-ref", "refs/remotes/origin/main", "main")
    shop.git("switch", "-c", "my-branch")
    in_dollars = project.unit_tests("report", "total", ("total([('tea', 350, 1)])", 3.5))
    shop.commit(
        {
            "shop/report.py": project.report("price / 100"),
            "tests/test_report.py": None,
            "tests/test_dollars.py": in_dollars.replace("test_total_1", "test_dollars"),
        }
    )
    assert "test_total_1" in reader.run("crewline prove", code=1)
    reader.run("--edits-tests")

    workflow = reader.yaml("pull_request")
    step, summary = workflow["jobs"]["prove"]["steps"][-1], shop.stage / "summary.md"
    # This is how GitHub runs a step with `shell: bash`.
    command = [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    env = shop.env | {"GITHUB_BASE_REF": "main", "GITHUB_STEP_SUMMARY": str(summary)}
    assert subprocess.run(command, cwd=shop.root, env=env).returncode == 1
    assert "test_total_1" in summary.read_text().replace("\\", "")
    assert shop.calls() == []

    shop.git("switch", "-c", "no-gates", "main")
    shop.commit({".ai/crewline.yaml": '{"gates": [{"name": "test", "run": "true"}]}'})
    assert ".ai/crewline.yaml" in shop.says("prove", "--base", "main", code=1)


@follows("docs/guides/spending-less.md")
def test_a_budget_stops_a_run_and_a_tier_picks_the_model(shop, reader):
    project.set_up(shop)
    shop.tasks(a=[], b=["a"])
    shop.script("developer", a=[work({"a.txt": "a\n"}) | {"cost_usd": 6}])
    reader.run("--dry-run")
    assert shop.calls() == []

    reader.add_settings("budget_usd")
    reader.run("crewline run tasks", code=3)
    assert (shop.status().item["kind"], len(shop.calls())) == ("budget", 1)
    reader.run("--budget 20")
    assert (shop.status().state, len(shop.calls())) == ("done", 4)

    reader.add_settings("tiers:")
    reader.save("tier: junior", "tasks/rename.md")
    assert "sonnet" in reader.run("tasks/rename.md")


@follows("docs/guides/board.md")
def test_the_board_shows_what_waits_and_a_review_can_be_shared(shop, reader):
    project.set_up(shop)
    shop.tasks(**{"count-rows": [], "export-csv": []})
    shop.script("developer", {"count-rows": [work(COUNT)], "export-csv": [BOM_QUESTION]})
    run = shop.run()
    with reader.start("crewline serve") as server, httpx.Client(trust_env=False, timeout=60) as browser:
        address = httpx.URL(server.stdout.readline().strip())
        assert address.host == "127.0.0.1"
        assert browser.get(address.copy_remove_param("token")).status_code == 403
        inbox = browser.get(address).text
        assert "start with a BOM" in inbox
        pages = [
            browser.get(address.copy_with(path=path).copy_add_param("run", run.run)).text
            for path in ("/run", "/review")
        ]
    for label in re.findall(r"\*\*(.+?)\*\*", (TOP / "docs/guides/board.md").read_text(encoding="utf-8")):
        assert label in "".join([inbox, *pages])

    assert "shop/count.py" in Path(reader.run("--html").strip()).read_text(encoding="utf-8")


@follows("docs/guides/own-crew.md")
def test_a_role_and_a_workflow_of_ones_own_run_and_are_tested_and_measured(shop, reader):
    project.set_up(shop)
    finding = {"severity": "major", "message": "It has no way back."}
    verdicts = [{"verdict": "revise", "findings": [finding]}, {"verdict": "approve"}]
    shop.script("migration-reviewer", fix=[{"result": verdict} for verdict in verdicts])
    moves = [work({f"migrations/{name}.sql": "SELECT 1;\n"}) for name in ("up", "down")]
    shop.script("developer", {"fix": moves, "": moves})

    reader.save("contract: review", ".ai/agents/migration-reviewer.md")
    reader.add_settings("review: [auto")
    reader.run("crewline run fix")
    assert finding["message"] in shop.calls("developer")[1]["prompt"]
    assert "migrations/down.sql" in shop.files(shop.status().branch)

    reader.save("steps:", ".ai/workflows/migrate.yaml")
    reader.run_in_terminal("crewline run migrate", ["a"])
    assert "migrations/up.sql" in shop.files(shop.status().branch)
    assert "deadline_s" in reader.run("crewline check", code=1)

    reader.run("crewline eject")
    assert (shop.root / ".ai/agents/developer.md").exists()

    shop.commit()
    reader.save("ScriptedModel", "test_crew.py")
    with_stand_in = dict(shop.env)
    shop.env["PATH"] = f"{clis.bin_folder()}:{shop.env['PATH']}"
    assert "1 passed" in reader.run("pytest test_crew.py")
    shop.env = with_stand_in

    suite = files("crewline.builtin").joinpath("suites", "starter").iterdir()
    shop.script(
        "developer", {case.stem: [work(tomllib.loads(case.read_text())["solution"])] for case in suite}
    )
    assert re.search(r"solved +100%", reader.run("crewline eval"))
