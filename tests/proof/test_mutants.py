"""Probes and mutants, in each language. bench/strength.py builds and runs them."""

import ast
import inspect
import random

import pytest

from crewline.proof import criteria, trees
from crewline.proof.code import mutants as mutating
from crewline.proof.code.changed import ChangedCode
from crewline.proof.code.mutants import mutants_of, probed
from crewline.proof.code.source import ParsedFile

BRACES = "  {log}\n  if ({n} < 0) {{\n    return 0;\n  }}\n  return {n} * 2;\n}}\n"
SAMPLES = {
    "a.py": "def scale(n):\n  log.info('é')\n  if n < 0:\n    return 0\n  return n * 2\n",
    "a.js": "function scale(n) {\n" + BRACES.format(n="n", log="console.log('é');"),
    "a.ts": "function scale(n: number): number {\n" + BRACES.format(n="n", log="console.log('é');"),
    "a.go": "package a; func scale(n int) int {\n" + BRACES.format(n="n", log='log.Print("é")'),
    "a.rs": "fn scale(n: i32) -> i32 {\n" + BRACES.format(n="n", log='debug!("é");'),
    "A.java": "class A { int scale(int n) {\n" + BRACES.format(n="n", log='log.info("é");') + "}\n",
    "a.php": "<?php function scale(int $n): int {\n" + BRACES.format(n="$n", log="error_log('é');"),
}


def changed(path, text, lines=None):
    return ChangedCode(ParsedFile.parse(path, text), lines or set(range(1, text.count("\n") + 1)))


def every_mutant(code):
    found = mutants_of([code], "")
    return [*found.empty_bodies, *found.in_functions, *found.outside]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("path", SAMPLES)
def test_the_empty_body_comes_first_logging_is_left_and_all_parse(path, ending):
    code = changed(path, SAMPLES[path].replace("\n", ending))
    mutants = every_mutant(code)
    assert str(mutants[0]) == f"`scale` does nothing and returns nothing ({path}:1)"
    assert {each.line for each in mutants[1:]} == {3, 4, 5 if path == "a.py" else 6}
    assert probed(code).count("-probe") == 4
    for text in (probed(code), *(each.text for each in mutants)):
        assert not ParsedFile.parse(path, text).root.find(kind="ERROR"), text


def test_comments_imports_and_docstrings_are_no_change():
    text = 'import os\ndef f():\n    """Said."""\n    # why\n    return 1\n'
    assert every_mutant(changed("a.py", text, {1, 3, 4})) == []


@pytest.mark.parametrize("module", [criteria, trees, mutating])
def test_whatever_lines_of_real_code_change_each_version_compiles_and_differs(module):
    text, chance = inspect.getsource(module), random.Random(14)
    for _ in range(10):
        code = changed("a.py", text, set(chance.sample(range(1, text.count("\n")), 8)))
        ast.parse(probed(code))
        for mutant in every_mutant(code):
            assert ast.dump(ast.parse(mutant.text)) != ast.dump(ast.parse(text)), mutant
