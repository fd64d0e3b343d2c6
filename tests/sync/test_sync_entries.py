import pytest

from crewline.sync.jsonc import JsonMembers
from crewline.sync.modes import Modes
from crewline.sync.toml_tables import TomlTables

JSON, TOML = JsonMembers("mcp"), TomlTables("mcp")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("syntax", "text"),
    [
        (
            JSON,
            '{\n\t// a, "b" }\n\t"mcp": {\n\t\t"mine": {"url": "http://x/*,}"} // why\n\t} /* end */\n}\n',
        ),
        (JSON, '{\n    "mcp": {\n        // none yet\n    },\n    "list": [1, {"mcp": 2},],\n}'),
        (TOML, '# top\n[mcp.mine]  # why\nurl = "x"\n\n# end\n[other]\nkey = 1\n'),
        (Modes(), "# top\ncustomModes:\n- slug: mine  # why\n  groups:\n  - read\n# end\nother: 1\n"),
        (
            Modes(),
            "customModes:\n    -   slug: mine\n        text: |\n            one\n            two\n\n# end\n",
        ),
        (Modes(), '{\n  "customModes": [\n    {"slug": "mine"}\n  ]\n}\n'),
        (Modes(), "customModes:  # none yet\n"),
    ],
)
def test_entries_come_and_go_and_leave_the_text_as_it_was(syntax, text, newline):
    text = text.replace("\n", newline)
    theirs = syntax.read(text)
    ours = {
        name: {"slug": name, "text": ' "Да"\n\n   \n# - x: \\', "env": {"A B": "1"}} for name in ("a", "b")
    }
    added = syntax.edit(text, ours)
    assert syntax.read(added) == theirs | ours
    assert added.count("\n") == added.count(newline)

    changed = syntax.edit(added, {"a": {"slug": "a"}})
    assert syntax.read(changed) == theirs | ours | {"a": {"slug": "a"}}
    assert syntax.edit(changed, {"a": None, "b": None}) == text
