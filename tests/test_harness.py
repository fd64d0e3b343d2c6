"""The fast modes of `shop` give what real processes give, and leave nothing behind."""

import os
import re
from pathlib import Path

import psutil
import pytest
from harness import Shop

from crewline.model.secrets import mask

SECRET = "harness-dummy-0001"


def eventful_run(shop):
    """A crash, an invalid result, a red gate and then good work. Gives all that a test could look at."""
    shop.settings(limits={"fix_rounds": 4})
    shop.tasks(a=[])
    moves = [
        {"write": {"a.txt": "a", "a.ignored": ""}, "sh": "echo Out of tea", "exit": 9},
        {"result": {"status": "finished"}},
        {"write": {"broken": ""}},
        {"sh": "mv broken mended", "result": {"status": "done", "cost_usd": 0.5}},
    ]
    shop.script("developer", a=moves)
    run = shop.run()
    prompts = [re.sub(r"git diff \w+", "git diff BASE", call["prompt"]) for call in shop.calls()]
    assert (run.states, len(prompts)) == ({"a": "done"}, len(moves)), run
    return run.code, run.cost_usd, run.task("a")["evidence"], prompts, shop.files(run.branch)


@pytest.mark.scripted
def test_a_scripted_run_in_this_process_goes_as_one_in_real_processes(shop):
    real = Shop(shop.folder / "real")
    assert eventful_run(shop) == eventful_run(real)
    real.close()
    assert list(real.home.rglob("agent-1")) and not list(shop.home.rglob("agent-1"))


@pytest.mark.quick
def test_a_command_in_this_process_leaves_no_variable_secret_or_git_process(shop):
    before, children = (dict(os.environ), Path.cwd()), set(psutil.Process().children())
    shop.env["SHOP_TOKEN"] = SECRET
    assert shop.run("fix", f"Use {SECRET}").task("fix")["title"] == "Use [secret:SHOP_TOKEN]"
    assert (dict(os.environ), Path.cwd(), mask(SECRET)) == (*before, SECRET)
    assert "git" not in {child.name() for child in set(psutil.Process().children()) - children}
