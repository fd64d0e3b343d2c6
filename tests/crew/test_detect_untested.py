import json

import pytest

from crewline.crew.detect.test_folders import untested_folders
from crewline.model.settings import Gate

FILES = {
    "backend/tests/unit/test_a.py": "",
    "backend/tests/test_b.py": "",
    "package.json": json.dumps({"scripts": {"test": "pnpm -r test"}}),
    "web/package.json": json.dumps({"scripts": {"test": "vitest"}}),
    "web/src/a.test.ts": "",
    "go.mod": "",
    "tool/go.mod": "",
    "tool/a_test.go": "",
    "examples/x/test_x.py": "",
}
ALL = ["backend/tests", "tool", "web/src"]


@pytest.mark.parametrize(
    ("gate", "left"),
    [
        ({"run": "go test ./..."}, ALL),
        ({"run": "go test ./...", "dir": "tool"}, ["backend/tests", "web/src"]),
        ({"run": "pytest", "dir": "backend"}, ["tool", "web/src"]),
        ({"run": "cd backend && pytest tests/unit"}, ALL),
        ({"run": "pytest --ignore=backend"}, ALL),
        ({"run": "pnpm test"}, ["backend/tests", "tool"]),
        ({"run": "./check.sh"}, []),
        ({"run": "./check.sh", "tests": False}, ALL),
    ],
)
def test_the_folders_that_a_gate_leaves_out(root, write, gate, left):
    write(FILES)
    assert untested_folders(root, [Gate(name="test", **gate)]) == left


@pytest.mark.parametrize(
    ("run", "ending", "left"),
    [
        ("pytest t/a/test_a.py -k " + "x" * 300, "test_{}.py", ["t/a/test_b.py", "t/b"]),
        ("python -m unittest discover -s t/a", "test_{}.py", ["t/b"]),
        ("jest t/a", "{}.test.js", ["t/b"]),
        ("node --test t/b/", "{}.test.js", ["t/a"]),
        ("jest --config package.json", "{}.test.js", []),
    ],
)
def test_a_runner_that_is_given_places_leaves_out_the_rest(root, write, run, ending, left):
    tests = {f"t/{folder}/{ending.format(name)}": "" for folder, name in ("aa", "ab", "bc")}
    write({"package.json": "{}", **tests})
    assert untested_folders(root, [Gate(name="test", run=run)]) == left
