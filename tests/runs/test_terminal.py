"""People as steps: in a real terminal, in an editor, and two at once."""

import io
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import CREWLINE, need, until
from rich.console import Console

from crewline.cli.documents import SafeMarkdown

SPEC = "# Till\n\nIt is **small**.\n\n## Acceptance criteria\n1. It sells\n2. It counts\n"
slow = pytest.mark.slow


class Terminal:
    """A tmux server of its own, with a shell in the shop."""

    def __init__(self, shop, socket):
        self._shop, self._tmux = shop, [need("tmux"), "-u", "-f", "/dev/null", "-S", socket]
        self.tmux("new-session", "-d", "-x", "100", "-y", "150", "-c", str(shop.root), "sh")

    def tmux(self, *args):
        done = subprocess.run([*self._tmux, *args], env=self._shop.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def type(self, line):
        self.tmux("send-keys", "-l", line)
        self.tmux("send-keys", "Enter")

    def crewline(self, *args):
        self.type(f"{shlex.join([*CREWLINE, *args])}; echo exit=$?")

    def shows(self, text, *, prompt=False):
        """Waits for it, and gives the screen."""

        def screen():
            now = self.tmux("capture-pane", "-p").rstrip()
            return text in now and (not prompt or now.endswith("\n>")) and now

        try:
            return until(screen, 40)
        except AssertionError:
            pytest.fail(f"no {text!r} in:\n{self.tmux('capture-pane', '-p')}")


@pytest.fixture
def terminal(shop):
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        opened = Terminal(shop, f"{folder}/s")
        yield opened
        print(opened.tmux("capture-pane", "-p").rstrip())
        opened.tmux("kill-server")


@pytest.fixture
def crew(shop):
    ask = {"status": "ask", "question": "For whom?", "recommendation": "For clerks", "cost_usd": 0.25}
    spec = {"text": SPEC, "sources": ["README.md"], "warnings": ["No prices are known"]}
    plan = {"tasks": [{"id": "a", "title": "Build a", "covers": [1, 2], "verify": "ls *a* *.md"}]}
    shop.script("interviewer", {"": [{"result": ask}, {"result": {"status": "done", "summary": "Clear."}}]})
    shop.script("spec-writer", {"": [{"result": spec, "write": {"CONTEXT.md": "A till counts coins.\n"}}]})
    shop.script("planner", {"": [{"result": plan}]})
    shop.env["EDITOR"] = "perl -pi -e s/sells/refunds/"
    return shop


@slow
def test_a_feature_is_decided_in_place_and_survives_ctrl_c(crew, terminal):
    terminal.crewline("run", "feature", "A till")
    terminal.shows("For whom?", prompt=True)
    terminal.tmux("send-keys", "C-c")
    assert "crewline resume" in terminal.shows("exit=130")
    assert crew.status().state == "waiting"
    terminal.crewline("resume")
    terminal.shows("exit=130", prompt=True)
    terminal.tmux("send-keys", "Enter")
    screen = terminal.shows("[a]pprove", prompt=True)
    assert all(each in screen for each in ("It is small.", "README.md", "No prices", "CONTEXT.md |", "$0.25"))
    terminal.type("d")
    terminal.shows("+A till counts coins.", prompt=True)
    terminal.type("r")
    terminal.shows("What should change?")
    terminal.type("Shorter")
    terminal.shows("Recorded: reject", prompt=True)
    terminal.type("e")
    assert "ls *a* *.md" in terminal.shows("Build a", prompt=True)
    terminal.tmux("send-keys", "C-d")
    terminal.shows("exit=3")
    first, second = (call["prompt"] for call in crew.calls("spec-writer"))
    assert "For clerks" in first and "Shorter" in second
    assert "It refunds" in crew.calls("planner")[0]["prompt"]
    assert all(state in crew.says("show") for state in ("answered", "rejected", "edited"))


@slow
@pytest.mark.parametrize("sandbox", ["none", "auto"])
def test_watch_lends_the_terminal_and_proves_what_is_left(shop, terminal, sandbox):
    agent = 'grep -q "Build a" "$CREWLINE_PROMPT" && test -t 0 && echo "Name it:" && read x && echo $x > name'
    shop.settings(backends={"mine": {"kind": "command", "run": agent}}, sandbox=sandbox)
    shop.tasks(a={}, b={})
    terminal.crewline("run", "tasks", "tasks", "--watch")
    terminal.shows("Name it:")
    terminal.type("Till")
    terminal.shows("exit=0")
    done = shop.status()
    assert done.states == {"a": "done"} and shop.read(done.branch, "name") == "Till"


@slow
@pytest.mark.end_to_end
def test_watch_needs_a_terminal(shop):
    assert "terminal" in shop.says("run", "tasks", "tasks", "--watch", code=2)


@slow
@pytest.mark.end_to_end
def test_an_edit_that_loses_a_race_is_kept(crew):
    run = crew.run("spec", "A till").run
    rival = shlex.join([*CREWLINE, "reject", run, "--reason", "No"])
    crew.env["EDITOR"] = f"{rival}; echo Mine >>"
    said = crew.says("approve", run, "--edit", code=2)
    assert "already decided (reject)" in said
    assert Path(said.partition("kept in ")[2].splitlines()[0]).read_text().endswith("Mine\n")


@slow
@pytest.mark.end_to_end
def test_two_people_at_once_get_one_winner(shop):
    shop.write({".ai/workflows/asks.yaml": "steps:\n  - id: sign\n    approve: Ship it?\n"})
    waiting = shop.run("asks")
    with ThreadPoolExecutor() as pool:
        both = pool.map(
            lambda how: shop.crewline(how, waiting.run, waiting.item["id"]), ["approve", "reject"]
        )
    winner, loser = sorted(both, key=lambda done: done.returncode)
    choice = winner.args[len(CREWLINE)]
    assert (winner.returncode, loser.returncode) == (0, 2)
    assert f"was already decided ({choice}), so nothing was changed" in loser.stderr
    assert shop.resume().state == {"approve": "done", "reject": "failed"}[choice]


def test_a_document_neither_acts_nor_hides():
    parts = ["[here](https://example.com)", "<!-- unseen -->", "[x]: unseen", "&#13;", "[red]x[/red]"]
    out = Console(file=io.StringIO(), force_terminal=True)
    out.print(SafeMarkdown("\n\n".join([*parts, "\x1b]0;title\x07"])))
    shown = out.file.getvalue()
    assert all(part in shown for part in parts) and "\x1b]" not in shown
