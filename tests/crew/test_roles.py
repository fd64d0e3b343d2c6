import pytest

from crewline.crew.load import load_crew
from crewline.model.errors import BadInput


@pytest.fixture
def load(root, write):
    def load(text):
        write({".ai/agents/team/writer.md": text})
        return load_crew(root).roles["writer"]

    return load


def test_only_the_body_is_required(load):
    role = load("\ufeffYou write.\r\nBriefly.\r\n")
    assert (role.prompt, role.layer, role.file) == (
        "You write.\nBriefly.",
        "project",
        ".ai/agents/team/writer.md",
    )
    assert (role.contract, role.tools, role.writes) == (None, None, None)


def test_a_claude_code_file(load):
    role = load(
        "---\nname: writer\ndescription: Use it when: a digest is due.\n"
        'Context: Friday\nuser: "Write it"\nassistant: "Yes"\nuser: "Now"\n'
        "tools: Read, Bash(git add, git diff)\nmodel: inherit\ncolor: red\nmode: subagent\n"
        "Contract: Document\nwrites: docs/**\n---\nYou write."
    )
    assert role.description.startswith("Use it when: a digest is due.\nContext: Friday")
    assert role.tools == ["Read", "Bash(git add, git diff)"]
    assert (role.model, role.contract, role.writes) == (None, "document", ["docs/**"])


def test_a_file_replaces_a_lower_layers_file_of_that_name(root, write):
    write(
        {
            "../config/crewline/agents/developer.md": "User's",
            "../config/crewline/agents/helper.md": "---\nname: aide\n---\nUser's",
            "../config/crewline/rules/style.md": "Old",
            ".ai/agents/developer.md": "---\nname: Our Developer\nrules: style\n---\nOurs",
            ".ai/agents/README.md": "About this folder",
            ".ai/rules/style.md": "New\r\n",
        }
    )
    crew = load_crew(root)
    assert (crew.roles["developer"].prompt, crew.roles["aide"].layer) == ("Ours", "user")
    assert "README" not in crew.roles
    assert crew.rules["style"] == "New"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("---\ndescription: x\n---\n", ": the role has no prompt"),
        ("---\ncontarct: work\n---\nx", ':2: .*Did you mean "contract"'),
        ("---\ndescription: a: b\ncontarct: work\n---\nx", ':3: .*Did you mean "contract"'),
        ("---\ndescription: a: b\ntools: [Read\n---\nx", ":3: invalid YAML"),
        ("---\ncontract: reveiw\n---\nx", ':2: .*Did you mean "review"'),
        ("---\nbackend: codx\n---\nx", ':2: unknown backend "codx"'),
        ("---\nrules: [style]\n---\nx", ':2: unknown rule "style"'),
    ],
)
def test_bad_roles(load, text, message):
    with pytest.raises(BadInput, match=f"^.ai/agents/team/writer.md{message}"):
        load(text)


def test_two_roles_of_one_name(load, write):
    write({".ai/agents/writer.md": "x"})
    with pytest.raises(BadInput, match='repeated role "writer"'):
        load("y")
