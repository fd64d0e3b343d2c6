from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crewline.model.errors import BadInput
from crewline.model.filetext import MAX_BYTES, decode
from crewline.model.settings import Settings
from crewline.model.syntax.forms import fill
from crewline.model.syntax.yamltext import parse
from crewline.model.workflow import Workflow

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))
LADDER = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(60))


def test_scalars_stay_as_typed_and_know_their_lines():
    node = parse("a: 010\n\nb:\n  - no\n  - 1.10\n", "f", first_line=3)
    assert (node.at("a").value, node.at("a").line) == ("010", 3)
    assert [(item.value, item.line) for item in node.at("b").items] == [("no", 6), ("1.10", 7)]


def test_aliases_and_merge_keys_work():
    node = parse("a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}\n", "f")
    assert {key: child.value for key, child in node.at("b").entries.items()} == {"x": "1", "y": "3"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3\n", 'f:3: repeated key "a": it is also on line 1'),
        ("a: 1\nb: [x\nc: 2\nd: 3\n", "f:2: invalid YAML"),
        ('a: 1\nb: "x\nc: 2\n', "f:2: invalid YAML"),
        ("a:\n\tb: 1\n", "f:2: .*tab"),
        ("a:\xa01\nb: 2\n", "f:1: .*no-break space"),
        ("a: b: c\n", "f:1: .*in quotes"),
        ("a: 1\nb: \x07\n", "f:2: .*control character"),
        ('a: "\\UFFFFFFFF"\n', "f:1: invalid YAML"),
        ("a: ! grep TODO\n", "f:1: .*tag"),
        ("a: [*.py]\n", "f:1: .*alias"),
        ("a: &a [*a]\n", "f:1: .*alias"),
        ("a: {{ input }}\n", "f:1: .*in quotes"),
        ("a: 1\n---\nb: 2\n", "f:3: a second YAML document"),
        pytest.param(BOMB, r"f:\d+: .*too large", id="bomb"),
        pytest.param("a: " + "[" * 500, "f:1: .*nested", id="deep"),
        pytest.param(LADDER, r"f:\d+: .*nested", id="deep-by-aliases"),
    ],
)
def test_broken_yaml_names_the_line_and_the_cause(text, message):
    with pytest.raises(BadInput, match=message):
        parse(text, "f")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("a\ncafé".encode("cp1252"), "f:2: .*not UTF-8"),
        ("a".encode("utf-16"), "f:1: .*not UTF-8"),
        ("a".encode("utf-16-le"), "UTF-16"),
        pytest.param(b"a" * (MAX_BYTES + 1), "1 MB", id="huge"),
    ],
)
def test_other_encodings_and_huge_files_are_refused(data, message):
    with pytest.raises(BadInput, match=message):
        decode(data, "f")


WORDS = [*Settings.model_fields, "steps", "vars", "id", "run", "until", "tasks", "each", "agent", "1", "~"]
TREES = st.recursive(
    st.sampled_from(WORDS),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(st.sampled_from(WORDS), inner, max_size=3).map(
            lambda entries: "{" + ", ".join(f"{key}: {value}" for key, value in entries.items()) + "}"
        )
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(TREES | st.text("ab:-[]{}&*!|>'\"%#?<, \n\t\\", max_size=20), st.sampled_from([Settings, Workflow]))
def test_any_text_gives_a_model_or_a_message(text, model):
    with suppress(BadInput):
        fill(model, parse(text, "f"))
