"""Runs on workers, with a real PostgreSQL and a real remote."""

import json
import signal
import socket

import psycopg
import pytest
from harness import Outcome, until
from moves import held

KEY = "sk-4f9a1c77e02b4d58a3c6"


def all_rows(url):
    with psycopg.connect(url) as connection:
        names = "SELECT schemaname, tablename FROM pg_tables WHERE schemaname LIKE 'crewline%'"
        tables = connection.execute(names).fetchall()
        return str([connection.execute(f"SELECT * FROM {a}.{b}").fetchall() for a, b in tables])


def test_a_run_begins_on_one_machine_and_is_decided_and_finished_on_another(shop, site):
    worker = site.worker()
    before = worker.machine.checkout()
    shop.tasks(a=[], b={"depends_on": ["a"], "mode": "hitl"}, c=[])  # never pushed by hand
    shop.script("developer", a=[{"write": {"a.txt": "a\n"}, "sh": "echo thinking aloud"}])
    run = shop.run()
    assert run.states == {"a": "done", "b": "waiting", "c": "done"}
    assert site.tip(run.branch) == shop.git("rev-parse", run.branch)

    other = site.machine()
    assert other.status().document == run.document
    other.says("approve", run.run)
    landing = other.resume()
    assert "+b" in shop.says("diff", run.run, "b")
    shop.says("approve", run.run, landing.item["id"])
    done = shop.resume()
    assert (done.state, len(shop.calls())) == ("done", 3)
    assert sorted(shop.landed(done)) == ["Build a", "Build b", "Build c"]
    assert site.tip(done.branch) == shop.git("rev-parse", done.branch)
    assert len(shop.git("for-each-ref", "refs/crewline", cwd=site.origin).splitlines()) == 1

    late = site.machine()
    assert "+c" in late.says("diff")
    [call] = [
        each for each in json.loads(late.says("show", run.run, "a", "--json"))["jobs"] if each["prompt"]
    ]
    assert "thinking aloud" in late.says("show", run.run, call["key"])
    again = Outcome(late.crewline("replay", run.run, "--from", "build", "--json"))
    assert again.states == run.states and site.tip(again.branch) == late.git("rev-parse", again.branch)
    worker.terminate()
    assert (worker.wait(30), worker.machine.checkout()) == (0, before)


def test_the_jobs_of_a_killed_and_of_a_frozen_worker_are_taken_over(shop, site, postgres):
    killed, frozen = site.worker("--slots", "1", "--lease", "2"), site.worker("--slots", "1", "--lease", "2")
    shop.tasks(a=[], b=[])
    work = f"test $WORKER = 2 || {held(shop, 'go')}; echo $WORKER > $CREWLINE_TASK.txt"
    shop.script("developer", {"*": [{"sh": work}]})
    site.ready()
    with shop.driving() as driver:
        until(lambda: len(shop.calls()) == 2)
        postgres.restart()
        killed.kill()
        frozen.send_signal(signal.SIGSTOP)
        (shop.stage / "go").touch()
        until(lambda: shop.calls(log="finished"))  # the frozen one's agent, whose work is now stale
        site.worker("--lease", "2")
        until(lambda: len(shop.calls()) == 4)
        frozen.send_signal(signal.SIGCONT)
    run = shop.status()
    assert (driver.returncode, sorted(shop.landed(run))) == (0, ["Build a", "Build b"])
    assert [shop.read(run.branch, name) for name in ("a.txt", "b.txt")] == ["2", "2"]
    until(lambda: frozen.said().count("is ready") == 2)


def test_a_worker_that_restarts_itself_waits_for_the_database(shop, site, postgres):
    worker = site.worker("--lease", "2")
    site.ready()
    with psycopg.connect(shop.env["CREWLINE_DATABASE_URL"]) as connection:
        [(schema,)] = connection.execute("SELECT schemaname FROM pg_tables WHERE tablename = 'workers'")
        connection.execute(f"DELETE FROM {schema}.workers")  # as others do when its lease has expired
    until(lambda: "It is restarting" in worker.said())
    worker.send_signal(signal.SIGSTOP)
    postgres.stop()
    try:
        with socket.create_server(("127.0.0.1", postgres.port)) as hangs_up:
            hangs_up.settimeout(60)
            worker.send_signal(signal.SIGCONT)
            hangs_up.accept()[0].close()
    finally:
        postgres.start()
    until(lambda: worker.said().count("is ready") == 2 or worker.poll() is not None)
    assert worker.poll() is None, worker.said()


def test_a_call_outlives_its_driver_and_one_driver_has_the_run(shop, site, postgres):
    site.worker()
    shop.tasks(a=[], b=["a"])
    shop.script("developer", a=[{"write": {"a.txt": ""}, "sh": held(shop, "go")}])
    other = site.machine()
    with shop.driving() as first:
        until(shop.calls)
        assert other.status().state == "running"
        assert "another process is driving" in other.says("resume", code=2)
        first.send_signal(signal.SIGSTOP)
        postgres.restart()  # which frees its lock
        with other.driving("resume") as second:
            until(lambda: shop.status().state == "running")
            (shop.stage / "go").touch()
            until(lambda: shop.calls(task="b"))
            first.send_signal(signal.SIGCONT)
    assert (first.returncode, second.returncode, len(shop.calls())) == (1, 0, 2)
    assert "another process took run" in (shop.folder / "driver-0.log").read_text()
    branch = other.status().branch
    assert other.git("log", "-2", "--format=%s", branch).splitlines() == ["Build b", "Build a"]


def test_slots_and_a_backends_limit_hold_and_cancel_stops_the_agents(shop, site):
    agent = json.loads((shop.root / ".ai/crewline.yaml").read_text())["backends"]["scripted"]
    shop.settings(backends={"scripted": agent | {"parallel": 3}}, parallel=4)
    shop.commit({f"{side}/{side}{n}.md": f"# Build {side}{n}\n" for side in "xy" for n in range(2)})
    noted = f"echo $WORKER >> {shop.stage}/workers; {held(shop, 'never')}"
    shop.script("developer", {"*": [{"sh": noted}]})
    small = site.worker("--slots", "1")
    with shop.driving("run", "tasks", "x"), shop.driving("run", "tasks", "y"):
        until(shop.calls)
        site.worker("--slots", "4", machine=small.machine)
        until(lambda: len(shop.calls()) == 3)
        runs = {each["run"] for each in shop.calls()}
        assert [shop.status(run).state for run in runs] == ["running", "running"]  # time for a fourth
        assert sorted((shop.stage / "workers").read_text().split()) == ["0", "1", "1"]
        for run in runs:
            shop.says("cancel", run)
    until(lambda: not small.machine.processes())


@pytest.mark.end_to_end
def test_a_worker_uses_its_own_secrets_and_none_is_stored(shop, site):
    agent = json.loads((shop.root / ".ai/crewline.yaml").read_text())["backends"]["scripted"]
    shop.tasks(a=[])
    shop.settings(backends={"scripted": agent | {"env": {"MODEL_API_KEY": KEY}}})
    seen = f'echo "$MODEL_API_KEY $REGION$CREWLINE_DATABASE_URL" > {shop.stage}/seen; {held(shop, "go")}'
    shop.script("developer", a=[{"write": {"a.txt": ""}, "sh": seen}])
    worker = site.worker()
    run = shop.run()
    assert run.state == "waiting" and "needs MODEL_API_KEY" in run.item["text"]
    worker.terminate()
    worker.wait()
    worker.machine.settings(
        backends={"scripted": agent | {"env": {"MODEL_API_KEY": "its-own-key-123", "REGION": "north"}}}
    )
    site.worker(machine=worker.machine)
    with shop.driving("resume") as driver:
        until((shop.stage / "seen").exists)
        url = shop.env["CREWLINE_DATABASE_URL"]
        stored = all_rows(url)
        (shop.stage / "go").touch()
    assert (driver.returncode, (shop.stage / "seen").read_text()) == (0, "its-own-key-123 north\n")
    assert "kept out of the journal" in stored
    assert KEY not in stored and psycopg.conninfo.conninfo_to_dict(url)["password"] not in stored


def test_an_effect_that_began_on_a_lost_machine_is_not_made_again(shop, site):
    effect = f"echo sent >> {shop.stage}/log; sleep 60"
    flow = {"steps": [{"id": "send", "effect": effect, "check": "false", "reversible": True}]}
    shop.write({".ai/workflows/w.yaml": json.dumps(flow)})
    with shop.driving("run", "w") as driver:
        until((shop.stage / "log").exists)
        driver.kill()
    run = site.machine().resume()
    assert (run.state, (shop.stage / "log").read_text()) == ("waiting", "sent\n")
    assert "no worker was running" in run.warnings[0]


def test_queued_jobs_do_not_start_past_the_budget_or_the_deadline(shop, site):
    shop.write({".ai/workflows/w.yaml": json.dumps({"deadline_s": 3, "steps": [{"id": "s", "run": "true"}]})})
    late = shop.run("w")
    assert (late.state, late.reason) == ("failed", "the workflow's deadline has passed.")
    shop.settings(parallel=6, limits={"budget_usd": 1}, gates=[])
    shop.tasks(**{name: [] for name in "abcdef"})
    paid = {"sh": "sleep 3; touch $CREWLINE_TASK.txt", "result": {"status": "done", "cost_usd": 1}}
    shop.script("developer", {"*": [paid]})
    site.worker("--slots", "1")
    assert shop.run().item["kind"] == "budget" and len(shop.calls()) <= 2


def test_what_is_missing_is_named(shop, site):
    url = shop.env.pop("CREWLINE_DATABASE_URL")
    shop.tasks(a=[])
    assert "needs a shared database" in shop.says("worker", code=2)
    shop.settings(database=url.replace("@", "wrong@"))
    said = shop.says("status", code=1)
    assert "password authentication failed" in said and "wrong" not in said
    shop.settings(database=url)
    shop.commit()
    assert "password is committed" in shop.crewline("doctor").stdout
    shop.git("remote", "remove", "origin")
    assert 'through the remote "origin"' in shop.says("run", "tasks", "tasks", code=2)
    shop.env["CREWLINE_DATABASE_URL"] = ""
    assert shop.run().state == "done"


def test_diff_says_that_a_workers_call_under_way_is_not_in_it(shop, site):
    site.worker()
    shop.tasks(a=[])
    first = {"write": {"half.txt": "half"}, "result": {"status": "progress", "summary": "Half."}}
    shop.script("developer", a=[first, {"write": {"rest.txt": "rest"}, "sh": held(shop, "go")}])
    with shop.driving():
        until(lambda: len(shop.calls()) == 2, 120)
        said = shop.says("diff", shop.status().run, "a")
        (shop.stage / "go").touch()
    assert "+half" in said and "+rest" not in said and "as of the last finished call" in said
