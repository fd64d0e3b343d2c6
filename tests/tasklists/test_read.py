from pathlib import Path

import pytest

from crewline.model.errors import BadInput
from crewline.model.filetext import MAX_BYTES
from crewline.tasklists.read import read_tasks

FULL = """\
---
id: export
mode: hitl
tier: senior
status: done
verify: [sleep, 1]
edits_tests: tests/test_report.py
---
# Export a report

```sh
# not a heading
```

## Acceptance criteria
- [ ] Commas are
  quoted
- [x] It has a header
  - in bold

## Notes
- not a criterion
"""


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tasks").mkdir()

    def read(**files):
        for name, text in files.items():
            Path("tasks", f"{name}.md").write_bytes(text.encode())
        return read_tasks(Path("tasks"))

    return read


def test_every_key_is_read(read):
    [task] = read(a=FULL)
    assert (task.id, task.title, task.mode, task.tier, task.done) == (
        "export",
        "Export a report",
        "hitl",
        "senior",
        True,
    )
    assert (task.verify, task.edits_tests) == (["sleep", "1"], ["tests/test_report.py"])
    assert task.criteria == ["Commas are quoted", "It has a header; in bold"]
    assert task.body.startswith("# Export a report\n")
    assert (task.file, task.line, task.tracked) == (str(Path("tasks/a.md")), 2, None)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + FULL.replace("\n", "\r\n"),
        FULL.replace("\n", "\r"),
        "\n  \n" + FULL.replace("---\n", "---  \n"),
        FULL.replace("mode: hitl", "Mode: HITL").replace("status: done", "STATUS: Done"),
        FULL.replace("edits_tests", "Edits-Tests").replace(
            "id:", "owner: kim\nmodel: opus\ndepends_on:\nid:"
        ),
    ],
    ids=["windows", "cr", "blank-lines", "case", "other-keys"],
)
def test_the_way_a_file_was_saved_does_not_matter(read, saved):
    assert read(a=saved)[0].model_dump(exclude={"line"}) == read(a=FULL)[0].model_dump(exclude={"line"})


@pytest.mark.parametrize("typed", ["010", "1.10", "no", "null", "1e3", "2024-01-02", "0x1F"])
def test_ids_are_text_as_typed(read, typed):
    first, second = read(a=f"---\nid: {typed}\n---\nA", b=f"---\ndepends_on: [{typed}]\n---\nB")
    assert [first.id] == second.depends_on == [typed]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Just do it.", "a"),
        ("Underlined\n===\n", "Underlined"),
        ("#\xa0Pasted", "Pasted"),
        ("Do it.\n## Acceptance criteria\n- x", "a"),
        ("---\n---\n# Empty head", "Empty head"),
        ("---\ntitle: Fix: the parser\nmode: afk\n---\n# Other", "Fix: the parser"),
    ],
)
def test_title(read, text, title):
    assert read(a=text)[0].title == title


def test_criteria_under_a_bold_label(read):
    assert read(a="# A\n\n**Acceptance Criteria:**\n1. One\n2. Two\n\nLater:\n- no")[0].criteria == [
        "One",
        "Two",
    ]


def test_a_folder_is_in_natural_order_without_its_readme(read):
    tasks = read(**dict.fromkeys(["t10", "t2", "T3", "1", "README", ".draft"], "x"))
    assert [task.id for task in tasks] == ["1", "t2", "T3", "t10"]
    assert [task.id for task in read_tasks(Path("tasks/t2.md"))] == ["t2"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "no tasks found"),
        ({"a": " \n"}, "a.md: .*empty"),
        ({"a": "x" * (MAX_BYTES + 1)}, "a.md: .*1 MB"),
        ({"a": "---\nid: a\n# A"}, "a.md:1: .*never closed"),
        ({"a": "+++\nid = 'a'\n+++\n"}, "a.md:1: TOML"),
        ({"a": "# A\n\n---\ndepends_on: [b]\n---\n"}, "a.md:4: .*top of the file"),
        ({"a": "---\ndepends_on:b\n---\n"}, "a.md:2: .*space after each colon"),
        ({"a": "---\ntitle: A\n  depends_on: [b]\n---\n"}, "a.md:3: invalid YAML"),
        ({"a": "---\ndepend_on: [b]\n---\n"}, 'a.md:2: .*Did you mean "depends_on"'),
        ({"a": "---\ndependencies: [b]\n---\n"}, 'a.md:2: .*Did you mean "depends_on"'),
        ({"a": "---\nteir: senior\n---\n"}, 'a.md:2: .*Did you mean "tier"'),
        ({"a": "---\nid: a\nID: b\n---\n"}, 'a.md:3: repeated key "id"'),
        ({"a": "---\nid: [a]\n---\n"}, 'a.md:2: "id" takes text'),
        ({"a": "\n---\nmode: hilt\n---\n"}, 'a.md:3: .*Did you mean "hitl"'),
        ({"a": "---\nstatus: dnoe\n---\n"}, 'a.md:2: unknown status "dnoe"'),
        ({"a": "---\nid: a\ndepends_on: c\n---\n"}, 'a.md:3: .*unknown id "c"'),
        ({"a": "x", "b": "---\nid: a\n---\n"}, "b.md:2: repeated id"),
        ({"a": "---\ndepends_on: b\n---\n", "b": "---\ndepends_on: a\n---\n"}, "cycle"),
    ],
)
def test_bad_input(read, files, message):
    with pytest.raises(BadInput, match=message):
        read(**files)


def test_a_wrong_path(read):
    with pytest.raises(BadInput, match='Did you mean "tasks"'):
        read_tasks(Path("taks"))
    Path("list.json").write_text("[]")
    with pytest.raises(BadInput, match="not a task list"):
        read_tasks(Path("list.json"))
