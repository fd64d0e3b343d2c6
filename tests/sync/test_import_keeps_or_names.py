"""Whatever a tool's files contain or point to is in .ai/ afterwards, or is named in the report."""

import itertools
import json
import random
import re

import pytest

from crewline.crew.load import load_crew
from crewline.setup.importing import import_files
from crewline.sync.importing.report import report

TOOLS = ".claude .codex .opencode .gemini .cursor .kilo .kilocode .roo .codeassistant .agents".split()  # noqa: SIM905
KNOWN = (
    *("description", "model", "hooks", "color", "temperature", "effort", "permissionMode", "sandbox_mode"),
    *("argument-hint", "allowed-tools", "mode", "readonly", "alwaysApply", "timeout_mins", "disable"),
    *("cwd", "headers", "type", "enabled", "env", "url", "whenToUse", "source", "plugin", "globs"),
)


def bring(root, files):
    """The report, and all the text of .ai/."""
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    outcome = import_files(root, None)
    kept = "\n".join(path.read_text() for path in sorted((root / ".ai").rglob("*")) if path.is_file())
    return "\n".join([report(outcome), *outcome.failures]), kept


class RandomToolFiles:
    """Random files of the coding tools. Every value is a unique word, so that it can be searched for."""

    def __init__(self, seed):
        self.random, self.count = random.Random(seed), itertools.count()
        self.files = {}
        self.facts = []
        """(file, key, word) for each value. The key is None for a file's own text."""
        for _ in range(30):
            self.random.choice([self.page, self.page, self.toml, self.stray, self.settings, self.modes])()

    def word(self):
        return f"w{next(self.count)}x"

    def text(self, file, key=None):
        self.facts.append((file, key, word := self.word()))
        return word

    def keys(self, file, but=()):
        names = [self.random.choice([self.word(), *KNOWN]) for _ in range(self.random.randint(0, 5))]
        shapes = (lambda v: v, lambda v: v, lambda v: [v], lambda v: {"inner": v}, lambda v: [{"inner": v}])
        return {
            k: self.random.choice(shapes)(self.text(file, k)) for k in dict.fromkeys(names) if k not in but
        }

    def page(self):
        tool, name = self.random.choice(TOOLS), self.word()
        file = self.random.choice(
            [
                *(
                    f"{tool}/{folder}/{name}.md"
                    for folder in ("agents", "commands/git", "rules", self.word())
                ),
                *(f".github/{kind}s/{name}.{kind}.md" for kind in ("agent", "prompt", "chatmode")),
                *(f"{tool}/skills/{name}/SKILL.md", f".cursor/rules/{name}.mdc", f"{name}/AGENTS.md"),
                *(f".github/instructions/{name}.instructions.md", f"src/{name}/CLAUDE.md"),
            ]
        )
        head = "".join(f"{key}: {json.dumps(value)}\n" for key, value in self.keys(file).items())
        self.files[file] = f"---\n{head}---\n{self.text(file)}"

    def toml(self):
        folder, body = self.random.choice(
            [(".codex/agents", "developer_instructions"), (".gemini/commands", "prompt")]
        )
        file = f"{folder}/{self.word()}.toml"
        values = {body: self.text(file), **self.keys(file)}
        self.files[file] = "".join(f"{k} = {json.dumps(v).replace(':', ' =')}\n" for k, v in values.items())

    def stray(self):
        tool, name = self.random.choice(TOOLS), self.word()
        folder = self.random.choice(
            ["", "hooks/", "agents/", "rules-gone/", "skills/one/", "skills/worktrees/"]
        )
        inside = f"{tool}/{folder}{name}{self.random.choice(['.sh', '.json', '.xml', ''])}"
        file = self.random.choice(
            [*[inside] * 6, ".cursorignore", "CLAUDE.local.md", f".github/hooks/{name}"]
        )
        if file not in self.files:
            self.files[file] = self.text(file)

    def settings(self):
        file, table = self.random.choice(
            [
                *((f"{tool}/mcp.json", "mcpServers") for tool in (".cursor", ".roo", ".kilocode", ".github")),
                *((".mcp.json", "mcpServers"), (".vscode/mcp.json", "servers"), ("kilo.jsonc", "mcp")),
                *((".gemini/settings.json", "mcpServers"), (".claude/settings.json", "mcpServers")),
                ("opencode.json", "mcp"),
            ]
        )
        if file in self.files:
            return
        server = {"command": self.text(file, "command"), **self.keys(file)}
        tree = {table: {self.word(): server}, **self.keys(file, but=["mode"])}
        if table == "mcp":
            tree["agent"] = {self.word(): {"prompt": self.text(file, "prompt"), **self.keys(file)}}
            tree["command"] = {self.word(): {"template": self.text(file, "template"), **self.keys(file)}}
        self.files[file] = json.dumps(tree)

    def modes(self):
        tool, slug = self.random.choice([".roo", ".kilocode", ".codeassistant"]), self.word()
        if (file := f"{tool}modes") not in self.files:
            mode = {"slug": slug, "roleDefinition": self.text(file, "roleDefinition"), **self.keys(file)}
            self.files[file] = json.dumps({"customModes": [mode], **self.keys(file, but=["mode"])})
            self.files[f"{tool}/rules-{slug}/1.xml"] = self.text(f"{tool}/rules-{slug}/1.xml")


def paths_in(line):
    """The paths in a line of the report, with `a/{b, c}` expanded."""
    line = re.sub(r" \([^()]*\)", "", line).replace(", ", ",")
    while group := re.search(r"([^\s,{}]*)\{([^{}]*)\}([^\s,{}:]*)", line):
        spelled = ",".join(group[1] + each + group[3] for each in group[2].split(","))
        line = line[: group.start()] + spelled + line[group.end() :]
    return re.split(r"[\s,:]+", line)


@pytest.mark.parametrize("seed", range(25))
def test_every_key_and_file_is_kept_or_named(root, seed):
    made = RandomToolFiles(seed)
    said, kept = bring(root, made.files)
    lines = [(line, paths_in(line)) for line in said.splitlines()]
    for file, key, word in made.facts:
        about = [
            line
            for line, paths in lines
            if any(path == file or (path.endswith("/") and file.startswith(path)) for path in paths)
        ]
        is_skipped = any(line.startswith("Skipped") for line in about)
        is_lost = any(line.startswith("Lost") and re.search(f"`{key}[`.]", line) for line in about)
        assert word in kept or is_skipped or is_lost, (file, key, made.files[file], said)
    load_crew(root, "tasks")
    assert import_files(root, None).added == []


def test_a_rule_gets_the_text_that_it_points_to(root):
    said, _ = bring(
        root,
        {
            "CLAUDE.md": "@AGENTS.md\n@docs/a.md\nSee @docs/c.md. Ask @al, `@docs/d.md`.\n@gone.md @p.json",
            "AGENTS.md": "Be kind",
            "docs/a.md": "Alpha\n@b.md",
            "docs/b.md": "Beta\n@a.md\n@../CLAUDE.md",
            "docs/c.md": "Gamma",
            "docs/d.md": "Delta",
            "p.json": "{}",
            "opencode.json": '{"instructions": ["AGENTS.md", "docs/d*.md", "none/*.md"]}',
        },
    )
    rules = load_crew(root, "tasks").rules
    assert rules["claude"] == "Alpha\nBeta\nSee docs/c.md. Ask @al, `@docs/d.md`.\n@gone.md @p.json\n\nGamma"
    assert (rules["agents"], rules["docs-d"]) == ("Be kind", "Delta")
    assert (
        "Lost from CLAUDE.md: the text of @gone.md (no such file); the text of @p.json (not prose)." in said
    )
    assert "Lost from opencode.json: none/*.md in `instructions`" in said


def test_no_reference_brings_in_a_secret_or_leaves_the_project(root):
    (root.parent / "out.md").write_text("hush")
    (root / ".claude/rules").mkdir(parents=True)
    (root / "link.md").symlink_to(root.parent / "out.md")
    (root / ".claude/rules/env.md").symlink_to(root / ".env")
    (root / ".claude/commands").symlink_to(root.parent)
    private = [".env", "mine.md", "token.txt", "CLAUDE.local.md"]
    targets = [*private, "../out.md", "link.md", "~/out.md", str(root.parent / "out.md")]
    agents = {"a": {"prompt": "A " + " ".join(f"{{file:{each}}}" for each in targets)}}
    agents |= {"b": {"prompt": "{file:../out.md}"}, "c": {"prompt": "C"}}
    said, kept = bring(
        root,
        {
            **dict.fromkeys(private, "hush"),
            ".gitignore": "mine.md",
            "CLAUDE.md": "Use ghp_hush" + "a1" * 16 + "".join(f"\n@{each}" for each in targets),
            "opencode.json": json.dumps(
                {"agent": agents, "instructions": [*targets, "https://x.test/?k=hush"]}
            ),
            ".claude/settings.json": '{"env": {"TOKEN": "hush"}}',
        },
    )
    assert "hush" not in kept + said
    assert all(f"@{each} (" in said and f"{{file:{each}}} (" in said for each in targets)
    assert "opencode.json: agent.b: its text is in ../out.md" in said
    assert {"a", "c"} <= set(load_crew(root, "tasks").roles)


def test_a_folders_rule_applies_to_that_folder(root):
    names = [
        "web/AGENTS.md",
        "web/CLAUDE.md",
        "build/AGENTS.md",
        "api/AGENTS.md",
        "api/.ai/x",
        "web/.cursor/x",
    ]
    said, _ = bring(root, {**dict.fromkeys(names, "Use Bun"), ".gitignore": "build/"})
    crew = load_crew(root, "tasks")
    assert (crew.rule_paths, crew.rules["web-agents"]) == (
        {"web-agents": ["web/**"]},
        "In `web/`:\n\nUse Bun",
    )
    assert "Skipped api/AGENTS.md: in a folder that has its own .ai/." in said
    assert "Skipped web/.cursor/: not searched" in said


def test_a_linked_folder_is_read_only_once(root):
    (root / ".claude").mkdir()
    (root / "shared").mkdir()
    (root / ".claude/commands").symlink_to(root / "shared")
    (root / "shared/loop").symlink_to(root / "shared")
    said, kept = bring(root, {"shared/fix.md": "Fix"})
    assert kept == "Fix\n"
    assert "Skipped .claude/commands/loop/" in said


@pytest.mark.parametrize(
    ("file", "text", "loss"),
    [
        (".claude/commands/a.md", "Look: !`git status`", "shell snippets"),
        (".claude/commands/a.md", "Fix $ARGUMENTS[1]", "arguments"),
        (".claude/commands/a.md", "Read @./notes.md", "files named with @"),
        (".gemini/commands/a.toml", 'prompt = "!{ls}"', "shell snippets"),
        (".claude/agents/a.md", "---\ndisallowedTools: Skill\n---\nA", "`disallowedTools`"),
        (".kilo/agents/a.md", "---\npermission: {external_directory: deny}\n---\nA", ".external_directory`"),
        (
            ".kilo/agents/a.md",
            "---\npermission: {bash: {'*': deny, 'git *': allow, git push: deny}}\n---\nA",
            "push",
        ),
        ("opencode.json", '{"instructions": ["https://example.ai/rules.md"]}', "an address"),
        (".mcp.json", '{"mcpServers": {"a": {"command": "${BIN:-a}"}}}', "default"),
        (".gemini/settings.json", '{"mcpServers": {"a": {"url": "http://localhost"}}}', "sse"),
        (
            ".vscode/settings.json",
            '{"editor.tabSize": 2, "chat.agent.enabled": true}',
            ": `chat.agent.enabled`.",
        ),
    ],
)
def test_what_only_the_tool_can_do_is_named(root, file, text, loss):
    [line] = [line for line in bring(root, {file: text})[0].splitlines() if line.startswith("Lost")]
    assert line.startswith(f"Lost from {file}")
    assert loss in line


def test_a_large_set_up_takes_few_lines(root):
    files = {f".claude/agents/a{n}.md": f"---\ncolor: red\neffort: high\n---\nRole {n}" for n in range(40)}
    files |= {f".claude/hooks/{n}.sh": "" for n in range(40)} | {".github/workflows/ci.yml": ""}
    assert bring(root, files)[0].splitlines() == [
        "Added 40 roles to .ai/agents/, from .claude/agents/ (all 40 files).",
        "Lost from .claude/agents/ (all 40 files): `color`.",
        "Skipped .claude/hooks/ (all 40 files): crewline has no equivalent.",
        "40 added, 40 skipped.",
    ]
    assert load_crew(root, "tasks").roles["a0"].effort == "high"


def test_links_in_text_that_is_copied_in_are_named(root):
    files = {"CLAUDE.md": "@docs/style.md\n", "docs/style.md": "See [more](more.md).", "docs/more.md": "More"}
    said, kept = bring(root, files)
    assert "See [more](more.md)." in kept
    assert "Lost from CLAUDE.md: relative links (the text has moved, so correct them)." in said
