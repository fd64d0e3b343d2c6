"""The generated pages in docs/reference/."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from crewline.cli.main import COMMANDS, application
from crewline.crew.load import load_crew
from crewline.model.settings import Settings
from crewline.tasklists.read import read_tasks

ROOT = Path(__file__).parents[2]
NAMES = ("commands", "settings", "task-files", "roles", "workflows", "json", "testing")


def page(name):
    return (ROOT / "docs" / "reference" / f"{name}.md").read_text(encoding="utf-8")


def examples(name, language):
    found = re.findall(rf"(?s)```{language}\n(.*?)```", page(name))
    assert found
    return found


def check(*options):
    command = [sys.executable, ROOT / "scripts" / "reference.py", "--check", *options]
    return subprocess.run(command, capture_output=True, text=True)


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


@pytest.fixture(autouse=True)
def no_personal_crew(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def test_the_pages_match_the_code():
    done = check()
    assert done.returncode == 0, done.stdout + done.stderr


def test_an_edited_page_is_reported_and_left_alone(tmp_path):
    write(tmp_path / "json.md", "Edited\n")
    done = check("--folder", tmp_path)
    assert done.returncode == 1 and "json.md is out of date" in done.stdout
    assert [file.read_text() for file in tmp_path.glob("*.md")] == ["Edited\n"]


@pytest.mark.parametrize("name", NAMES)
def test_everything_on_a_page_has_a_description(name):
    assert page(name).startswith("<!-- Generated")
    assert [line for line in page(name).splitlines() if "(no description)" in line] == []


def test_every_setting_is_on_the_page():
    schema = Settings.model_json_schema()
    keys = {key for model in (schema, *schema["$defs"].values()) for key in model.get("properties", ())}
    assert {"gates", "serial", "poll_s"} <= keys
    assert [key for key in keys if f"| `{key}` |" not in page("settings")] == []


def test_every_command_has_a_whole_summary_and_an_example_that_parses():
    commands = get_command(application()).commands
    assert len(commands) == len(COMMANDS)
    shown = set()
    for line in "".join(examples("commands", "sh")).splitlines():
        name, *words = shlex.split(re.findall(r"crewline ((?!--)[^)>]*)", line)[-1])
        commands[name].make_context(name, words)
        shown.add(name)
    assert shown == set(commands)
    # The list of commands has this much room in a terminal of 80 columns.
    assert [name for name, each in commands.items() if each.get_short_help_str(65).endswith("...")] == []


def test_the_examples_of_settings_load(tmp_path):
    for example in examples("settings", "yaml"):
        write(tmp_path / ".ai/crewline.yaml", example)
        assert load_crew(tmp_path, "fix").settings != Settings()


def test_the_examples_of_a_role_a_workflow_and_a_task_load(tmp_path):
    write(tmp_path / ".ai/agents/mine.md", examples("roles", "markdown")[0])
    write(tmp_path / ".ai/workflows/mine.yaml", examples("workflows", "yaml")[0])
    assert load_crew(tmp_path).roles["mine"].contract == "review"
    assert load_crew(tmp_path).own_workflows == ["mine"]
    write(tmp_path / "tasks/filter.md", examples("task-files", "markdown")[0])
    write(tmp_path / "tasks/parse-dates.md", "# Parse dates\n")
    assert len(read_tasks(tmp_path / "tasks")[0].criteria) == 1


def test_help_shows_arguments_as_the_page_does():
    command = get_command(application()).commands["retry"]
    text = command.get_help(command.make_context("retry", ["7f3k2"]))
    assert text.startswith("Usage: retry [OPTIONS] RUN [TASK]\n") and "<str>" not in text
    assert "`crewline retry RUN [TASK]`" in page("commands")
