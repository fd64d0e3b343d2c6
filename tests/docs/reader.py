"""Follows a page of the manual as its reader would: saves its files, and types its commands into a shell.

A `text` block shows output of the commands before it in its section. After a message is reworded,
this rewrites each outdated line to the nearest one that is printed. Read the diff afterwards.

    REFRESH_DOCS=1 pytest tests/docs
"""

import contextlib
import json
import os
import pty
import select
import shlex
import signal
import subprocess
import sys
import termios
from pathlib import Path

import pytest
from docs.pages import TOP, blocks
from harness import AGENT, until
from ruamel.yaml import YAML

from docs import shown_output

EXAMPLE_RUNS = ("7f3k2", "9qd4m")
"""On every page, these stand for the first run and the second."""
NOT_RUN = {
    "pipx install": "It downloads every dependency. test_install.py installs the package and runs the demo.",
    "scripts/test": "It runs these tests.",
}
"""Commands that start with one of these are left out, for the reason given."""
FOLLOWED = set()
"""The pages that have a test."""


def follows(name):
    """Marks a test that gets a `Reader` of this page, and must use every block of the page."""
    FOLLOWED.add(name)

    def decorate(story):
        def test(shop):
            reader = Reader(shop, name)
            story(shop, reader)
            reader.check_nothing_is_left()

        return test

    return decorate


def commands_to_run(block):
    return [line for line in block.text.splitlines() if not line.startswith(tuple(NOT_RUN))]


class Reader:
    def __init__(self, shop, name):
        self._shop, self._file = shop, TOP / name
        self._blocks = blocks(self._file)
        self._unused = list(self._blocks)
        self._outdated = {}
        self.examples = {}
        """Other example values of the page, such as a commit, and what they stand for."""
        programs = [shop.stage / "bin", Path(sys.executable).parent, shop.env["PATH"]]
        shop.env["PATH"] = os.pathsep.join(map(str, programs))
        stand_in = [
            sys.executable,
            "-I",
            "-S",
            Path(__file__).with_name("claude.py"),
            AGENT.parent,
            shop.stage,
        ]
        self.install("claude", f'exec {shlex.join(map(str, stand_in))} "$@"')

    def install(self, program, script):
        file = self._shop.stage / "bin" / program
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"#!/bin/sh\n{script}\n")
        file.chmod(0o755)

    def block(self, part):
        """The first unused block that contains `part`, which then counts as used."""
        found = [block for block in self._unused if part in block.text]
        assert found, f"{self._file.name} has no unused block with {part!r}"
        self._unused.remove(found[0])
        return found[0]

    def yaml(self, part):
        return YAML(typ="safe").load(self.block(part).text)

    def save(self, part, path):
        assert f"`{path}`" in self._file.read_text(encoding="utf-8"), f"the page does not name {path}"
        self._shop.write({path: self.block(part).text})

    def add_settings(self, part):
        file = self._shop.root / ".ai/crewline.yaml"
        file.write_text(json.dumps(YAML(typ="safe").load(file) | self.yaml(part)))

    def run(self, part, code=0):
        """Runs a shell block with no terminal, and checks the output that the page shows after it."""
        block = self.block(part)
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with self._shell(block, encoding="utf-8", **options) as shell:
            printed = shell.communicate()[0]
        return self._ended(block, shell, code, printed)

    def run_in_terminal(self, part, replies, code=0):
        """The same in a terminal, where it types one of `replies` at each prompt."""
        block, replies, printed = self.block(part), list(replies), b""
        keyboard, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (50, 120))
        with self._shell(block, stdin=terminal, stdout=terminal, stderr=terminal) as shell:
            while shell.poll() is None or select.select([keyboard], [], [], 0)[0]:
                if select.select([keyboard], [], [], 0.1)[0]:
                    printed += os.read(keyboard, 65536)
                    if _as_text(printed).endswith("\n> "):
                        assert replies, _as_text(printed)
                        os.write(keyboard, f"{replies.pop(0)}\n".encode())
                        printed += b"\n"
        os.close(keyboard)
        os.close(terminal)
        assert not replies, _as_text(printed)
        return self._ended(block, shell, code, _as_text(printed))

    def start(self, part):
        """For a block that keeps running: a context that gives its process, and then ends it."""
        return self._shell(self.block(part), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)

    def wait(self):
        """Waits for a run in the background to stop, and gives its status."""
        return until(lambda: (run := self._shop.status()).state != "running" and run, 120)

    def shows_next(self, printed):
        """Checks the next block of output, where the page does not show its command."""
        self._compare(next(block for block in self._unused if block.language == "text"), printed)

    def check_nothing_is_left(self):
        left = [block.line for block in self._unused if commands_to_run(block)]
        assert not left, f"no test uses the blocks at lines {left} of {self._file.name}"
        lines = self._file.read_text(encoding="utf-8").split("\n")
        changes = [
            f"{self._file.name}:{number}\n  shown:   {lines[number - 1]}\n  printed: {line}"
            for number, line in self._outdated.items()
        ]
        if changes and os.environ.get("REFRESH_DOCS"):
            fresh = (self._outdated.get(number, line) for number, line in enumerate(lines, 1))
            self._file.write_text("\n".join(fresh), encoding="utf-8")
        elif changes:
            pytest.fail("\n".join([*changes, "To rewrite these lines, set REFRESH_DOCS=1."]), pytrace=False)

    @contextlib.contextmanager
    def _shell(self, block, **options):
        assert block.language == "sh", block
        script, shop = block.text, self._shop
        for example, real in self._real_values().items():
            script = script.replace(example, real)
        # Only the last command may end with another exit code than 0.
        *first, last = script.splitlines()
        command = ["sh", "-c", "\n".join([*(f"{line}\n[ $? = 0 ] || exit 99" for line in first), last])]
        with subprocess.Popen(
            command, cwd=shop.root, env=shop.env, start_new_session=True, **options
        ) as shell:
            try:
                yield shell
            finally:
                if shell.poll() is None:
                    os.killpg(shell.pid, signal.SIGKILL)

    def _real_values(self):
        runs = [run["run"] for run in json.loads(self._shop.unchecked("runs", "--json").stdout)]
        return dict(zip(EXAMPLE_RUNS, reversed(runs), strict=False)) | self.examples

    def _ended(self, block, shell, code, printed):
        print(f"$ {block.text}{printed}")
        assert shell.returncode == code, printed
        for later in self._blocks[self._blocks.index(block) + 1 :]:
            if later.language != "text" or later.section != block.section:
                break
            self._compare(later, printed)
        return printed

    def _compare(self, block, printed):
        self._unused.remove(block)
        for example, real in self._real_values().items():
            printed = printed.replace(real, example)
        for number, line in enumerate(block.text.splitlines(), block.line + 1):
            if not shown_output.occurs(line, printed):
                self._outdated[number] = shown_output.nearest(line, printed)


def _as_text(printed):
    return shown_output.without_escapes(printed.decode(errors="replace"))
