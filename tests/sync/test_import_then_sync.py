import pytest
from ruamel.yaml import YAML


@pytest.mark.slow
def test_a_role_keeps_its_meaning_and_nothing_comes_back(shop):
    def crewline(*args):
        done = shop.unchecked(*args)
        assert done.returncode == 0, done.stderr
        return done

    shop.write(
        {
            ".gemini/agents/auditor.md": "---\nname: auditor\ndescription: Use when: sums are off\n"
            "tools: [read_file, grep_search]\nmodel: opus\n---\nYou audit {{ sums }}.",
            ".cursor/mcp.json": '{"mcpServers": {"db": {"command": "db"}}}',
            "AGENTS.md": "Be kind.\n",
        }
    )
    assert "3 added, 0 skipped" in crewline("import").stdout
    crewline("sync", "--to", "claude,codex,opencode,copilot,roo")
    _, head, body = (shop.root / ".claude/agents/auditor.md").read_text().split("---\n", 2)
    front = YAML(typ="safe").load(head)
    assert (front["description"], front["model"]) == ("Use when: sums are off", "opus")
    assert front["tools"] == "Read, Grep"
    assert "You audit {{ sums }}." in body
    again = crewline("import").stdout
    assert again.splitlines()[-1].startswith("0 added")
    assert "differs" not in again
