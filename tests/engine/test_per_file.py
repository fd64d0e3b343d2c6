"""A `per_file` fixer is called for the files that the gate names, and for no others."""

import json
import re

import pytest

LONG = "src/with/long/shortened/paths.php"
CHANGED = ["a.py", "a.pyi", "data.py", "lib/a.py", "my notes.py", LONG, "src/paths.php"]


@pytest.mark.parametrize(
    ("output", "files"),
    [
        ("data.py:1: unused", ["data.py"]),
        ("a.py:1: unused", ["a.py"]),
        ("a.pyi:1: unused", ["a.pyi"]),
        ("lib/a.py:1: unused", ["lib/a.py"]),
        ("./a.py(1): unused", ["a.py"]),
        ("FILE: $PWD/lib/a.py", ["lib/a.py"]),
        ("FILE: $PWD/a.py", ["a.py"]),
        ("Would reformat 'my notes.py' and data.py.", ["data.py", "my notes.py"]),
        ("FILE: ...shortened/paths.php", [LONG]),
        ("FILE: ...tened/paths.php", [LONG]),
        ("FILE: ...rk/shop/src/paths.php", ["src/paths.php"]),
        ("FILE: .../shop/lib/a.py", ["lib/a.py"]),
        ("metadata.py:1: unused", [None]),  # one call, for the whole finding
    ],
)
def test_files_are_picked_by_their_whole_paths(shop, output, files):
    shop.settings(
        gates=[{"name": "lint", "run": f'test ! -e a.py -o -e clean || {{ echo "{output}"; false; }}'}]
    )
    code = {
        "id": "code",
        "agent": "developer",
        "until": [{"gate": "lint", "mend": "fixer", "per_file": True}],
    }
    shop.write({".ai/workflows/w.yaml": json.dumps({"steps": [code]}), ".ai/agents/fixer.md": "Fix."})
    shop.script("developer", {"": [{"write": dict.fromkeys(CHANGED, "")}]})
    shop.script("fixer", {"": [{"write": {"clean": ""}}]})
    assert shop.run("w").state == "done"
    found = (re.search("mend only what concerns `(.*?)`", call["prompt"]) for call in shop.calls("fixer"))
    assert [match and match[1] for match in found] == files
