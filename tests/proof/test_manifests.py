import json
import tomllib

import pytest

from crewline.proof.manifests import makefile, restored


def test_pyproject_keeps_a_dependency_and_loses_the_runners_settings():
    old = "[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = '-q'\n"
    new = old.replace("[]", "['six']").replace("-q", "-k a") + "[project.entry-points.pytest11]\na = 'b'\n"
    found = tomllib.loads(restored("pyproject.toml", old, new, []))
    assert found["project"] == {"dependencies": ["six"], "entry-points": {}}
    assert found["tool"] == tomllib.loads(old)["tool"]


def test_package_json_keeps_an_upgrade_but_not_a_swapped_runner():
    old = {"scripts": {"test": "jest"}, "devDependencies": {"jest": "29", "chai": "4"}}
    new = {
        "scripts": {"test": "true", "postinstall": "rig", "start": "node ."},
        "devDependencies": {"jest": "file:fake", "chai": "5"},
        "jest": {},
    }
    assert json.loads(restored("package.json", json.dumps(old), json.dumps(new), ["test"])) == {
        "scripts": {"test": "jest", "start": "node ."},
        "devDependencies": {"jest": "29", "chai": "5"},
    }


@pytest.mark.parametrize(
    ("name", "old", "honest", "rigged", "trace"),
    [
        ("Cargo.toml", "[package]\n", "[dependencies]\na = '1'\n", "[lib]\ndoctest = false\n", "doctest"),
        ("setup.cfg", "[metadata]\n", "version = 2\n", "[tool:pytest]\naddopts = -k a\n", "addopts"),
        ("go.mod", "module a\n", "replace b.io/c => ./c\n", "replace a.io/testify => ./fake\n", "fake"),
        ("pom.xml", "<project>", "<version>2</version>", "<skipTests>true</skipTests>", "skipTests"),
    ],
)
def test_only_the_runners_part_counts(name, old, honest, rigged, trace):
    assert restored(name, old, old + honest, []) == old + honest
    assert trace not in restored(name, old, old + honest + rigged, [])


@pytest.mark.parametrize(("name", "text"), [("package.json", "[1]"), ("pyproject.toml", "tool = 1\n[")])
def test_an_unreadable_manifest_is_left_alone(name, text):
    assert restored(name, "", text, ["test"]) == text


def test_a_makefile_keeps_only_what_to_compile_and_link():
    old = "OBJS = a.o test_a.o\n\ntest: $(OBJS)\n\t./run\n"
    grown = old.replace("a.o test", "a.o b.o -lm test")
    assert makefile(old, grown.replace("./run", "-./run")) == grown
    assert makefile(old, old.replace(" test_a.o", "")) == old
