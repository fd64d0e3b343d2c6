"""The programs that `staged` runs on documents."""

from pathlib import Path

import pytest

from crewline.builtin.checks import dochub, markdown

TEMPLATE = Path(dochub.__file__).parents[1] / "templates" / "architecture.md"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("# A\n\n## B\n\n# C\n\n[a](a.md#b) [b](https://example.com/x) [c](#c) [d](a%2Emd)\n", []),
        ("```\n##x [a](gone.md)\n```", []),
        ("\ufeff# A\r\n\r\n### B\r\n", [(3, "the heading skips from level 1 to 3")]),
        ("Text\n\n```php\necho 1;\n", [(3, "the code block is never closed")]),
        ("```\nx", [(1, "the code block is never closed")]),
        ("##Title\n", [(1, "a heading needs a space after its #")]),
        ("# A\n\n![x](нет.png)\n", [(3, "the link to нет.png leads nowhere")]),
        ("| a |\n|---|\n| [x](gone.md) |\n", [(3, "the link to gone.md leads nowhere")]),
    ],
)
def test_markdown(tmp_path, text, found):
    (tmp_path / "a.md").write_bytes(text.encode())
    assert list(markdown.faults(tmp_path / "a.md")) == found


@pytest.fixture
def faults(tmp_path, monkeypatch):
    def of(**files):
        for name, text in files.items():
            Path("arch", f"{name}.yaml").write_text(text)
        return list(dochub.faults(Path("arch")))

    monkeypatch.chdir(tmp_path)
    Path("arch").mkdir()
    return of


def test_no_description_and_the_template_are_both_sound(faults):
    assert faults() == []
    assert faults(dochub=TEMPLATE.read_text().split("```")[1].removeprefix("yaml"), orders="") == []


def test_references_cross_files_that_import_each_other(faults):
    root = "imports: [b.yaml, 'https://example.com/c.yaml']\ncontexts: {all: {components: ['a.**']}}"
    assert faults(dochub=root, b="imports: [dochub.yaml]\ncomponents: {a.b.c: {title: C}}") == []


@pytest.mark.parametrize(
    ("root", "words"),
    [
        ("components: {a: {links: [{id: b}]}}", 'a refers to "b", which is not among the components'),
        ("components: {a: {aspects: [a]}}", 'a refers to "a", which is not among the aspects'),
        ("components: {a.b.c: {}}\ncontexts: {x: {components: [a.*]}}", 'x refers to "a.*"'),
        ("imports: [gone.yaml]", "arch/gone.yaml: it is the root file or is imported"),
        ("components: [a]", "not a DocHub file"),
        ("components: {", "not a DocHub file"),
    ],
)
def test_a_fault_is_named(faults, root, words):
    (found,) = faults(dochub=root)
    assert words in found


def test_a_file_that_nothing_imports(faults):
    assert faults(dochub="", b="") == ["arch/b.yaml: arch/dochub.yaml does not import it"]
