import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crewline.tasklists.markdown import is_done, mark_done, read


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# A\n", "---\nstatus: done\n---\n# A\n"),
        ("\ufeff# A\r\n", "\ufeff---\r\nstatus: done\r\n---\r\n# A\r\n"),
        ("---\n---\nA", "---\nstatus: done\n---\nA"),
        ("---\nid: é\n---\nstatus: todo", "---\nid: é\nstatus: done\n---\nstatus: todo"),
        ("---\nStatus:  'todo'  # soon\n---", "---\nStatus:  done  # soon\n---"),
        ("---\nstatus: # soon\nid: a\n---", "---\nstatus: done # soon\nid: a\n---"),
        ("---\n  id: a\n---", "---\n  id: a\n  status: done\n---"),
        ("---\n{id: a}\n---", "---\n{status: done, id: a}\n---"),
        ("---\nstatus: Completed\n---", "---\nstatus: Completed\n---"),
    ],
)
def test_the_smallest_edit(before, after):
    assert mark_done(before.encode()).decode() == after


def test_a_broken_file_is_not_done():
    assert not is_done(b"---\nstatus: done\n")


OTHER_KEYS = [
    "id: 010",
    "title: Fix: the 🐛",
    "# status: done",
    "depends_on:\n- a\n- b",
    "meta:\n  status: done",
    "notes: |\n  status: todo\n  ---",
    "",
]
STATUSES = [
    "",
    "status: todo",
    "status:",
    'STATUS: "in progress" # x',
    "status: >\n  todo",
    "status:\n  open",
    "status: ~",
]


@st.composite
def task_files(draw):
    lines = [*draw(st.lists(st.sampled_from(OTHER_KEYS), unique=True)), draw(st.sampled_from(STATUSES))]
    head = "---\n" + "\n".join(draw(st.permutations(lines))) + "\n---\n"
    text = (
        draw(st.sampled_from(["", head, head, f"\n\n{head}"]))
        + "# T\n"
        + draw(st.text("a-#é \n", max_size=20))
    )
    ending = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    return draw(st.sampled_from([b"", codecs.BOM_UTF8])) + text.replace("\n", ending).encode()


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(task_files())
def test_marking_changes_only_the_status(data):
    marked = mark_done(data)
    assert is_done(marked) and not is_done(data)
    assert mark_done(marked) == marked
    [before], [after] = read(data, "t.md"), read(marked, "t.md")
    assert after.model_dump(exclude={"done", "line"}) == before.model_dump(exclude={"done", "line"})
    for mark in (codecs.BOM_UTF8, b"\r", b"\n"):
        assert (mark in marked) == (mark in data)
    if b"\r\n" in data:
        assert marked.count(b"\n") == marked.count(b"\r\n")
