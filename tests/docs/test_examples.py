"""The commands and settings that written pages mention, including those that no test can run."""

import re

from docs.pages import TOP, blocks
from typer.main import get_command

from crewline.cli.main import application
from crewline.crew.load import load_crew
from crewline.model.settings import Settings

PAGES = [TOP / "README.md", *sorted((TOP / "docs").rglob("*.md"))]
WRITTEN = [page for page in PAGES if not page.read_text(encoding="utf-8").startswith("<!-- Generated")]


def test_every_command_and_flag_that_a_page_names_exists():
    commands = get_command(application()).commands
    flags = {
        name: {flag for each in command.params for flag in each.opts} for name, command in commands.items()
    }
    typed = []
    for page in WRITTEN:
        typed += re.findall(r"`crewline ([a-z][^`]*)`", page.read_text(encoding="utf-8"))
        shell = "".join(block.text for block in blocks(page) if block.language == "sh")
        typed += re.findall(r"(?m)^crewline ([a-z].*)", shell)
    # This one is a message.
    typed = [line.split() for line in typed if line != "hit a bug"]
    unknown = [
        " ".join([name, *words])
        for name, *words in typed
        if name not in flags or {word for word in words if word.startswith("--")} - flags[name]
    ]
    assert len(typed) > 50 and unknown == []


def test_the_settings_on_pages_that_no_test_follows_load(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    pages = [page for page in WRITTEN if page.parent.name in ("reference", "how-it-works")]
    examples = [block.text for page in pages for block in blocks(page) if block.language == "yaml"]
    assert examples
    (tmp_path / ".ai").mkdir()
    for example in examples:
        (tmp_path / ".ai/crewline.yaml").write_text(example, encoding="utf-8")
        assert load_crew(tmp_path, "fix").settings != Settings(), example
