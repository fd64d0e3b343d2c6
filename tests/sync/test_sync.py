import json
import shutil
import tomllib

import pytest
from ruamel.yaml import YAML

pytestmark = pytest.mark.slow

ALL = "claude,codex,opencode,gemini,cursor,copilot,kilo,roo,sourcecraft"
TEXT = "Считай ledgers: \\d+ \"\"\" ''' {{ x }}\n\n  indented\n---\nend"
AUDITOR = f'---\ndescription: Audits: "all" #1\ntools: Read, Bash(git diff:*)\nmodel: opus\n---\n{TEXT}\n'
SERVER = {"run": ["docs-server", "--quiet"], "env": {"DOCS_TOKEN": "hunter2", "LEVEL": "debug"}}


def sync(shop, *args, code=0, command="sync", cwd=None):
    done = shop.unchecked(command, *args, cwd=cwd)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def contents(folder):
    files = (each for each in folder.rglob("*") if each.is_file() and ".git" not in each.parts)
    return {each.relative_to(folder).as_posix(): each.read_bytes().decode(errors="replace") for each in files}


def front(text):
    return YAML(typ="safe").load(text.split("---\n")[1])


@pytest.mark.parametrize("tools", [ALL, "opencode,gemini,cursor,copilot,roo"])
def test_every_tool_gets_the_whole_crew_once(shop, tools):
    shop.settings(mcp_servers={"docs": SERVER, "leaky": {"url": "https://example.com/mcp?api_key=hunter2"}})
    shop.write(
        {
            ".ai/agents/Ledger Auditor.md": AUDITOR,
            ".ai/rules/money.md": "Use decimals.\n",
            ".ai/rules/sql.md": "---\npaths: ['db/**']\n---\nName each column.\n",
        }
    )
    (personal := shop.home / ".config/crewline/agents/diarist.md").parent.mkdir(parents=True)
    personal.write_text("Keep my diary.")
    said = sync(shop, "--to", tools)
    files = contents(shop.root)
    written = {path: text for path, text in files.items() if not path.startswith(".ai/")}

    assert not any("hunter2" in text or "diary" in text for text in [said, *written.values()])
    assert "Use decimals." in files["AGENTS.md"]
    assert front(files[".github/instructions/sql.instructions.md"]) == {"applyTo": "db/**"}
    assert "globs: db/**\n" in files[".cursor/rules/sql.mdc"]
    assert front(files[".gemini/agents/ledger-auditor.md"]) == {
        "name": "ledger-auditor",
        "description": 'Audits: "all" #1',
        "tools": ["read_file", "read_many_files", "list_directory", "run_shell_command"],
    }
    assert "lost restriction: Bash(git diff:*) becomes all of Bash (ledger-auditor)" in said
    permission = front(files[".opencode/agents/ledger-auditor.md"])["permission"]
    assert (permission["*"], permission["bash"]) == ("deny", {"*": "deny", "git diff *": "allow"})
    modes = {mode["slug"]: mode for mode in YAML(typ="safe").load(files[".roomodes"])["customModes"]}
    assert modes["ledger-auditor"]["roleDefinition"].endswith(TEXT)
    assert modes["code-reviewer"]["groups"] == ["read"]
    env = json.loads(files[".cursor/mcp.json"])["mcpServers"]["docs"]["env"]
    assert env == {"DOCS_TOKEN": "${env:DOCS_TOKEN}", "LEVEL": "debug"}
    if tools == ALL:
        assert tomllib.loads(files[".codex/agents/ledger-auditor.toml"])["developer_instructions"] == TEXT
        assert tomllib.loads(files[".codex/config.toml"])["mcp_servers"]["docs"]["env_vars"] == ["DOCS_TOKEN"]
        assert files[".claude/agents/ledger-auditor.md"].endswith(f"{TEXT}\n")
        twice = (
            ".cursor/agents",
            ".github/agents",
            ".opencode/commands",
            ".gemini/commands",
            ".roo/commands",
        )
        assert not [path for path in files if path.startswith(twice)]
    else:
        assert "{{args}}" in tomllib.loads(files[".gemini/commands/crew-spec.toml"])["prompt"]
        assert front(files[".cursor/agents/code-reviewer.md"])["readonly"] is True
        assert front(files[".github/agents/code-reviewer.agent.md"])["tools"] == ["read", "search"]

    assert "Nothing to change" in sync(shop)
    assert contents(shop.root) == files


def test_hand_written_text_survives_init_and_two_syncs(shop):
    mine = {
        "AGENTS.md": b"\xef\xbb\xbf# Ours\r\n\r\nBe kind, caf\xe9.",
        "CLAUDE.md": b"Use tabs.\n",
        ".claude/settings.json": b'{"model": "opus"}',
        ".claude/agents/developer.md": b"---\nname: developer\n---\nMine.\n",
        ".claude/agents/team/pm.md": b"---\nname: planner\n---\nMine too.\n",
        ".codex/config.toml": b'# why\r\nmodel = "x"  # this\r\n',
        "opencode.jsonc": b'{\n\t// why\n\t"mcp": {\n\t\t"docs": {"enabled": false} // mine\n\t}\n}\n',
    }
    for path, data in mine.items():
        (shop.root / path).parent.mkdir(parents=True, exist_ok=True)
        (shop.root / path).write_bytes(data)
    shutil.rmtree(shop.root / ".ai")
    sync(shop, command="init")
    with (shop.root / ".ai/crewline.yaml").open("a") as settings:
        settings.write(f"\nmcp_servers: {json.dumps({'docs': SERVER})}\n")
    home = sorted(shop.home.rglob("*")), contents(shop.home)

    said = sync(shop)
    first = contents(shop.root)
    sync(shop)
    assert contents(shop.root) == first
    assert (sorted(shop.home.rglob("*")), contents(shop.home)) == home
    for path, data in mine.items():
        now = (shop.root / path).read_bytes()
        assert (
            now.startswith(data) if path in ("AGENTS.md", "CLAUDE.md", ".codex/config.toml") else now == data
        )
    assert "\n" not in (first["AGENTS.md"] + first[".codex/config.toml"]).replace("\r\n", "")
    assert "@AGENTS.md" in first["CLAUDE.md"]
    assert ".claude/agents/planner.md" not in first
    for kept in (
        ".claude/agents/developer.md",
        ".claude/agents/team/pm.md",
        'opencode.jsonc: its entry "docs"',
    ):
        assert f"kept: {kept}" in said


def test_a_clone_with_crlf_knows_what_is_ours_and_what_was_edited(shop):
    shop.settings(mcp_servers={"docs": SERVER})
    shop.write({f".ai/agents/{name}.md": "Old." for name in ("gone", "changed", "edited", "orphan")})
    sync(shop, "--to", "claude,codex")
    shop.commit()
    clone = shop.folder / "clone"
    shop.git("clone", "-q", "-c", "core.autocrlf=true", str(shop.root), str(clone))
    shop.root = clone
    sync(shop, "--check")

    for path in (".claude/agents/edited.md", ".claude/agents/orphan.md", "AGENTS.md"):
        data = (clone / path).read_bytes()
        (clone / path).write_bytes(data.replace(b"Old.", b"Mine.").replace(b"This project", b"Mine."))
    shutil.copy(clone / ".claude/agents/gone.md", clone / ".claude/agents/copy.md")
    shop.settings()
    shop.write({".ai/agents/gone.md": None, ".ai/agents/orphan.md": None, ".ai/agents/changed.md": "New."})
    before = contents(clone)
    assert "stale: .claude/agents/gone.md" in sync(shop, "--check", code=1)
    assert contents(clone) == before

    sync(shop)
    after = contents(clone)
    gone = {".claude/agents/gone.md", ".codex/agents/gone.toml", ".codex/agents/orphan.toml"}
    assert before.keys() - after.keys() == gone
    assert after[".claude/agents/changed.md"].endswith("New.\r\n")
    assert "docs" not in after[".mcp.json"] + after[".codex/config.toml"]
    for path in (".claude/agents/edited.md", ".claude/agents/orphan.md", "AGENTS.md"):
        assert after[path] == before[path]
    assert "edited.md: it was edited" in sync(shop, "--check", code=1)


def test_links_broken_files_and_the_home_folder_are_left_alone(shop):
    (outside := shop.folder / "outside").mkdir()
    (outside / "notes.md").write_text("Mine.\n")
    (shop.root / ".claude").symlink_to(outside)
    (shop.root / "GEMINI.md").symlink_to(outside / "notes.md")
    (shop.root / "CLAUDE.md").symlink_to("AGENTS.md")
    shop.settings(mcp_servers={"docs": SERVER})
    shop.write({".mcp.json": "{oops"})
    said = sync(shop)
    assert contents(outside) == {"notes.md": "Mine.\n"}
    assert said.count(".claude: it is a link") == 1
    assert ".mcp.json: it can't be changed safely" in said
    assert (shop.root / ".mcp.json").read_text() == "{oops"
    assert (shop.root / "CLAUDE.md").is_symlink()
    assert "@AGENTS.md" not in (shop.root / "AGENTS.md").read_text()
    assert "personal settings" in sync(shop, "--to", "claude", cwd=shop.home, code=2)
    assert 'Did you mean "cursor"' in sync(shop, "--to", "curser", code=2)


def test_a_deleted_settings_file_with_no_server_left_stays_deleted(shop):
    shop.settings(mcp_servers={"docs": SERVER})
    sync(shop, "--to", "claude")
    shop.settings()
    (shop.root / ".mcp.json").unlink()

    sync(shop)

    assert not (shop.root / ".mcp.json").exists()
    sync(shop, "--check")


def test_with_no_tool_in_sight_there_is_only_agents_md(shop):
    (programs := shop.folder / "bin").mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    shop.env["PATH"] = str(programs)
    before = contents(shop.root)
    sync(shop)
    assert contents(shop.root).keys() - before.keys() == {"AGENTS.md", ".ai/synced.json"}
