import json

import pytest

from crewline.crew.load import load_crew
from crewline.model.errors import BadInput
from crewline.model.globs import matches
from crewline.setup.importing import import_files
from crewline.sync.importing.patterns import as_globs

READ = ["Read", "Glob", "Grep"]
MODES = """customModes:
  - slug: scribe
    name: The Scribe
    whenToUse: For notes
    roleDefinition: You keep notes.
    customInstructions: Date them.
    groups: [read, [edit, {fileRegex: '\\.(md|txt)$'}]]
"""


@pytest.fixture
def bring(root):
    def bring(files, path=None):
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text.encode())
        return import_files(root, path and root / path)

    return bring


def own(root):
    return {path: path.read_bytes() for path in (root / ".ai").rglob("*") if path.is_file()}


def test_each_tools_roles_keep_their_meaning(root, bring):
    outcome = bring(
        {
            ".claude/agents/x/file.md": "---\r\nname: a\r\ndescription: Use when: asked\r\n"
            'user: "Hi"\r\nuser: "Ho"\r\ntools: Read, Bash(git add, git diff)\r\nmodel: opus\r\n---\r\nA',
            ".codex/agents/b.toml": 'name = "b"\nsandbox_mode = "read-only"\ndeveloper_instructions = "B"',
            ".opencode/agent/c.md": "---\ntools: {webfetch: false}\npermission:\n"
            '  bash: {"*": deny, "git log *": allow}\n  edit: {"*": deny, "docs/**": allow}\n---\nC',
            ".gemini/agents/d.md": "---\ntools: [read_file, mcp_db_query]\ntimeout_mins: 2\n---\nD",
            ".cursor/agents/e.md": "---\nreadonly: true\nmodel: inherit\n---\nE",
            ".github/agents/f.agent.md": "---\nname: The F\nmodel: [one, two]\n"
            "tools: [codebase, execute/getTerminalOutput, 'db/*']\n---\nF",
            ".kilo/agents/g.md": "---\npermission: {'*': deny, read: allow}\n---\nG",
            "opencode.jsonc": '{// ours\n"agent": {"h": {"prompt": "{file:./h.txt}"},},}',
            "h.txt": "H",
            ".roomodes": MODES,
            ".roo/rules-scribe/1.xml": "<brief/>",
            ".codeassistantmodes": '{"customModes": [{"slug": "i", "roleDefinition": "I", "groups": []}]}',
        }
    )
    roles = load_crew(root, "tasks").roles
    assert "".join(roles[name].prompt for name in "abcdefghi") == "ABCDEFGHI"
    assert roles["a"].description == 'Use when: asked\nuser: "Hi"\nuser: "Ho"'
    assert (roles["a"].tools, roles["a"].model) == (["Read", "Bash(git add, git diff)"], "opus")
    assert [name for name in "abcdefghi" if not roles[name].is_author] == [*"begi"]
    assert {"Bash", "WebFetch", "Bash(git log:*)"} & set(roles["c"].tools) == {"Bash(git log:*)"}
    assert roles["c"].writes == ["docs/**"]
    assert (roles["d"].tools, roles["d"].timeout_s) == (["Read", "mcp__db__query"], 120)
    assert (roles["f"].tools, roles["f"].mcp_servers, roles["f"].model) == ([*READ, "mcp__db"], ["db"], "one")
    assert (roles["g"].tools, roles["i"].tools) == (["Read"], [])
    assert roles["scribe"].prompt == "You keep notes.\n\nDate them.\n\n<brief/>"
    assert (roles["scribe"].description, roles["scribe"].writes) == ("For notes", ["*.md", "*.txt"])
    assert [each.lost for each in outcome.added if each.lost] == [
        ["the tools execute/getTerminalOutput", "each `model` but the first", "`name`"],
        ["`name`"],
    ]

    before = own(root)
    assert (bring({}).added, own(root)) == ([], before)


def test_commands_skills_and_rules(root, bring):
    outcome = bring(
        {
            ".claude/commands/git/fix.md": "---\nargument-hint: [n] [why]\n---\nFix $ARGUMENTS",
            ".gemini/commands/plan.toml": 'description = "Plan"\nprompt = "Plan {{args}}"',
            ".github/prompts/ask.prompt.md": "Ask ${input:who}",
            ".github/workflows/ci.md": "Not a command",
            ".agents/skills/pdf/SKILL.md": "---\ndescription: PDFs\n---\nRead it",
            ".agents/skills/pdf/agents/notes.md": "Not a role",
            ".cursor/rules/ts.mdc": "---\nglobs: *.{ts,tsx}, web/**\nalwaysApply: false\n---\nStrict",
            "AGENTS.md": "Be kind",
            "CLAUDE.md": "@AGENTS.md\n\nBe kind",
        }
    )
    crew = load_crew(root, "tasks")
    assert {name: each.body for name, each in crew.commands.items() if each.layer == "project"} == {
        "git-fix": "Fix $ARGUMENTS",
        "plan": "Plan $ARGUMENTS",
        "ask": "Ask $ARGUMENTS",
        "pdf": "Read it",
    }
    assert crew.commands["git-fix"].argument_hint == "[n] [why]"
    assert crew.rule_paths == {"ts": ["*.{ts,tsx}", "web/**"]}
    assert (crew.rules["ts"], crew.rules["agents"], len(outcome.added)) == ("Strict", "Be kind", 6)


def test_it_overwrites_nothing_and_skips_pointers(root, bring):
    (root / ".claude/rules").mkdir(parents=True)
    (root / ".claude/rules/out.md").symlink_to(root.parent / "outside.md")
    (root.parent / "outside.md").write_text("Private")
    outcome = bring(
        {
            ".ai/agents/team/mine.md": "Ours",
            ".claude/agents/mine.md": "Theirs",
            ".claude/agents/stub.md": "---\ndescription: x\n---\n# Stub\nSee @.ai/agents/other.md",
            ".claude/agents/real.md": "---\nname: ../../Real One\n---\nYou test. Obey .ai/rules/a.md.",
            ".codex/agents/broken.toml": "name = ",
        }
    )
    assert [each.file for each in outcome.added] == [".ai/agents/real-one.md"]
    assert [each.reason for each in outcome.skipped] == [
        ".ai/agents/team/mine.md already exists and differs, and is kept",
        "it only points into .ai/",
    ]
    assert [each.split(":")[0] for each in outcome.failures] == [
        ".claude/rules/out.md",
        ".codex/agents/broken.toml",
    ]


@pytest.mark.parametrize("path", ["pack", "pack/agents", "pack/agents/web/one.md"])
def test_a_collection_a_folder_or_a_file(bring, path):
    files = {"pack/agents/web/one.md": "One", "pack/agents/README.md": "About", "pack/NOTES.md": "Notes"}
    assert [each.what for each in bring(files, path).added] == ["role one"]


@pytest.mark.parametrize(("path", "message"), [("gone", "no such file"), ("src", "no agent, mode")])
def test_nothing_there(bring, path, message):
    with pytest.raises(BadInput, match=message):
        bring({"src/a.py": ""}, path)


@pytest.mark.parametrize(
    "settings",
    ["", "# Ours\nparallel: 3", "mcp_servers: {}\n", "mcp_servers:\r\n    old:\r\n      url: http://x\r\n"],
)
def test_servers_come_without_secrets(root, bring, settings):
    args = ["--token", "hush1", "--api-key=hush2", "pg://me:hush3@db/x", "--port", "80"]
    env = {"DB_PASSWORD": "hush4", "LEVEL": "debug", "OTHER": "${env:MINE}", "X": "${Y:-hush5}"}
    servers = {
        "db": {"command": "db", "args": args, "env": env},
        "web": {"url": "https://example.com/?key=hush6", "headers": {"Authorization": "hush7"}},
    }
    outcome = bring({".mcp.json": json.dumps({"mcpServers": servers}), ".ai/crewline.yaml": settings})
    text = (root / ".ai/crewline.yaml").read_text()
    assert "hush" not in text + repr(outcome)
    assert all(line.removesuffix("}") in text for line in settings.splitlines())
    found = load_crew(root, "tasks").settings.mcp_servers
    assert found["db"].env == {
        "DB_PASSWORD": "${DB_PASSWORD}",
        "LEVEL": "debug",
        "OTHER": "${MINE}",
        "X": "${Y}",
    }
    assert (found["db"].run[-2:], found["web"].url) == (["--port", "80"], "${WEB_URL}")


def test_a_file_of_servers_alone_leaves_gates_to_be_detected(root, bring):
    bring({".mcp.json": '{"mcpServers": {"a": {"command": "a"}}}', "Makefile": "test:\n\ttrue\n"})
    assert [gate.name for gate in load_crew(root, "tasks").settings.gates] == ["test"]


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        (r"\.(mdx?|txt)$", "a/b.mdx", "a.mdy"),
        (r"^docs/.*\.md$", "docs/a/b.md", "src/docs/b.md"),
        (r"(__tests__/.*|\.test\.ts$)", "a/__tests__/b/c.js", "a/test.ts"),
        (r"^README\.md$", "README.md", "a/README.md"),
    ],
)
def test_a_file_pattern_as_globs(pattern, inside, outside):
    assert (matches(as_globs(pattern), inside), matches(as_globs(pattern), outside)) == (True, False)


def test_a_pattern_that_globs_cannot_say_allows_nothing(root, bring):
    [added] = bring({".roomodes": MODES.replace("\\.(md|txt)$", "^(?!src/).*")}).added
    assert "^(?!src/).*" in added.lost[0]
    assert load_crew(root, "tasks").roles["scribe"].writes == []


@pytest.mark.parametrize("odd", ["\ufffe", "\uffff", " \u2028 ", "\u2028---\u2028"])
def test_any_description_loads_back(bring, root, odd):
    bring({"opencode.json": json.dumps({"agent": {"odd": {"description": f"a{odd}b", "prompt": "Work."}}})})
    assert load_crew(root).roles["odd"].description == f"a{odd}b"
