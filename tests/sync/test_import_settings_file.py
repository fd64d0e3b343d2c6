"""`crewline import` edits the project's real settings file, and only adds to it."""

import codecs
import json
import subprocess

import pytest

from crewline.crew.load import load_settings
from crewline.setup.importing import import_files

SERVERS = json.dumps({"mcpServers": {"db": {"command": "db-server"}, "web": {"command": "web-server"}}})
SETTINGS = b"sandbox: none\n"


def git(root, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


def leave_out_the_crew(root):
    git(root, "init")
    git(root, "add", ".")
    git(root, "commit", "-m", "Start")
    git(root, "sparse-checkout", "set", "--cone", ".claude")
    assert not (root / ".ai").exists()


@pytest.fixture
def settings(root):
    (root / ".ai").mkdir()
    (root / ".ai/crewline.yaml").write_bytes(SETTINGS)
    return root / ".ai/crewline.yaml"


@pytest.mark.parametrize("start", [SETTINGS, codecs.BOM_UTF8 + SETTINGS], ids=["plain", "bom"])
def test_adding_servers_keeps_the_start_of_the_file(root, settings, start):
    settings.write_bytes(start)
    (root / ".mcp.json").write_text(SERVERS)
    import_files(root, None)
    assert settings.read_bytes().startswith(start)
    assert set(load_settings(root).mcp_servers) == {"db", "web"}


def test_a_server_is_skipped_until_the_settings_are_checked_out(root, settings):
    (root / ".mcp.json").write_text(SERVERS)
    leave_out_the_crew(root)
    outcome = import_files(root, None)
    assert not outcome.added
    assert ["git sparse-checkout add .ai" in each.reason for each in outcome.skipped] == [True, True]
    assert not settings.exists()

    git(root, "sparse-checkout", "add", ".ai")
    assert [each.name for each in import_files(root, None).added] == ["db", "web"]
    assert b"db-server" in settings.read_bytes()


def test_a_role_that_is_not_checked_out_is_compared_and_kept(root):
    (root / ".claude/agents").mkdir(parents=True)
    for name in ("same", "edited"):
        (root / f".claude/agents/{name}.md").write_text(f"---\nname: {name}\ndescription: A role\n---\nWork.")
    import_files(root, None)
    (root / ".claude/agents/edited.md").write_text("---\nname: edited\ndescription: A role\n---\nRest.")
    leave_out_the_crew(root)
    outcome = import_files(root, None)
    assert not outcome.added
    assert {each.origin: each.reason for each in outcome.skipped} == {
        ".claude/agents/same.md": ".ai/ already has the same",
        ".claude/agents/edited.md": ".ai/agents/edited.md already exists and differs, and is kept",
    }
