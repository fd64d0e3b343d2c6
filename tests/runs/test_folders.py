"""Runs in a folder that is no repository."""

import json
import shutil

import pytest
from harness import Outcome

from crewline.git.folder import MOST_MB

pytestmark = pytest.mark.slow


@pytest.fixture
def folder(shop):
    steps = [
        {"id": "read", "run": "cat notes.txt; test ! -e .env"},
        {"id": "agree", "approve": "{{ steps.read }}"},
        {"id": "again", "run": "grep -q milk notes.txt"},
    ]
    shop.write({".ai/workflows/notes.yaml": json.dumps({"steps": steps}), "notes.txt": "milk", ".env": "A=1"})
    return shutil.copytree(shop.root, shop.folder / "plain", ignore=shutil.ignore_patterns(".git"))


def test_a_run_waits_and_goes_on_from_its_snapshot(shop, folder):
    before = sorted(folder.rglob("*"))
    run = shop.run("notes", cwd=folder)
    assert (run.state, run.branch) == ("waiting", None), run
    assert "milk" in run.item["text"]
    (folder / "notes.txt").write_text("tea")
    shop.says("approve", run.run, cwd=folder)
    assert Outcome(shop.crewline("resume", run.run, "--json", cwd=folder)).state == "done"
    said = shop.says("status", cwd=folder)
    assert "branch" not in said
    assert "git " not in said
    assert sorted(folder.rglob("*")) == before


@pytest.mark.parametrize("command", [("run", "fix", "a bug"), ("init",), ("prove",)])
def test_work_on_code_needs_a_repository(shop, folder, command):
    (folder / ".ai" / "crewline.yaml").unlink()
    assert "is not in a git repository. Run `git init`" in shop.says(*command, cwd=folder, code=2)


def test_a_large_folder_is_refused(shop, folder):
    with (folder / "film").open("wb") as film:
        film.truncate(MOST_MB * 1_000_000)
    assert f"{MOST_MB} MB" in shop.says("run", "notes", cwd=folder, code=2)


@pytest.mark.end_to_end
def test_an_agent_reads_the_folder(shop, folder):
    steps = [{"id": "judge", "agent": "code-reviewer"}]
    (folder / ".ai" / "workflows" / "judge.yaml").write_text(json.dumps({"steps": steps}))
    assert shop.run("judge", cwd=folder).state == "done"
    assert len(shop.calls("code-reviewer")) == 1
