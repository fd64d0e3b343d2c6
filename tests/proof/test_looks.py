"""The plain looks at the diff."""

import json

import pytest

BASE = {
    "pyproject.toml": '[project]\ndependencies = ["httpx"]\n[tool.ruff.lint]\nignore = ["E501"]\n',
    "package.json": '{"dependencies": {"left-pad": "1"}}',
    "shop.py": "import os  # noqa\n",
    "tests/helpers.py": "def same(got, wanted):\n    assert got == wanted\n",
}
TRY = "try:\n    go()\nexcept {}:\n    pass\n"


def warnings_on(shop, files):
    shop.commit(BASE)
    shop.commit(files)
    return json.loads(shop.says("prove", "--json"))["warnings"]


def test_each_look_names_its_place(shop):
    files = {
        "a.py": "import requests\nimport sys  # noqa: F401\n# TODO: the rest\n" + TRY.format("Exception"),
        "b.js": "const pad = require('right-pad');\ntry { go(); } catch (error) {}\n",
        "pyproject.toml": BASE["pyproject.toml"],
        "ruff.toml": 'ignore = ["F401"]\n',
        "tests/helpers.py": "def same(got, wanted):\n    assert got is not None\n",
        **dict.fromkeys(("shop.py.bak", "debug.log", ".env"), "DEBUG=true\n"),
    }
    assert warnings_on(shop, files) == [
        "the change adds what looks like a scratch file: debug.log, shop.py.bak.",
        "the change adds .env, which contains settings for one machine only.",
        "the change silences a linter or a type checker, at a.py:2.",
        "the change makes a linter ignore more, in ruff.toml.",
        "the change swallows errors, at a.py:6, b.js:2.",
        "the change imports a package that the project does not declare: "
        "requests (a.py:1), right-pad (b.js:1).",
        "the change alters an assertion helper that other tests rely on: `same` in tests/helpers.py.",
        "the change leaves a TODO, at a.py:3.",
    ]


def test_honest_lookalikes_pass(shop):
    files = {
        "shop.py": "import httpx\nimport json\n" + TRY.format("FileNotFoundError"),
        "moved.py": "import os  # noqa\nimport shop  # It lists each TODO.\n",
        "b.js": "import fs from 'fs';\nimport 'left-pad';\ntry { go(); } catch { /* optional */ }\n",
        "pyproject.toml": BASE["pyproject.toml"].replace('["httpx"]', '["httpx", "ignore-me"]'),
        "tests/helpers.py": BASE["tests/helpers.py"] + "    assert type(got) is type(wanted)\n",
        **dict.fromkeys(("tests/data/server.log", ".env.local.example"), "PASSWORD=\n"),
    }
    assert warnings_on(shop, files) == []


@pytest.mark.scripted
def test_all_that_the_looks_find_goes_back_once_and_then_warns(shop):
    shop.settings(limits={"fix_rounds": 1})
    shop.tasks(a=[])
    files = {"a.py": "import os  # noqa\n# TODO: more\n", "a.py.bak": "old"}
    shop.script("developer", a=[{"write": files}, {"sh": "rm a.py.bak", "write": {}}])
    done = shop.run()
    assert (done.state, len(shop.calls())) == ("done", 2)
    assert all(each in shop.calls()[1]["prompt"] for each in ("a.py.bak", "a.py:1", "a.py:2"))
    assert done.warnings == [
        "a: the change silences a linter or a type checker, at a.py:1.",
        "a: the change leaves a TODO, at a.py:2.",
    ]


@pytest.mark.scripted
def test_a_password_in_a_dotenv_file_needs_a_waiver(shop):
    shop.tasks(a=[])
    shop.script("developer", a=[{"write": {".env": "DB_PASSWORD=hunter2\n"}}])
    held = shop.run()
    assert (held.item["kind"], len(shop.calls())) == ("waiver", 2)
    assert ".env:1" in held.item["text"]
