"""`setup`, `carry`, ports, and Python environments that import the checkout."""

import json
import os
import subprocess
import sys

import pytest
from harness import need

slow = pytest.mark.slow
NEEDS_BOTH = [{"name": "test", "run": "sh check.sh"}]
PRICE = "src/store/__init__.py"


@pytest.fixture
def editable(shop):
    """An active environment with what an editable install of a src/ package leaves."""
    shop.commit({PRICE: "price = 1\n", "check.py": "import store\nassert store.price == 1\n"})
    venv = shop.folder / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (next(venv.glob("lib/*/site-packages")) / "__editable__.store.pth").write_text(f"{shop.root}/src\n")
    shop.env |= {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin{os.pathsep}{shop.env['PATH']}"}
    shop.script("developer", fix=[{"write": {PRICE: "price = 2\n"}}])
    return shop


def test_an_editable_install_with_no_setup_is_refused(editable):
    editable.settings(gates=[{"name": "test", "run": "python check.py"}])
    said = editable.says("run", "fix", "Break it", code=2)
    assert "(src)" in said and "setup: python3 -m venv" in said
    assert editable.calls() == []


@slow
@pytest.mark.parametrize("setup", ["true", "python -m venv --without-pip .venv"])
def test_with_setup_the_gate_tests_the_workspace_and_not_the_editable_install(editable, setup):
    gates = [{"name": "test", "run": "python check.py"}]
    editable.settings(setup=setup, gates=gates, limits={"fix_rounds": 0})
    run = editable.run("fix", "Break it")
    assert (run.code, editable.landed(run), len(editable.calls())) == (3, [], 1)
    assert "AssertionError" in run.item["text"]


@slow
@pytest.mark.parametrize("setup", ["pip install -e .", "python -m pip install -q '.[test]'"])
def test_a_setup_that_installs_the_project_into_the_users_environment_is_refused(editable, setup):
    editable.settings(setup=setup)
    assert "your own Python environment" in editable.says("run", "fix", "Break it", code=2)


@slow
def test_a_carried_environment_that_imports_the_checkout_is_refused(editable):
    (editable.folder / "venv").rename(editable.root / ".venv")
    editable.settings(carry=[".venv"], gates=[{"name": "test", "run": "python check.py"}])
    assert "imports this project" in editable.says("run", "fix", "Break it", code=2)


@slow
@pytest.mark.parametrize(
    ("venv", "carry", "python"),
    [(".venv", "*/.venv", "python"), (".venv", "**/.venv", "python"), ("env", "api/env", "env/bin/python")],
)
def test_such_an_environment_in_a_gates_folder_is_refused_too(editable, venv, carry, python):
    editable.commit({"api/check.py": "import store\nassert store.price == 1\n", ".gitignore": f"{venv}/\n"})
    (editable.folder / "venv").rename(editable.root / "api" / venv)
    editable.settings(carry=[carry], gates=[{"name": "test", "run": f"{python} check.py", "dir": "api"}])
    assert "imports this project" in editable.says("run", "fix", "Break it", code=2)


@slow
def test_a_gate_imports_its_own_package_before_a_namesake(editable):
    editable.commit({f"{name}/src/app.py": f"name = '{name}'\n" for name in ("api", "web")})
    [links] = editable.folder.glob("venv/lib/*/site-packages/*.pth")
    links.write_text(f"{editable.root}/api/src\n{editable.root}/web/src\n")
    gate = {"name": "check", "run": "python -c \"import app; assert app.name == 'web'\"", "dir": "web"}
    editable.settings(setup="true", gates=[gate])
    assert editable.run("fix", "Change it").code == 0


@pytest.fixture
def node(shop):
    script = "set -e\n. ./.env\nfor name in $(cat package.json); do cat node_modules/$name; done\n"
    shop.commit({".gitignore": ".env\nnode_modules/\n", "check.sh": script, "package.json": "left\n"})
    shop.write({".env": "KEY=hush\n", "node_modules/left": ""})
    return shop


def test_carry_and_setup_supply_a_gate_and_a_new_dependency_gets_setup_again(node):
    setup = (
        f"mkdir -p node_modules; cd node_modules; touch $(cat ../package.json); echo >> {node.stage}/setups"
    )
    node.settings(gates=NEEDS_BOTH, carry=[".env"], setup=setup)
    node.tasks(a=[], b=["a"], c=["b"])
    node.script("developer", b=[{"sh": "echo right >> package.json; rm .gitignore; git add -f .env"}])
    run = node.run()
    assert (run.code, len(node.calls())) == (0, 3), run
    assert not {".env", "node_modules/left"} & set(node.files(run.branch))
    # Twice each for the agents' and the gates' workspace, and once for the last check's.
    assert len((node.stage / "setups").read_text()) == 5


@slow
@pytest.mark.parametrize(("carry", "lacks"), [([], ".env"), ([".env"], "node_modules")])
def test_a_missing_carry_or_setup_is_named_before_an_agent_is_paid(node, carry, lacks):
    node.settings(gates=NEEDS_BOTH, carry=carry)
    run = node.run("fix", "Change it")
    assert (run.code, node.calls()) == (3, [])
    assert f"need {lacks}" in run.item["text"] and "`carry` or `setup`" in run.item["text"]
    assert (node.resume().item, node.calls()) == (run.item, [])


@slow
def test_a_carried_folder_is_a_copy(node):
    node.settings(gates=NEEDS_BOTH, carry=["**/.env", "node_modules/"])
    node.script("developer", fix=[{"sh": "echo x | tee .env a.txt; rm node_modules/left"}])
    run = node.run("fix", "Change it")
    assert node.git("diff", "--name-only", "HEAD", run.branch) == "a.txt"


@slow
def test_a_missing_program_is_named(shop):
    shop.settings(gates=[{"name": "test", "run": "cd . && no-such-runner"}])
    assert "the program no-such-runner" in shop.run("fix", "Change it").item["text"]


@slow
@pytest.mark.parametrize("glob", ["../secret", "/etc/hosts", ".git/config", ".", "**.env"])
def test_a_bad_carry_is_bad_input(shop, glob):
    shop.settings(carry=[glob])
    assert f'"{glob}"' in shop.says("run", "fix", "Change it", code=2)


@slow
def test_a_failing_setup_stops_the_run_unpaid_and_resume_tries_it_again(shop):
    shop.settings(setup=f"cat {shop.stage}/registry")
    run = shop.run("fix", "Change it")
    assert (run.code, shop.calls()) == (3, [])
    assert "`setup` failed" in run.item["text"] and "registry" in run.item["text"]
    (shop.stage / "registry").touch()
    assert shop.resume().code == 0


@slow
@pytest.mark.end_to_end
def test_a_dependency_that_a_task_adds_is_installed_by_npm(shop):
    need("npm")
    manifest = {"name": "shop", "version": "1.0.0"}
    library = {"lib/package.json": '{"name": "lib", "version": "1.0.0"}', "lib/index.js": ""}
    shop.commit({"package.json": json.dumps(manifest), "main.js": "", **library})
    setup = "npm install --offline --no-audit --no-fund --no-update-notifier"
    shop.settings(setup=setup, gates=[{"name": "test", "run": "node main.js"}])
    manifest["dependencies"] = {"lib": "file:lib"}
    work = {"package.json": json.dumps(manifest), "main.js": "require('lib')"}
    shop.script("developer", fix=[{"write": work, "sh": setup}])
    run = shop.run("fix", "Use lib")
    assert shop.git("diff", "--name-only", "HEAD", run.branch).split() == ["main.js", "package.json"], run


def side_by_side(shop, gate):
    """With a reviewer, each task is proven before the queue, so two gate runs overlap."""
    meet = f"touch {shop.stage}/in-$CREWLINE_TASK; until [ -e {shop.stage}/in-a -a -e {shop.stage}/in-b ]"
    meet = {"name": "meet", "run": f'[ -z "$CREWLINE_TASK" ] && exit; {meet}; do sleep 0.02; done'}
    shop.settings(gates=gate(meet), review=["code-reviewer"], limits={"fix_rounds": 0, "gate_timeout_s": 60})
    shop.tasks(a=[], b=[])
    return shop.run()


@slow
def test_each_workspace_has_a_port_of_its_own(shop):
    hold = (
        "import os, socket, subprocess, sys\n"
        "with socket.create_server(('127.0.0.1', int(os.environ['CREWLINE_PORT']))):\n"
        "    subprocess.run(sys.argv[1], shell=True)"
    )
    run = side_by_side(
        shop, lambda meet: [{"name": "test", "run": [sys.executable, "-c", hold, meet["run"]]}]
    )
    assert run.states == {"a": "done", "b": "done"}, run


@slow
def test_a_serial_gate_runs_in_one_workspace_at_a_time(shop):
    hold = f"mkdir {shop.stage}/database && sleep 0.5 && rmdir {shop.stage}/database"
    run = side_by_side(shop, lambda meet: [meet, {"name": "check", "run": hold, "serial": True}])
    assert run.states == {"a": "done", "b": "done"}, run
